//! JSON text, read in place through an index that takes at most four times its size.

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};

use super::meter::{BYTES_PER_STEP, CheckFailure, Meter};

/// Stands in the text for what a script computes, and so is not known before it runs.
pub const UNKNOWN: &str = "?";

/// The most characters of a key that a message shows.
const MAX_SHOWN: usize = 80;

pub struct Document<'t> {
    text: &'t str,
    /// One for each key and each value, in the order of the text.
    tokens: Vec<Token>,
}

#[derive(Clone, Copy)]
struct Token {
    start: u32,
    /// For a scalar, the offset after it. For an object or array, the index after its last token.
    end: u32,
}

/// A key or a value.
#[derive(Clone, Copy)]
pub struct Node<'d> {
    document: &'d Document<'d>,
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
    Unknown,
}

/// One step from an object or an array to a part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl<'t> Document<'t> {
    /// Indexes `text`, which must be well formed.
    pub fn new(text: &'t str, meter: &mut Meter) -> Result<Self, CheckFailure> {
        u32::try_from(text.len()).map_err(|_| CheckFailure::TooLong)?;
        meter.read(text)?;
        let bytes = text.as_bytes();
        let mut tokens: Vec<Token> = Vec::with_capacity(32);
        // While an object or array is open, its `end` is the index of the one around it.
        let (mut at, mut open) = (0, 0);
        while let Some(&byte) = bytes.get(at) {
            if tokens.len() == tokens.capacity() && tokens.len() >= 1024 {
                tokens.reserve_exact(most_tokens(&bytes[at..]));
            }
            let start = at as u32;
            at += 1;
            match byte {
                b',' | b':' | b' ' | b'\t' | b'\n' | b'\r' => continue,
                b'[' | b'{' => {
                    tokens.push(Token { start, end: open });
                    open = tokens.len() as u32 - 1;
                }
                b']' | b'}' => {
                    let end = tokens.len() as u32;
                    open = std::mem::replace(&mut tokens[open as usize].end, end);
                }
                b'"' => {
                    at = end_of_string(text, at);
                    tokens.push(Token { start, end: at as u32 });
                }
                _ => {
                    let goes_on = |it: &&u8| it.is_ascii_alphanumeric() || b"+-.".contains(it);
                    at += bytes[at..].iter().take_while(goes_on).count();
                    tokens.push(Token { start, end: at as u32 });
                }
            }
            meter.spend(1)?;
        }
        Ok(Self { text, tokens })
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: u32) -> Node<'_> {
        Node { document: self, index }
    }
}

impl<'d> Node<'d> {
    fn token(self) -> Token {
        self.document.tokens[self.index as usize]
    }

    pub fn kind(self) -> Kind {
        match self.document.text.as_bytes()[self.token().start as usize] {
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Boolean,
            b'"' => Kind::String,
            b'[' => Kind::Array,
            b'{' => Kind::Object,
            b'?' => Kind::Unknown,
            _ => Kind::Number,
        }
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self.kind(), Kind::Array | Kind::Object)
    }

    /// How many keys and values the node is made of, itself included.
    pub fn size(self) -> u32 {
        if self.is_scalar() { 1 } else { self.token().end - self.index }
    }

    /// The text of a scalar. For an object or array, the text from its start on.
    pub fn text(self) -> &'d str {
        let (Token { start, end }, text) = (self.token(), self.document.text);
        &text[start as usize..if self.is_scalar() { end as usize } else { text.len() }]
    }

    /// The unescaped text of a string. Gives `None` for any other node, and for half a surrogate
    /// pair.
    pub fn string(self) -> Option<Cow<'d, str>> {
        let inner = self.text().strip_prefix('"')?.strip_suffix('"')?;
        match inner.contains('\\') {
            true => serde_json::from_str(self.text()).ok().map(Cow::Owned),
            false => Some(inner.into()),
        }
    }

    /// The items of an array, or the keys and values of an object in turn.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.index + self.size();
        let node = move |index| (index < end).then(|| self.document.node(index));
        std::iter::successors(node(self.index + 1), move |it| node(it.index + it.size()))
    }

    pub fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        self.items().step_by(2).map(move |key| (key, self.document.node(key.index + 1)))
    }

    /// The node itself, and every key and value in it.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        (self.index..self.index + self.size()).map(|index| self.document.node(index))
    }

    pub fn is_or_holds_directly(self, index: u32) -> bool {
        self.index == index || self.items().any(|item| item.index == index)
    }

    /// Whether the node or any part of it is [`UNKNOWN`].
    pub fn has_unknown(self, meter: &mut Meter) -> Result<bool, CheckFailure> {
        meter.spend(self.size() as usize)?;
        Ok(self.parts().any(|part| part.kind() == Kind::Unknown))
    }

    /// A hash that is the same for values that are equal as JSON.
    pub fn digest(self, keys: &RandomState, meter: &mut Meter) -> Result<u64, CheckFailure> {
        meter.descend()?;
        let mut digest = 0_u64;
        match self.kind() {
            Kind::Array => {
                for item in self.items() {
                    digest = keys.hash_one((digest, item.digest(keys, meter)?));
                }
            }
            Kind::Object => {
                for (key, value) in self.members() {
                    let member = (key.digest(keys, meter)?, value.digest(keys, meter)?);
                    digest = digest.wrapping_add(keys.hash_one(member));
                }
            }
            kind => {
                meter.spend(self.text().len() / BYTES_PER_STEP)?;
                let plain = if kind == Kind::Number { digits(self.text()) } else { self.string() };
                digest = keys.hash_one(plain.as_deref().unwrap_or(self.text()));
            }
        }
        meter.ascend();
        Ok(keys.hash_one((self.kind() as u8, digest)))
    }

    /// The path from the root to the node. A key has the path of its value.
    pub fn path(self) -> Vec<Step> {
        let (mut path, mut outer) = (Vec::new(), self.document.root());
        while outer.index != self.index && !outer.is_scalar() {
            let holds = |it: &Node| self.index < it.index + it.size();
            let found = match outer.kind() {
                Kind::Array => (outer.items().enumerate().find(|(_, item)| holds(item)))
                    .map(|(index, item)| (Step::Index(index), item)),
                _ => (outer.members().find(|(_, value)| holds(value)))
                    .map(|(key, value)| (Step::Key(key.shown()), value)),
            };
            let Some((step, inner)) = found.filter(|_| outer.index < self.index) else { break };
            path.push(step);
            outer = inner;
        }
        path
    }

    /// A key, cut to a length that suits a message.
    pub fn shown(self) -> String {
        cut(self.string().as_deref().unwrap_or(self.text()), MAX_SHOWN)
    }
}

/// An upper bound on the tokens in `text`, to reserve once, since doubling a long index would waste
/// memory. Each token but the first follows a punctuation mark.
fn most_tokens(text: &[u8]) -> usize {
    let marks = text.iter().filter(|byte| matches!(byte, b',' | b':' | b'[' | b'{')).count();
    marks.min(text.len() / 2) + 2
}

/// The offset after the string whose content starts at `at`.
fn end_of_string(text: &str, mut at: usize) -> usize {
    loop {
        at += text[at..].find('"').expect("the text is well formed") + 1;
        if text[..at - 1].bytes().rev().take_while(|it| *it == b'\\').count().is_multiple_of(2) {
            return at;
        }
    }
}

/// A number in one spelling, if it has a fraction or an exponent, or is `-0`.
fn digits(number: &str) -> Option<Cow<'_, str>> {
    let is_plain = number != "-0" && !number.contains(['.', 'e', 'E']);
    let float = number.parse::<f64>().ok().filter(|_| !is_plain)? + 0.0;
    Some(if float.fract() == 0.0 { format!("{float:.0}") } else { format!("{float:e}") }.into())
}

/// A place as a script would write it, such as `args.lines[1]`.
pub fn place(path: &[Step]) -> String {
    path.iter().fold("args".to_owned(), |mut text, step| {
        _ = match step {
            Step::Key(key) if key.chars().all(|c| c.is_alphanumeric() || "_$".contains(c)) => {
                write!(text, ".{key}")
            }
            Step::Key(key) => write!(text, "[{key:?}]"),
            Step::Index(index) => write!(text, "[{index}]"),
        };
        text
    })
}

pub fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
