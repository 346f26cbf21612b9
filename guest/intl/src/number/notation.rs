//! Scaling by a power of ten, as in "1.2K" and "1.2E3".

use fixed_decimal::Decimal;

use super::Digits;
use super::layout::Layout;
use crate::data::{Data, Rows, find};
use crate::error::Result;
use crate::options::Options;

const NOTATIONS: &[&str] = &["standard", "compact", "scientific", "engineering"];

pub(super) struct Notation {
    pub(super) name: &'static str,
    /// The option `compactDisplay`, for that notation.
    pub(super) compact: Option<&'static str>,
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
        let name = options.one_of("notation", NOTATIONS)?;
        let display = options.one_of("compactDisplay", &["short", "long"])?;
        Ok(Self { name, compact: (name == "compact").then_some(display) })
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
}

/// How compact numbers of one magnitude are written.
#[derive(Default)]
pub(super) struct Step {
    pub(super) exponent: i16,
    /// The pattern for each plural form, such as `00K`.
    patterns: Rows,
}

impl Step {
    pub(super) fn pattern(&self, number: &Decimal, plural: &str) -> Option<&'static str> {
        let forms = [&number.to_string(), plural, "other"];
        forms.iter().find_map(|form| find(&self.patterns, form)).filter(|pattern| *pattern != "0")
    }
}

/// Gives one step for each magnitude from zero up.
pub(super) fn steps(data: Data, system: &str, display: &str, has_symbol: bool) -> Vec<Step> {
    let kind = if has_symbol { "currencyFormat" } else { "decimalFormat" };
    let widths = ["patternsLong", "patternsShort"].into_iter().skip(usize::from(display != "long"));
    let rows = |width| [system, "latn"].map(|system| data.under(&["number", system, width, kind]));
    let mut steps = Vec::<Step>::new();
    // A key such as `10000/one` gives the magnitude and the plural form.
    for (key, pattern) in widths.flat_map(rows).find(|rows| !rows.is_empty()).unwrap_or_default() {
        let (power, plural) = key.split_once('/').unwrap_or_default();
        steps.resize_with(steps.len().max(power.len()), Step::default);
        let step = &mut steps[power.len() - 1];
        let zeros = pattern.split(';').next().unwrap_or(pattern).matches('0').count();
        let counts = zeros > 0 && pattern != "0" && find(&step.patterns, plural).is_none();
        if counts && step.exponent == 0 {
            step.exponent = (power.len() - zeros) as i16;
        }
        step.patterns.push((plural, pattern));
    }
    steps
}
