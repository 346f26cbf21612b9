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

impl Nesting {
    pub fn of(source: &Source) -> Result<Self, Refusal> {
        let text = source.text();
        let budget = SPARE_REREADS + text.len();
        let mut nesting = Self::default();
        let (mut level, mut outer) = (Level::default(), Vec::<Level>::new());
        let (mut rereads, mut typescript_rereads, mut faults) = (0_usize, 0_usize, 0);
        let mut previous = "";

        for token in Lexer::new(text) {
            let range = token.end - token.text.len()..token.end;
            let size = 1 + token.text.len() / 16;
            rereads = rereads.saturating_add(level.rereads * size);
            typescript_rereads =
                typescript_rereads.saturating_add(level.typescript_weight().saturating_mul(size));
            if token.kind == Kind::Comment {
                continue;
            }
            // An `else` or a `while` carries on the statement that a semicolon seemed to end.
            if previous == ";" && !token.blind && !matches!(token.text, "else" | "while") {
                level.run = 0;
            }
            level.run += usize::from(token.kind != Kind::Literal && token.text != ",");
            nesting.tokens += 1;
            nesting.may_have_type_arguments |=
                previous == ">" && token.text.starts_with(['(', '`']);

            let mut regex_depth = 0;
            match token.kind {
                Kind::Open => {
                    let inner = level.open(token);
                    outer.push(std::mem::replace(&mut level, inner));
                }
                Kind::Close => level = outer.pop().unwrap_or(level),
                Kind::Regex => {
                    regex_depth = literals::depth_of_regex(token.text);
                    rereads = rereads.saturating_add(literals::cost_of_group_names(token.text));
                }
                _ => level.see(token, previous),
            }
            faults += literals::faults(token, &text[..range.start]);
            // The parser copies the lexer's errors each time it tries a reading.
            if matches!(token.text.as_bytes(), b"(" | b"<") {
                rereads = rereads.saturating_add(faults);
            }
            previous = if token.blind { "" } else { token.text };

            let stack_bytes = level.stack_in_use() + regex_depth * STACK_PER_BRACKET;
            nesting.stack_bytes = nesting.stack_bytes.max(stack_bytes);
            let depth = outer.len().max(regex_depth).max(level.operators / OPERATORS_PER_LEVEL);
            if depth > MAX_DEPTH || stack_bytes > MAX_STACK || rereads > budget {
                return Err(too_deep(source.position(range)));
            }
            if typescript_rereads.saturating_add(rereads) > budget {
                nesting.beyond_typescript.get_or_insert(range);
            }
        }
        let later_passes = nesting.tokens.min(MAX_DEPTH) * STACK_PER_LEVEL;
        nesting.stack_bytes = BASE_STACK + nesting.stack_bytes.max(later_passes);
        Ok(nesting)
    }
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

    fn typescript_weight(&self) -> usize {
        let readings = self.typescript_rereads.saturating_add(1);
        readings.saturating_mul(1 + self.angles + self.return_types) - 1
    }

    fn open(&mut self, token: Token) -> Self {
        let bracket = token.text.as_bytes()[0];
        if bracket == b'[' && self.bracket == b'{' && !token.follows_operand {
            self.enter_parameter_expression();
        }
        self.operators = if bracket == b'{' { 0 } else { self.operators + 1 };
        Self {
            bracket: if token.text.len() == 1 { bracket } else { b'$' },
            stack_bytes: self.stack_in_use() + STACK_PER_BRACKET,
            rereads: self.rereads,
            typescript_rereads: self.typescript_weight(),
            may_be_parameters: match token.text {
                "(" => !token.follows_operand,
                _ => self.may_be_parameters,
            },
            ..Self::default()
        }
    }

    fn see(&mut self, token: Token, previous: &str) {
        let sees = !token.blind;
        if token.starts_statement || (sees && token.text == ";") {
            (self.angles, self.questions, self.return_types) = (0, 0, 0);
        }
        match token.text.as_bytes() {
            b"=" | b"@" => self.enter_parameter_expression(),
            b"<" => self.angles += 1,
            b"?" | b"case" => self.questions += 1,
            b"infer" => self.double_typescript_weight(),
            b":" if sees && !matches!(previous, ")" | "") => {
                self.questions = self.questions.saturating_sub(1);
            }
            b":" if self.questions > 0 => self.return_types += 1,
            b">" if sees => self.angles = self.angles.saturating_sub(1),
            b"&&" | b"||" if sees => self.angles = 0,

            b"," if sees && self.angles == 0 => {
                (self.questions, self.return_types) = (0, 0);
                // Between braces, a comma may be inside a statement that is itself nested.
                if matches!(self.bracket, b'(' | b'[') {
                    self.run = 0;
                }
            }
            _ => {}
        }
        if token.on_new_line
            || token.blind
            || matches!(token.text.as_bytes(), b"," | b";" | b"case")
        {
            self.operators = 0;
        }
        self.operators += usize::from(token.kind == Kind::Punctuation);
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
