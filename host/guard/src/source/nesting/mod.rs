//! Bounds the stack and the time that parsing a text can take, before it is parsed.
//!
//! oxc recurses without limit. It also tries one reading of `(` and `<`, and goes back if that
//! fails: nested, this is quadratic in JavaScript and exponential in TypeScript. It cannot be
//! interrupted, so both costs are estimated from the tokens, always on the high side.

mod level;
mod literals;

use std::ops::Range;

use level::Level;

use super::{
    Lexer, Source,
    guesses::Guesses,
    token::{Kind, Token},
};
use crate::{DEFAULT_MAX_CODE_LENGTH, Issue, Position, Refusal, RefusalKind};

/// How deep a syntax tree may be.
pub(crate) const MAX_DEPTH: usize = 1000;

/// The parser's stack for one open bracket and for any other token, and the stack of the passes
/// after it for one level of the tree. Each is at least twice what the tests need on x86-64.
/// Unoptimised frames are several times larger. Pages that are never touched cost nothing.
const SCALE: usize = if cfg!(debug_assertions) { 4 } else { 1 };
const STACK_PER_BRACKET: usize = 8192 * SCALE;
const STACK_PER_TOKEN: usize = 2048 * SCALE;
const STACK_PER_LEVEL: usize = 4096 * SCALE;
const BASE_STACK: usize = 64 * 1024 * SCALE;
const MAX_STACK: usize = SCALE.saturating_mul(1 << 30);

/// The most stack for each byte of the text, or of the default limit on it. Statements without
/// semicolons count as pending, so this allows for a token in every other byte.
const STACK_PER_BYTE: usize = STACK_PER_TOKEN * 9 / 16;

/// How many operators an expression may have for each level of `MAX_DEPTH`. One with more is
/// refused without a parse to find its real depth.
const OPERATORS_PER_LEVEL: usize = 8;

/// How many tokens the parser may read again, beyond one for each byte: a few milliseconds' worth.
const SPARE_REREADS: usize = 100_000;

/// The most errors that oxc's lexer may record. It carries on after each, and keeps half a kilobyte
/// for it.
const MAX_LEXER_ERRORS: usize = 20_000;

/// What parsing a text will take.
#[derive(Default)]
pub(crate) struct Nesting {
    /// Enough stack for the parser and every pass after it.
    pub stack_bytes: usize,
    pub tokens: usize,
    /// Where parsing the text as TypeScript becomes too costly, if it does.
    pub beyond_typescript: Option<Range<usize>>,
    /// Whether the text has a `>` before a `(` or a template, as `f<T>(x)` does.
    pub may_have_type_arguments: bool,
    pub may_have_regex: bool,
    /// The guesses that the estimates rely on. If there are any, the parser gets `masked_text`.
    pub guesses: Guesses,
    pub masked_text: Option<String>,
}

/// The state of one pass over a text's tokens.
#[derive(Default)]
struct Scan<'t> {
    text: &'t str,
    nesting: Nesting,
    level: Level,
    outer: Vec<Level>,
    /// The tokens read again so far, as JavaScript and as TypeScript.
    rereads: usize,
    typescript_rereads: usize,
    /// The errors that oxc's lexer may have recorded so far.
    lexer_errors: usize,
    /// The previous token, if it was certainly code.
    previous: &'t [u8],
    /// Where the token before ends.
    end: usize,
    /// Whether a `[` here may open the name of an abstract member.
    follows_abstract: bool,
}

/// The text is not safe to parse.
struct TooDeep;

impl Nesting {
    pub fn of(source: &Source) -> Result<Self, Refusal> {
        let mut lexer = Lexer::new(source.text());
        let unguessed = Self::estimate(source, &mut lexer);
        if !lexer.has_been_uncertain()
            || unguessed.as_ref().is_ok_and(|it| it.beyond_typescript.is_none())
        {
            return unguessed;
        }
        // Uncertain tokens close no brackets, so a long text looks deep. Guessing avoids that.
        let mut lexer = Lexer::guessing(source.text());
        match (Self::estimate(source, &mut lexer), lexer.guesses) {
            (Ok(nesting), Some(guesses)) => {
                Ok(Self { masked_text: Some(guesses.mask(source.text())), guesses, ..nesting })
            }
            (guessed, _) => unguessed.or(guessed),
        }
    }

    fn estimate<'t>(source: &'t Source, lexer: &mut Lexer<'t>) -> Result<Self, Refusal> {
        let mut scan = Scan { text: source.text(), ..Scan::default() };
        for token in lexer {
            scan.take(token).map_err(|TooDeep| too_deep(source.position(token.range())))?;
        }
        let later_passes = scan.nesting.tokens.min(MAX_DEPTH) * STACK_PER_LEVEL;
        let stack_bytes = BASE_STACK + scan.nesting.stack_bytes + later_passes;
        Ok(Self { stack_bytes, ..scan.nesting })
    }
}

// These methods are inlined into one loop, so that tokens and counts stay in registers.
impl<'t> Scan<'t> {
    #[inline(always)]
    fn take(&mut self, token: Token<'t>) -> Result<(), TooDeep> {
        if self.level.is_reread() {
            let size = self.size(token);
            let as_typescript = self.level.typescript_weight().saturating_mul(size);
            self.typescript_rereads = self.typescript_rereads.saturating_add(as_typescript);
            self.reread(self.level.rereads.saturating_mul(size), token)?;
        }
        self.end = token.end;
        self.nesting.may_have_regex |= token.is_uncertain || token.kind == Kind::Regex;
        if token.kind == Kind::Comment {
            return Ok(());
        }
        match self.previous {
            // An `else` or a `while` carries on the statement that a semicolon seemed to end.
            b";" if !token.is_uncertain && !matches!(token.text, b"else" | b"while") => {
                self.level.run = 0
            }
            b">" => self.nesting.may_have_type_arguments |= matches!(token.text, [b'(' | b'`', ..]),
            _ => {}
        }
        self.nesting.tokens += 1;
        self.level.run += usize::from(token.kind != Kind::Literal && token.text != b",");
        match token.kind {
            Kind::Word => {
                self.level.add_word(token);
                self.lexer_errors += literals::errors_in_word(token, self.text);
            }
            Kind::Punctuation => {
                self.level.add_punctuation(token, self.previous);
                self.speculate(token, b"<")?;
                check_depth(self.level.operators / OPERATORS_PER_LEVEL)?;
            }
            Kind::Open => {
                let mut inner = self.level.open(token);
                // The error for an abstract member with a value copies the text of its name.
                if self.follows_abstract && token.text == b"[" {
                    inner.double_weight();
                }
                check_depth(self.level.operators / OPERATORS_PER_LEVEL)?;
                self.outer.push(std::mem::replace(&mut self.level, inner));
                self.speculate(token, b"(")?;
                check_depth(self.outer.len())?;
            }
            Kind::Close => self.level = self.outer.pop().unwrap_or(self.level),
            Kind::Regex => {
                let literal = &self.text[token.range()];
                let depth = literals::depth_of_regex(literal);
                check_depth(depth)?;
                self.use_stack(depth * STACK_PER_BRACKET)?;
                self.lexer_errors += literals::errors_in_regex(literal);
            }
            Kind::Literal => {
                self.level.add(token);
                if let cost @ 1.. = literals::cost_of_conversion(token) {
                    self.reread(cost, token)?;
                }
                self.lexer_errors += literals::errors_in_literal(token, self.text);
            }
            Kind::Comment | Kind::Unclosed => {}
        }
        if self.lexer_errors > MAX_LEXER_ERRORS {
            return Err(TooDeep);
        }
        self.previous = if token.is_uncertain { b"" } else { token.text };
        self.follows_abstract = match token.kind {
            Kind::Word => self.follows_abstract || token.text == b"abstract" || token.has_escape,
            _ => self.follows_abstract && (token.is_uncertain || token.text == b"*"),
        };
        self.use_stack(0)
    }

    /// What reading a token and the space before it takes, in ordinary tokens.
    fn size(&self, token: Token) -> usize {
        // At a merge conflict's marker, the parser looks through the rest of the text for the others.
        let is_marker = self.text.as_bytes()[token.range().start..].starts_with(b"<<<<<<<");
        let search = if is_marker { self.text.len() - token.end } else { 0 };
        1 + (token.end - self.end) / 16 + search + literals::cost_of_conversion(token)
    }

    /// Counts the cost of a speculative parse at `opening`, for which the parser copies the lexer's
    /// errors.
    #[inline(always)]
    fn speculate(&mut self, token: Token, opening: &[u8; 1]) -> Result<(), TooDeep> {
        if self.lexer_errors > 0 && token.text == opening {
            self.reread(self.lexer_errors, token)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn reread(&mut self, tokens: usize, token: Token) -> Result<(), TooDeep> {
        let budget = SPARE_REREADS + self.text.len();
        self.rereads = self.rereads.saturating_add(tokens);
        if self.typescript_rereads.saturating_add(self.rereads) > budget {
            self.nesting.beyond_typescript.get_or_insert(token.range());
        }
        if self.rereads > budget { Err(TooDeep) } else { Ok(()) }
    }

    #[inline(always)]
    fn use_stack(&mut self, extra_bytes: usize) -> Result<(), TooDeep> {
        let bytes = self.level.stack_in_use() + extra_bytes;
        if bytes > self.nesting.stack_bytes {
            self.nesting.stack_bytes = bytes;
            let room = self.text.len().max(DEFAULT_MAX_CODE_LENGTH).saturating_mul(STACK_PER_BYTE);
            if bytes > room.min(MAX_STACK) {
                return Err(TooDeep);
            }
        }
        Ok(())
    }
}

fn check_depth(depth: usize) -> Result<(), TooDeep> {
    if depth > MAX_DEPTH { Err(TooDeep) } else { Ok(()) }
}

pub(crate) fn too_deep(position: Position) -> Refusal {
    Issue::error("NESTING_TOO_DEEP", "the script is nested too deeply")
        .help(format!("code may nest {MAX_DEPTH} deep, and default values and type arguments less; give the inner parts names of their own"))
        .at(position)
        .refuse(RefusalKind::SourceLimit)
}
