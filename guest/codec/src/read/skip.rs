//! Finds the end of a value without reading it, and so without checking more than its depth.

use wide::i8x16;

use super::{Parser, ReadError, Result};
use crate::MAX_DEPTH;
use crate::scan::{LANES, lanes, window};

const BLOCK: usize = 64;

#[inline(always)]
fn equal(bytes: i8x16, byte: u8) -> i8x16 {
    bytes.simd_eq(i8x16::splat(byte as i8))
}

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn skip(&self, at: usize) -> Result<usize> {
        match self.token(at) {
            (b'"', quote) => {
                let mut at = self.find(quote + 1, *b"\"\\")?;
                while self.byte(at) == b'\\' {
                    at = self.find(at + 2, *b"\"\\")?;
                }
                Ok(at + 1)
            }
            (b'{' | b'[', at) => skip_container(self.text.as_bytes(), at, MAX_DEPTH - self.depth),
            (_, at) => self.find(at, *b",}"),
        }
    }

    #[inline(always)]
    fn find(&self, mut at: usize, [one, other]: [u8; 2]) -> Result<usize> {
        // Most values end within two windows, and looking at both spares a guess at which.
        let found = |at| {
            let bytes = lanes(window(self.text.as_bytes(), at));
            (equal(bytes, one) | equal(bytes, other)).to_bitmask()
        };
        let mut bits = found(at) | found(at + LANES) << LANES;
        while bits == 0 {
            at += 2 * LANES;
            if at >= self.text.len() {
                return Err(ReadError::Malformed);
            }
            bits = found(at) | found(at + LANES) << LANES;
        }
        Ok(at + bits.trailing_zeros() as usize)
    }
}

/// Takes a block at a time, with a bit for each of its bytes in every mask.
#[inline(never)]
fn skip_container(text: &[u8], start: usize, max_depth: usize) -> Result<usize> {
    let (mut at, mut depth, mut in_string, mut first_is_escaped) = (start, 0, 0, 0);
    let mut last = [0; BLOCK];
    while let Some(rest @ [_, ..]) = text.get(at..) {
        let block = rest.first_chunk::<BLOCK>().unwrap_or_else(|| {
            last[..rest.len()].copy_from_slice(rest);
            &last
        });
        let parts: [i8x16; 4] = std::array::from_fn(|i| lanes(block.as_chunks().0[i]));
        let mask = |test: &dyn Fn(i8x16) -> i8x16| {
            let [a, b, c, d] = parts.map(|part| u64::from(test(part).to_bitmask()));
            a | b << 16 | c << 32 | d << 48
        };
        let mut escaped = std::mem::take(&mut first_is_escaped);
        let mut backslashes = mask(&|part| equal(part, b'\\')) & !escaped;
        while backslashes != 0 {
            let backslash = backslashes & backslashes.wrapping_neg();
            escaped |= backslash << 1;
            first_is_escaped = backslash >> 63;
            backslashes &= !(backslash | backslash << 1);
        }
        let quotes = mask(&|part| equal(part, b'"')) & !escaped;
        // Each bit becomes the parity of the quotes up to it.
        let strings =
            [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, by| bits ^ bits << by) ^ in_string;
        in_string = (strings as i64 >> 63) as u64;
        // A square bracket differs from its curly one in this bit alone.
        let curly = i8x16::splat(0x20);
        let opening = mask(&|part| equal(part | curly, b'{')) & !strings;
        let mut brackets = opening | mask(&|part| equal(part | curly, b'}')) & !strings;
        while brackets != 0 {
            let bit = brackets.trailing_zeros();
            depth = depth + 2 * (opening >> bit & 1) as usize - 1;
            if depth == 0 {
                return Ok(at + bit as usize + 1);
            } else if depth > max_depth {
                return Err(ReadError::TooDeep);
            }
            brackets &= brackets - 1;
        }
        at += BLOCK;
    }
    Err(ReadError::Malformed)
}
