//! Random names, and the hashes by which secrets are kept.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::digest::{Context, SHA256};

/// 128 random bits in hex.
pub fn random() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system gives random numbers");
    format!("{:032x}", u128::from_le_bytes(bytes))
}

/// The SHA-256 of the parts, one after the other, in base64. Our secrets are random, so a slower
/// hash would add nothing.
pub fn hash<const N: usize>(parts: [&str; N]) -> String {
    let mut context = Context::new(&SHA256);
    parts.iter().for_each(|part| context.update(part.as_bytes()));
    STANDARD.encode(context.finish())
}
