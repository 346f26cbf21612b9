//! Reads JSON as text, where parsing would lose its digits or its order, or would fail.

/// Splits `text` into strings with their quotes, bare words such as numbers, and single characters.
/// Together they are all of the text, whether or not it is well formed.
pub(crate) fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    std::iter::from_fn(move || {
        let end = match text.chars().next()? {
            '"' => {
                let mut is_escaped = false;
                let closes = |byte: u8| {
                    let closes = byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    closes
                };
                text.bytes().skip(1).position(closes).map(|inner| inner + 2)
            }
            first if is_bare(first) => text.find(|c| !is_bare(c)),
            first => Some(first.len_utf8()),
        };
        let (token, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest;
        Some(token)
    })
}

/// The text as JSON, if it is an object or an array. A file that holds `42` or `null` is no number.
pub(crate) fn container(text: &str) -> Option<fuelcell::Json> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    text.starts_with(['{', '[']).then(|| text.parse().ok())?
}
