//! `Intl.Segmenter`, on ICU4X's rules.

use std::cell::Cell;
use std::rc::Rc;

use fuelcell_realm::{code_units, intrinsics};
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use rquickjs::atom::PredefinedAtom;
use rquickjs::object::Property;
use rquickjs::{Object, Value};

use crate::call::{Call, define_method, function, to_number, to_string};
use crate::error::{Error, Result};
use crate::locale::{Locale, parse};
use crate::options::{Options, Resolved};
use crate::service::{Method, Service};

pub(crate) struct Segmenter {
    locale: Locale,
    granularity: &'static str,
}

impl Service for Segmenter {
    const NAME: &str = "Segmenter";
    const METHODS: &[(&str, Method<Self>)] = &[("segment", Self::segment)];

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let granularity =
            options.choice_or_first("granularity", &["grapheme", "word", "sentence"])?;
        Ok(Self { locale, granularity })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", self.locale.name);
        resolved.text("granularity", self.granularity);
    }
}

struct Segments<'js> {
    input: rquickjs::String<'js>,
    /// Zero, and then where each segment ends. Words also say whether they are `isWordLike`.
    ends: Vec<(u32, Option<bool>)>,
}

impl Segmenter {
    fn segment<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let input = to_string(call.arg(0))?;
        let segments = Rc::new(Segments { ends: self.ends(&code_units(&input)?)?, input });
        let (object, searched) = (Object::new(call.ctx().clone())?, segments.clone());
        define_method(&object, "containing", move |call| {
            let index = to_number(&call.arg(0))?.trunc();
            let index = if index.is_nan() { 0.0 } else { index };
            call.reply(
                searched
                    .ending_at(searched.ends.partition_point(|end| f64::from(end.0) <= index))?,
            )
        })?;
        let iterate = function(call.ctx(), "[Symbol.iterator]", move |call| {
            iterator(call, segments.clone())
        })?;
        object.prop(
            PredefinedAtom::SymbolIterator,
            Property::from(iterate).writable().configurable(),
        )?;
        call.reply(object)
    }

    fn ends(&self, text: &[u16]) -> Result<Vec<(u32, Option<bool>)>> {
        let plain = |end: usize| (end as u32, None);
        Ok(match self.granularity {
            "grapheme" => GraphemeClusterSegmenter::new().segment_utf16(text).map(plain).collect(),
            "sentence" => {
                let (id, mut options) = (
                    parse(self.locale.name)?.id,
                    icu_segmenter::options::SentenceBreakOptions::default(),
                );
                options.content_locale = Some(&id);
                let rules = SentenceSegmenter::try_new(options).expect("the root has rules");
                rules.as_borrowed().segment_utf16(text).map(plain).collect()
            }
            _ if text.iter().copied().any(needs_dictionary) => {
                let what = "finding words in Chinese, Japanese, Thai, Lao, Khmer or Burmese text";
                return Err(Error::unsupported(
                    what,
                    "use granularity \"grapheme\" or \"sentence\"",
                ));
            }
            _ => {
                let words = WordSegmenter::new_for_non_complex_scripts(Default::default());
                let mut ends = vec![(0, None)];
                // ICU also parts Hangul from other letters and from digits.
                let is_hangul = |unit: &u16| (0xAC00..=0xD7A3).contains(unit);
                for run in text.chunk_by(|left, right| is_hangul(left) == is_hangul(right)) {
                    let (offset, mut start) = (ends[ends.len() - 1].0, 0);
                    let word = |end| {
                        (
                            offset + end as u32,
                            Some(is_word_like(&run[std::mem::replace(&mut start, end)..end])),
                        )
                    };
                    ends.extend(words.segment_utf16(run).skip(1).map(word));
                }
                ends
            }
        })
    }
}

/// ICU4X's own answer is wrong for a word that ends in a mark, as many do in Hindi.
fn is_word_like(segment: &[u16]) -> bool {
    let first = char::decode_utf16(segment.iter().copied()).next().and_then(|first| first.ok());
    let is_ornament =
        |first| matches!(first, '²' | '³' | '¹' | '¼'..='¾' | '⁰'..='₉' | '⅐'..='⅟' | '①'..='⒛');
    first.is_some_and(|first| {
        first.is_alphanumeric() && !is_ornament(first) || first == '_' && segment.len() > 1
    })
}

/// Whether a code unit is of a script that has no spaces between its words.
fn needs_dictionary(unit: u16) -> bool {
    matches!(unit, 0xE01..=0xE3A | 0xE40..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x1950..=0x19DF | 0x1A20..=0x1AAF
        | 0x3005..=0x3007 | 0x3041..=0x30FF | 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0xFF66..=0xFF9F | 0xD840..=0xD8BF)
}

impl<'js> Segments<'js> {
    /// The segment that the item `index` of `ends` closes.
    fn ending_at(&self, index: usize) -> Result<Option<Object<'js>>> {
        let Some(&[(start, _), (end, is_word)]) = self.ends.get(index.wrapping_sub(1)..=index)
        else {
            return Ok(None);
        };
        let (ctx, input) = (self.input.ctx(), self.input.clone());
        let segment = Object::new(ctx.clone())?;
        segment.set(
            "segment",
            intrinsics::call::<Value>(ctx, "stringSlice", (input.clone(), start, end))?,
        )?;
        segment.set("index", start)?;
        segment.set("input", input)?;
        is_word.map(|is_word| segment.set("isWordLike", is_word)).transpose()?;
        Ok(Some(segment))
    }
}

fn iterator<'js>(call: &Call<'_, 'js>, segments: Rc<Segments<'js>>) -> Result<Value<'js>> {
    let (iterator, index) = (Object::new(call.ctx().clone())?, Cell::new(0_usize));
    iterator.set_prototype(Some(&intrinsics::get(call.ctx(), "iteratorPrototype")?))?;
    define_method(&iterator, "next", move |call| {
        index.set(index.get().saturating_add(1));
        let (step, segment) = (Object::new(call.ctx().clone())?, segments.ending_at(index.get())?);
        step.set("value", segment.clone())?;
        step.set("done", segment.is_none())?;
        call.reply(step)
    })?;
    call.reply(iterator)
}
