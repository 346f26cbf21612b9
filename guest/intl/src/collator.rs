//! `Intl.Collator`, on ICU4X's root collation.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorPreferences, provider as collation};
use icu_normalizer::provider as normalization;
use icu_provider::prelude::*;
use rquickjs::{Atom, Ctx, Value};

use crate::call::to_bytes;
use crate::error::{Error, Result};
use crate::locale::Locale;
use crate::options::{Options, Resolved};
use crate::service::{Method, Service};

pub(crate) struct Collator {
    locale: Locale,
    usage: &'static str,
    settings: Settings,
    order: Rc<icu_collator::Collator>,
}

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    sensitivity: &'static str,
    case_first: &'static str,
    numeric: bool,
    ignore_punctuation: bool,
}

impl Service for Collator {
    const NAME: &str = "Collator";
    const METHODS: &[(&str, Method<Self>)] = &[];
    const BOUND: Option<(&str, Method<Self>)> =
        Some(("compare", |this, call| call.reply(this.compare(call.arg(0), call.arg(1))?)));

    /// These languages sort in the root order.
    fn supports(locale: Locale) -> bool {
        matches!(locale.language(), "en" | "de" | "fr" | "pt")
    }

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let usage = options.choice_or_first("usage", &["sort", "search"])?;
        if usage == "search" {
            locale.require("usage \"search\"", Locale::is_english)?;
        }
        options.choice("collation", &["default"])?;
        let settings = Settings {
            numeric: options.flag("numeric")?.unwrap_or(false),
            case_first: options.choice_or_first("caseFirst", &["false", "upper", "lower"])?,
            sensitivity: options
                .choice_or_first("sensitivity", &["variant", "base", "accent", "case"])?,
            ignore_punctuation: options.flag("ignorePunctuation")?.unwrap_or(false),
        };
        Ok(Self { locale, usage, settings, order: settings.shared_order() })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        // ICU files collations by language, and has an entry for en-US besides.
        resolved.text(
            "locale",
            if self.locale.tag == "en-US" { "en-US" } else { self.locale.language() },
        );
        resolved.text("usage", self.usage);
        resolved.text("sensitivity", self.settings.sensitivity);
        resolved.flag("ignorePunctuation", self.settings.ignore_punctuation);
        resolved.text("collation", "default");
        resolved.flag("numeric", self.settings.numeric);
        resolved.text("caseFirst", self.settings.case_first);
    }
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
        let evident = evident_order(left, right).filter(|_| !self.settings.numeric);
        Ok(evident.unwrap_or_else(|| self.order.as_borrowed().compare_utf8(left, right)) as i32)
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
    /// `localeCompare` asks for a collator at every step of a sort, so each of the 48 possible ones
    /// is built only once.
    fn shared_order(self) -> Rc<icu_collator::Collator> {
        thread_local! {
            static BUILT: RefCell<Vec<(Settings, Rc<icu_collator::Collator>)>> = const { RefCell::new(Vec::new()) };
        }
        BUILT.with_borrow_mut(|built| {
            let index =
                built.iter().position(|(settings, _)| *settings == self).unwrap_or_else(|| {
                    built.push((self, Rc::new(self.order())));
                    built.len() - 1
                });
            built[index].1.clone()
        })
    }

    fn order(self) -> icu_collator::Collator {
        let mut options = CollatorOptions::default();
        options.strength = Some(match self.sensitivity {
            "base" | "case" => Strength::Primary,
            "accent" => Strength::Secondary,
            _ => Strength::Tertiary,
        });
        options.case_level = (self.sensitivity == "case").then_some(CaseLevel::On);
        options.alternate_handling = self.ignore_punctuation.then_some(AlternateHandling::Shifted);

        let mut preferences = CollatorPreferences::default();
        preferences.numeric_ordering = self.numeric.then_some(CollationNumericOrdering::True);
        preferences.case_first = match self.case_first {
            "upper" => Some(CollationCaseFirst::Upper),
            "lower" => Some(CollationCaseFirst::Lower),
            _ => None,
        };
        icu_collator::Collator::try_new_unstable(&RootData, preferences, options)
            .expect("the root collation needs no tailoring")
    }
}

/// ICU4X's compiled data without the tailorings for single languages, which the linker then drops.
struct RootData;

macro_rules! provide {
    ($($marker:ty => $source:expr,)*) => {$(
        impl DataProvider<$marker> for RootData {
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
    collation::CollationReorderingV1 => NoData,
    collation::CollationTailoringV1 => NoData,
}

struct NoData;

impl<M: DataMarker> DataProvider<M> for NoData {
    fn load(&self, _: DataRequest<'_>) -> std::result::Result<DataResponse<M>, DataError> {
        Err(DataErrorKind::MarkerNotFound.into_error())
    }
}
