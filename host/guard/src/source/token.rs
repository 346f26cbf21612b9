//! The tokens of the approximate lexer.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    /// A number, a string or the last piece of a template.
    Literal,
    Regex,
    Comment,
    /// A comment or template that runs to the end of the text.
    Unclosed,
    /// A bracket, or a piece of template that ends in `${`.
    Open,
    Close,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t [u8],
    pub end: usize,
    pub on_new_line: bool,
    /// Whether the token certainly comes after a whole expression, on the same line or not.
    pub(super) after_operand: bool,
    /// Whether the token is a word, number or string with a backslash in it.
    pub has_escape: bool,
    /// Whether the lexer cannot tell if the token is code, or part of a string, regex or comment.
    pub is_uncertain: bool,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.end - self.text.len()..self.end
    }

    /// Whether the token certainly continues an expression, so that a `(` is a call.
    pub fn follows_operand(&self) -> bool {
        self.after_operand && !self.on_new_line
    }

    /// Whether a word can only follow the line before if a semicolon is inserted.
    pub fn starts_statement(&self) -> bool {
        self.on_new_line
            && self.after_operand
            && !(self.is_uncertain || self.has_escape)
            && !matches!(
                self.text,
                b"as" | b"extends" | b"implements" | b"in" | b"instanceof" | b"is" | b"satisfies"
            )
    }
}
