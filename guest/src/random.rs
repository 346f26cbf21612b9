//! All of a run's randomness: one ChaCha8 stream, keyed by the seed.
//!
//! Journals are replayed from their seed, so this generator and the way that numbers are drawn
//! from it are part of the journal format.

use std::cell::{Cell, RefCell};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

thread_local! {
    static SEED: Cell<u128> = const { Cell::new(0) };
    static STREAM: RefCell<Option<ChaCha8Rng>> = const { RefCell::new(None) };
}

pub fn seed((low, high): (u64, u64)) {
    SEED.set(u128::from(high) << 64 | u128::from(low));
}

fn draw<T>(from: impl FnOnce(&mut ChaCha8Rng) -> T) -> T {
    STREAM.with_borrow_mut(|stream| {
        from(stream.get_or_insert_with(|| {
            let mut key = [0; 32];
            key[..16].copy_from_slice(&SEED.get().to_le_bytes());
            ChaCha8Rng::from_seed(key)
        }))
    })
}

/// A number in [0, 1), from the top 53 bits of the next word.
pub fn fraction() -> f64 {
    (draw(Rng::next_u64) >> 11) as f64 / (1_u64 << 53) as f64
}

pub fn fill(bytes: &mut [u8]) {
    draw(|stream| stream.fill_bytes(bytes));
}

/// The engine keys its hashes through this libc function, once, at build time. The key need not be
/// secret where fuel bounds the work, but one of zeros would hash badly.
#[expect(unsafe_code, reason = "stands in for libc")]
#[unsafe(no_mangle)]
unsafe extern "C" fn getentropy(buffer: *mut u8, len: usize) -> i32 {
    let mut key = vec![0; len];
    ChaCha8Rng::seed_from_u64(0).fill_bytes(&mut key);
    // SAFETY: The caller gives room for `len` bytes.
    unsafe { buffer.copy_from_nonoverlapping(key.as_ptr(), len) };
    0
}
