//! Reads JSON text straight into engine values.

use rquickjs::{Function, Value};

use crate::MAX_DEPTH;
use crate::raw::{Key, Raw, context};
use crate::scan::{LANES, plain_prefix, skip_plain, truncated, window};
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

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
const POWERS_OF_TEN: [f64; 20] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19,
];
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

/// Each method reads at `at`, pushes one value on `stack`, and returns where it stopped.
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

    #[inline(always)]
    fn string(&mut self, start: usize) -> Result<(Raw, usize)> {
        let bytes = self.text.as_bytes();
        let head = window(bytes, start);
        let len = plain_prefix(head);
        let end = if len < LANES { start + len } else { skip_plain(bytes, start + LANES) };
        if self.byte(end) != b'"' {
            return self.escaped_string(start, end);
        }
        if len == LANES {
            return Ok((Raw::latin1(&bytes[start..end])?, end + 1));
        }
        // Plain bytes are never zero, so the padding gives each string its own number.
        let packed = u128::from_le_bytes(truncated(head, len));
        let hash = (packed as u64 ^ (packed >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let index = (hash >> 48) as usize & (self.short_strings.len() - 1);
        let slot = &mut self.short_strings[index];
        if slot.0 != packed {
            *slot = (packed, Raw::latin1(&bytes[start..end])?);
        }
        Ok((slot.1.clone(), end + 1))
    }

    /// Reads a string with escapes or non-ASCII text, which is plain up to `at`. It takes a byte
    /// for each character if all are Latin-1.
    #[inline(never)]
    fn escaped_string(&mut self, mut start: usize, mut at: usize) -> Result<(Raw, usize)> {
        let bytes = self.text.as_bytes();
        self.narrow.clear();
        let mut code = loop {
            self.narrow.extend_from_slice(&bytes[start..at]);
            let Some((code, end)) = self.special(at)? else {
                return Ok((Raw::latin1(&self.narrow)?, at + 1));
            };
            (start, at) = (end, skip_plain(bytes, end));
            match u8::try_from(code) {
                Ok(byte) => self.narrow.push(byte),
                Err(_) => break code,
            }
        };
        self.wide.clear();
        self.wide.extend(self.narrow.iter().copied().map(u16::from));
        loop {
            match code.checked_sub(0x1_0000) {
                None => self.wide.push(code as u16),
                Some(rest) => {
                    self.wide.extend([0xd800 | rest >> 10, 0xdc00 | rest & 0x3ff].map(|u| u as u16))
                }
            }
            self.wide.extend(bytes[start..at].iter().copied().map(u16::from));
            let Some(next) = self.special(at)? else {
                return Ok((Raw::utf16(&self.wide)?, at + 1));
            };
            (code, start) = next;
            at = skip_plain(bytes, start);
        }
    }

    /// The code of the character at `at`, which is not plain, and its end. None at the quote.
    #[inline(always)]
    fn special(&self, at: usize) -> Result<Option<(u32, usize)>> {
        match self.byte(at) {
            b'"' => Ok(None),
            b'\\' => self.escape(at + 1).map(|(unit, end)| Some((unit.into(), end))),
            0x80.. => Ok(self.text[at..].chars().next().map(|c| (c.into(), at + c.len_utf8()))),
            _ => Err(ReadError::Malformed),
        }
    }

    #[inline(always)]
    fn escape(&self, at: usize) -> Result<(u16, usize)> {
        let byte = match self.byte(at) {
            byte @ (b'"' | b'\\' | b'/') => byte,
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            b'b' => 8,
            b'f' => 12,
            b'u' => {
                let unit = (at + 1..at + 5).try_fold(0, |unit, at| {
                    Some(unit << 4 | char::from(self.byte(at)).to_digit(16)? as u16)
                });
                return Ok((unit.ok_or(ReadError::Malformed)?, at + 5));
            }
            _ => return Err(ReadError::Malformed),
        };
        Ok((byte.into(), at + 1))
    }

    /// Appends one digit or more to `number`, which wraps past 19 digits.
    #[inline(always)]
    fn digits(&self, mut number: u64, start: usize) -> Result<(u64, usize)> {
        let mut at = start;
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        if at == start { Err(ReadError::Malformed) } else { Ok((number, at)) }
    }

    #[inline(always)]
    fn number(&mut self, start: usize) -> Result<(Raw, usize)> {
        let first = start + usize::from(self.byte(start) == b'-');
        let (whole, end) = self.digits(0, first)?;
        if self.byte(first) == b'0' && end > first + 1 {
            Err(ReadError::Malformed)
        } else if matches!(self.byte(end), b'.' | b'e' | b'E') {
            self.float(start, whole, end)
        } else if first == start && end - first <= 9 {
            Ok((Raw::int(whole as i32), end))
        } else if end - first <= 19 && whole <= MAX_SAFE_INTEGER {
            Ok((Raw::number(if first == start { whole as f64 } else { -(whole as f64) }), end))
        } else {
            Ok((self.big_int(&self.text[start..end])?, end))
        }
    }

    #[inline(never)]
    fn big_int(&self, digits: &str) -> Result<Raw> {
        Ok(Raw::from(&self.reader.big_int.call::<_, Value>((digits,))?))
    }

    #[inline(never)]
    fn float(&self, start: usize, mut digits: u64, point: usize) -> Result<(Raw, usize)> {
        let mut end = point;
        if self.byte(point) == b'.' {
            (digits, end) = self.digits(digits, point + 1)?;
        }
        if matches!(self.byte(end), b'e' | b'E') {
            let sign = usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            (_, end) = self.digits(0, end + 1 + sign)?;
        } else if end - start <= POWERS_OF_TEN.len() && digits <= MAX_SAFE_INTEGER {
            // Both numbers are exact, so their quotient is rounded correctly.
            let size = digits as i64 as f64 / POWERS_OF_TEN[end - point - 1];
            return Ok((Raw::number(if self.byte(start) == b'-' { -size } else { size }), end));
        }
        let number = self.text[start..end].parse().map_err(|_| ReadError::Malformed)?;
        Ok((Raw::number(number), end))
    }
}
