//! Bounds the stack and the time that parsing a text can take, before it is parsed.
//!
//! oxc recurses without limit. It also tries one reading of `(` and `<`, and goes back if that
//! fails: nested, this is quadratic in JavaScript and exponential in TypeScript. It cannot be
//! interrupted, so both costs are estimated from the tokens, always on the high side.

use std::ops::Range;

use super::{
    Source,
    lexer::{Kind, Lexer, Token},
    literals,
};
use crate::{Issue, Position, Refusal, RefusalKind};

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

/// An expression with this many operators for each level allowed is not worth parsing to find out
/// how deep it is.
const OPERATORS_PER_LEVEL: usize = 8;

/// How many tokens the parser may read again, beyond one for each byte: a few milliseconds' worth.
const SPARE_REREADS: usize = 100_000;

/// What parsing a text will take.
#[derive(Default)]
pub(crate) struct Nesting {
    /// Enough stack for the parser and every pass after it.
    pub stack_bytes: usize,
    pub tokens: usize,
    /// Where reading the text as TypeScript becomes too dear, if it does.
    pub beyond_typescript: Option<Range<usize>>,
    /// Whether it has a `>` before a `(` or a template, as `f<T>(x)` does.
    pub may_have_type_arguments: bool,
}

/// What is pending inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    bracket: u8,
    /// The stack in use when the bracket opened, and the tokens that may have added to it since.
    stack_bytes: usize,
    run: usize,
    /// The operators of the current expression, on the current line.
    operators: usize,
    /// How many more times than once a token here is read, as JavaScript and as TypeScript.
    rereads: usize,
    typescript_rereads: usize,
    /// Whether the innermost `(` may yet be tried as parameters that hold expressions.
    may_be_parameters: bool,
    /// Each `<` may be tried as type arguments.
    angles: usize,
    /// After a `?`, each `(…):` may be tried as an arrow function with a return type.
    questions: usize,
    return_types: usize,
}

/// The reading of one text.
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
    faults: usize,
    /// The token before, if that was surely code.
    previous: &'t [u8],
}

/// The text is not safe to parse.
struct TooDeep;

impl Nesting {
    pub fn of(source: &Source) -> Result<Self, Refusal> {
        let mut scan = Scan { text: source.text(), ..Scan::default() };
        for token in Lexer::new(source.text()) {
            scan.take(token).map_err(|TooDeep| too_deep(source.position(token.range())))?;
        }
        let later_passes = scan.nesting.tokens.min(MAX_DEPTH) * STACK_PER_LEVEL;
        let stack_bytes = BASE_STACK + scan.nesting.stack_bytes.max(later_passes);
        Ok(Self { stack_bytes, ..scan.nesting })
    }
}

// All of this is inlined into one loop, so that tokens and counts stay in registers.
impl<'t> Scan<'t> {
    #[inline(always)]
    fn take(&mut self, token: Token<'t>) -> Result<(), TooDeep> {
        if self.level.is_reread() {
            let size = 1 + token.text.len() / 16;
            let as_typescript = self.level.typescript_weight().saturating_mul(size);
            self.typescript_rereads = self.typescript_rereads.saturating_add(as_typescript);
            self.reread(self.level.rereads * size, token)?;
        }
        if token.kind == Kind::Comment {
            return Ok(());
        }
        match self.previous {
            // An `else` or a `while` carries on the statement that a semicolon seemed to end.
            b";" if !token.blind && !matches!(token.text, b"else" | b"while") => self.level.run = 0,
            b">" => self.nesting.may_have_type_arguments |= matches!(token.text, [b'(' | b'`', ..]),
            _ => {}
        }
        self.nesting.tokens += 1;
        self.level.run += usize::from(token.kind != Kind::Literal && token.text != b",");
        match token.kind {
            Kind::Word => {
                self.level.see_word(token);
                self.faults += literals::faults_in_word(token, self.text);
            }
            Kind::Punctuation => {
                self.level.see_punctuation(token, self.previous);
                self.try_reading(token, b"<")?;
                check_depth(self.level.operators / OPERATORS_PER_LEVEL)?;
            }
            Kind::Open => {
                let inner = self.level.open(token);
                check_depth(self.level.operators / OPERATORS_PER_LEVEL)?;
                self.outer.push(std::mem::replace(&mut self.level, inner));
                self.try_reading(token, b"(")?;
                check_depth(self.outer.len())?;
            }
            Kind::Close => self.level = self.outer.pop().unwrap_or(self.level),
            Kind::Regex => {
                let literal = &self.text[token.range()];
                let depth = literals::depth_of_regex(literal);
                check_depth(depth)?;
                self.use_stack(depth * STACK_PER_BRACKET)?;
                self.reread(literals::cost_of_group_names(literal), token)?;
                self.faults += literals::faults_in_regex(literal);
            }
            Kind::Literal => {
                self.level.see(token);
                self.faults += literals::faults_in_literal(token, self.text);
            }
            Kind::Comment | Kind::Unclosed => {}
        }
        self.previous = if token.blind { b"" } else { token.text };
        self.use_stack(0)
    }

    /// The parser copies the lexer's errors each time it tries a reading of `opening`.
    #[inline(always)]
    fn try_reading(&mut self, token: Token, opening: &[u8; 1]) -> Result<(), TooDeep> {
        if self.faults > 0 && token.text == opening {
            self.reread(self.faults, token)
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
            if bytes > MAX_STACK {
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

impl Level {
    fn stack_in_use(&self) -> usize {
        self.stack_bytes + self.run * STACK_PER_TOKEN
    }

    fn is_reread(&self) -> bool {
        self.rereads | self.typescript_rereads | self.angles | self.return_types != 0
    }

    fn typescript_weight(&self) -> usize {
        let readings = self.typescript_rereads.saturating_add(1);
        readings.saturating_mul(1 + self.angles + self.return_types) - 1
    }

    #[inline(always)]
    fn open(&mut self, token: Token) -> Self {
        let bracket = if let [bracket] = *token.text { bracket } else { b'$' };
        if bracket == b'[' && self.bracket == b'{' && !token.follows_operand() {
            self.enter_parameter_expression();
        }
        self.operators = if bracket == b'{' { 0 } else { self.operators + 1 };
        Self {
            bracket,
            stack_bytes: self.stack_in_use() + STACK_PER_BRACKET,
            rereads: self.rereads,
            typescript_rereads: self.typescript_weight(),
            may_be_parameters: match bracket {
                b'(' => !token.follows_operand(),
                _ => self.may_be_parameters,
            },
            ..Self::default()
        }
    }

    #[inline(always)]
    fn see(&mut self, token: Token) {
        if token.on_new_line || token.blind {
            self.operators = 0;
        }
    }

    #[inline(always)]
    fn see_word(&mut self, token: Token) {
        self.see(token);
        if token.starts_statement() {
            self.settle();
        }
        match token.text {
            b"case" => (self.questions, self.operators) = (self.questions + 1, 0),
            b"infer" => self.double_typescript_weight(),
            _ => {}
        }
    }

    #[inline(always)]
    fn see_punctuation(&mut self, token: Token, previous: &[u8]) {
        self.see(token);
        let sees = !token.blind;
        match token.text {
            b"=" | b"@" => self.enter_parameter_expression(),
            b"<" => self.angles += 1,
            b"?" => self.questions += 1,
            b":" if sees && !matches!(previous, b")" | b"") => {
                self.questions = self.questions.saturating_sub(1);
            }
            b":" if self.questions > 0 => self.return_types += 1,
            b">" if sees => self.angles = self.angles.saturating_sub(1),
            b"&&" | b"||" if sees => self.angles = 0,
            b";" if sees => {
                self.operators = 0;
                self.settle();
            }
            b"," if sees => {
                self.operators = 0;
                if self.angles == 0 {
                    self.settle();
                    // Between braces, a comma may be inside a statement that is itself nested.
                    if matches!(self.bracket, b'(' | b'[') {
                        self.run = 0;
                    }
                }
            }
            _ => {}
        }
        self.operators += 1;
    }

    /// Nothing before this point can be tried as type arguments or a return type.
    fn settle(&mut self) {
        (self.angles, self.questions, self.return_types) = (0, 0, 0);
    }

    /// Only a default value, a computed key or a decorator lets parameters hold an expression.
    fn enter_parameter_expression(&mut self) {
        if std::mem::take(&mut self.may_be_parameters) {
            self.rereads += 1;
            self.double_typescript_weight();
        }
    }

    fn double_typescript_weight(&mut self) {
        self.typescript_rereads = self.typescript_rereads.saturating_mul(2).saturating_add(1);
    }
}
