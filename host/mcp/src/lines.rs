//! Reads messages from a pipe, one to a line, and holds no more of one than there is room for.

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

const CHUNK_BYTES: usize = 64 << 10;
const MAX_OUTLINE_BYTES: usize = 4 << 10;
/// A line that does not fit, and goes on for this long, is taken to have no end.
const ENDLESS_BYTES: usize = 1 << 30;

pub(crate) enum Line {
    Whole(String),
    TooLong { bytes: usize, outline: String },
}

/// A reader of lines that keeps the line so far, as rmcp drops a read whenever it has something
/// else to do.
pub(crate) struct Lines<R> {
    reader: BufReader<R>,
    kept: Vec<u8>,
    bytes: usize,
    /// Takes the place of `kept` once the line is too long.
    outline: Option<Outline>,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(reader: R) -> Self {
        let reader = BufReader::with_capacity(CHUNK_BYTES, reader);
        Self { reader, kept: Vec::new(), bytes: 0, outline: None }
    }

    /// The next line, or `None` at the end of the input. `fits` is asked about the length of the
    /// line so far.
    pub async fn next(&mut self, fits: impl Fn(usize) -> bool) -> Option<Line> {
        loop {
            // One read can hold thousands of lines, and other tasks must get their turn.
            tokio::task::coop::consume_budget().await;
            let chunk = self.reader.fill_buf().await.ok().filter(|chunk| !chunk.is_empty())?;
            let line_end = memchr::memchr(b'\n', chunk);
            let length = line_end.map_or(chunk.len(), |at| at + 1);
            self.bytes += length;
            if self.outline.is_none() && !fits(self.bytes) {
                self.outline.insert(Outline::default()).read(&std::mem::take(&mut self.kept));
            }
            match &mut self.outline {
                Some(_) if self.bytes > ENDLESS_BYTES => return None,
                Some(outline) => outline.read(&chunk[..length]),
                None => self.kept.extend_from_slice(&chunk[..length]),
            }
            self.reader.consume(length);
            if line_end.is_some() {
                let bytes = std::mem::take(&mut self.bytes);
                return Some(match self.outline.take() {
                    Some(outline) => Line::TooLong { bytes, outline: outline.into_text() },
                    None => Line::Whole(mended(std::mem::take(&mut self.kept))),
                });
            }
        }
    }
}

/// A message with its nested values emptied, which leaves its id however long or faulty they are.
#[derive(Default)]
pub(crate) struct Outline {
    kept: Vec<u8>,
    depth: isize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Outline {
    pub fn of(text: &str) -> String {
        let mut outline = Self::default();
        outline.read(text.as_bytes());
        outline.into_text()
    }

    fn read(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match byte {
                // Stray output may come first.
                _ if self.kept.is_empty() && byte != b'{' => continue,
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_escaped = byte == b'\\',
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth -= 1,
                b' ' => continue,
                _ => {}
            }
            if (depth_before < 2 || self.depth < 2) && self.kept.len() < MAX_OUTLINE_BYTES {
                self.kept.push(byte);
            }
        }
    }

    fn into_text(self) -> String {
        mended(self.kept)
    }
}

/// The message without a byte order mark, and with U+FFFD for what is no character. A server in
/// JavaScript sends half of a surrogate pair when it cuts a text in the middle of an emoji.
pub(crate) fn mended(mut bytes: Vec<u8>) -> String {
    const BOM: &[u8] = "\u{feff}".as_bytes();
    if bytes.starts_with(BOM) {
        bytes.drain(..BOM.len());
    }
    let unit = |bytes: &[u8], at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    // Most long messages have an escape every few bytes, and none of this kind.
    let mut at = if memchr::memmem::find(&bytes, br"\u").is_some() { 0 } else { bytes.len() };
    while let Some(offset) = bytes.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match unit(&bytes, at) {
            Some(0xd800..0xdc00) if matches!(unit(&bytes, at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                bytes[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            _ => 2,
        };
    }
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}
