//! Finds loops whose test is always true. They run until something inside stops them, or a limit
//! does.

use oxc::{
    ast::{AstKind, ast::Expression},
    span::Span,
    syntax::operator::UnaryOperator,
};

use crate::{Context, Finding, Rule, Severity};

/// `endless-loop`: finds a loop whose test is missing or always true. A warning by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct EndlessLoop;

impl Rule for EndlessLoop {
    fn name(&self) -> &str {
        "endless-loop"
    }

    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let (test, keyword) = match node.kind() {
                AstKind::ForStatement(it) => (it.test.as_ref(), Span::sized(it.span.start, 3)),
                AstKind::WhileStatement(it) => (Some(&it.test), Span::sized(it.span.start, 5)),
                AstKind::DoWhileStatement(it) => (Some(&it.test), Span::sized(it.span.start, 2)),
                _ => continue,
            };
            if test.is_none_or(|test| truth(test) == Some(true)) {
                let finding = Finding::new("ENDLESS_LOOP", "this loop has no test that can end it");
                cx.report(
                    finding
                        .at(keyword)
                        .help("give it a bound, such as `for (let i = 0; i < 100; i++)`"),
                );
            }
        }
    }
}

fn truth(test: &Expression) -> Option<bool> {
    match test.without_parentheses() {
        Expression::BooleanLiteral(it) => Some(it.value),
        Expression::NumericLiteral(it) => Some(it.value != 0.0),
        Expression::StringLiteral(it) => Some(!it.value.is_empty()),
        Expression::NullLiteral(_) => Some(false),
        Expression::ArrayExpression(_) | Expression::ObjectExpression(_) => Some(true),
        Expression::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => {
            truth(&it.argument).map(|truth| !truth)
        }
        _ => None,
    }
}
