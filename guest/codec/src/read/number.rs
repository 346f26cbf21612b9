//! Reads a number.

use rquickjs::Value;

use super::{Parser, ReadError, Result};
use crate::raw::Raw;

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
const POWERS_OF_TEN: [f64; 20] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19,
];

impl Parser<'_> {
    /// Appends one digit or more to `number`, which wraps past 19 digits.
    #[inline(always)]
    fn digits(&self, mut number: u64, start: usize) -> Result<(u64, usize)> {
        let mut at = start;
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        if at == start { Err(ReadError::Malformed) } else { Ok((number, at)) }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, start: usize) -> Result<(Raw, usize)> {
        let first = start + usize::from(self.byte(start) == b'-');
        let (whole, end) = self.digits(0, first)?;
        if self.byte(first) == b'0' && end > first + 1 {
            Err(ReadError::Malformed)
        } else if matches!(self.byte(end), b'.' | b'e' | b'E') {
            self.float(start, whole, end)
        } else if first == start && end - first <= 9 {
            Ok((Raw::int(whole as i32), end))
        } else if end - first <= 19 && whole <= MAX_SAFE_INTEGER {
            Ok((Raw::number(if first == start { whole as f64 } else { -(whole as f64) }), end))
        } else {
            Ok((self.big_int(&self.text[start..end])?, end))
        }
    }

    #[inline(never)]
    fn big_int(&self, digits: &str) -> Result<Raw> {
        if self.rounds {
            return Ok(Raw::number(digits.parse().map_err(|_| ReadError::Malformed)?));
        }
        Ok(Raw::from(&self.memory.big_int.call::<_, Value>((digits,))?))
    }

    #[inline(never)]
    fn float(&self, start: usize, mut digits: u64, point: usize) -> Result<(Raw, usize)> {
        let mut end = point;
        if self.byte(point) == b'.' {
            (digits, end) = self.digits(digits, point + 1)?;
        }
        if matches!(self.byte(end), b'e' | b'E') {
            let sign = usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            (_, end) = self.digits(0, end + 1 + sign)?;
        } else if end - start <= POWERS_OF_TEN.len() && digits <= MAX_SAFE_INTEGER {
            // Both numbers are exact, so their quotient is rounded correctly.
            let size = digits as i64 as f64 / POWERS_OF_TEN[end - point - 1];
            return Ok((Raw::number(if self.byte(start) == b'-' { -size } else { size }), end));
        }
        let number = self.text[start..end].parse().map_err(|_| ReadError::Malformed)?;
        Ok((Raw::number(number), end))
    }
}
