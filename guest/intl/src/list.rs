//! `Intl.ListFormat`.

use fuelcell_realm::intrinsics;
use rquickjs::atom::PredefinedAtom;
use rquickjs::{Array, Value};

use crate::call::to_text;
use crate::error::{Error, Result};
use crate::locale::Locale;
use crate::options::{Options, Resolved, WIDTHS};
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
        let kind = options.choice_or_first("type", &["conjunction", "disjunction", "unit"])?;
        Ok(Self { locale, kind, style: options.choice_or_first("style", WIDTHS)? })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", &self.locale.tag());
        resolved.text("type", self.kind);
        resolved.text("style", self.style);
    }
}

impl ListFormat {
    fn format(&self, list: Value<'_>) -> Result<Parts> {
        let mut parts = Parts::default();
        if list.is_undefined() {
            return Ok(parts);
        }
        // `Array.from` would take anything else as an empty list.
        let iterable = match list.as_object() {
            Some(object) => object.contains_key(PredefinedAtom::SymbolIterator)?,
            None => list.is_string(),
        };
        if !iterable {
            return Err(Error::Type(
                "a list to format must be an array or another iterable".into(),
            ));
        }
        let items: Array = intrinsics::apply("arrayFrom", &list)?;
        let text = |(index, item): (usize, rquickjs::Result<Value<'_>>)| match item? {
            item if item.is_string() => to_text(item),
            _ => Err(Error::Type(format!(
                "a list to format must hold only strings, and item {index} is not one"
            ))),
        };
        let items = items.iter().enumerate().map(text).collect::<Result<Vec<_>>>()?;

        let kind = match self.kind {
            "conjunction" => "standard",
            "disjunction" => "or",
            unit => unit,
        };
        let name =
            if self.style == "long" { kind.into() } else { format!("{kind}-{}", self.style) };
        let [pair, start, middle, end] = ["2", "start", "middle", "end"]
            .map(|place| self.locale.data.text(&["list", &name, place]));
        // Each pattern holds an item and then the rest of the list, which some text may follow.
        let mut endings = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let pattern = match (index, items.len() - index) {
                (_, 1) => "{0}{1}",
                (0, 2) => pair,
                (_, 2) => end,
                (0, _) => start,
                _ => middle,
            };
            let (before, rest) = pattern.split_once("{0}").unwrap_or_default();
            let (between, after) = rest.split_once("{1}").unwrap_or_default();
            parts.push("literal", before);
            parts.push("element", item);
            parts.push(
                "literal",
                if index + 2 == items.len() {
                    self.before_last(between, &items[index + 1])
                } else {
                    between
                },
            );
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
            ("he", " ו") if item.starts_with(|first| !('\u{591}'..='\u{5f4}').contains(&first)) => {
                " ו-"
            }
            _ => conjunction,
        }
    }
}
