//! Works out whether a script can succeed without a given expression succeeding.

use oxc::{
    ast::AstKind,
    semantic::{NodeId, SymbolId},
    span::{GetSpan, Span},
};

use super::Context;
use crate::syntax::Entry;

/// How many calls are followed outwards from an expression. The bound is needed because a function
/// may call itself.
const MAX_CALLS: usize = 4;

impl Context<'_, '_> {
    /// Whether every run that succeeds has evaluated this expression, outside any `try`. It is
    /// false wherever that is not evident, as in a loop, a branch or a callback.
    pub fn always_runs(&self, expression: NodeId) -> bool {
        self.is_needed(expression, false, MAX_CALLS)
    }

    /// Whether the script evidently fails if the promise that this expression gives is rejected,
    /// and [always runs](Self::always_runs) the expression.
    pub fn must_be_fulfilled(&self, expression: NodeId) -> bool {
        self.is_needed(expression, true, MAX_CALLS)
    }

    /// Whether what holds an expression throws if it is `undefined`.
    pub fn needs_value(&self, expression: NodeId) -> bool {
        let (holder, span) = self.holder(expression);
        match self.semantic().nodes().kind(holder) {
            AstKind::StaticMemberExpression(it) => !it.optional,
            AstKind::ComputedMemberExpression(it) => !it.optional && it.object.span() == span,
            AstKind::CallExpression(it) => !it.optional && it.callee.span() == span,
            AstKind::ForOfStatement(it) => it.right.span() == span,
            AstKind::SpreadElement(_) => {
                !matches!(self.parent(holder), AstKind::ObjectExpression(_))
            }
            AstKind::VariableDeclarator(it) => !it.id.is_binding_identifier(),
            _ => false,
        }
    }

    fn is_needed(&self, start: NodeId, mut is_promise: bool, calls_left: usize) -> bool {
        let nodes = self.semantic().nodes();
        let (mut part, mut may_be_skipped) = (nodes.kind(start).span(), false);
        for node in nodes.ancestors(start) {
            let is = |first: Span| first == part;
            let goes_on = match node.kind() {
                AstKind::ParenthesizedExpression(_) | AstKind::FunctionBody(_) => true,
                AstKind::AwaitExpression(_) => {
                    is_promise = false;
                    true
                }
                AstKind::Program(_) => return !self.may_return_before(start, node.id()),
                AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => {
                    return calls_left > 0
                        && !self.may_return_before(start, node.id())
                        && self.is_function_needed(node.id(), is_promise, calls_left - 1);
                }
                AstKind::ReturnStatement(_) => true,
                AstKind::ExpressionStatement(it) if is_promise => {
                    matches!(self.script.entry(), Ok(Entry::Value(value)) if value == it.span)
                }
                AstKind::ArrayExpression(_) if is_promise => self.is_all(self.parent(node.id())),
                kind @ AstKind::CallExpression(_) if is_promise => self.is_all(kind),
                // Only a promise that is returned gets as far as a statement.
                AstKind::BlockStatement(_) => true,
                _ if is_promise => false,
                AstKind::CallExpression(it) => {
                    may_be_skipped |= !is(it.callee.span());
                    true
                }
                AstKind::ComputedMemberExpression(it) => {
                    may_be_skipped |= !is(it.object.span());
                    true
                }
                AstKind::ChainExpression(_) => !may_be_skipped,
                AstKind::LogicalExpression(it) => is(it.left.span()),
                AstKind::ConditionalExpression(it) => is(it.test.span()),
                AstKind::IfStatement(it) => is(it.test.span()),
                AstKind::ForOfStatement(it) => is(it.right.span()),
                AstKind::AssignmentExpression(it) => !it.operator.is_logical(),
                AstKind::ArrayExpression(_)
                | AstKind::BinaryExpression(_)
                | AstKind::ExportDeclaration(_)
                | AstKind::ExpressionStatement(_)
                | AstKind::NewExpression(_)
                | AstKind::ObjectExpression(_)
                | AstKind::ObjectProperty(_)
                | AstKind::SpreadElement(_)
                | AstKind::StaticMemberExpression(_)
                | AstKind::TemplateLiteral(_)
                | AstKind::UnaryExpression(_)
                | AstKind::VariableDeclaration(_)
                | AstKind::VariableDeclarator(_) => true,
                _ => false,
            };
            if !goes_on {
                return false;
            }
            part = node.span();
        }
        false
    }

    fn is_all(&self, kind: AstKind) -> bool {
        matches!(kind, AstKind::CallExpression(it) if it.callee.is_specific_member_access("Promise", "all"))
    }

    fn may_return_before(&self, part: NodeId, function: NodeId) -> bool {
        let nodes = self.semantic().nodes();
        let (own, start) = (nodes.kind(function).span(), nodes.kind(part).span().start);
        // Nodes come in source order, so those of an inner function follow it and end with it.
        let mut inner_end = own.start;
        let mut before = nodes.iter().skip(function.index() + 1).take_while(|it| it.id() != part);
        before.any(|node| {
            let span = node.span();
            if node.kind().is_function_like() {
                inner_end = inner_end.max(span.end);
            }
            matches!(node.kind(), AstKind::ReturnStatement(_))
                && span.start >= inner_end
                && span.end <= start
        })
    }

    fn is_function_needed(&self, function: NodeId, gives_promise: bool, calls_left: usize) -> bool {
        let (nodes, scoping) = (self.semantic().nodes(), self.semantic().scoping());
        let (is_async, own_name) = match nodes.kind(function) {
            AstKind::Function(it) if !it.generator => {
                (it.r#async, it.id.as_ref().filter(|_| it.is_declaration()))
            }
            AstKind::ArrowFunctionExpression(it) => (it.r#async, None),
            _ => return false,
        };
        let (holder, span) = self.script.holder(function);
        let name = match nodes.kind(holder) {
            AstKind::VariableDeclarator(it) => it.id.get_binding_identifier(),
            _ => own_name,
        };
        let symbol: Option<SymbolId> = name.map(|it| it.symbol_id());
        let is_entry = match self.script.entry() {
            Ok(Entry::Literal(entry) | Entry::Method { function: entry, .. }) => entry == span,
            Ok(Entry::Function(entry) | Entry::Export(Some(entry))) => Some(entry) == symbol,
            Ok(Entry::Export(None)) => {
                matches!(nodes.kind(holder), AstKind::ExportDefaultDeclaration(_))
            }
            _ => false,
        };
        let is_called = |callee| {
            let (call, span) = self.script.holder(callee);
            matches!(nodes.kind(call), AstKind::CallExpression(it) if it.callee.span() == span)
                && self.is_needed(call, is_async || gives_promise, calls_left)
        };
        let is_fixed = |it: &SymbolId| {
            !scoping.symbol_is_mutated(*it) && scoping.symbol_redeclarations(*it).is_empty()
        };
        match symbol {
            Some(symbol) if is_fixed(&symbol) => {
                is_entry
                    || scoping
                        .get_resolved_references(symbol)
                        .next()
                        .is_some_and(|it| is_called(it.node_id()))
            }
            Some(_) => false,
            None => is_entry || is_called(function),
        }
    }
}
