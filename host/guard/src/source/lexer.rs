//! An approximate lexer, for what must be known before the text is safe to parse.
//!
//! Whether a `/` divides or opens a regex sometimes depends on the grammar, and a wrong guess would
//! let a script hide code in what looks like a string. From such a `/` the lexer marks its tokens
//! as uncertain until it can be sure again: it recognises no strings or comments, and closes no
//! brackets. A guessing lexer picks the likelier reading instead, and its caller makes the parser
//! follow those [`Guesses`].

use oxc::syntax::{identifier::is_identifier_part, line_terminator::is_line_terminator};

use super::{
    guesses::Guesses,
    token::{Kind, Token},
};

/// The ASCII bytes that a word may hold, escapes aside.
static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
        byte += 1;
    }
    table
};

/// What the last token says about the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    Operand,
    Operator,
    Dot,
    /// `if`, `for`, `while` or `with`: a statement follows the parentheses.
    Head,
    /// Probably an operand. This and the next variant are only the likelier reading.
    LikelyOperand,
    LikelyOperator,
}

impl After {
    fn to_likely(self) -> Self {
        match self {
            Self::Operand | Self::LikelyOperand => Self::LikelyOperand,
            _ => Self::LikelyOperator,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    /// An ordinary bracket, with the lexer's state after its closing bracket.
    Plain(After),
    Substitution,
}

pub(crate) struct Lexer<'t> {
    text: &'t str,
    at: usize,
    after: After,
    on_new_line: bool,
    brackets: Vec<Bracket>,
    substitutions: usize,
    resumes_template: bool,
    has_escape: bool,
    uncertain_until: usize,
    /// Set once a keyword or a bracket may have been misread.
    operands_are_uncertain: bool,
    /// The guesses so far, if this lexer makes any.
    pub(super) guesses: Option<Guesses>,
}

impl<'t> Iterator for Lexer<'t> {
    type Item = Token<'t>;

    // Inlined, the choice of a token's kind merges with the caller's match on it.
    #[inline(always)]
    fn next(&mut self) -> Option<Token<'t>> {
        let first = if self.resumes_template { self.peek()? } else { self.skip_space()? };
        let start = self.at;
        let after_operand = self.after == After::Operand && !self.operands_are_uncertain;
        let (kind, after) = self.read(first, after_operand && !self.on_new_line);
        let token = Token {
            kind,
            text: &self.text.as_bytes()[start..self.at],
            end: self.at,
            on_new_line: self.on_new_line,
            after_operand,
            has_escape: std::mem::take(&mut self.has_escape),
            is_uncertain: start < self.uncertain_until,
        };
        if kind != Kind::Comment {
            self.after = if token.is_uncertain { after.to_likely() } else { after };
            self.on_new_line = false;
        }
        Some(token)
    }
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            at: 0,
            after: After::Operator,
            on_new_line: true,
            brackets: Vec::new(),
            substitutions: 0,
            resumes_template: false,
            has_escape: false,
            uncertain_until: 0,
            operands_are_uncertain: false,
            guesses: None,
        }
    }

    pub(super) fn guessing(text: &'t str) -> Self {
        Self { guesses: Some(Guesses::default()), ..Self::new(text) }
    }

    pub(super) fn has_been_uncertain(&self) -> bool {
        self.uncertain_until > 0
    }

    #[inline(always)]
    fn read(&mut self, first: u8, follows_operand: bool) -> (Kind, After) {
        if std::mem::take(&mut self.resumes_template) {
            return self.template();
        }
        let is_certain = self.at >= self.uncertain_until;
        match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'\\' | 0x80.. => self.word(),
            b'0'..=b'9' => self.number(),
            b'(' | b'[' | b'{' => self.open(first),
            b')' | b']' | b'}' if is_certain => self.close(),
            b'\'' | b'"' if is_certain => self.string(first),
            b'/' if is_certain => self.slash(follows_operand),
            b'`' if is_certain => {
                self.at += 1;
                self.template()
            }
            _ => self.punctuation(),
        }
    }

    /// Gives the first byte of the next token.
    #[inline(always)]
    fn skip_space(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                byte @ b'!'..=b'~' => return Some(byte),
                b' ' => self.at += 1,
                byte => {
                    let c = self.rest().chars().next()?;
                    if !byte.is_ascii() && is_identifier_part(c) {
                        return Some(byte);
                    }
                    self.on_new_line |= is_line_terminator(c);
                    self.at += c.len_utf8();
                }
            }
        }
    }

    #[inline(always)]
    fn word(&mut self) -> (Kind, After) {
        let start = self.at;
        self.skip_word();
        let after = match &self.text.as_bytes()[start..self.at] {
            _ if self.after == After::Dot => After::Operand,
            b"if" | b"for" | b"while" | b"with" => After::Head,
            b"await" if self.after == After::Head => After::Head,
            b"break" | b"case" | b"continue" | b"debugger" | b"default" | b"delete" | b"do"
            | b"else" | b"extends" | b"in" | b"instanceof" | b"new" | b"return" | b"throw"
            | b"typeof" => After::Operator,
            b"await" | b"of" | b"void" | b"yield" => After::LikelyOperator,
            b"abstract" | b"as" | b"asserts" | b"async" | b"class" | b"const" | b"function"
            | b"implements" | b"infer" | b"is" | b"keyof" | b"out" | b"readonly" | b"satisfies"
            | b"unique" => After::LikelyOperand,
            _ => After::Operand,
        };
        (Kind::Word, after)
    }

    #[inline(always)]
    fn skip_word(&mut self) {
        loop {
            self.skip_until(|byte| !IN_WORD[usize::from(byte)]);
            match self.peek() {
                // An escape may spell a keyword.
                Some(b'\\') => {
                    (self.has_escape, self.operands_are_uncertain) = (true, true);
                    self.at += 1;
                }
                Some(0x80..) => match self.rest().chars().next() {
                    Some(c) if is_identifier_part(c) => self.at += c.len_utf8(),
                    _ => return,
                },
                _ => return,
            }
        }
    }

    fn number(&mut self) -> (Kind, After) {
        self.skip_word();
        // In `1. in x` the dot is part of the number, and in `01. in` it is not.
        if let [b'.', next, ..] = self.rest_bytes() {
            self.operands_are_uncertain |= !next.is_ascii_digit();
            self.at += 1;
            if next.eq_ignore_ascii_case(&b'e') {
                self.skip_word();
            }
        }
        if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = self.text.as_bytes()[self.at - 1..] {
            self.at += 2;
        }
        (Kind::Literal, After::Operand)
    }

    #[inline(always)]
    fn open(&mut self, bracket: u8) -> (Kind, After) {
        self.at += 1;
        self.brackets.push(Bracket::Plain(match bracket {
            b'(' if self.after == After::Head => After::Operator,
            b'{' => After::LikelyOperator,
            _ => After::Operand,
        }));
        (Kind::Open, After::Operator)
    }

    #[inline(always)]
    fn close(&mut self) -> (Kind, After) {
        self.at += 1;
        match self.brackets.pop() {
            Some(Bracket::Plain(after)) if self.operands_are_uncertain => {
                return (Kind::Close, after.to_likely());
            }
            Some(Bracket::Plain(after)) => return (Kind::Close, after),
            Some(Bracket::Substitution) => {
                (self.substitutions, self.resumes_template) = (self.substitutions - 1, true);
            }
            None => {}
        }
        (Kind::Close, After::LikelyOperand)
    }

    fn string(&mut self, quote: u8) -> (Kind, After) {
        self.at += 1;
        loop {
            self.skip_until(|byte| byte == quote || matches!(byte, b'\\' | b'\n' | b'\r'));
            match self.rest_bytes() {
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'\\', _, ..] => (self.at, self.has_escape) = (self.at + 2, true),
                rest => {
                    self.at += usize::from(!matches!(rest, [] | [b'\n' | b'\r', ..]));
                    return (Kind::Literal, After::Operand);
                }
            }
        }
    }

    fn template(&mut self) -> (Kind, After) {
        loop {
            self.skip_until(|byte| matches!(byte, b'\\' | b'`' | b'$'));
            match self.rest_bytes() {
                [] => return (Kind::Unclosed, After::LikelyOperand),
                [b'\\', _, ..] => (self.at, self.has_escape) = (self.at + 2, true),
                [b'`', ..] => {
                    self.at += 1;
                    return (Kind::Literal, After::Operand);
                }
                [b'$', b'{', ..] => {
                    self.at += 2;
                    self.brackets.push(Bracket::Substitution);
                    self.substitutions += 1;
                    return (Kind::Open, After::Operator);
                }
                _ => self.at += 1,
            }
        }
    }

    fn slash(&mut self, follows_operand: bool) -> (Kind, After) {
        let rest = self.rest();
        if rest.starts_with("//") {
            self.at += self.rest_of_line().len();
            return (Kind::Comment, self.after);
        }
        if let Some(comment) = rest.strip_prefix("/*") {
            let Some(length) = comment.find("*/") else {
                self.at = self.text.len();
                return (Kind::Unclosed, After::LikelyOperand);
            };
            self.on_new_line |= comment[..length].contains(is_line_terminator);
            self.at += length + 4;
            return (Kind::Comment, self.after);
        }
        if follows_operand {
            return self.punctuation();
        }
        // A division is mostly written with a space after it, and a pattern seldom opens with one.
        let is_spaced = matches!(rest.as_bytes(), [_, b' ', next, ..] | [_, b'=', b' ', next, ..]
            if IN_WORD[usize::from(*next)] || *next == b'(');
        let length = match &mut self.guesses {
            Some(guesses) if self.after != After::Operator => {
                let is_regex = self.after == After::LikelyOperator && !is_spaced;
                let length = is_regex.then(|| regex_length(rest).ok()).flatten();
                guesses.0.push(self.at..self.at + length.unwrap_or(1));
                length
            }
            _ => self.certain_regex_length(),
        };
        let Some(length) = length else { return self.punctuation() };
        self.at += length;
        self.skip_word();
        (Kind::Regex, After::Operand)
    }

    /// The length of the regex that certainly starts here. If the `/` may be read either way, what
    /// follows is marked as uncertain.
    fn certain_regex_length(&mut self) -> Option<usize> {
        let rest = self.rest();
        match regex_length(rest) {
            Ok(length) if self.after == After::Operator => return Some(length),
            // The regex would be unclosed. With no second slash on the line, this can only be a
            // division.
            Err(length) if !rest[1..length].contains('/') => {}
            _ => self.mark_uncertain(),
        }
        None
    }

    #[inline(always)]
    fn punctuation(&mut self) -> (Kind, After) {
        let rest = self.rest_bytes();
        let is_html_comment = match rest {
            [b'<', b'!', b'-', b'-', ..] => true,
            [b'-', b'-', b'>', ..] => self.on_new_line,
            _ => false,
        };
        if is_html_comment && self.at >= self.uncertain_until {
            self.mark_uncertain();
        }
        // A postfix operator follows an operand on its line, and a prefix one does not.
        let either_fix =
            if self.on_new_line { After::LikelyOperator } else { self.after.to_likely() };
        let (length, after) = match rest {
            [b'.', b'.', b'.', ..] | [b'=' | b'!', b'=', b'=', ..] => (3, After::Operator),
            [b'.' | b'#', ..] => (1, After::Dot),
            [b'+', b'+', ..] | [b'-', b'-', ..] => (2, either_fix),
            [b'=', b'>', ..]
            | [b'&', b'&', ..]
            | [b'|', b'|', ..]
            | [b'?', b'?', ..]
            | [b'=' | b'!' | b'<' | b'+' | b'-' | b'*', b'=', ..] => (2, After::Operator),
            // In TypeScript, `>` and `!` can end an expression.
            [b'>', ..] => (1, After::LikelyOperator),
            [b'!', ..] if self.after != After::Operator => (1, either_fix),
            _ => (1, After::Operator),
        };
        self.at += length;
        (Kind::Punctuation, after)
    }

    /// Marks the rest of the line as uncertain, or the rest of the text if a template, comment or
    /// string on this line may run on into the next.
    fn mark_uncertain(&mut self) {
        let line = self.rest_of_line();
        let may_continue = self.substitutions > 0
            || line.contains('`')
            || line.contains("/*")
            || line.ends_with('\\')
            || self.text[self.at + line.len()..].starts_with(['\u{2028}', '\u{2029}']);
        self.uncertain_until = if may_continue { self.text.len() } else { self.at + line.len() };
        self.operands_are_uncertain |= line.contains(['(', ')', '[', ']', '{', '}']);
    }

    #[inline(always)]
    fn skip_until(&mut self, stops: impl Fn(u8) -> bool) {
        let rest = self.rest_bytes();
        self.at += rest.iter().position(|&byte| stops(byte)).unwrap_or(rest.len());
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn rest_bytes(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn rest_of_line(&self) -> &'t str {
        let rest = self.rest();
        // U+2028 and U+2029 start with this third byte.
        let mut breaks = memchr::memchr3_iter(b'\n', b'\r', 0xE2, rest.as_bytes());
        &rest[..breaks.find(|&at| rest[at..].starts_with(is_line_terminator)).unwrap_or(rest.len())]
    }
}

/// The length of the regex that opens `text`, or as the error that of the line, if the regex is not
/// closed on it.
fn regex_length(text: &str) -> Result<usize, usize> {
    let (mut in_class, mut escaped) = (false, false);
    for (offset, c) in text.char_indices().skip(1) {
        match c {
            _ if is_line_terminator(c) => return Err(offset),
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '[' | ']' => in_class = c == '[',
            '/' if !in_class => return Ok(offset + 1),
            _ => {}
        }
    }
    Err(text.len())
}
