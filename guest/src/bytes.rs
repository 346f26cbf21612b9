//! libc's functions on bytes, 16 at a time. Debian's libc goes byte by byte, or word by word.
//!
//! Each has the contract of its namesake in C, which is what makes its accesses sound. Wasm
//! allows any alignment.

use std::arch::wasm32::{
    u8x16_add, u8x16_bitmask, u8x16_eq, u8x16_lt, u8x16_ne, u8x16_splat, u8x16_sub, v128, v128_and,
};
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

/// The first index below `len` at which `found` has a bit. It reads past `len`, which is harmless
/// in wasm, as libc's heap ends with a footer of at least 40 bytes.
#[inline(always)]
fn find(len: usize, found: impl Fn(usize) -> u16) -> Option<usize> {
    let mut at = 0;
    loop {
        let bits = found(at);
        if bits != 0 || len - at <= LANES {
            let index = at + bits.trailing_zeros() as usize;
            return (index < len).then_some(index);
        }
        at += LANES;
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: See the module's note, and `find`.
    unsafe {
        find(len, |at| u8x16_bitmask(u8x16_ne(load(a, at), load(b, at))))
            .map_or(0, |at| i32::from(*a.add(at)) - i32::from(*b.add(at)))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memchr(bytes: *const u8, byte: i32, len: usize) -> *const u8 {
    // SAFETY: See the module's note, and `find`.
    unsafe {
        find(len, |at| u8x16_bitmask(u8x16_eq(load(bytes, at), u8x16_splat(byte as u8))))
            .map_or(null(), |at| bytes.add(at))
    }
}

pub fn is_ascii(bytes: &[u8]) -> bool {
    // SAFETY: See `find`.
    find(bytes.len(), |at| u8x16_bitmask(unsafe { load(bytes.as_ptr(), at) })).is_none()
}

/// All ones in each lane of `bytes[at..]` that holds a capital of ASCII.
#[inline(always)]
fn capitals(bytes: &[u8], at: usize) -> v128 {
    // SAFETY: See `find`.
    let lanes = unsafe { load(bytes.as_ptr(), at) };
    u8x16_lt(u8x16_sub(lanes, u8x16_splat(b'A')), u8x16_splat(26))
}

pub fn first_capital(bytes: &[u8]) -> Option<usize> {
    find(bytes.len(), |at| u8x16_bitmask(capitals(bytes, at)))
}

/// Copies `from`, with each capital of ASCII made small.
pub fn lower_case(to: &mut [u8], from: &[u8]) {
    for (to, from) in to.chunks_mut(LANES).zip(from.chunks(LANES)) {
        let difference = v128_and(capitals(from, 0), u8x16_splat(b'a' - b'A'));
        // SAFETY: See `find`. No more than `to` holds is moved.
        unsafe {
            let lower = u8x16_add(load(from.as_ptr(), 0), difference);
            move_short(to.as_mut_ptr(), (&raw const lower).cast(), to.len());
        }
    }
}
