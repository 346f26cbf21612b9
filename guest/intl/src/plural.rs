//! `Intl.PluralRules`, and the plural forms that other formats choose their words by.

use std::rc::Rc;

use fixed_decimal::UnsignedDecimal;

use crate::call::{Call, to_number};
use crate::data::{Data, Memo, Rows, find};
use crate::error::{Error, Result};
use crate::locale::Locale;
use crate::number::{Digits, Number, range_ends};
use crate::options::{Options, Resolved};
use crate::service::{Method, Service};

pub(crate) struct PluralRules {
    locale: Locale,
    kind: &'static str,
    digits: Digits,
    plurals: Plurals,
}

impl Service for PluralRules {
    const NAME: &str = "PluralRules";
    const LOCALES: &str = "pluralLocales";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("select", |this, call| call.reply(this.select(to_number(&call.arg(0))?.into()))),
        ("selectRange", |this, call| call.reply(this.select_range(call)?)),
    ];

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let kind = options.choice_or_first("type", &["cardinal", "ordinal"])?;
        let plurals = Plurals::of(locale.name, kind == "ordinal");
        Ok(Self { locale, kind, digits: Digits::new(options, 0..=3, false)?, plurals })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", self.locale.name);
        resolved.text("type", self.kind);
        self.digits.resolve_counts(resolved);
        let forms = ["zero", "one", "two", "few", "many"]
            .into_iter()
            .filter(|form| find(&self.plurals.rules, form).is_some());
        resolved.list("pluralCategories", forms.chain(["other"]).collect());
        self.digits.resolve_rounding(resolved);
    }
}

impl PluralRules {
    fn select(&self, number: Number) -> &'static str {
        match number {
            Number::Finite(number) => self.plurals.select(&self.digits.round(number).absolute, 0),
            _ => "other",
        }
    }

    fn select_range(&self, call: &Call<'_, '_>) -> Result<&'static str> {
        if call.arg(0).is_big_int() || call.arg(1).is_big_int() {
            return Err(Error::Type("selectRange takes numbers, and no BigInt".into()));
        }
        let [start, end] = range_ends(call)?.map(|number| self.select(number));
        Ok(self.plurals.of_range(start, end))
    }
}

/// A language's rules. ICU4X's are of a later CLDR than the words that they would choose among.
#[derive(Clone)]
pub(crate) struct Plurals {
    language: &'static str,
    /// Each form's condition, such as `i = 1 and v = 0`.
    rules: Rc<Rows>,
}

impl Plurals {
    pub(crate) fn of(tag: &'static str, ordinal: bool) -> Self {
        thread_local! {
            static RULES: Memo<(&'static str, bool), Plurals> = const { Memo::new() };
        }
        Memo::get(&RULES, (tag, ordinal), |_| {
            let table = if ordinal { "plurals/locales_ordinals" } else { "plurals/locales" };
            let language = tag.split('-').next().unwrap_or(tag);
            let set = [&tag.replace('-', "_"), language]
                .iter()
                .find_map(|name| Data::ROOT.get(&[table, name]));
            Self {
                language,
                rules: Rc::new(Data::ROOT.under(&["plurals/rules", set.unwrap_or("none")])),
            }
        })
    }

    /// The form for the digits that are shown, times ten to the `exponent`.
    pub(crate) fn select(&self, digits: &UnsignedDecimal, exponent: i16) -> &'static str {
        let number = digits.clone().multiplied_pow10(exponent);
        let holds = |relation| holds(relation, &number, exponent).unwrap_or(false);
        let applies =
            |rule: &'static str| rule.split(" or ").any(|all| all.split(" and ").all(holds));
        self.rules.iter().find(|rule| applies(rule.1)).map_or("other", |rule| rule.0)
    }

    pub(crate) fn of_range(&self, start: &str, end: &str) -> &'static str {
        let set = Data::ROOT.text(&["pluralRanges/locales", self.language]);
        let mut rules = Data::ROOT.text(&["pluralRanges/rules", set]).split('|');
        rules.find_map(|rule| rule.strip_prefix(&format!("{start}^{end}^"))).unwrap_or("other")
    }
}

/// Tests a relation such as `n % 100 != 11..14,20`, whose operands UTS #35 defines.
fn holds(relation: &str, number: &UnsignedDecimal, exponent: i16) -> Option<bool> {
    let (left, ranges) = relation.split_once("= ")?;
    let value_of = |low: i16, high: i16| {
        (low..=high.min(low + 17))
            .rev()
            .fold(0, |value, at| value * 10 + u64::from(number.digit_at(at)))
    };
    let (shown, last) = (*number.magnitude_range().start(), number.nonzero_magnitude_end().min(0));
    let value = match left.as_bytes().first()? {
        b'n' if last < 0 => return Some(left.ends_with('!')),
        // As in ICU, `i` keeps its last 18 digits, and a longer `n` is not mistaken for a small one.
        b'n' if number.nonzero_magnitude_start() > 17 => value_of(0, 17) + 10u64.pow(18),
        b'n' | b'i' => value_of(0, 17),
        b'v' => shown.unsigned_abs().into(),
        b'f' => value_of(shown, -1),
        b't' => value_of(last, -1),
        _ => exponent.unsigned_abs().into(),
    };
    let value = left
        .split(' ')
        .nth(2)
        .and_then(|modulus| modulus.parse().ok())
        .map_or(value, |modulus: u64| value % modulus);
    let within = |range: &str| {
        let (low, high) = range.split_once("..").unwrap_or((range, range));
        Some((low.parse().ok()?..=high.parse().ok()?).contains(&value))
    };
    Some(ranges.split(',').any(|range| within(range) == Some(true)) != left.ends_with('!'))
}
