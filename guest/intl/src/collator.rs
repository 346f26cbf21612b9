//! `Intl.Collator`, on ICU4X.

use std::cell::Cell;
use std::cmp::Ordering;
use std::rc::Rc;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorPreferences, provider as collation};
use icu_normalizer::provider as normalization;
use icu_provider::prelude::*;
use rquickjs::{Atom, Ctx, Value};

use crate::call::to_bytes;
use crate::data::{Memo, archive};
use crate::error::{Error, Result};
use crate::locale::{Locale, Tag};
use crate::options::{Options, Resolved};
use crate::service::{Method, Service};

pub(crate) const COLLATIONS: &[&str] = &[
    "compat", "dict", "emoji", "eor", "phonebk", "phonetic", "pinyin", "searchjl", "stroke",
    "trad", "unihan", "zhuyin",
];
const CASE_ORDERS: &[&str] = &["false", "upper", "lower"];
/// Languages with an order of their own that ICU4X does not have.
const UNSORTED: &[&str] =
    &["bo", "chr", "dz", "haw", "kl", "lkt", "ln", "se", "smn", "st", "wae", "yi"];

pub(crate) struct Collator {
    locale: Locale,
    usage: &'static str,
    settings: Settings,
    order: Rc<Order>,
}

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    tag: &'static str,
    collation: Option<&'static str>,
    sensitivity: &'static str,
    case_first: Option<&'static str>,
    numeric: bool,
    ignore_punctuation: Option<bool>,
}

struct Order {
    rules: icu_collator::Collator,
    /// Whether the language moves any letter from its place in the root order.
    is_tailored: bool,
}

impl Service for Collator {
    const NAME: &str = "Collator";
    const METHODS: &[(&str, Method<Self>)] = &[];
    const BOUND: Option<(&str, Method<Self>)> =
        Some(("compare", |this, call| call.reply(this.compare(call.arg(0), call.arg(1))?)));

    const LOCALES: &str = "sortLocales";

    fn new(mut locale: Locale, options: &Options<'_>) -> Result<Self> {
        let usage = options.choice_or_first("usage", &["sort", "search"])?;
        let language = locale.data.language();
        let among =
            |choices: &[&'static str], value: &str| choices.iter().copied().find(|it| *it == value);
        let collation = options.keyword("collation")?;
        let numeric = options.flag("numeric")?.map(|flag| if flag { "true" } else { "false" });
        let case_first = options.choice("caseFirst", CASE_ORDERS)?;
        let mut settings = Settings {
            // ICU sorts Montenegro's Serbian as Cyrillic.
            tag: if locale.name == "sr-ME" { "sr" } else { locale.name },
            collation: locale.setting("co", collation.as_deref(), |it| {
                among(&collations(language), it).filter(|_| usage == "sort")
            }),
            numeric: locale.setting("kn", numeric, |it| among(&["true", "false"], it))
                == Some("true"),
            case_first: locale.setting("kf", case_first, |it| among(CASE_ORDERS, it)),
            sensitivity: options
                .choice_or_first("sensitivity", &["variant", "base", "accent", "case"])?,
            ignore_punctuation: options.flag("ignorePunctuation")?,
        };
        let refused = match (usage, settings.collation) {
            _ if UNSORTED.contains(&language) => Some("sorting"),
            ("search", _) if matches!(language, "ca" | "sk") => Some("usage \"search\""),
            (_, rare @ Some("emoji" | "phonetic" | "searchjl" | "unihan" | "zhuyin")) => rare,
            _ => None,
        };
        if let Some(what) = refused {
            return Err(Error::unsupported(
                &format!("{what} in the locale {}", locale.name),
                "use \"en\" for the root order",
            ));
        }
        if usage == "search" {
            settings.for_search(language);
        }
        thread_local! {
            static ORDERS: Memo<Settings, Rc<Order>> = const { Memo::new() };
        }
        let order = Memo::get(&ORDERS, settings, |settings| Rc::new(settings.order()));
        Ok(Self { locale, usage, settings, order })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        let chosen = self.order.rules.as_borrowed().resolved_options();
        resolved.text("locale", &self.locale.tag());
        resolved.text("usage", self.usage);
        resolved.text("sensitivity", self.settings.sensitivity);
        resolved.flag("ignorePunctuation", chosen.alternate_handling == AlternateHandling::Shifted);
        resolved.text(
            "collation",
            self.settings.collation.filter(|_| self.usage == "sort").unwrap_or("default"),
        );
        resolved.flag("numeric", self.settings.numeric);
        resolved.text("caseFirst", chosen.case_first.as_str());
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
    COLLATIONS
        .iter()
        .copied()
        .filter(|it| own.contains(it) || matches!(*it, "emoji" | "eor"))
        .collect()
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
        if self.usage == "search"
            && [&left, &right].iter().any(|text| searches_differently(text.as_ref()))
        {
            return Err(Error::unsupported(
                "usage \"search\" for text in this script",
                "leave the option out",
            ));
        }
        let (left, right) = (left.as_ref(), right.as_ref());
        let evident = evident_order(left, right)
            .filter(|_| !self.settings.numeric && !self.order.is_tailored);
        Ok(evident.unwrap_or_else(|| self.order.rules.as_borrowed().compare_utf8(left, right))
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

/// The search collation is the sort one, except for "≠" and for parts of the Hebrew, Arabic, Korean
/// and South East Asian scripts. These ranges cover them with room to spare.
fn searches_differently(text: &[u8]) -> bool {
    String::from_utf8_lossy(text).chars().map(u32::from).any(|code| {
        matches!(code, 0x338 | 0x590..=0x1DFF | 0x2260 | 0x3130..=0x32FF | 0xA960..=0xD7FF | 0xFB1D..=0xFDFF | 0xFE70..=0xFFEF)
    })
}

impl Settings {
    /// ICU4X has no orders for searching. These are the ones that they build on.
    fn for_search(&mut self, language: &str) {
        self.collation = (language == "de").then_some("phonebk");
        self.case_first = self.case_first.or(Some("false"));
        let own = [
            "az", "bs", "da", "de", "es", "fi", "fo", "gl", "hr", "is", "nb", "nn", "no", "sv",
            "tr",
        ];
        if !own.contains(&language) && !self.tag.starts_with("sr-Latn") {
            self.tag = "en";
        }
    }

    fn order(self) -> Order {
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

        let tag =
            self.collation.map_or(self.tag.into(), |kind| format!("{}-u-co-{kind}", self.tag));
        let mut preferences = CollatorPreferences::from(tag.parse().unwrap_or(Tag::UNKNOWN));
        preferences.numeric_ordering = self.numeric.then_some(CollationNumericOrdering::True);
        preferences.case_first = self.case_first.map(|first| match first {
            "upper" => CollationCaseFirst::Upper,
            "lower" => CollationCaseFirst::Lower,
            _ => CollationCaseFirst::False,
        });
        let data = OrderData::default();
        let rules = icu_collator::Collator::try_new_unstable(&data, preferences, options);
        Order {
            rules: rules.expect("the archive has each tailoring"),
            is_tailored: data.is_tailored.get(),
        }
    }
}

/// ICU4X's compiled data, except that the tailorings for single languages come from the archive.
#[derive(Default)]
struct OrderData {
    is_tailored: Cell<bool>,
}

macro_rules! provide {
    ($($marker:ty => $source:expr,)*) => {$(
        impl DataProvider<$marker> for OrderData {
            fn load(&self, request: DataRequest<'_>) -> std::result::Result<DataResponse<$marker>, DataError> {
                $source.load(request)
            }
        }
    )*};
}

provide! {
    collation::CollationDiacriticsV1 => collation::Baked,
    collation::CollationJamoV1 => collation::Baked,
    collation::CollationMetadataV1 => collation::Baked,
    collation::CollationRootV1 => collation::Baked,
    collation::CollationSpecialPrimariesV1 => collation::Baked,
    normalization::NormalizerNfdDataV1 => normalization::Baked,
    normalization::NormalizerNfdTablesV1 => normalization::Baked,
    collation::CollationReorderingV1 => collation::Baked,
}

impl DataProvider<collation::CollationTailoringV1> for OrderData {
    fn load(
        &self,
        request: DataRequest<'_>,
    ) -> std::result::Result<DataResponse<collation::CollationTailoringV1>, DataError> {
        // A tailoring is filed under the same locale as its metadata.
        let found: DataResponse<collation::CollationMetadataV1> = self.load(request)?;
        let locale = found.metadata.locale.unwrap_or(*request.id.locale);
        let bytes =
            archive::file(format!("order/{locale}/{}", request.id.marker_attributes.as_str()));
        let tailoring = postcard::from_bytes(bytes)
            .map_err(|_| DataErrorKind::IdentifierNotFound.into_error())?;
        self.is_tailored.set(true);
        Ok(DataResponse { metadata: found.metadata, payload: DataPayload::from_owned(tailoring) })
    }
}
