//! `Intl.Segmenter`, on ICU4X's rules.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use fuelcell_realm::{code_units, intrinsics};
use icu_segmenter::options::SentenceBreakOptions;
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use rquickjs::atom::PredefinedAtom;
use rquickjs::object::Property;
use rquickjs::{Object, Value};

use crate::call::{Call, define_method, function, put, to_number, to_string};
use crate::error::{Result, refuse};
use crate::locale::{Locale, parse};
use crate::options::Options;
use crate::service::{Method, Service};

#[derive(Clone)]
pub(crate) struct Segmenter {
    locale: &'static str,
    granularity: &'static str,
    sentences: Rc<SentenceSegmenter>,
}

impl Service for Segmenter {
    const NAME: &str = "Segmenter";
    const LOCALES: &str = "segmentLocales";
    const METHODS: &[(&str, Method<Self>)] = &[("segment", Self::segment)];

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let granularity = options.one_of("granularity", &["grapheme", "word", "sentence"])?;
        let (id, mut rules) = (parse(locale.name)?.id, SentenceBreakOptions::default());
        rules.content_locale = Some(&id);
        let sentences = Rc::new(SentenceSegmenter::try_new(rules).expect("the root has rules"));
        Ok(Self { locale: locale.name, granularity, sentences })
    }

    fn resolve(&self, to: &Object<'_>) -> Result<()> {
        put(to, "locale", self.locale)?;
        put(to, "granularity", self.granularity)
    }
}

/// A text, whose segments are found as they are asked for.
struct Segments<'js> {
    segmenter: Segmenter,
    input: rquickjs::String<'js>,
    text: Vec<u16>,
    /// Zero, and then where each segment that was found so far ends.
    ends: RefCell<Vec<usize>>,
    /// How far the next word may reach. ICU separates Hangul from other letters and from digits.
    run_end: Cell<usize>,
}

impl Segmenter {
    fn segment<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let input = to_string(call.arg(0))?;
        let text = code_units(&input)?;
        if self.granularity == "word" && text.iter().copied().any(needs_dictionary) {
            let help = "use granularity \"grapheme\" or \"sentence\"";
            refuse!("finding words in Chinese, Japanese, Thai, Lao, Khmer or Burmese text", help);
        }
        let (segmenter, ends) = (self.clone(), RefCell::new(vec![0]));
        let segments = Rc::new(Segments { segmenter, input, text, ends, run_end: Cell::new(0) });
        let (object, searched) = (Object::new(call.ctx().clone())?, segments.clone());
        define_method(&object, "containing", move |call| {
            let index = usize::try_from(to_number(call.arg(0))? as isize).unwrap_or(usize::MAX);
            call.reply(searched.containing(index)?.map(|found| found.0))
        })?;
        let iterate = move |call: &Call<'_, 'js>| iterator(call, segments.clone());
        let iterate = Property::from(function(call.ctx(), "[Symbol.iterator]", iterate)?);
        object.prop(PredefinedAtom::SymbolIterator, iterate.writable().configurable())?;
        call.reply(object)
    }
}

impl<'js> Segments<'js> {
    /// The segment around a code unit, and where it ends.
    fn containing(&self, index: usize) -> Result<Option<(Object<'js>, usize)>> {
        if index >= self.text.len() {
            return Ok(None);
        }
        let (start, end) = self.bounds(index);
        let (ctx, input) = (self.input.ctx(), self.input.clone());
        let text: Value = intrinsics::call(ctx, "stringSlice", (input.clone(), start, end))?;
        let is_word = self.segmenter.granularity == "word";
        let segment = Object::new(ctx.clone())?;
        put(&segment, "segment", text)?;
        put(&segment, "index", start)?;
        put(&segment, "input", input)?;
        put(&segment, "isWordLike", is_word.then(|| is_word_like(&self.text[start..end])))?;
        Ok(Some((segment, end)))
    }

    fn bounds(&self, index: usize) -> (usize, usize) {
        let mut ends = self.ends.borrow_mut();
        while let Some(start) = ends.last().copied().filter(|&last| last <= index) {
            ends.push(start + self.length_at(start).expect("a text has a first segment"));
        }
        let after = ends.partition_point(|&end| end <= index);
        (ends[after - 1], ends[after])
    }

    fn length_at(&self, start: usize) -> Option<usize> {
        let rest = &self.text[start..];
        match self.segmenter.granularity {
            "grapheme" => GraphemeClusterSegmenter::new().segment_utf16(rest).nth(1),
            "sentence" => self.segmenter.sentences.as_borrowed().segment_utf16(rest).nth(1),
            _ => {
                if start == self.run_end.get() {
                    let is_hangul = |unit: &u16| (0xAC00..=0xD7A3).contains(unit);
                    let run = rest.chunk_by(|a, b| is_hangul(a) == is_hangul(b)).next()?;
                    self.run_end.set(start + run.len());
                }
                let words = WordSegmenter::new_for_non_complex_scripts(Default::default());
                words.segment_utf16(&self.text[start..self.run_end.get()]).nth(1)
            }
        }
    }
}

fn iterator<'js>(call: &Call<'_, 'js>, segments: Rc<Segments<'js>>) -> Result<Value<'js>> {
    let (iterator, index) = (Object::new(call.ctx().clone())?, Cell::new(0));
    iterator.set_prototype(Some(&intrinsics::get(call.ctx(), "iteratorPrototype")?))?;
    define_method(&iterator, "next", move |call| {
        let (segment, end) = segments.containing(index.get())?.unzip();
        index.set(end.unwrap_or(usize::MAX));
        let step = Object::new(call.ctx().clone())?;
        step.set("value", segment)?;
        step.set("done", end.is_none())?;
        call.reply(step)
    })?;
    call.reply(iterator)
}

/// ICU4X's own answer is wrong for a word that ends in a mark, as many do in Hindi.
fn is_word_like(segment: &[u16]) -> bool {
    match char::decode_utf16(segment.iter().copied()).next() {
        Some(Ok('²' | '³' | '¹' | '¼'..='¾' | '⁰'..='₉' | '⅐'..='⅟' | '①'..='⒛')) => {
            false
        }
        Some(Ok(first)) => first.is_alphanumeric() || first == '_' && segment.len() > 1,
        _ => false,
    }
}

/// Whether a code unit is of a script that has no spaces between its words.
fn needs_dictionary(unit: u16) -> bool {
    matches!(unit, 0xE01..=0xE3A | 0xE40..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF)
        || matches!(unit, 0x1950..=0x19DF | 0x1A20..=0x1AAF | 0x3005..=0x3007 | 0x3041..=0x30FF)
        || matches!(unit, 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0xFF66..=0xFF9F | 0xD840..=0xD8BF)
}
