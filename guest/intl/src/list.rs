//! `Intl.ListFormat`.

use fuelcell_realm::intrinsics;
use rquickjs::atom::PredefinedAtom;
use rquickjs::{Array, Object, Value};

use crate::call::{put, to_text};
use crate::data::styled;
use crate::error::{Result, bail};
use crate::locale::Locale;
use crate::options::{Options, WIDTHS};
use crate::parts::Parts;
use crate::service::{Method, Service};

pub(crate) struct ListFormat {
    locale: Locale,
    kind: &'static str,
    style: &'static str,
}

impl Service for ListFormat {
    const NAME: &str = "ListFormat";
    const LOCALES: &str = "listLocales";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("format", |this, call| call.reply(this.format(call.arg(0))?.text())),
        ("formatToParts", |this, call| this.format(call.arg(0))?.to_js(call.ctx(), None)),
    ];

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let kind = options.one_of("type", &["conjunction", "disjunction", "unit"])?;
        Ok(Self { locale, kind, style: options.one_of("style", WIDTHS)? })
    }

    fn resolve(&self, to: &Object<'_>) -> Result<()> {
        put(to, "locale", self.locale.tag())?;
        put(to, "type", self.kind)?;
        put(to, "style", self.style)
    }
}

fn texts(list: Value<'_>) -> Result<Vec<String>> {
    // `Array.from` would take anything else as an empty list.
    match list.as_object() {
        Some(object) if object.contains_key(PredefinedAtom::SymbolIterator)? => {}
        None if list.is_string() => {}
        None if list.is_undefined() => return Ok(Vec::new()),
        _ => bail!(Type, "a list to format must be an array or another iterable"),
    }
    let text = |(index, item): (usize, rquickjs::Result<Value<'_>>)| match item? {
        item if item.is_string() => to_text(item),
        _ => bail!(Type, "a list to format must hold only strings, and item {index} is not one"),
    };
    intrinsics::apply::<Array>("arrayFrom", &list)?.iter().enumerate().map(text).collect()
}

impl ListFormat {
    fn format(&self, list: Value<'_>) -> Result<Parts> {
        let (items, mut parts) = (texts(list)?, Parts::default());
        let kind = match self.kind {
            "conjunction" => "standard",
            "disjunction" => "or",
            unit => unit,
        };
        let [pair, start, middle, end] = ["2", "start", "middle", "end"]
            .map(|place| self.locale.data.text(&["list", &styled(kind, self.style), place]));
        // Each pattern holds an item and then the rest of the list, which some text may follow.
        let mut endings = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let (pattern, last) = match (index, &items[index + 1..]) {
                (_, []) => ("{0}{1}", None),
                (0, [last]) => (pair, Some(last)),
                (_, [last]) => (end, Some(last)),
                (0, _) => (start, None),
                _ => (middle, None),
            };
            let (before, rest) = pattern.split_once("{0}").unwrap_or_default();
            let (between, after) = rest.split_once("{1}").unwrap_or_default();
            parts.push("literal", before);
            parts.push("element", item);
            parts.push("literal", last.map_or(between, |last| self.before_last(between, last)));
            endings.push(after);
        }
        endings.iter().rev().for_each(|ending| parts.push("literal", ending));
        Ok(parts)
    }

    /// Spanish and Hebrew suit the last conjunction to the word after it.
    fn before_last(&self, conjunction: &'static str, item: &str) -> &'static str {
        let item = item.chars().take(3).collect::<String>().to_ascii_lowercase();
        let starts = |starts: &[&str]| starts.iter().any(|start| item.starts_with(start));
        match (self.locale.data.language(), conjunction) {
            ("es", " y ") if starts(&["i", "hi"]) && !starts(&["hia", "hie"]) => " e ",
            ("es", " o ") if starts(&["o", "ho", "8", "11 "]) || item == "11" => " u ",
            ("he", " ו") if item.starts_with(|it| !('\u{591}'..='\u{5f4}').contains(&it)) => " ו-",
            _ => conjunction,
        }
    }
}
