//! How many digits a number keeps, and how it is rounded to them.

use std::ops::RangeInclusive;

use fixed_decimal::{
    Decimal, RoundingIncrement, SignedRoundingMode as Mode, UnsignedRoundingMode as Unsigned,
};

use crate::error::{Error, Result};
use crate::options::{Options, Resolved};

const MODES: &[&str] = &[
    "halfExpand",
    "ceil",
    "floor",
    "expand",
    "trunc",
    "halfCeil",
    "halfFloor",
    "halfTrunc",
    "halfEven",
];
const INCREMENTS: &[i16] = &[1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];

/// The outcome of ECMA-402's SetNumberFormatDigitOptions. At least one of the ranges is set.
pub(crate) struct Digits {
    min_integer: i16,
    fraction: Option<RangeInclusive<i16>>,
    significant: Option<RangeInclusive<i16>>,
    /// Which range decides when both are set.
    priority: &'static str,
    increment: i16,
    pub(super) mode: &'static str,
    trailing_zeros: &'static str,
}

impl Digits {
    pub(crate) fn new(
        options: &Options<'_>,
        default_fraction: RangeInclusive<i16>,
        compact: bool,
    ) -> Result<Self> {
        let min_fraction = options.integer("minimumFractionDigits", 0..=100)?;
        let max_fraction = options.integer("maximumFractionDigits", 0..=100)?;
        let min_significant = options.integer("minimumSignificantDigits", 1..=21)?;
        let max_significant =
            options.integer("maximumSignificantDigits", min_significant.unwrap_or(1)..=21)?;
        let mut digits = Self {
            min_integer: options.integer("minimumIntegerDigits", 1..=21)?.unwrap_or(1),
            fraction: None,
            significant: None,
            priority: options
                .choice_or_first("roundingPriority", &["auto", "morePrecision", "lessPrecision"])?,
            increment: options.integer("roundingIncrement", 1..=5000)?.unwrap_or(1),
            mode: options.choice_or_first("roundingMode", MODES)?,
            trailing_zeros: options
                .choice_or_first("trailingZeroDisplay", &["auto", "stripIfInteger"])?,
        };

        let both = digits.priority != "auto";
        if both || min_significant.or(max_significant).is_some() {
            digits.significant = Some(min_significant.unwrap_or(1)..=max_significant.unwrap_or(21));
        }
        if both || digits.significant.is_none() {
            let (default_min, default_max) = default_fraction.into_inner();
            let min = min_fraction.unwrap_or(default_min.min(max_fraction.unwrap_or(default_min)));
            let max = max_fraction.unwrap_or(default_max.max(min));
            if min > max {
                return Err(Error::Range(
                    "maximumFractionDigits is less than minimumFractionDigits".into(),
                ));
            }
            digits.fraction = Some(min..=max);
        }
        if compact && digits.significant.is_none() && min_fraction.or(max_fraction).is_none() {
            (digits.fraction, digits.significant, digits.priority) =
                (Some(0..=0), Some(1..=2), "morePrecision");
        }
        digits.check_increment()?;
        Ok(digits)
    }

    fn check_increment(&self) -> Result<()> {
        if !INCREMENTS.contains(&self.increment) {
            return Err(Error::Range(format!("roundingIncrement must be one of {INCREMENTS:?}")));
        }
        let needs = || "roundingIncrement needs a fixed number of fraction digits".into();
        match (&self.fraction, &self.significant) {
            _ if self.increment == 1 => Ok(()),
            (Some(fraction), None) if fraction.start() == fraction.end() => Ok(()),
            (_, None) => Err(Error::Range(needs())),
            (_, Some(_)) => Err(Error::Type(needs())),
        }
    }

    /// Rounds a number, and pads it with the zeros that are to be shown.
    pub(crate) fn round(&self, mut number: Decimal) -> Decimal {
        // Both kinds of limit are turned into the power of ten of the last digit.
        let by_fraction = self.fraction.as_ref().map(|digits| -digits.end());
        let magnitude = number.absolute.nonzero_magnitude_start();
        let by_significance = self.significant.as_ref().map(|digits| magnitude + 1 - digits.end());
        let significance_decides = match (by_significance, by_fraction) {
            (Some(significant), Some(fraction)) => {
                // A carry, as from 0.0996 to 0.10, moves the last significant digit up.
                let rounded = number.clone().rounded_with_mode(significant, self.rounding_mode());
                let carry = rounded.absolute.nonzero_magnitude_start() - magnitude;
                (significant + carry <= fraction) == (self.priority == "morePrecision")
            }
            (significant, _) => significant.is_some(),
        };
        let last = if significance_decides { by_significance } else { by_fraction }.unwrap_or(0);

        let (shift, multiple) = self.increment_as_multiple();
        number.round_with_mode_and_increment(last + shift, self.rounding_mode(), multiple);

        let digits = &mut number.absolute;
        digits.trim_start();
        digits.trim_end();
        match (&self.significant, &self.fraction) {
            (Some(significant), _) if significance_decides => {
                digits.pad_end(digits.nonzero_magnitude_start() + 1 - significant.start());
            }
            (_, fraction) => {
                digits.pad_end(fraction.as_ref().map_or(0, |fraction| -fraction.start()))
            }
        }
        if self.trailing_zeros == "stripIfInteger" {
            digits.trim_end_if_integer();
        }
        digits.pad_start(self.min_integer);
        number
    }

    /// Splits the increment into a power of ten and 1, 2, 5 or 25.
    fn increment_as_multiple(&self) -> (i16, RoundingIncrement) {
        let (mut shift, mut rest) = (0, self.increment);
        while rest % 10 == 0 {
            (shift, rest) = (shift + 1, rest / 10);
        }
        let multiple = match rest {
            2 => RoundingIncrement::MultiplesOf2,
            5 => RoundingIncrement::MultiplesOf5,
            25 => RoundingIncrement::MultiplesOf25,
            _ => RoundingIncrement::MultiplesOf1,
        };
        (shift, multiple)
    }

    fn rounding_mode(&self) -> Mode {
        match self.mode {
            "ceil" => Mode::Ceil,
            "floor" => Mode::Floor,
            "halfCeil" => Mode::HalfCeil,
            "halfFloor" => Mode::HalfFloor,
            "expand" => Mode::Unsigned(Unsigned::Expand),
            "trunc" => Mode::Unsigned(Unsigned::Trunc),
            "halfTrunc" => Mode::Unsigned(Unsigned::HalfTrunc),
            "halfEven" => Mode::Unsigned(Unsigned::HalfEven),
            _ => Mode::Unsigned(Unsigned::HalfExpand),
        }
    }

    pub(crate) fn resolve_counts(&self, resolved: &mut Resolved) {
        resolved.integer("minimumIntegerDigits", self.min_integer);
        if let Some(fraction) = &self.fraction {
            resolved.integer("minimumFractionDigits", *fraction.start());
            resolved.integer("maximumFractionDigits", *fraction.end());
        }
        if let Some(significant) = &self.significant {
            resolved.integer("minimumSignificantDigits", *significant.start());
            resolved.integer("maximumSignificantDigits", *significant.end());
        }
    }

    pub(crate) fn resolve_rounding(&self, resolved: &mut Resolved) {
        resolved.integer("roundingIncrement", self.increment);
        resolved.text("roundingMode", self.mode);
        resolved.text("roundingPriority", self.priority);
        resolved.text("trailingZeroDisplay", self.trailing_zeros);
    }
}
