//! Hands out the lines of standard input to the jobs.

use std::io::{self, BufRead, BufReader, Read, Stdin};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::input::MAX_INPUT_BYTES;

pub struct Lines {
    reader: Mutex<(BufReader<Stdin>, Line)>,
    /// Whether a job holds the reader and waits for more input.
    is_starved: AtomicBool,
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    /// The number of the request, from 0.
    pub index: usize,
    /// The number of the line, from 1 and with blank lines counted.
    pub number: usize,
}

impl Lines {
    pub fn new() -> Self {
        let reader = BufReader::with_capacity(64 << 10, io::stdin());
        Self { reader: Mutex::new((reader, Line::default())), is_starved: AtomicBool::new(false) }
    }

    /// Reads the next line that is not blank into `text`, and calls `before_waiting` if that may
    /// block. Of a line over the limit it keeps just enough to show that.
    pub fn next(
        &self,
        text: &mut Vec<u8>,
        before_waiting: impl Fn() -> io::Result<()>,
    ) -> io::Result<Option<Line>> {
        if self.is_starved.load(Ordering::SeqCst) {
            before_waiting()?;
        }
        let (reader, last) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            if !reader.buffer().contains(&b'\n') {
                self.is_starved.store(true, Ordering::SeqCst);
                before_waiting()?;
            }
            text.clear();
            let len = reader.by_ref().take(MAX_INPUT_BYTES + 1).read_until(b'\n', text)?;
            if len as u64 > MAX_INPUT_BYTES && !text.ends_with(b"\n") {
                reader.skip_until(b'\n')?;
            }
            self.is_starved.store(false, Ordering::SeqCst);
            if len == 0 {
                return Ok(None);
            }
            last.number += 1;
            if !text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii().is_empty() {
                let line = *last;
                last.index += 1;
                return Ok(Some(line));
            }
        }
    }
}
