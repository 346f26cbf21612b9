//! Reads JSON text straight into engine values.

mod number;
mod object;
mod skip;
mod string;

use std::cell::OnceCell;

use fuelcell_realm::context;
use rquickjs::{Function, Value};

use crate::MAX_DEPTH;
use crate::mentions::Mentions;
use crate::raw::Raw;
use crate::shapes::{NodeId, ROOT, Shapes};

/// Reads like `JSON.parse`, except that an integer which a double would round becomes a BigInt.
pub struct Reader {
    memory: Memory,
    /// The texts that have deferred members. They are never freed, and may take `room` bytes more.
    texts: Vec<String>,
    room: usize,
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

/// No member of a shorter text is deferred, as there is too little to skip.
const MIN_DEFERRING_BYTES: usize = 1024;

impl Reader {
    /// Call this before any script runs, as it keeps the original `BigInt`.
    pub fn new() -> rquickjs::Result<Self> {
        let big_int = context().globals().get("BigInt")?;
        let memory = Memory {
            shapes: Shapes::new()?,
            big_int,
            source: String::new(),
            mentions: OnceCell::new(),
            stack: Vec::new(),
            short_strings: Vec::new(),
            narrow: Vec::new(),
            wide: Vec::new(),
        };
        Ok(Self { memory, texts: Vec::new(), room: 0 })
    }

    /// Lets [`Self::read_lazily`] keep texts of `room` bytes in all, for the script with this source.
    pub fn allow_deferring(&mut self, source: String, room: usize) {
        (self.memory.source, self.room) = (source, room);
        self.memory.mentions.take();
    }

    /// No script code runs during a read.
    pub fn read(&mut self, text: &str) -> Result<Value<'static>> {
        Ok(self.memory.parser(text, None).whole()?.to_value())
    }

    /// Reads just as `JSON.parse` does, which rounds large integers.
    pub fn parse(&mut self, text: &str) -> Result<Raw> {
        let mut parser = self.memory.parser(text, None);
        parser.rounds = true;
        parser.whole()
    }

    /// Leaves each member whose key the script does not mention for [`Self::read_deferred`]. Most
    /// fields of a tool's result are never used.
    pub fn read_lazily(&mut self, text: String) -> Result<Value<'static>> {
        if !(MIN_DEFERRING_BYTES..=self.room).contains(&text.len()) {
            return self.read(&text);
        }
        let mut parser = self.memory.parser(&text, Some(self.texts.len()));
        let (value, has_deferred) = (parser.whole(), parser.has_deferred);
        drop(parser);
        if has_deferred {
            self.room -= text.len();
            self.texts.push(text);
        }
        Ok(value?.to_value())
    }

    /// Replaces the deferred members of one object with their values.
    pub fn read_deferred(&mut self, members: &mut [Raw]) -> Result<()> {
        let Some((text, _)) = members.first().map(Raw::place) else { return Ok(()) };
        let mut parser = self.memory.parser(&self.texts[text], None);
        for member in members {
            parser.value(member.place().1, ROOT)?;
            *member = parser.memory.stack.pop().expect("a value was read");
        }
        Ok(())
    }
}

/// What one read leaves for the next.
struct Memory {
    shapes: Shapes,
    big_int: Function<'static>,
    source: String,
    mentions: OnceCell<Box<Mentions>>,
    /// Values wait here for their parent.
    stack: Vec<Raw>,
    short_strings: Vec<(u128, Raw)>,
    /// Room for the string that is being decoded.
    narrow: Vec<u8>,
    wide: Vec<u16>,
}

impl Memory {
    fn parser<'a>(&'a mut self, text: &'a str, deferring: Option<usize>) -> Parser<'a> {
        let slots = (text.len() / TEXT_BYTES_PER_SLOT).next_power_of_two().min(SHORT_STRING_SLOTS);
        if self.short_strings.len() < slots {
            self.short_strings.resize(slots, (u128::MAX, Raw::NULL));
        }
        Parser { memory: self, text, deferring, has_deferred: false, rounds: false, depth: 0 }
    }
}

/// Each method reads at `at` and returns where it stopped.
struct Parser<'a> {
    memory: &'a mut Memory,
    text: &'a str,
    /// The number of this text, if members may be deferred.
    deferring: Option<usize>,
    has_deferred: bool,
    rounds: bool,
    depth: usize,
}

/// A long string or list is no reason to keep that much room for the rest of the run.
impl Drop for Parser<'_> {
    fn drop(&mut self) {
        const KEPT: usize = 256;
        let Memory { stack, narrow, wide, .. } = self.memory;
        stack.clear();
        narrow.clear();
        wide.clear();
        stack.shrink_to(KEPT);
        narrow.shrink_to(KEPT);
        wide.shrink_to(KEPT);
    }
}

impl Parser<'_> {
    fn whole(&mut self) -> Result<Raw> {
        let end = self.value(0, ROOT)?;
        match self.memory.stack.pop() {
            Some(value) if self.token(end).1 == self.text.len() => Ok(value),
            _ => Err(ReadError::Malformed),
        }
    }

    /// Gives zero past the text's end, which no rule of the grammar accepts.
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
    fn value(&mut self, at: usize, owner: NodeId) -> Result<usize> {
        let (byte, at) = self.token(at);
        let (value, end) = match byte {
            b'"' => self.string(at + 1)?,
            b'0'..=b'9' | b'-' => self.number(at)?,
            b'{' | b'[' if self.depth == MAX_DEPTH => return Err(ReadError::TooDeep),
            b'{' | b'[' => {
                self.depth += 1;
                let end =
                    if byte == b'{' { self.object(at, owner) } else { self.array(at + 1, owner) };
                self.depth -= 1;
                return end;
            }
            _ => match self.text.as_bytes()[at..] {
                [b't', b'r', b'u', b'e', ..] => (Raw::TRUE, at + 4),
                [b'f', b'a', b'l', b's', b'e', ..] => (Raw::FALSE, at + 5),
                [b'n', b'u', b'l', b'l', ..] => (Raw::NULL, at + 4),
                _ => return Err(ReadError::Malformed),
            },
        };
        self.memory.stack.push(value);
        Ok(end)
    }

    #[inline(never)]
    fn array(&mut self, start: usize, owner: NodeId) -> Result<usize> {
        let base = self.memory.stack.len();
        let (mut byte, mut at) = self.token(start);
        while byte != b']' {
            let item = if self.memory.stack.len() == base { at } else { self.expect(at, b',')? };
            let end = self.value(item, owner)?;
            (byte, at) = self.token(end);
        }
        let array = Raw::array(&mut self.memory.stack, base)?;
        self.memory.stack.push(array);
        Ok(at + 1)
    }
}
