//! A script's number, BigInt or numeric string, as exact decimal digits.

use fixed_decimal::{Decimal, FloatPrecision, Sign};
use fuelcell_realm::intrinsics;
use rquickjs::Value;

use crate::call::{Call, to_number, to_text};
use crate::error::{Error, Result};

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
        let float = if value.is_big_int() { None } else { Some(to_number(&value)?) };
        if let Some(float) =
            float.filter(|float| !value.is_string() || *float == 0.0 || !float.is_finite())
        {
            return Ok(float.into());
        }
        let text = to_text(value)?;
        if text.len() > MAX_DIGITS {
            return Err(Error::unsupported(
                &format!("a number of over {MAX_DIGITS} digits"),
                "use String(number)",
            ));
        }
        Ok(match text.trim().trim_end_matches('.').parse::<Decimal>() {
            Ok(mut exact) => {
                exact.absolute.trim_start();
                exact.absolute.trim_end();
                Self::Finite(exact)
            }
            // JavaScript also reads forms such as "0x1f".
            Err(_) => float.map_or(Self::NaN, Self::from),
        })
    }
}

/// The two arguments of a method for ranges.
pub(crate) fn range_ends(call: &Call<'_, '_>) -> Result<[Number; 2]> {
    if call.arg(0).is_undefined() || call.arg(1).is_undefined() {
        return Err(Error::Type("a range needs a start and an end".into()));
    }
    match [Number::from_js(call.arg(0))?, Number::from_js(call.arg(1))?] {
        [Number::NaN, _] | [_, Number::NaN] => {
            Err(Error::Range("a range cannot start or end at NaN".into()))
        }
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
