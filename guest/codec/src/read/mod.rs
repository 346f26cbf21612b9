//! Reads JSON text straight into engine values.

mod number;
mod string;

use rquickjs::{Function, Value};

use crate::MAX_DEPTH;
use crate::raw::{Key, Raw, context};
use crate::shapes::{NodeId, ROOT, Shapes};

/// Reads like `JSON.parse`, except that an integer which a double would round becomes a BigInt.
pub struct Reader {
    shapes: Shapes,
    big_int: Function<'static>,
}

#[derive(Debug, PartialEq)]
pub enum ReadError {
    Malformed,
    TooDeep,
    /// The engine has an exception pending, such as for a string or BigInt beyond its own caps.
    Thrown,
}

impl From<rquickjs::Error> for ReadError {
    fn from(_: rquickjs::Error) -> Self {
        Self::Thrown
    }
}

type Result<T> = std::result::Result<T, ReadError>;

/// Statuses, tags and other short strings repeat, and equal ones can share one value. Each slot
/// holds the last string that hashed to it.
const SHORT_STRING_SLOTS: usize = 512;
const TEXT_BYTES_PER_SLOT: usize = 64;

impl Reader {
    /// Call this before any script runs, as it keeps the original `BigInt`.
    pub fn new() -> rquickjs::Result<Self> {
        Ok(Self { shapes: Shapes::new()?, big_int: context().globals().get("BigInt")? })
    }

    /// No script code runs during a read.
    pub fn read(&mut self, text: &str) -> Result<Value<'static>> {
        let slots = (text.len() / TEXT_BYTES_PER_SLOT).next_power_of_two().min(SHORT_STRING_SLOTS);
        let mut parser = Parser {
            reader: self,
            text,
            stack: Vec::with_capacity(16),
            short_strings: (0..slots).map(|_| (u128::MAX, Raw::NULL)).collect(),
            narrow: Vec::new(),
            wide: Vec::new(),
        };
        let end = parser.value(0, ROOT, 0)?;
        match parser.stack.pop() {
            Some(value) if parser.token(end).1 == text.len() => Ok(value.to_value()),
            _ => Err(ReadError::Malformed),
        }
    }
}

/// Each method reads at `at` and returns where it stopped. Values wait on `stack` for their parent.
struct Parser<'a> {
    reader: &'a mut Reader,
    text: &'a str,
    stack: Vec<Raw>,
    short_strings: Vec<(u128, Raw)>,
    /// Room for the string that is being decoded.
    narrow: Vec<u8>,
    wide: Vec<u16>,
}

impl Parser<'_> {
    /// Zero past the end, which no rule of the grammar accepts.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// The next byte that is not white space, and its index.
    #[inline(always)]
    fn token(&self, mut at: usize) -> (u8, usize) {
        let mut byte = self.byte(at);
        if byte <= b' ' {
            while matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                at += 1;
                byte = self.byte(at);
            }
        }
        (byte, at)
    }

    #[inline(always)]
    fn expect(&self, at: usize, expected: u8) -> Result<usize> {
        let (byte, at) = self.token(at);
        if byte == expected { Ok(at + 1) } else { Err(ReadError::Malformed) }
    }

    /// `owner` is the key that the value belongs to.
    #[inline(always)]
    fn value(&mut self, at: usize, owner: NodeId, depth: usize) -> Result<usize> {
        let (byte, at) = self.token(at);
        let (value, end) = match byte {
            b'"' => self.string(at + 1)?,
            b'0'..=b'9' | b'-' => self.number(at)?,
            b'{' | b'[' if depth == MAX_DEPTH => return Err(ReadError::TooDeep),
            b'{' => return self.object(at + 1, owner, depth + 1),
            b'[' => return self.array(at + 1, owner, depth + 1),
            _ => match self.text.as_bytes()[at..] {
                [b't', b'r', b'u', b'e', ..] => (Raw::TRUE, at + 4),
                [b'f', b'a', b'l', b's', b'e', ..] => (Raw::FALSE, at + 5),
                [b'n', b'u', b'l', b'l', ..] => (Raw::NULL, at + 4),
                _ => return Err(ReadError::Malformed),
            },
        };
        self.stack.push(value);
        Ok(end)
    }

    /// Calls `item` at each item of a list that ends with `close`.
    #[inline(always)]
    fn list(
        &mut self,
        at: usize,
        close: u8,
        mut item: impl FnMut(&mut Self, usize) -> Result<usize>,
    ) -> Result<usize> {
        let (first, mut at) = self.token(at);
        if first == close {
            return Ok(at + 1);
        }
        loop {
            let end = item(self, at)?;
            match self.token(end) {
                (b',', comma) => at = comma + 1,
                (byte, end) if byte == close => return Ok(end + 1),
                _ => return Err(ReadError::Malformed),
            }
        }
    }

    #[inline(never)]
    fn array(&mut self, at: usize, owner: NodeId, depth: usize) -> Result<usize> {
        let base = self.stack.len();
        let end = self.list(at, b']', |parser, at| parser.value(at, owner, depth))?;
        let array = Raw::array(&mut self.stack, base)?;
        self.stack.push(array);
        Ok(end)
    }

    #[inline(never)]
    fn object(&mut self, at: usize, owner: NodeId, depth: usize) -> Result<usize> {
        let mut path = ROOT;
        // Keys that the trie has no room for. Their values lie on the stack above the path's.
        let mut overflow = Vec::new();
        let end = self.list(at, b'}', |parser, at| {
            let text = parser.text.as_bytes();
            let known = if overflow.is_empty() {
                parser.reader.shapes.follow(owner, path, text, at)
            } else {
                None
            };
            let end;
            (path, end) = match known {
                Some((next, len)) => (next, at + len),
                None => parser.new_key(at, path, &mut overflow)?,
            };
            parser.value(end, path, depth)
        })?;
        let object = if overflow.is_empty() {
            self.reader.shapes.build(path, &mut self.stack)?
        } else {
            self.build_with_overflow(path, &overflow)?
        };
        self.stack.push(object);
        Ok(end)
    }

    #[inline(never)]
    fn new_key(
        &mut self,
        at: usize,
        path: NodeId,
        overflow: &mut Vec<Key>,
    ) -> Result<(NodeId, usize)> {
        let (name, end) = self.string(self.expect(at, b'"')?)?;
        let end = self.expect(end, b':')?;
        let mut key = Key::new(&name)?;
        if overflow.is_empty() {
            match self.reader.shapes.extend(path, &self.text.as_bytes()[at..end], key) {
                Ok(next) => return Ok((next, end)),
                Err(refused) => key = refused,
            }
        }
        overflow.push(key);
        Ok((path, end))
    }

    #[inline(never)]
    fn build_with_overflow(&mut self, path: NodeId, keys: &[Key]) -> Result<Raw> {
        let values = self.stack.split_off(self.stack.len() - keys.len());
        let object = self.reader.shapes.build(path, &mut self.stack)?;
        for (key, value) in keys.iter().zip(values) {
            object.define(key, value)?;
        }
        Ok(object)
    }
}
