//! Spots a promise that is used as if it were its value.

use oxc::{
    ast::{
        AstKind,
        ast::{Argument, Expression},
    },
    span::GetSpan,
};

use super::Script;

const PROMISE_MEMBERS: [&str; 4] = ["then", "catch", "finally", "constructor"];

/// The expression that a node reads data from, in a way that makes no sense for a promise.
#[inline]
pub(crate) fn value_used_by<'a>(kind: AstKind<'a>) -> Option<&'a Expression<'a>> {
    match kind {
        AstKind::StaticMemberExpression(member) => {
            (!PROMISE_MEMBERS.contains(&member.property.name.as_str())).then_some(&member.object)
        }
        AstKind::ComputedMemberExpression(member) => {
            member.expression.is_number_literal().then_some(&member.object)
        }
        AstKind::VariableDeclarator(declarator) => {
            declarator.init.as_ref().filter(|_| declarator.id.is_destructuring_pattern())
        }
        AstKind::ForOfStatement(statement) => Some(&statement.right),
        AstKind::ForInStatement(statement) => Some(&statement.right),
        AstKind::SpreadElement(spread) => Some(&spread.argument),
        AstKind::CallExpression(call) => {
            let reads = [
                ("JSON", "stringify"),
                ("Object", "keys"),
                ("Object", "values"),
                ("Object", "entries"),
            ];
            let is_reader = reads
                .iter()
                .any(|(object, name)| call.callee.is_specific_member_access(object, name));
            call.arguments.first().and_then(Argument::as_expression).filter(|_| is_reader)
        }
        _ => None,
    }
}

/// The expressions that a node computes with or tests. A promise there is `NaN`, or always true.
#[inline]
pub(crate) fn operands_of<'a>(kind: AstKind<'a>) -> [Option<&'a Expression<'a>>; 2] {
    let only = match kind {
        AstKind::BinaryExpression(it)
            if it.operator.is_arithmetic() || it.operator.is_compare() =>
        {
            return [Some(&it.left), Some(&it.right)];
        }
        AstKind::AssignmentExpression(it) if it.operator.is_arithmetic() => Some(&it.right),
        AstKind::UnaryExpression(it) if it.operator.is_not() || it.operator.is_arithmetic() => {
            Some(&it.argument)
        }
        AstKind::LogicalExpression(it) => Some(&it.left),
        AstKind::ConditionalExpression(it) => Some(&it.test),
        AstKind::IfStatement(it) => Some(&it.test),
        AstKind::WhileStatement(it) => Some(&it.test),
        AstKind::DoWhileStatement(it) => Some(&it.test),
        AstKind::ForStatement(it) => it.test.as_ref(),
        _ => None,
    };
    [only, None]
}

impl<'a> Script<'a> {
    /// Whether an expression is a call that gives a promise, or a name that holds the result of one.
    pub fn is_promise(&self, expression: &Expression<'a>) -> bool {
        let value = match expression.without_parentheses() {
            Expression::Identifier(ident) => self.constant(ident),
            other => Some(other),
        };
        matches!(value, Some(Expression::CallExpression(call)) if self.is_async(&call.callee))
    }

    /// Whether an expression is evidently a function that gives a promise.
    pub fn is_async(&self, callee: &Expression<'a>) -> bool {
        match callee.without_parentheses() {
            Expression::ArrowFunctionExpression(arrow) => arrow.r#async,
            Expression::FunctionExpression(function) => function.r#async && !function.generator,
            callee if self.is_tool_function(callee.span()) => true,
            Expression::Identifier(ident) if self.is_global(ident) => ident.name == "parallel",
            Expression::Identifier(ident) => {
                match (self.constant(ident), self.sole_declaration(ident)) {
                    (Some(value), _) => value.is_function() && self.is_async(value),
                    (_, Some(AstKind::Function(function))) => {
                        function.r#async && !function.generator
                    }
                    _ => false,
                }
            }
            Expression::StaticMemberExpression(member) => {
                matches!(member.property.name.as_str(), "all" | "allSettled" | "any" | "race")
                    && self.global_name(&member.object) == Some("Promise")
            }
            _ => false,
        }
    }
}
