//! Makes the parser follow the lexer's guesses of whether a `/` divides or opens a regex.
//!
//! The parser gets the text with a mask over each guess: `%` for a division, and `/)))/` for a
//! regex. Read the other way, either mask is at once an error that ends the parse. So a wrong guess
//! hides no code from the lexer, and a text that parses had no wrong guess.

use std::ops::Range;

/// The guesses in a text, in order. Each is one `/`, or a regex without its flags.
#[derive(Default)]
pub(crate) struct Guesses(pub(super) Vec<Range<usize>>);

impl Guesses {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first guess that starts within `range`.
    pub fn within(&self, range: Range<usize>) -> Option<Range<usize>> {
        let index = self.0.partition_point(|guess| guess.start < range.start);
        self.0.get(index).filter(|guess| guess.start < range.end).cloned()
    }

    /// The guess that an error at `offset` shows to be wrong, if the error lies on a mask.
    pub fn disproved_at(&self, offset: usize) -> Option<usize> {
        let guess = self.within(offset.saturating_sub(1)..offset + 1)?;
        guess.contains(&offset).then_some(guess.start)
    }

    /// The text with a mask over each guess. Every offset stays the same.
    pub(super) fn mask(&self, text: &str) -> String {
        let mut masked = text.as_bytes().to_vec();
        for guess in &self.0 {
            match &mut masked[guess.clone()] {
                [_, pattern @ .., _] => pattern.fill(b')'),
                slash => slash.fill(b'%'),
            }
        }
        String::from_utf8(masked).expect("a mask covers whole characters")
    }
}
