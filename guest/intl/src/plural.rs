//! `Intl.PluralRules`, for English.

use fixed_decimal::UnsignedDecimal;

use crate::call::to_number;
use crate::error::Result;
use crate::locale::Locale;
use crate::number::{Digits, Number};
use crate::options::{Options, Resolved};
use crate::service::{Method, Service};

pub(crate) struct PluralRules {
    locale: Locale,
    kind: &'static str,
    digits: Digits,
}

impl Service for PluralRules {
    const NAME: &str = "PluralRules";
    const METHODS: &[(&str, Method<Self>)] =
        &[("select", |this, call| call.reply(this.select(to_number(&call.arg(0))?.into())))];

    fn supports(locale: Locale) -> bool {
        locale.is_english()
    }

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let kind = options.choice_or_first("type", &["cardinal", "ordinal"])?;
        Ok(Self { locale, kind, digits: Digits::new(options, 0..=3, false)? })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        // ICU files plural rules by language.
        resolved.text(
            "locale",
            if self.locale.requested { self.locale.language() } else { self.locale.tag },
        );
        resolved.text("type", self.kind);
        self.digits.resolve_counts(resolved);
        let ordinal = self.kind == "ordinal";
        resolved.list(
            "pluralCategories",
            if ordinal { &["one", "two", "few", "other"] } else { &["one", "other"] },
        );
        self.digits.resolve_rounding(resolved);
    }
}

impl PluralRules {
    fn select(&self, number: Number) -> &'static str {
        let Number::Finite(number) = number else { return "other" };
        let number = self.digits.round(number).absolute;
        if self.kind == "cardinal" {
            return if is_singular(&number) { "one" } else { "other" };
        }
        match (number.digit_at(1), number.digit_at(0)) {
            _ if number.nonzero_magnitude_end() < 0 => "other",
            (1, _) => "other",
            (_, 1) => "one",
            (_, 2) => "two",
            (_, 3) => "few",
            _ => "other",
        }
    }
}

/// English says "1 day", but "1.0 days".
pub(crate) fn is_singular(number: &UnsignedDecimal) -> bool {
    *number.magnitude_range().start() == 0
        && number.nonzero_magnitude_start() == 0
        && number.digit_at(0) == 1
}
