//! Reads a string, from just after its opening quote.

use super::{Parser, ReadError, Result};
use crate::raw::Raw;
use crate::scan::{LANES, plain_prefix, skip_plain, truncated, window};

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn string(&mut self, start: usize) -> Result<(Raw, usize)> {
        let bytes = self.text.as_bytes();
        let head = window(bytes, start);
        let len = plain_prefix(head);
        let end = if len < LANES { start + len } else { skip_plain(bytes, start + LANES) };
        if self.byte(end) != b'"' {
            return self.escaped_string(start, end);
        }
        if len == LANES {
            return Ok((Raw::latin1(&bytes[start..end])?, end + 1));
        }
        // Plain bytes are never zero, so the padding gives each string its own number.
        let packed = u128::from_le_bytes(truncated(head, len));
        let hash = (packed as u64 ^ (packed >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let index = (hash >> 48) as usize & (self.memory.short_strings.len() - 1);
        let slot = &mut self.memory.short_strings[index];
        if slot.0 != packed {
            *slot = (packed, Raw::latin1(&bytes[start..end])?);
        }
        Ok((slot.1.clone(), end + 1))
    }

    /// Reads a string with escapes or non-ASCII text, which is plain up to `at`. It takes a byte
    /// for each character if all are Latin-1.
    #[inline(never)]
    fn escaped_string(&mut self, mut start: usize, mut at: usize) -> Result<(Raw, usize)> {
        let bytes = self.text.as_bytes();
        self.memory.narrow.clear();
        let mut code = loop {
            self.memory.narrow.extend_from_slice(&bytes[start..at]);
            let Some((code, end)) = self.special(at)? else {
                return Ok((Raw::latin1(&self.memory.narrow)?, at + 1));
            };
            (start, at) = (end, skip_plain(bytes, end));
            match u8::try_from(code) {
                Ok(byte) => self.memory.narrow.push(byte),
                Err(_) => break code,
            }
        };
        self.memory.wide.clear();
        self.memory.wide.extend(self.memory.narrow.iter().copied().map(u16::from));
        loop {
            match code.checked_sub(0x1_0000) {
                None => self.memory.wide.push(code as u16),
                Some(rest) => self
                    .memory
                    .wide
                    .extend([0xd800 | rest >> 10, 0xdc00 | rest & 0x3ff].map(|u| u as u16)),
            }
            widen(&mut self.memory.wide, bytes, start..at);
            let Some(next) = self.special(at)? else {
                return Ok((Raw::utf16(&self.memory.wide)?, at + 1));
            };
            (code, start) = next;
            at = skip_plain(bytes, start);
        }
    }

    /// The code of the character at `at`, which is not plain, and its end. None at the quote.
    #[inline(always)]
    fn special(&self, at: usize) -> Result<Option<(u32, usize)>> {
        match self.byte(at) {
            b'"' => Ok(None),
            b'\\' => self.escape(at + 1).map(|(unit, end)| Some((unit.into(), end))),
            0x80.. => Ok(self.text[at..].chars().next().map(|c| (c.into(), at + c.len_utf8()))),
            _ => Err(ReadError::Malformed),
        }
    }

    #[inline(always)]
    fn escape(&self, at: usize) -> Result<(u16, usize)> {
        let byte = match self.byte(at) {
            byte @ (b'"' | b'\\' | b'/') => byte,
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            b'b' => 8,
            b'f' => 12,
            b'u' => {
                let unit = (at + 1..at + 5).try_fold(0, |unit, at| {
                    Some(unit << 4 | char::from(self.byte(at)).to_digit(16)? as u16)
                });
                return Ok((unit.ok_or(ReadError::Malformed)?, at + 5));
            }
            _ => return Err(ReadError::Malformed),
        };
        Ok((byte.into(), at + 1))
    }
}

/// Appends whole windows and cuts off the excess, as most runs between two escapes are short.
#[inline(always)]
fn widen(wide: &mut Vec<u16>, bytes: &[u8], run: std::ops::Range<usize>) {
    let len = wide.len() + run.len();
    for at in run.step_by(LANES) {
        wide.extend_from_slice(&window(bytes, at).map(u16::from));
    }
    wide.truncate(len);
}
