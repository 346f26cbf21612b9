use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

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
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
#[expect(clippy::redundant_allocation, reason = "an `Arc<RawValue>` would copy the text")]
pub struct Json(Arc<Box<RawValue>>);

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

    /// Deserialises the text.
    ///
    /// # Errors
    /// If it does not have the shape of `T`.
    pub fn to<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_str(self.text())
    }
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
