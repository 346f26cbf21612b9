//! The supported locales and their tables.

use rquickjs::Value;

use crate::call::{to_number, to_text};
use crate::error::{Error, Result, quoted};

#[derive(Clone, Copy)]
pub(crate) struct Locale {
    /// The tag as `resolvedOptions()` gives it: with no region if none was asked for.
    pub(crate) tag: &'static str,
    /// Whether the script named the locale, or left it to the default.
    pub(crate) requested: bool,
    /// Sorted `key<TAB>value` rows, less those that are the same in en-US.
    table: &'static str,
}

macro_rules! locales {
    ($($tag:literal)*) => {
        &[$(Locale { tag: $tag, requested: false, table: include_str!(concat!("../data/", $tag, ".tsv")) }),*]
    };
}

/// A bare language stands for the first locale here that has it.
static LOCALES: &[Locale] = locales!("en-US" "en-AU" "en-CA" "en-GB" "en-IN" "de-DE" "es-ES" "fr-FR" "ja-JP" "pt-BR" "sv-SE");

impl Locale {
    /// Reads a `locales` argument. Only the first of a list counts: Node has nearly every locale,
    /// so to fall back to a later one would be to give a different answer in silence.
    pub(crate) fn from_js(locales: Value<'_>) -> Result<Self> {
        if locales.is_undefined() {
            return Ok(Self::default());
        }
        match tags(locales)?.iter().find(|tag| !matches!(tag.as_str(), "default" | "und")) {
            None => Ok(Self::default()),
            Some(tag) => Self::find(tag).ok_or_else(|| {
                Error::not_among(&format!("the locale {}", quoted(tag)), &tags_where(|_| true))
            }),
        }
    }

    fn find(tag: &str) -> Option<Self> {
        LOCALES.iter().find_map(|locale| {
            let tag = [locale.tag, locale.language()]
                .into_iter()
                .find(|own| own.eq_ignore_ascii_case(tag))?;
            Some(Self { tag, requested: true, ..*locale })
        })
    }

    /// Refuses a `feature` that only some locales have.
    pub(crate) fn require(self, feature: &str, has_it: fn(Self) -> bool) -> Result<Self> {
        if has_it(self) {
            return Ok(self);
        }
        Err(Error::not_among(&format!("{feature} in the locale {}", self.tag), &tags_where(has_it)))
    }

    pub(crate) fn language(self) -> &'static str {
        &self.tag[..2]
    }

    pub(crate) fn is_english(self) -> bool {
        self.language() == "en"
    }

    /// The value of a row. An empty one cancels that of en-US.
    pub(crate) fn get(self, key: &[&str]) -> Option<&'static str> {
        let prefix = key.join("/") + "\t";
        search(self.table, &prefix)
            .or_else(|| search(LOCALES[0].table, &prefix))
            .filter(|value| !value.is_empty())
    }

    /// The `|`-separated columns of a row. Missing ones are empty.
    pub(crate) fn columns<const N: usize>(self, key: &[&str]) -> [&'static str; N] {
        let mut columns = self.get(key).unwrap_or_default().split('|');
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    }
}

impl Default for Locale {
    fn default() -> Self {
        LOCALES[0]
    }
}

/// The answer of `supportedLocalesOf`.
pub(crate) fn supported_among(
    locales: Value<'_>,
    supports: fn(Locale) -> bool,
) -> Result<Vec<&'static str>> {
    let mut supported = Vec::new();
    for locale in tags(locales)?.iter().filter_map(|tag| Locale::find(tag)) {
        if supports(locale) && !supported.contains(&locale.tag) {
            supported.push(locale.tag);
        }
    }
    Ok(supported)
}

fn tags(locales: Value<'_>) -> Result<Vec<String>> {
    let invalid =
        || Error::Type("a locale must be a string such as \"en-US\", or undefined".into());
    let tag = |value: Value<'_>| if value.is_string() { to_text(value) } else { Err(invalid()) };
    if locales.is_string() || locales.is_null() {
        return Ok(vec![tag(locales)?]);
    }
    // As in Node, anything else is a list, and is empty if it has no length.
    let Some(list) = locales.as_object() else { return Ok(Vec::new()) };
    let length = to_number(&list.get("length")?)? as u32;
    (0..length).map(|index| tag(list.get(index)?)).collect()
}

fn tags_where(supports: fn(Locale) -> bool) -> Vec<&'static str> {
    LOCALES.iter().filter(|locale| supports(**locale)).map(|locale| locale.tag).collect()
}

/// Finds the row that starts with `prefix` by bisecting the text itself, which needs no index in
/// memory, and gives the rest of that row.
fn search(table: &'static str, prefix: &str) -> Option<&'static str> {
    let bytes = table.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let middle = low.midpoint(high);
        let row = bytes[..middle].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        match prefix.bytes().zip(&bytes[row..]).find(|(wanted, found)| wanted != *found) {
            Some((wanted, &found)) if wanted < found => high = row,
            Some(_) => low = middle + 1,
            None => return table.get(row + prefix.len()..)?.lines().next(),
        }
    }
    None
}
