//! A script's text before it is parsed, and the way back to the text as sent.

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

use crate::{Position, Refusal, syntax::Shapes};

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
    /// Takes the code out of whatever a function body cannot hold.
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

    /// To JavaScript they are line feeds, and so later stages need to know only those.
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
