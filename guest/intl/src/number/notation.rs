//! Scaling by a power of ten, as in "1.2K" and "1.2E3".

use fixed_decimal::Decimal;

use super::Digits;
use crate::error::Result;
use crate::locale::Locale;
use crate::options::{Options, Resolved};

pub(super) struct Notation {
    pub(super) name: &'static str,
    compact_display: &'static str,
    /// For compact notation, an `exponent:suffix` for each magnitude from zero up.
    steps: &'static str,
}

/// A rounded number, with the power of ten that was taken out of it.
pub(super) struct Scaled {
    pub(super) number: Decimal,
    pub(super) exponent: i16,
    pub(super) suffix: &'static str,
}

impl Notation {
    pub(super) fn new(
        locale: Locale,
        options: &Options<'_>,
        has_currency_symbol: bool,
    ) -> Result<Self> {
        let name = options
            .choice_or_first("notation", &["standard", "compact", "scientific", "engineering"])?;
        let compact_display = options.choice_or_first("compactDisplay", &["short", "long"])?;
        let steps = match (name, compact_display) {
            ("compact", _) if has_currency_symbol => locale.get(&["compact/currency"]),
            ("compact", "short") => locale.get(&["compact/short"]),
            ("compact", _) => locale
                .require("compactDisplay \"long\"", Locale::is_english)?
                .get(&["compact/long"]),
            _ => None,
        };
        Ok(Self { name, compact_display, steps: steps.unwrap_or_default() })
    }

    pub(super) fn is_compact(&self) -> bool {
        self.name == "compact"
    }

    pub(super) fn shows_exponent(&self) -> bool {
        matches!(self.name, "scientific" | "engineering")
    }

    pub(super) fn scale(&self, number: &Decimal, digits: &Digits) -> Scaled {
        let scale_for = |magnitude| {
            let (exponent, suffix) = self.step(magnitude);
            let mut number = number.clone();
            number.absolute.multiply_pow10(-exponent);
            Scaled { number: digits.round(number), exponent, suffix }
        };
        let magnitude = number.absolute.nonzero_magnitude_start();
        let scaled = scale_for(magnitude);
        // Rounding may carry into the next step: 999,999 is "1M", not "1000K".
        let rounded = &scaled.number.absolute;
        let carried =
            !rounded.is_zero() && rounded.nonzero_magnitude_start() + scaled.exponent > magnitude;
        if carried { scale_for(magnitude + 1) } else { scaled }
    }

    fn step(&self, magnitude: i16) -> (i16, &'static str) {
        match self.name {
            "scientific" => (magnitude, ""),
            "engineering" => (magnitude - magnitude.rem_euclid(3), ""),
            _ => {
                let step = self.steps.split('|').take(magnitude.max(0) as usize + 1).last();
                let (exponent, suffix) =
                    step.and_then(|step| step.split_once(':')).unwrap_or_default();
                (exponent.parse().unwrap_or(0), suffix)
            }
        }
    }

    pub(super) fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("notation", self.name);
        if self.is_compact() {
            resolved.text("compactDisplay", self.compact_display);
        }
    }
}
