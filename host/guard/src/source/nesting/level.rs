//! What the parser has pending at one level of brackets.

use super::{STACK_PER_BRACKET, STACK_PER_TOKEN};
use crate::source::token::Token;

/// What is pending inside one pair of brackets.
#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    bracket: u8,
    /// The stack in use when the bracket opened, and the tokens that may have added to it since.
    stack_bytes: usize,
    pub run: usize,
    /// The operators of the current expression, on the current line.
    pub operators: usize,
    /// How many more times than once a token here is read, as JavaScript and as TypeScript.
    pub rereads: usize,
    typescript_rereads: usize,
    /// Whether the innermost `(` may yet be tried as parameters that hold expressions.
    may_be_parameters: bool,
    /// Each `<` may be tried as type arguments.
    angles: usize,
    /// After a `?`, each `(…):` may be tried as an arrow function with a return type.
    questions: usize,
    return_types: usize,
}

impl Level {
    pub fn stack_in_use(&self) -> usize {
        self.stack_bytes + self.run * STACK_PER_TOKEN
    }

    pub fn is_reread(&self) -> bool {
        self.rereads | self.typescript_rereads | self.angles | self.return_types != 0
    }

    pub fn typescript_weight(&self) -> usize {
        let readings = self.typescript_rereads.saturating_add(1);
        readings.saturating_mul(1 + self.angles + self.return_types) - 1
    }

    #[inline(always)]
    pub fn open(&mut self, token: Token) -> Self {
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
    pub fn add(&mut self, token: Token) {
        if token.on_new_line || token.is_uncertain {
            self.operators = 0;
        }
    }

    #[inline(always)]
    pub fn add_word(&mut self, token: Token) {
        self.add(token);
        if token.starts_statement() {
            self.end_speculation();
        }
        match token.text {
            b"case" => (self.questions, self.operators) = (self.questions + 1, 0),
            b"infer" => self.double_typescript_weight(),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn add_punctuation(&mut self, token: Token, previous: &[u8]) {
        self.add(token);
        let is_certain = !token.is_uncertain;
        match token.text {
            b"=" | b"@" => self.enter_parameter_expression(),
            b"<" => self.angles += 1,
            b"?" => self.questions += 1,
            b":" if is_certain && !matches!(previous, b")" | b"") => {
                self.questions = self.questions.saturating_sub(1);
            }
            b":" if self.questions > 0 => self.return_types += 1,
            b">" if is_certain => self.angles = self.angles.saturating_sub(1),
            b"&&" | b"||" if is_certain => self.angles = 0,
            b";" if is_certain => {
                self.operators = 0;
                self.end_speculation();
            }
            b"," if is_certain => {
                self.operators = 0;
                if self.angles == 0 {
                    self.end_speculation();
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

    /// Doubles the cost of what is inside this level, as JavaScript and as TypeScript.
    pub fn double_weight(&mut self) {
        self.rereads = self.rereads.saturating_mul(2).saturating_add(1);
        self.double_typescript_weight();
    }

    /// Forgets the pending `<` and `?`, once they can no longer start type arguments or lead to a
    /// return type.
    fn end_speculation(&mut self) {
        (self.angles, self.questions, self.return_types) = (0, 0, 0);
    }

    /// Counts the cost of an expression inside what may be parameters. Only a default value, a
    /// computed key or a decorator lets parameters hold one.
    fn enter_parameter_expression(&mut self) {
        if std::mem::take(&mut self.may_be_parameters) {
            self.rereads = self.rereads.saturating_add(1);
            self.double_typescript_weight();
        }
    }

    fn double_typescript_weight(&mut self) {
        self.typescript_rereads = self.typescript_rereads.saturating_mul(2).saturating_add(1);
    }
}
