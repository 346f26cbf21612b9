//! Scaling by a power of ten, as in "1.2K" and "1.2E3".

use fixed_decimal::Decimal;

use super::Digits;
use super::layout::Layout;
use crate::error::Result;
use crate::options::{Options, Resolved};

pub(super) struct Notation {
    pub(super) name: &'static str,
    pub(super) compact_display: &'static str,
}

/// A rounded number, with the power of ten that was taken out of it.
pub(super) struct Scaled {
    pub(super) number: Decimal,
    pub(super) exponent: i16,
    /// The power of ten of the whole number's first digit.
    pub(super) magnitude: i16,
}

impl Notation {
    pub(super) fn new(options: &Options<'_>) -> Result<Self> {
        Ok(Self {
            name: options.choice_or_first(
                "notation",
                &["standard", "compact", "scientific", "engineering"],
            )?,
            compact_display: options.choice_or_first("compactDisplay", &["short", "long"])?,
        })
    }

    pub(super) fn is_compact(&self) -> bool {
        self.name == "compact"
    }

    pub(super) fn shows_exponent(&self) -> bool {
        matches!(self.name, "scientific" | "engineering")
    }

    pub(super) fn scale(&self, number: &Decimal, digits: &Digits, layout: &Layout) -> Scaled {
        let scale_for = |magnitude: i16| {
            let exponent = match self.name {
                "scientific" => magnitude,
                "engineering" => magnitude - magnitude.rem_euclid(3),
                _ => layout.compact_step(magnitude).map_or(0, |step| step.exponent),
            };
            let mut number = number.clone();
            number.absolute.multiply_pow10(-exponent);
            Scaled { number: digits.round(number), exponent, magnitude }
        };
        let magnitude = number.absolute.nonzero_magnitude_start();
        let scaled = scale_for(magnitude);
        // Rounding may carry into the next step: 999,999 is "1M", not "1000K".
        let rounded = &scaled.number.absolute;
        let carried =
            !rounded.is_zero() && rounded.nonzero_magnitude_start() + scaled.exponent > magnitude;
        if carried { scale_for(magnitude + 1) } else { scaled }
    }

    pub(super) fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("notation", self.name);
        if self.is_compact() {
            resolved.text("compactDisplay", self.compact_display);
        }
    }
}
