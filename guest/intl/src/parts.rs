//! Formatted text as typed pieces, and the patterns that lay them out.

use rquickjs::{Array, Ctx, Object, Value};

use crate::error::Result;

/// The result of formatting, from which both `format` and `formatToParts` are answered.
#[derive(Default)]
pub(crate) struct Parts {
    text: String,
    /// The type of each part, and where in `text` it ends.
    ends: Vec<(&'static str, usize)>,
}

impl Parts {
    pub(crate) fn push(&mut self, kind: &'static str, text: &str) {
        self.text.push_str(text);
        match self.ends.last_mut() {
            Some(("literal", end)) if kind == "literal" => *end = self.text.len(),
            _ => self.ends.push((kind, self.text.len())),
        }
    }

    /// Adds a word such as a unit, whose leading space is a literal part.
    pub(crate) fn push_suffix(&mut self, kind: &'static str, suffix: &str) {
        let (space, word) = suffix.split_at(suffix.len() - suffix.trim_start().len());
        for (kind, text) in [("literal", space), (kind, word)] {
            if !text.is_empty() {
                self.push(kind, text);
            }
        }
    }

    pub(crate) fn append(&mut self, other: &Self) {
        other.iter().for_each(|(kind, text)| self.push(kind, text));
    }

    fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.ends.iter().scan(0, |start, &(kind, end)| {
            Some((kind, &self.text[std::mem::replace(start, end)..end]))
        })
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn text(self) -> String {
        self.text
    }

    /// An array of `{type, value}`. Parts other than literals also get the `unit`, if there is one.
    pub(crate) fn to_js<'js>(&self, ctx: &Ctx<'js>, unit: Option<&str>) -> Result<Value<'js>> {
        let array = Array::new(ctx.clone())?;
        for (index, (kind, text)) in self.iter().enumerate() {
            let part = Object::new(ctx.clone())?;
            part.set("type", kind)?;
            part.set("value", text)?;
            if let Some(unit) = unit.filter(|_| kind != "literal") {
                part.set("unit", unit)?;
            }
            array.set(index, part)?;
        }
        Ok(array.into_value())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Token {
    Literal(&'static str),
    Field(&'static str),
}

/// Splits a pattern such as `{MMM} {d}, {y}`.
pub(crate) fn tokens(pattern: &'static str) -> impl Iterator<Item = Token> {
    let pieces = pattern.split(['{', '}']).enumerate().filter(|(_, piece)| !piece.is_empty());
    pieces.map(
        |(index, piece)| if index % 2 == 0 { Token::Literal(piece) } else { Token::Field(piece) },
    )
}
