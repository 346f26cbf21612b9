//! What a new run draws from the system.

use std::sync::Arc;

pub(crate) struct Entropy {
    /// 32 hex digits.
    pub run_id: Arc<str>,
    /// The low and high halves of the seed. Without one the run must not start.
    pub seed: Result<(u64, u64), getrandom::Error>,
}

impl Entropy {
    pub fn new() -> Self {
        let mut random = [[0; 16]; 2];
        let drawn = getrandom::fill(random.as_flattened_mut());
        let [id, seed] = random.map(u128::from_le_bytes);
        let seed = drawn.map(|()| (seed as u64, (seed >> 64) as u64));
        Self { run_id: format!("{id:032x}").into(), seed }
    }
}
