//! `Intl.Collator`, on ICU4X.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use rquickjs::{Atom, Ctx, Object, Value};

use crate::call::{put, to_bytes};
use crate::data::{Provider, memo};
use crate::error::{Result, refuse};
use crate::locale::{Locale, Tag};
use crate::options::{Options, among};
use crate::service::{Method, Service};

pub(crate) const COLLATIONS: &[&str] = &[
    "compat", "dict", "emoji", "eor", "phonebk", "phonetic", "pinyin", "searchjl", "stroke",
    "trad", "unihan", "zhuyin",
];
pub(crate) const CASE_ORDERS: &[&str] = &["false", "upper", "lower"];
/// Languages with an order of their own that ICU4X does not have.
const UNSORTED: &[&str] =
    &["bo", "chr", "dz", "haw", "kl", "lkt", "ln", "se", "smn", "st", "wae", "yi"];
/// The languages that keep their own letters when searching.
const SEARCHED: &[&str] =
    &["az", "da", "de", "es", "fi", "fo", "gl", "hr", "is", "nb", "nn", "no", "sv", "tr"];

pub(crate) struct Collator {
    locale: Locale,
    settings: Settings,
    order: Rc<Order>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Settings {
    tag: &'static str,
    usage: &'static str,
    collation: Option<&'static str>,
    sensitivity: &'static str,
    case_first: Option<&'static str>,
    numeric: bool,
    ignore_punctuation: Option<bool>,
}

struct Order {
    rules: icu_collator::Collator,
    /// Whether ASCII letters and digits sort by their codes, apart from case.
    is_plain: bool,
}

impl Service for Collator {
    const NAME: &str = "Collator";
    const LOCALES: &str = "sortLocales";
    const METHODS: &[(&str, Method<Self>)] = &[];
    const BOUND: Option<(&str, Method<Self>)> =
        Some(("compare", |this, call| call.reply(this.compare(call.arg(0), call.arg(1))?)));

    fn new(mut locale: Locale, options: &Options<'_>) -> Result<Self> {
        let usage = options.one_of("usage", &["sort", "search"])?;
        let language = locale.data.language();
        let known = |it: &str| among(&collations(language), it).filter(|_| usage == "sort");
        // V8 reports the tag's `kn` and `kf` even if an option overrides them.
        let numeric = locale.setting("kn", None, |it| among(&["true", "false"], it));
        let case_first = locale.setting("kf", None, |it| among(CASE_ORDERS, it));
        let collation = options.keyword("collation")?;
        let collation =
            collation.map_or_else(|| locale.setting("co", None, known), |it| known(&it));
        let settings = Settings {
            tag: locale.name,
            usage,
            collation,
            numeric: options.flag("numeric")?.unwrap_or(numeric == Some("true")),
            case_first: options.choice("caseFirst", CASE_ORDERS)?.or(case_first),
            sensitivity: options.one_of("sensitivity", &["variant", "base", "accent", "case"])?,
            ignore_punctuation: options.flag("ignorePunctuation")?,
        };
        let order = memo!(Settings, Rc<Order>).try_get(&settings, || settings.order(language))?;
        Ok(Self { locale, settings, order })
    }

    fn resolve(&self, to: &Object<'_>) -> Result<()> {
        let chosen = self.order.rules.as_borrowed().resolved_options();
        // V8 does not name the usual order of Chinese, and adds any other order to a bare tag.
        let usual = if self.locale.data.0.contains("Hant") { "stroke" } else { "pinyin" };
        let collation = self.settings.collation.filter(|order| *order != usual);
        let tag = self.locale.tag();
        let added = collation.filter(|_| tag == self.locale.name && !self.locale.is_implied);
        put(to, "locale", added.map_or(tag.clone(), |order| format!("{tag}-u-co-{order}")))?;
        put(to, "usage", self.settings.usage)?;
        put(to, "sensitivity", self.settings.sensitivity)?;
        put(to, "ignorePunctuation", chosen.alternate_handling == AlternateHandling::Shifted)?;
        put(to, "collation", collation.unwrap_or("default"))?;
        put(to, "numeric", self.settings.numeric)?;
        put(to, "caseFirst", chosen.case_first.as_str())
    }
}

/// The orders that a language has besides its usual one.
pub(crate) fn collations(language: &str) -> Vec<&'static str> {
    let own: &[_] = match language {
        "ar" => &["compat"],
        "bn" | "es" | "fi" | "kn" | "sv" | "vi" => &["trad"],
        "de" => &["phonebk"],
        "ja" => &["unihan"],
        "ko" => &["searchjl", "unihan"],
        "ln" => &["phonetic"],
        "si" => &["dict"],
        "yue" | "zh" => &["pinyin", "stroke", "unihan", "zhuyin"],
        _ => &[],
    };
    let mut all = [own, &["emoji", "eor"]].concat();
    all.sort_unstable();
    all
}

/// `localeCompare` reads these at every step of a sort. QuickJS would allocate and free each name
/// every time, if nothing kept it interned.
pub(crate) fn intern_option_names(ctx: &Ctx<'_>) -> rquickjs::Result<()> {
    for name in ["caseFirst", "collation", "ignorePunctuation", "numeric", "sensitivity", "usage"] {
        std::mem::forget(Atom::from_str(ctx.clone(), name)?);
    }
    Ok(())
}

impl Collator {
    pub(crate) fn compare<'js>(&self, left: Value<'js>, right: Value<'js>) -> Result<i32> {
        let (left, right) = (to_bytes(left)?, to_bytes(right)?);
        let (left, right) = (left.as_ref(), right.as_ref());
        if self.settings.usage == "search" && [left, right].into_iter().any(searches_differently) {
            refuse!("usage \"search\" for text in this script", "leave the option out");
        }
        let rules = self.order.rules.as_borrowed();
        let by_rules = || rules.compare_utf8(&sortable(left), &sortable(right));
        Ok(evident_order(left, right).filter(|_| self.order.is_plain).unwrap_or_else(by_rules)
            as i32)
    }
}

/// Most texts first differ in an ASCII letter or digit, which decides at every sensitivity.
fn evident_order(left: &[u8], right: &[u8]) -> Option<Ordering> {
    let (left, right) = left.iter().zip(right).find(|(left, right)| left != right)?;
    let order = left.to_ascii_lowercase().cmp(&right.to_ascii_lowercase());
    (left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric() && order.is_ne())
        .then_some(order)
}

/// ICU sorts a lone surrogate by its code, as it does an unassigned character, and ICU4X takes it
/// for U+FFFD. So each becomes U+D7FF, the code before the first surrogate, and one for private use.
fn sortable(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() || !text.contains(&0xED) {
        return text.into();
    }
    let letters = text.chunk_by(|_, next| next & 0xC0 == 0x80).flat_map(|letter| match *letter {
        [0xED, high @ 0xA0..=0xBF, low] => vec![0xED, 0x9F, 0xBF, 0xEE, high - 0x20, low],
        _ => letter.to_vec(),
    });
    letters.collect()
}

/// The search collation is the sort one, except for "≠" and for parts of the Hebrew, Arabic, Korean
/// and South East Asian scripts. These ranges cover them with room to spare.
fn searches_differently(text: &[u8]) -> bool {
    String::from_utf8_lossy(text).chars().map(u32::from).any(|code| {
        matches!(code, 0x338 | 0x590..=0x6FF | 0xE00..=0xEFF | 0x1100..=0x11FF | 0x1980..=0x19DF)
            || matches!(code, 0x2260 | 0x3130..=0x32FF | 0xA960..=0xD7FF)
            || matches!(code, 0xFB1D..=0xFDFF | 0xFE70..=0xFFEF)
    })
}

impl Settings {
    fn order(self, language: &str) -> Result<Rc<Order>> {
        let Self { mut tag, mut collation, mut case_first, numeric, .. } = self;
        let refused = match (self.usage, collation) {
            _ if UNSORTED.contains(&language) => Some("sorting"),
            ("search", _) if matches!(language, "bs" | "ca" | "sk") => Some("usage \"search\""),
            (_, rare @ Some("emoji" | "phonetic" | "searchjl" | "unihan" | "zhuyin")) => rare,
            _ => None,
        };
        if let Some(what) = refused {
            refuse!("{what} in the locale {tag}", "use \"en\" for the root order");
        }
        // ICU sorts Montenegro's Serbian as Cyrillic.
        if tag == "sr-ME" {
            tag = "sr";
        }
        // ICU4X has no orders for searching. These are the ones that they build on.
        if self.usage == "search" {
            collation = (language == "de").then_some("phonebk");
            case_first = case_first.or(Some("false"));
            if !SEARCHED.contains(&language) && !tag.starts_with("sr-Latn") {
                tag = "en";
            }
        }

        let mut options = CollatorOptions::default();
        options.strength = Some(match self.sensitivity {
            "base" | "case" => Strength::Primary,
            "accent" => Strength::Secondary,
            _ => Strength::Tertiary,
        });
        options.case_level = (self.sensitivity == "case").then_some(CaseLevel::On);
        options.alternate_handling = self.ignore_punctuation.map(|ignore| {
            if ignore { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable }
        });
        let [co, kf] = [("co", collation), ("kf", case_first)]
            .map(|(key, value)| value.map(|value| format!("-{key}-{value}")).unwrap_or_default());
        let tag = format!("{tag}-u{co}{kf}-kn-{numeric}").parse().unwrap_or(Tag::UNKNOWN);
        let data = Provider::default();
        let rules = icu_collator::Collator::try_new_unstable(&data, tag.into(), options);
        let rules = rules.expect("the archive has each tailoring");
        Ok(Rc::new(Order { rules, is_plain: !numeric && !data.is_tailored.get() }))
    }
}
