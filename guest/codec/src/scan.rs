//! Finds the next byte of a string that needs more than copying, 16 bytes at a time.

use wide::i8x16;

pub const LANES: usize = 16;

/// The 16 bytes at `from`, padded with zeros past the end.
#[inline(always)]
pub fn window(bytes: &[u8], from: usize) -> [u8; LANES] {
    #[cold]
    fn padded(rest: &[u8]) -> [u8; LANES] {
        std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0))
    }
    // Choosing between references, not between copies, keeps the usual case in a register.
    let last;
    *match bytes.get(from..).and_then(<[u8]>::first_chunk) {
        Some(window) => window,
        None => {
            last = padded(bytes.get(from..).unwrap_or_default());
            &last
        }
    }
}

#[inline(always)]
pub fn lanes(window: [u8; LANES]) -> i8x16 {
    i8x16::from_array(window.map(|byte| byte as i8))
}

/// How many bytes lead the window before a quote, a backslash, a control or a non-ASCII byte.
#[inline(always)]
pub fn plain_prefix(window: [u8; LANES]) -> usize {
    let bytes = lanes(window);
    // As signed numbers, non-ASCII bytes are below the space too.
    let special = bytes.simd_lt(i8x16::splat(b' ' as i8))
        | bytes.simd_eq(i8x16::splat(b'"' as i8))
        | bytes.simd_eq(i8x16::splat(b'\\' as i8));
    (special.to_bitmask() | 1 << LANES).trailing_zeros() as usize
}

/// How many leading bytes the two windows share.
#[inline(always)]
pub fn common_prefix(a: [u8; LANES], b: [u8; LANES]) -> usize {
    lanes(a).simd_eq(lanes(b)).to_bitmask().trailing_ones() as usize
}

/// The window with its bytes from `len` on set to zero.
#[inline(always)]
pub fn truncated(window: [u8; LANES], len: usize) -> [u8; LANES] {
    let indices = i8x16::from_array(std::array::from_fn(|index| index as i8));
    let kept = lanes(window) & indices.simd_lt(i8x16::splat(len as i8));
    kept.to_array().map(|byte| byte as u8)
}

#[inline(always)]
pub fn is_plain(unit: u16) -> bool {
    (0x20..0x80).contains(&unit) && unit != b'"'.into() && unit != b'\\'.into()
}

/// The index of the first byte from `from` on that is not plain, or the length.
#[inline(always)]
pub fn skip_plain(bytes: &[u8], mut from: usize) -> usize {
    while let Some(&window) = bytes.get(from..).and_then(<[u8]>::first_chunk) {
        let plain = plain_prefix(window);
        from += plain;
        if plain < LANES {
            return from;
        }
    }
    while bytes.get(from).is_some_and(|&byte| is_plain(byte.into())) {
        from += 1;
    }
    from
}
