//! `Intl.PluralRules`, and the plural forms that other formats choose their words by.

use fixed_decimal::UnsignedDecimal;
use rquickjs::Object;

use crate::call::{Call, put, to_number};
use crate::data::{Data, find};
use crate::error::Result;
use crate::locale::Locale;
use crate::number::{Digits, Number, range_ends};
use crate::options::Options;
use crate::service::{Method, Service};

pub(crate) struct PluralRules {
    locale: Locale,
    kind: &'static str,
    digits: Digits,
}

impl Service for PluralRules {
    const NAME: &str = "PluralRules";
    const LOCALES: &str = "pluralLocales";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("select", |this, call| call.reply(this.select(to_number(call.arg(0))?.into()))),
        ("selectRange", |this, call| call.reply(this.select_range(call)?)),
    ];

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let kind = options.one_of("type", &["cardinal", "ordinal"])?;
        Ok(Self { locale, kind, digits: Digits::new(options, 0..=3, false)? })
    }

    fn resolve(&self, to: &Object<'_>) -> Result<()> {
        put(to, "locale", self.locale.name)?;
        put(to, "type", self.kind)?;
        self.digits.resolve_counts(to, false)?;
        let rules = self.locale.rules("plurals", self.kind);
        let mut forms = vec!["zero", "one", "two", "few", "many", "other"];
        forms.retain(|form| *form == "other" || find(&rules, form).is_some());
        put(to, "pluralCategories", forms)?;
        self.digits.resolve_rounding(to)
    }
}

impl PluralRules {
    fn select(&self, number: Number) -> &'static str {
        let Number::Finite(number) = number else { return "other" };
        self.locale.plural(self.kind, &self.digits.round(number).absolute, 0)
    }

    fn select_range(&self, call: &Call<'_, '_>) -> Result<&'static str> {
        let ends = range_ends(call, |end| Ok(to_number(end)?.into()))?;
        Ok(self.locale.plural_of_range(ends.map(|end| self.select(end))))
    }
}

// ICU4X's rules are of a later CLDR than the words that they would choose among.
impl Locale {
    /// The form for the digits that are shown, times ten to the `exponent`.
    pub(crate) fn plural(
        &self,
        kind: &'static str,
        digits: &UnsignedDecimal,
        exponent: i16,
    ) -> &'static str {
        let number = digits.clone().multiplied_pow10(exponent);
        let holds = |relation| holds(relation, &number, exponent).unwrap_or(false);
        let applies =
            |rule: &'static str| rule.split(" or ").any(|all| all.split(" and ").all(holds));
        self.rules("plurals", kind)
            .iter()
            .find(|rule| applies(rule.1))
            .map_or("other", |rule| rule.0)
    }

    pub(crate) fn plural_of_range(&self, [start, end]: [&str; 2]) -> &'static str {
        let language = self.name.split('-').next().unwrap_or_default();
        let set = Data::ROOT.text(&["pluralRanges/locales", language]);
        let mut rules = Data::ROOT.text(&["pluralRanges/rules", set]).split('|');
        rules.find_map(|rule| rule.strip_prefix(&format!("{start}^{end}^"))).unwrap_or("other")
    }
}

/// Tests a relation such as `n % 100 != 11..14,20`, whose operands UTS #35 defines.
fn holds(relation: &str, number: &UnsignedDecimal, exponent: i16) -> Option<bool> {
    let (left, ranges) = relation.split_once("= ")?;
    let value_of = |low: i16, high: i16| {
        let digits = (low..=high.min(low + 17)).rev().map(|at| u64::from(number.digit_at(at)));
        digits.fold(0, |value, digit| value * 10 + digit)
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
        // A negative exponent is in no range.
        _ => exponent.try_into().unwrap_or(u64::MAX),
    };
    let modulus = left.split(' ').nth(2).and_then(|modulus| modulus.parse::<u64>().ok());
    let value = modulus.map_or(value, |modulus| value % modulus);
    let within = |range: &str| {
        let (low, high) = range.split_once("..").unwrap_or((range, range));
        Some((low.parse().ok()?..=high.parse().ok()?).contains(&value))
    };
    Some(ranges.split(',').any(|range| within(range) == Some(true)) != left.ends_with('!'))
}
