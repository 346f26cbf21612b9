//! A script's number, BigInt or numeric string, as exact decimal digits.

use fixed_decimal::{Decimal, FloatPrecision, Sign};
use fuelcell_realm::intrinsics;
use rquickjs::Value;

use crate::call::{Call, to_number, to_text};
use crate::error::{Result, bail, refuse};

/// Keeps every magnitude, scaled or not, well inside the `i16` that `fixed_decimal` counts in.
const MAX_DIGITS: usize = 10_000;

#[derive(Clone)]
pub(crate) enum Number {
    Finite(Decimal),
    Infinite(Sign),
    NaN,
}

impl Number {
    pub(crate) fn from_js(value: Value<'_>) -> Result<Self> {
        let value = if value.is_object() { intrinsics::apply("primitive", &value)? } else { value };
        // A BigInt or a string may hold more digits than a float.
        let float = (!value.is_big_int()).then(|| to_number(value.clone())).transpose()?;
        if let Some(float) = float.filter(|it| !value.is_string() || *it == 0.0 || !it.is_finite())
        {
            return Ok(float.into());
        }
        let text = to_text(value)?;
        if text.len() > MAX_DIGITS {
            refuse!("a number of over {MAX_DIGITS} digits", "use String(number)");
        }
        // JavaScript also reads forms such as "0x1f".
        let exact = text.replace('\u{feff}', "").trim().trim_end_matches('.').parse();
        Ok(exact.map_or_else(|_| float.map_or(Self::NaN, Self::from), Self::Finite))
    }
}

type Read<'js> = fn(Value<'js>) -> Result<Number>;

/// The two arguments of a method for ranges.
pub(crate) fn range_ends<'js>(call: &Call<'_, 'js>, read: Read<'js>) -> Result<[Number; 2]> {
    match call.range_ends(read)? {
        [Number::NaN, _] | [_, Number::NaN] => bail!(Range, "a range cannot start or end at NaN"),
        ends => Ok(ends),
    }
}

impl From<f64> for Number {
    /// Takes the shortest digits that identify the float, as ICU does, so 1.005 rounds up to 1.01.
    fn from(float: f64) -> Self {
        match Decimal::try_from_f64(float, FloatPrecision::RoundTrip) {
            Ok(decimal) => Self::Finite(decimal),
            Err(_) if float.is_nan() => Self::NaN,
            Err(_) => Self::Infinite(if float < 0.0 { Sign::Negative } else { Sign::None }),
        }
    }
}
