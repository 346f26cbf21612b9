//! How many digits a number keeps, and how it is rounded to them.

use std::ops::RangeInclusive;

use fixed_decimal::SignedRoundingMode::{self as Mode, Ceil, Floor, HalfCeil, HalfFloor, Unsigned};
use fixed_decimal::UnsignedRoundingMode::{Expand, HalfEven, HalfExpand, HalfTrunc, Trunc};
use fixed_decimal::{Decimal, RoundingIncrement};
use rquickjs::Object;

use crate::call::put;
use crate::error::{Result, bail};
use crate::options::{Options, place};

const MODES: [(&str, Mode); 9] = [
    ("halfExpand", Unsigned(HalfExpand)),
    ("ceil", Ceil),
    ("floor", Floor),
    ("expand", Unsigned(Expand)),
    ("trunc", Unsigned(Trunc)),
    ("halfCeil", HalfCeil),
    ("halfFloor", HalfFloor),
    ("halfTrunc", Unsigned(HalfTrunc)),
    ("halfEven", Unsigned(HalfEven)),
];
const PRIORITIES: &[&str] = &["auto", "morePrecision", "lessPrecision"];
const INCREMENTS: &[i16] = &[1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];

type Count = RangeInclusive<i16>;

/// The outcome of ECMA-402's SetNumberFormatDigitOptions. At least one of the ranges is set.
pub(crate) struct Digits {
    min_integer: i16,
    fraction: Option<Count>,
    significant: Option<Count>,
    /// Which range decides when both are set.
    priority: &'static str,
    pub(super) increment: i16,
    mode: (&'static str, Mode),
    trailing_zeros: &'static str,
}

impl Digits {
    pub(crate) fn new(options: &Options<'_>, usual: Count, compact: bool) -> Result<Self> {
        let min_fraction = options.integer("minimumFractionDigits", 0..=100)?;
        let max_fraction = options.integer("maximumFractionDigits", 0..=100)?;
        let min_significant = options.integer("minimumSignificantDigits", 1..=21)?;
        let max_significant =
            options.integer("maximumSignificantDigits", min_significant.unwrap_or(1)..=21)?;
        let modes = MODES.map(|mode| mode.0);
        let mut digits = Self {
            min_integer: options.integer("minimumIntegerDigits", 1..=21)?.unwrap_or(1),
            fraction: None,
            significant: None,
            priority: options.one_of("roundingPriority", PRIORITIES)?,
            increment: options.integer("roundingIncrement", 1..=5000)?.unwrap_or(1),
            mode: MODES[place(&modes, options.one_of("roundingMode", &modes)?)],
            trailing_zeros: options.one_of("trailingZeroDisplay", &["auto", "stripIfInteger"])?,
        };

        let both = digits.priority != "auto";
        if both || min_significant.or(max_significant).is_some() {
            digits.significant = Some(min_significant.unwrap_or(1)..=max_significant.unwrap_or(21));
        }
        if both || digits.significant.is_none() {
            let (default_min, default_max) = usual.into_inner();
            let min = min_fraction.unwrap_or(default_min.min(max_fraction.unwrap_or(default_min)));
            let max = max_fraction.unwrap_or(default_max.max(min));
            if min > max {
                bail!(Range, "maximumFractionDigits is less than minimumFractionDigits");
            }
            digits.fraction = Some(min..=max);
        }
        if compact && digits.significant.is_none() && min_fraction.or(max_fraction).is_none() {
            (digits.fraction, digits.significant, digits.priority) =
                (Some(0..=0), Some(1..=2), "morePrecision");
        }

        let needs = "roundingIncrement needs a fixed number of fraction digits";
        match (digits.increment, &digits.fraction, &digits.significant) {
            (1, ..) => Ok(digits),
            (other, ..) if !INCREMENTS.contains(&other) => {
                bail!(Range, "roundingIncrement must be one of {INCREMENTS:?}")
            }
            (_, Some(fraction), None) if fraction.len() == 1 => Ok(digits),
            (.., None) => bail!(Range, "{needs}"),
            (.., Some(_)) => bail!(Type, "{needs}"),
        }
    }

    /// ICU rounds a number within a phrase to the even digit.
    pub(super) fn round_to_even(&mut self) {
        self.mode.1 = Unsigned(HalfEven);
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
                let rounded = number.clone().rounded_with_mode(significant, self.mode.1);
                let carry = rounded.absolute.nonzero_magnitude_start() - magnitude;
                (significant + carry <= fraction) == (self.priority == "morePrecision")
            }
            (significant, _) => significant.is_some(),
        };
        let last = if significance_decides { by_significance } else { by_fraction }.unwrap_or(0);

        let (shift, multiple) = self.increment_as_multiple();
        number.round_with_mode_and_increment(last + shift, self.mode.1, multiple);

        let digits = &mut number.absolute;
        digits.trim_start();
        digits.trim_end();
        digits.pad_end(match (&self.significant, &self.fraction) {
            (Some(count), _) if significance_decides => {
                digits.nonzero_magnitude_start() + 1 - count.start()
            }
            (_, count) => count.as_ref().map_or(0, |count| -count.start()),
        });
        if self.trailing_zeros == "stripIfInteger" {
            digits.trim_end_if_integer();
        }
        digits.pad_start(self.min_integer);
        number
    }

    /// Splits the increment into a power of ten and 1, 2, 5 or 25.
    fn increment_as_multiple(&self) -> (i16, RoundingIncrement) {
        let shift = (1..4).take_while(|&zeros| self.increment % 10_i16.pow(zeros) == 0).count();
        let multiple = match self.increment / 10_i16.pow(shift as u32) {
            2 => RoundingIncrement::MultiplesOf2,
            5 => RoundingIncrement::MultiplesOf5,
            25 => RoundingIncrement::MultiplesOf25,
            _ => RoundingIncrement::MultiplesOf1,
        };
        (shift as i16, multiple)
    }

    /// `PluralRules` reports only one of the two ranges.
    pub(crate) fn resolve_counts(&self, to: &Object<'_>, both: bool) -> Result<()> {
        put(to, "minimumIntegerDigits", self.min_integer)?;
        let fraction = self.fraction.as_ref().filter(|_| both || self.significant.is_none());
        for (name, count) in [("Fraction", fraction), ("Significant", self.significant.as_ref())] {
            put(to, &format!("minimum{name}Digits"), count.map(|count| *count.start()))?;
            put(to, &format!("maximum{name}Digits"), count.map(|count| *count.end()))?;
        }
        Ok(())
    }

    pub(crate) fn resolve_rounding(&self, to: &Object<'_>) -> Result<()> {
        put(to, "roundingIncrement", self.increment)?;
        put(to, "roundingMode", self.mode.0)?;
        // V8 loses sight of the priority where zeros are stripped.
        let priority = if self.trailing_zeros == "auto" { self.priority } else { "auto" };
        put(to, "roundingPriority", priority)?;
        put(to, "trailingZeroDisplay", self.trailing_zeros)
    }
}
