//! Hashes, for `crypto.subtle`.

use hmac::digest::block_api::BlockSizeUser;
use hmac::{KeyInit, Mac, SimpleHmac};
use rquickjs::{ArrayBuffer, Ctx, Error, Result};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::Bytes;

/// The digest of `data` or, with a key, its HMAC.
pub(super) fn hash<'js>(
    ctx: Ctx<'js>,
    name: String,
    data: Bytes<'js>,
    key: Option<Bytes<'js>>,
) -> Result<ArrayBuffer<'js>> {
    let hash = match name.as_str() {
        "SHA-1" => with::<Sha1>,
        "SHA-256" => with::<Sha256>,
        "SHA-384" => with::<Sha384>,
        "SHA-512" => with::<Sha512>,
        _ => return Err(Error::new_from_js("string", "hash")),
    };
    ArrayBuffer::new_copy(ctx, hash(data.get(), key.as_ref().map(Bytes::get)))
}

fn with<D: Digest + BlockSizeUser>(data: &[u8], key: Option<&[u8]>) -> Vec<u8> {
    let Some(key) = key else { return D::digest(data).to_vec() };
    let hmac = SimpleHmac::<D>::new_from_slice(key).expect("HMAC takes a key of any length");
    hmac.chain_update(data).finalize().into_bytes().to_vec()
}
