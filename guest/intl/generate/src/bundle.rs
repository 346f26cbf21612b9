//! Reads the resource bundles in ICU's data library, whose formats `ucmndata.h` and `uresdata.h`
//! describe.

use std::collections::BTreeMap;

/// A bundle's values by path. An array is one value, with `|` between its items and `^` within
/// them. An alias is the path that it points at, after `>`.
pub type Rows = BTreeMap<String, String>;

/// The files in the library by name, such as `curr/de.res`, without their headers.
pub fn files(library: &[u8]) -> BTreeMap<&str, &[u8]> {
    let format = library.windows(4).position(|bytes| bytes == b"CmnD").expect("it is ICU's data");
    let contents = after_header(&library[format - 12..]);
    let file = |index| {
        let name = ascii(&contents[word(contents, 1 + 2 * index)..]);
        let name = name.split_once('/').expect("names start with ICU's version").1;
        (name, after_header(&contents[word(contents, 2 + 2 * index)..]))
    };
    (0..word(contents, 0)).map(file).collect()
}

/// `pool` holds the keys and strings that the bundles of a folder share.
pub fn rows(bundle: &[u8], pool: &[u8]) -> Rows {
    let mut rows = Rows::new();
    Bundle { own: bundle, pool }.add("", word(bundle, 0), &mut rows);
    rows
}

struct Bundle<'a> {
    own: &'a [u8],
    pool: &'a [u8],
}

impl Bundle<'_> {
    fn add(&self, path: &str, resource: usize, rows: &mut Rows) {
        let Some(entries) = self.table(resource) else {
            rows.insert(path[1..].into(), self.text(resource, "|"));
            return;
        };
        entries
            .into_iter()
            .for_each(|(key, value)| self.add(&format!("{path}/{key}"), value, rows));
    }

    fn table(&self, resource: usize) -> Option<Vec<(&str, usize)>> {
        let (kind, offset) = split(resource);
        Some(match kind {
            2 if offset == 0 => Vec::new(),
            2 => {
                let table = &self.own[4 * offset..];
                let count = unit(table, 0);
                let entry = |at| (self.key(unit(table, 1 + at)), word(table, count / 2 + 1 + at));
                (0..count).map(entry).collect()
            }
            5 => {
                let table = &units(self.own)[2 * offset..];
                let count = unit(table, 0);
                let value = |at| self.widen(unit(table, 1 + count + at));
                (0..count).map(|at| (self.key(unit(table, 1 + at)), value(at))).collect()
            }
            _ => return None,
        })
    }

    /// A table within an array gives `key=value` for each entry.
    fn text(&self, resource: usize, separator: &str) -> String {
        let (kind, offset) = split(resource);
        let words = || (1..=word(self.own, offset)).map(|at| word(self.own, offset + at));
        let items: Vec<_> = match kind {
            3 => return format!(">{}", utf16(&self.own[4 * offset + 4..])),
            6 => return self.string(offset),
            7 => return offset.to_string(),
            8 if offset > 0 => words().map(|item| self.text(item, "^")).collect(),
            9 => {
                let array = &units(self.own)[2 * offset..];
                (1..=unit(array, 0)).map(|at| self.text(self.widen(unit(array, at)), "")).collect()
            }
            14 => words().map(|number| number.to_string()).collect(),
            _ => self
                .table(resource)
                .into_iter()
                .flatten()
                .map(|(key, value)| format!("{key}={}", self.text(value, "")))
                .collect(),
        };
        items.join(separator)
    }

    fn string(&self, offset: usize) -> String {
        let text = match offset.checked_sub(self.pooled_strings()) {
            Some(offset) => &units(self.own)[2 * offset..],
            None => &units(self.pool)[2 * offset..],
        };
        // A long string starts with its length, but ends in a zero like the others.
        utf16(&text[if (0xDC00..0xDFEF).contains(&unit(text, 0)) { 2 } else { 0 }..])
    }

    fn key(&self, offset: usize) -> &str {
        let has_keys = word(self.own, 2) > 1 + usize::from(self.own[4]);
        match offset.checked_sub(if has_keys { 4 * word(self.own, 2) } else { 0 }) {
            Some(offset) => ascii(&self.pool[4 + 4 * usize::from(self.pool[4]) + offset..]),
            None => ascii(&self.own[offset..]),
        }
    }

    fn pooled_strings(&self) -> usize {
        word(self.own, 1) >> 8
    }

    /// The resource for a string's 16-bit form.
    fn widen(&self, short: usize) -> usize {
        let own = short.checked_sub(word(self.own, 6) >> 16);
        6 << 28 | own.map_or(short, |own| own + self.pooled_strings())
    }
}

fn split(resource: usize) -> (usize, usize) {
    (resource >> 28, resource & 0xFFF_FFFF)
}

fn after_header(file: &[u8]) -> &[u8] {
    &file[unit(file, 0)..]
}

/// The part of a bundle that is counted in 16-bit units.
fn units(bundle: &[u8]) -> &[u8] {
    &bundle[4 * word(bundle, 2)..]
}

fn unit(bytes: &[u8], index: usize) -> usize {
    usize::from(bytes[2 * index]) | usize::from(bytes[2 * index + 1]) << 8
}

fn word(bytes: &[u8], index: usize) -> usize {
    unit(bytes, 2 * index) | unit(bytes, 2 * index + 1) << 16
}

fn ascii(bytes: &[u8]) -> &str {
    let text = std::ffi::CStr::from_bytes_until_nul(bytes).expect("a name ends");
    text.to_str().expect("a name is ASCII")
}

fn utf16(bytes: &[u8]) -> String {
    let units = (0..).map(|index| unit(bytes, index) as u16).take_while(|&unit| unit != 0);
    String::from_utf16_lossy(&units.collect::<Vec<_>>())
}
