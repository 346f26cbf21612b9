//! A script's text before it is parsed, and the mapping of positions back to the text as sent.

mod edits;
mod fence;
mod guesses;
mod lexer;
mod markdown;
mod nesting;
mod token;

use std::{borrow::Cow, ops::Range};

use oxc::syntax::line_terminator::is_line_terminator;

pub(crate) use edits::Edits;
pub(crate) use lexer::Lexer;
pub(crate) use nesting::{MAX_DEPTH, Nesting, too_deep};
pub(crate) use token::Kind;

use crate::{Position, Refusal};

/// The longest script accepted unless told otherwise: 100 KiB.
pub const DEFAULT_MAX_CODE_LENGTH: usize = 100 * 1024;

/// What a script may look like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shapes {
    /// The body of an async function, in JavaScript.
    Plain,
    /// Such a body, or anything that the transformer makes into one: fences, types, exports.
    Any,
}

/// The text as sent, and what it has been edited into.
#[derive(Clone)]
pub(crate) struct Source<'s> {
    sent: &'s str,
    text: Cow<'s, str>,
    history: Vec<Edits>,
    /// Whether the global `tools` is the embedder's, and so calls no tool.
    pub has_own_tools: bool,
}

impl<'s> Source<'s> {
    /// Removes what a function body cannot hold: a byte-order mark, a shebang, and Markdown around
    /// the code if `shapes` allows it.
    pub fn new(sent: &'s str, shapes: Shapes) -> Result<Self, Refusal> {
        let mut source = Self::verbatim(sent);
        if sent.starts_with('\u{feff}') {
            source.drop_start('\u{feff}'.len_utf8());
        }
        source.replace_lone_returns();
        if shapes == Shapes::Any {
            source.edit(markdown::unfence(&source)?);
        }
        let code = source.text.trim_start();
        if code.starts_with("#!") {
            let after_shebang = code.trim_start_matches(|c| !is_line_terminator(c));
            source.drop_start(source.text.len() - after_shebang.len());
        }
        Ok(source)
    }

    pub fn verbatim(sent: &'s str) -> Self {
        Self { sent, text: Cow::Borrowed(sent), history: Vec::new(), has_own_tools: false }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn edit(&mut self, edits: Edits) {
        if !edits.is_empty() {
            self.text = Cow::Owned(edits.apply(&self.text));
            self.history.push(edits);
        }
    }

    /// Where a range of the current text stood in the text as sent.
    pub fn position(&self, range: Range<usize>) -> Position {
        let undo = |range, edits: &Edits| edits.range_before(range);
        Position::of(self.history.iter().rev().fold(range, undo), self.sent)
    }

    /// Turns each lone carriage return into a line feed. JavaScript treats the two alike, and later
    /// stages then need to know only line feeds.
    fn replace_lone_returns(&mut self) {
        let mut edits = Edits::default();
        for at in memchr::memchr_iter(b'\r', self.text.as_bytes()) {
            if self.text.as_bytes().get(at + 1) != Some(&b'\n') {
                edits.replace(at..at + 1, &["\n"]);
            }
        }
        self.edit(edits);
    }

    fn drop_start(&mut self, length: usize) {
        let mut edits = Edits::default();
        edits.replace(0..length, &[]);
        self.edit(edits);
    }
}
