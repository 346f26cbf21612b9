//! CLDR's patterns and names, as ICU arranges them.
//!
//! A key such as `number/latn/symbols/decimal` starts with its table, which is a file of sorted
//! `key<TAB>value` rows for each locale. A locale has only the rows in which it differs from its
//! parent. In the root, a value such as `>number/latn` sends the search to another key.

pub(crate) mod archive;
mod memo;
mod provider;

pub(crate) use self::memo::{Memo, memo};
pub(crate) use self::provider::Provider;

/// Stops a locale from inheriting a value.
const NO_VALUE: &str = "∅∅∅";
/// No row has a longer key, and a script's own text is not worth keeping as one.
const MAX_KEY_BYTES: usize = 128;

/// The names of a locale and its ancestors, with spaces between.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Data(pub(crate) &'static str);

impl Data {
    /// The root locale also holds the rows that belong to no locale.
    pub(crate) const ROOT: Self = Self("root");
    pub(crate) const ENGLISH: Self = Self("en root");

    pub(crate) fn get(self, key: &[&str]) -> Option<&'static str> {
        let key = (Some(key.join("/")).filter(|path| path.len() <= MAX_KEY_BYTES)?, self);
        memo!((String, Data), Option<&'static str>).get(&key, || self.look_up(&key.0))
    }

    fn look_up(self, path: &str) -> Option<&'static str> {
        let (table, key) = path.split_once('/')?;
        let found = self.tables(table).find_map(|rows| value(rows, key));
        match found.filter(|value| !value.starts_with('>')) {
            Some(value) => Some(value).filter(|value| *value != NO_VALUE),
            None => self.look_up(&alias(table, key)?),
        }
    }

    /// As [`Self::get`], and empty for a missing row.
    pub(crate) fn text(self, key: &[&str]) -> &'static str {
        self.get(key).unwrap_or_default()
    }

    /// The rest of the key and the value of each row under `key`, the locale's own first.
    pub(crate) fn under(self, key: &[&str]) -> Rows {
        let path = key.join("/") + "/";
        let (table, prefix) = path.split_once('/').expect("a slash was added");
        let mut rows = Rows::new();
        for table in self.tables(table) {
            let lines = from(table, prefix).split(|&byte| byte == b'\n');
            let own = lines
                .map_while(|line| text(line.strip_prefix(prefix.as_bytes())?).split_once('\t'));
            rows.extend(own);
        }
        let target = alias(table, prefix);
        rows.extend(target.iter().flat_map(|to| self.under(&[to.trim_end_matches('/')])));
        rows
    }

    /// Whether any locale but the root has the table.
    pub(crate) fn has(self, table: &str) -> bool {
        let mut tables = self.tables(table).zip(self.0.split(' '));
        tables.any(|(rows, name)| !rows.is_empty() && name != "root")
    }

    pub(crate) fn language(self) -> &'static str {
        self.0.split([' ', '_']).next().unwrap_or_default()
    }

    fn tables(self, table: &str) -> impl Iterator<Item = &'static [u8]> {
        self.0.split(' ').map(move |locale| archive::file([table, locale].join("/")))
    }
}

/// Keys and values. Of two rows with one key, the first counts.
pub(crate) type Rows = Vec<(&'static str, &'static str)>;

pub(crate) fn find(rows: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    rows.iter().find(|row| row.0 == key).map(|row| row.1)
}

/// The first items of a value, and empty ones for those that it lacks.
pub(crate) fn columns<const N: usize>(value: &str, separator: char) -> [&str; N] {
    let mut items = value.split(separator);
    std::array::from_fn(|_| items.next().unwrap_or_default())
}

/// The key of a name in one of the widths, such as `day-short`.
pub(crate) fn styled(name: &str, width: &str) -> String {
    if width == "long" { name.into() } else { [name, width].join("-") }
}

/// Where the root sends the search for a key, or for any start of it.
fn alias(table: &str, key: &str) -> Option<String> {
    let root = Data::ROOT.tables(table).next()?;
    let mut ends = key.match_indices('/').map(|(end, _)| end).chain([key.len()]);
    ends.find_map(|end| Some([value(root, &key[..end])?.strip_prefix('>')?, &key[end..]].concat()))
}

fn value(rows: &'static [u8], key: &str) -> Option<&'static str> {
    let rest = from(rows, key).strip_prefix(key.as_bytes())?.strip_prefix(b"\t")?;
    rest.split(|&byte| byte == b'\n').next().map(text)
}

/// The rows from the first that does not sort before `key`. Bisecting the text needs no index.
fn from(rows: &'static [u8], key: &str) -> &'static [u8] {
    let (mut low, mut high) = (0, rows.len());
    while low < high {
        let middle = low.midpoint(high);
        let row = rows[..middle].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        if rows[row..] < *key.as_bytes() { low = middle + 1 } else { high = row }
    }
    &rows[high..]
}

fn text(bytes: &'static [u8]) -> &'static str {
    str::from_utf8(bytes).expect("tables are text")
}
