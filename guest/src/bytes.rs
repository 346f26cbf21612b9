//! libc's functions on bytes, 16 at a time. Debian's libc goes byte by byte, or word by word.
//!
//! Each has the contract of its namesake in C, which is what makes its accesses sound. Wasm
//! allows any alignment.

use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_ne, u8x16_splat, v128};
use std::ptr::null;

const LANES: usize = size_of::<v128>();

#[inline(always)]
unsafe fn load<T>(from: *const u8, at: usize) -> T {
    // SAFETY: The caller vouches for the bytes.
    unsafe { from.add(at).cast::<T>().read_unaligned() }
}

#[inline(always)]
unsafe fn store<T>(to: *mut u8, at: usize, value: T) {
    // SAFETY: The caller vouches for the bytes.
    unsafe { to.add(at).cast::<T>().write_unaligned(value) }
}

/// Moves between one and two `T`s' worth of bytes, as a first and a last `T` that may overlap.
#[inline(always)]
unsafe fn move_ends<T>(to: *mut u8, from: *const u8, len: usize) {
    let last = len - size_of::<T>();
    // SAFETY: Both lie within `len`.
    unsafe {
        let (head, tail) = (load::<T>(from, 0), load::<T>(from, last));
        store(to, 0, head);
        store(to, last, tail);
    }
}

/// Moves up to `2 * LANES` bytes.
#[inline(always)]
unsafe fn move_short(to: *mut u8, from: *const u8, len: usize) {
    // SAFETY: Each arm covers its lengths.
    unsafe {
        match len {
            LANES.. => move_ends::<v128>(to, from, len),
            8.. => move_ends::<u64>(to, from, len),
            4.. => move_ends::<u32>(to, from, len),
            2.. => move_ends::<u16>(to, from, len),
            1 => move_ends::<u8>(to, from, len),
            0 => {}
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcpy(to: *mut u8, from: *const u8, len: usize) -> *mut u8 {
    let mut at = 0;
    // SAFETY: See the module's note.
    unsafe {
        while len - at > 2 * LANES {
            move_ends::<v128>(to.add(at), from.add(at), 2 * LANES);
            at += 2 * LANES;
        }
        move_short(to.add(at), from.add(at), len - at);
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memmove(to: *mut u8, from: *const u8, mut len: usize) -> *mut u8 {
    // SAFETY: See the module's note. Each part is read before it is written, and the parts go in
    // the direction that overwrites nothing unread.
    unsafe {
        let mut at = 0;
        let is_forward = to.addr() <= from.addr();
        while len > 2 * LANES {
            len -= 2 * LANES;
            let part = if is_forward { at } else { len };
            move_ends::<v128>(to.add(part), from.add(part), 2 * LANES);
            at += if is_forward { 2 * LANES } else { 0 };
        }
        move_short(to.add(at), from.add(at), len);
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memset(to: *mut u8, byte: i32, len: usize) -> *mut u8 {
    let bytes = u8x16_splat(byte as u8);
    let mut at = 0;
    // SAFETY: See the module's note.
    unsafe {
        while len - at > 2 * LANES {
            store(to, at, bytes);
            store(to, at + LANES, bytes);
            at += 2 * LANES;
        }
        move_short(to.add(at), [bytes; 2].as_ptr().cast(), len - at);
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    let mut at = 0;
    // SAFETY: See the module's note.
    unsafe {
        while len - at >= LANES && u8x16_bitmask(u8x16_ne(load(a, at), load(b, at))) == 0 {
            at += LANES;
        }
        while len - at >= 4 && load::<u32>(a, at) == load::<u32>(b, at) {
            at += 4;
        }
        (at..len)
            .map(|at| i32::from(*a.add(at)) - i32::from(*b.add(at)))
            .find(|&difference| difference != 0)
            .unwrap_or(0)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memchr(bytes: *const u8, byte: i32, len: usize) -> *const u8 {
    let mut at = 0;
    // SAFETY: See the module's note. libc's `strnlen` may overstate `len`, but what lies past
    // the byte that it finds is still inside the memory, as libc's heap ends with a footer.
    unsafe {
        while len - at >= LANES {
            match u8x16_bitmask(u8x16_eq(load(bytes, at), u8x16_splat(byte as u8))) {
                0 => at += LANES,
                found => return bytes.add(at + found.trailing_zeros() as usize),
            }
        }
        (at..len).map(|at| bytes.add(at)).find(|&at| *at == byte as u8).unwrap_or(null())
    }
}
