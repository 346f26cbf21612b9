use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Well-formed JSON text, cheap to clone.
///
/// Values stay text from end to end, so key order and every digit are kept whichever features of
/// `serde_json` your build has on.
///
/// ```
/// let json: fuelcell::Json = r#"{"id": 12345678901234567890123}"#.parse()?;
/// assert_eq!(json.text(), r#"{"id": 12345678901234567890123}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline, description = "Any JSON value.")]
pub struct Json(
    // An `Arc<RawValue>` would copy the text.
    Arc<Box<RawValue>>,
);

impl Json {
    /// Serialises `value`.
    ///
    /// # Errors
    /// If `value` has no JSON form, such as a map whose keys are not strings.
    pub fn new<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<Self> {
        serde_json::value::to_raw_value(value).map(Self::from)
    }

    /// The text.
    pub fn text(&self) -> &str {
        self.0.get()
    }

    /// The text on one line, with escapes for the characters that could hide or reorder what a
    /// person reads.
    pub fn visible(&self) -> String {
        let mut shown = String::with_capacity(self.text().len());
        for c in self.text().chars() {
            match c {
                // In JSON these occur only between tokens.
                '\n' | '\r' | '\t' => shown.push(' '),
                c if is_invisible(c) => {
                    shown.extend(
                        c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")),
                    );
                }
                c => shown.push(c),
            }
        }
        shown
    }

    /// The members of an object in their order, or `None` for any other value.
    pub fn members(&self) -> Option<Vec<(String, Self)>> {
        self.to::<indexmap::IndexMap<String, Self>>().ok().map(Vec::from_iter)
    }

    /// Deserialises the text.
    ///
    /// # Errors
    /// If it does not have the shape of `T`.
    pub fn to<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_str(self.text())
    }
}

/// Controls, line separators, and the characters that Unicode says to show as nothing: zero-width
/// and direction marks, fillers, variation selectors and tags.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(
            u32::from(c),
            0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f
                | 0x200b..=0x200f | 0x2028..=0x202e | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f
                | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a
                | 0xe0000..=0xe0fff
        )
}

impl From<Box<RawValue>> for Json {
    fn from(raw: Box<RawValue>) -> Self {
        Self(Arc::new(raw))
    }
}

impl TryFrom<String> for Json {
    type Error = serde_json::Error;

    fn try_from(text: String) -> serde_json::Result<Self> {
        RawValue::from_string(text).map(Self::from)
    }
}

impl FromStr for Json {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }
}

/// Compares the text, so spacing and key order count.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
