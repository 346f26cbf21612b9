//! Formatted text as typed pieces.

use rquickjs::{Array, Ctx, Object, Value};

use crate::call::put;
use crate::error::Result;

/// The result of formatting, from which both `format` and `formatToParts` are answered.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Parts {
    text: String,
    /// The type of each part, and where in `text` it ends.
    ends: Vec<(&'static str, usize)>,
}

impl Parts {
    pub(crate) fn push(&mut self, kind: &'static str, text: &str) {
        self.text.push_str(text);
        match self.ends.last_mut() {
            _ if text.is_empty() => {}
            Some(("literal", end)) if kind == "literal" => *end = self.text.len(),
            _ => self.ends.push((kind, self.text.len())),
        }
    }

    /// Adds a word such as a unit. The spaces and marks of direction around it are literal parts.
    pub(crate) fn push_word(&mut self, kind: &'static str, text: &str) {
        let (before, rest) = text.split_at(text.len() - text.trim_start_matches(is_padding).len());
        let (word, after) = rest.split_at(rest.trim_end_matches(is_padding).len());
        self.push("literal", before);
        self.push(kind, word);
        self.push("literal", after);
    }

    pub(crate) fn append(&mut self, other: &Self) {
        other.iter().for_each(|(kind, text)| self.push(kind, text));
    }

    /// Fills a pattern such as `{0} per {1}`, whose own words are of the type `kind`.
    pub(crate) fn fill(pattern: &str, kind: &'static str, values: &[&Self]) -> Self {
        let mut parts = Self::default();
        for piece in pattern.split(['{', '}']) {
            match slot(piece, values) {
                Some(value) => parts.append(value),
                None => parts.push_word(kind, piece),
            }
        }
        parts
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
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
            put(&part, "type", kind)?;
            put(&part, "value", text)?;
            put(&part, "unit", unit.filter(|_| kind != "literal"))?;
            array.set(index, part)?;
        }
        Ok(array.into_value())
    }
}

pub(crate) fn is_padding(letter: char) -> bool {
    letter.is_whitespace()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
}

/// Fills a pattern such as `{0} ({1})` with plain text.
pub(crate) fn fill(pattern: &str, values: &[&str]) -> String {
    pattern.split(['{', '}']).map(|piece| slot(piece, values).unwrap_or(piece)).collect()
}

/// The value that a piece of a pattern stands for, if the piece is a number.
pub(crate) fn slot<T: Copy>(piece: &str, values: &[T]) -> Option<T> {
    values.get(piece.parse::<usize>().ok()?).copied()
}

/// Each character of a number or date pattern, and whether it is in quotes. Two quotes are one.
pub(crate) fn unquote(pattern: &str) -> impl Iterator<Item = (char, bool)> {
    let (mut letters, mut quoted) = (pattern.chars().peekable(), false);
    std::iter::from_fn(move || {
        loop {
            match letters.next()? {
                '\'' if letters.next_if_eq(&'\'').is_some() => return Some(('\'', true)),
                '\'' => quoted = !quoted,
                letter => return Some((letter, quoted)),
            }
        }
    })
}
