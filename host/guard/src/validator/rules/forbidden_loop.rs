//! Refuses the kinds of loop that do not show how long they will run.

use oxc::{
    ast::AstKind,
    span::{GetSpan, Span},
};

use crate::{Context, Finding, Rule};

/// `forbidden-loop`: refuses the listed kinds of loop.
#[derive(Clone, Debug)]
pub struct ForbiddenLoop {
    kinds: Vec<LoopKind>,
}

/// A kind of loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    /// `for (start; test; step)`.
    For,
    /// `for (key in object)`.
    ForIn,
    /// `for (item of items)`, with or without `await`.
    ForOf,
    /// `while (test)`.
    While,
    /// `do … while (test)`.
    DoWhile,
}

impl ForbiddenLoop {
    /// Refuses these kinds.
    pub fn new(kinds: impl IntoIterator<Item = LoopKind>) -> Self {
        Self { kinds: kinds.into_iter().collect() }
    }
}

impl Rule for ForbiddenLoop {
    fn name(&self) -> &str {
        "forbidden-loop"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let (kind, keyword, rest) = match node.kind() {
                AstKind::ForStatement(_) => (LoopKind::For, "for", ""),
                AstKind::ForInStatement(_) => (LoopKind::ForIn, "for", "…in"),
                AstKind::ForOfStatement(_) => (LoopKind::ForOf, "for", "…of"),
                AstKind::WhileStatement(_) => (LoopKind::While, "while", ""),
                AstKind::DoWhileStatement(_) => (LoopKind::DoWhile, "do", "…while"),
                _ => continue,
            };
            if self.kinds.contains(&kind) {
                let help = if !self.kinds.contains(&LoopKind::For) {
                    "use a loop with a bound, such as `for (let i = 0; i < 100 && more; i++)`"
                } else if !self.kinds.contains(&LoopKind::ForOf) {
                    "use `for (const item of items)`"
                } else {
                    "use array methods such as `map` and `filter`"
                };
                let message = format!("`{keyword}{rest}` loops are not allowed here");
                let span = Span::sized(node.span().start, keyword.len() as u32);
                cx.report(Finding::new("FORBIDDEN_LOOP", message).at(span).help(help));
            }
        }
    }
}
