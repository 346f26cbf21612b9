//! Guesses which keys a script will read, from the words of its source.

const BITS: usize = 4096;

/// A bit for each word, by its hash. A wrong guess costs only time.
pub struct Mentions([u8; BITS / 8]);

impl Mentions {
    pub fn of(source: &str) -> Self {
        let mut bits = [0; BITS / 8];
        each_word(source.as_bytes(), |bit| bits[bit / 8] |= 1 << (bit % 8));
        Self(bits)
    }

    /// Whether the script has every word of `key`.
    pub fn has(&self, key: &[u8]) -> bool {
        let mut has_all = true;
        each_word(key, |bit| has_all &= self.0[bit / 8] & 1 << (bit % 8) != 0);
        has_all
    }
}

fn each_word(text: &[u8], mut visit: impl FnMut(usize)) {
    let mut hash = 0u32;
    for &byte in text.iter().chain(b" ") {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            hash = hash.wrapping_mul(31).wrapping_add(byte.into());
        } else if hash != 0 {
            visit((hash.wrapping_mul(0x9e37_79b1) >> 16) as usize % BITS);
            hash = 0;
        }
    }
}
