//! Reading, comparing and searching the bytes of typed arrays.

use std::ops::Range;

use fuelcell_realm::intrinsics;
use memchr::memmem;
use rquickjs::{ArrayBuffer, Ctx, FromJs, Result, Value};

/// A typed array as an argument. rquickjs's own type trusts a length that a resized buffer makes
/// stale.
pub(super) struct Bytes<'js> {
    buffer: ArrayBuffer<'js>,
    range: Range<usize>,
}

impl Bytes<'_> {
    /// No JavaScript may run while the slice is in use, as it could free the buffer.
    #[expect(unsafe_code, reason = "borrows the engine's memory")]
    pub(super) fn get(&self) -> &[u8] {
        // SAFETY: The callers only compare, search or copy the bytes.
        let bytes = unsafe { self.buffer.as_bytes() };
        bytes.and_then(|bytes| bytes.get(self.range.clone())).unwrap_or_default()
    }
}

impl<'js> FromJs<'js> for Bytes<'js> {
    fn from_js(_: &Ctx<'js>, view: Value<'js>) -> Result<Self> {
        let start: usize = intrinsics::apply("typedArrayByteOffset", &view)?;
        let length: usize = intrinsics::apply("typedArrayByteLength", &view)?;
        Ok(Self {
            buffer: intrinsics::apply("typedArrayBuffer", &view)?,
            range: start..start + length,
        })
    }
}

pub(super) fn compare(left: Bytes<'_>, right: Bytes<'_>) -> i32 {
    left.get().cmp(right.get()) as i32
}

/// The nearest match that starts at `from` or, in the direction given, beyond it.
pub(super) fn find(
    haystack: Bytes<'_>,
    needle: Bytes<'_>,
    from: usize,
    backwards: bool,
) -> Option<usize> {
    let (haystack, needle) = (haystack.get(), needle.get());
    if backwards {
        memmem::rfind(&haystack[..haystack.len().min(from.saturating_add(needle.len()))], needle)
    } else {
        Some(from + memmem::find(haystack.get(from..)?, needle)?)
    }
}
