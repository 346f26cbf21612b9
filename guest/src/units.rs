//! The engine's loops over UTF-16, eight units at a time. One character beyond Latin-1 makes a
//! whole text UTF-16, and most of its parts are then narrowed again.
//!
//! Each function is given `len` units or bytes to read, and as many to write. Like those of
//! `bytes.rs`, it may read a little past them.

use std::arch::wasm32::{
    u8x16_narrow_i16x8, u16x8_bitmask, u16x8_eq, u16x8_extend_low_u8x16, u16x8_gt, u16x8_splat,
    u64x2_extract_lane, v128,
};

const LANES: usize = 8;

#[inline(always)]
unsafe fn load<T>(from: *const T, at: usize) -> v128 {
    // SAFETY: See the module's note.
    unsafe { from.add(at).cast::<v128>().read_unaligned() }
}

/// The index of the first unit for which `test` holds, or `len`.
#[inline(always)]
unsafe fn position(units: *const u16, len: usize, test: impl Fn(v128) -> v128) -> usize {
    let mut at = 0;
    loop {
        // SAFETY: See the module's note.
        let bits =
            unsafe { [at, at + LANES].map(|at| u32::from(u16x8_bitmask(test(load(units, at))))) };
        let found = bits[0] | bits[1] << LANES;
        if found != 0 || len - at <= 2 * LANES {
            return len.min(at + found.trailing_zeros() as usize);
        }
        at += 2 * LANES;
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn units_find(units: *const u16, len: usize, unit: u32) -> usize {
    // SAFETY: See the module's note.
    unsafe { position(units, len, |units| u16x8_eq(units, u16x8_splat(unit as u16))) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn units_fit_bytes(units: *const u16, len: usize) -> bool {
    // SAFETY: See the module's note.
    unsafe { position(units, len, |units| u16x8_gt(units, u16x8_splat(0xff))) == len }
}

/// Converts eight at a time, of which the last eight may overlap those before.
#[inline(always)]
fn convert(len: usize, eight: impl Fn(usize), one: impl Fn(usize)) {
    let Some(last) = len.checked_sub(LANES) else {
        return (0..LANES - 1).take_while(|&at| at < len).for_each(one);
    };
    (0..last).step_by(LANES).for_each(&eight);
    eight(last);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn units_to_bytes(to: *mut u8, units: *const u16, len: usize) {
    // SAFETY: See the module's note.
    unsafe {
        let narrow = |units| u64x2_extract_lane::<0>(u8x16_narrow_i16x8(units, units));
        let eight = |at| to.add(at).cast::<u64>().write_unaligned(narrow(load(units, at)));
        convert(len, eight, |at| *to.add(at) = *units.add(at) as u8);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn units_from_bytes(to: *mut u16, bytes: *const u8, len: usize) {
    // SAFETY: See the module's note.
    unsafe {
        let eight =
            |at| to.add(at).cast::<v128>().write_unaligned(u16x8_extend_low_u8x16(load(bytes, at)));
        convert(len, eight, |at| *to.add(at) = (*bytes.add(at)).into());
    }
}
