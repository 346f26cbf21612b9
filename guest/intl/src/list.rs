//! `Intl.ListFormat`, for English.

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
    const METHODS: &[(&str, Method<Self>)] = &[
        ("format", |this, call| call.reply(this.format(call.arg(0))?.text())),
        ("formatToParts", |this, call| this.format(call.arg(0))?.to_js(call.ctx(), None)),
    ];

    fn supports(locale: Locale) -> bool {
        locale.is_english()
    }

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let kind = options.choice_or_first("type", &["conjunction", "disjunction", "unit"])?;
        Ok(Self { locale, kind, style: options.choice_or_first("style", WIDTHS)? })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", self.locale.tag);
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
        let count = items.len();
        let [pair, middle, last] = self.locale.columns(&["list", self.kind, self.style]);
        for index in 0..count {
            let item: Value = items.get(index)?;
            if !item.is_string() {
                return Err(Error::Type(format!(
                    "a list to format must hold only strings, and item {index} is not one"
                )));
            }
            match index {
                0 => {}
                _ if count == 2 => parts.push("literal", pair),
                _ if index + 1 == count => parts.push("literal", last),
                _ => parts.push("literal", middle),
            }
            parts.push("element", &to_text(item)?);
        }
        Ok(parts)
    }
}
