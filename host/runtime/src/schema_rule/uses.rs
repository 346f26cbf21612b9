//! What a script does with a value, as far as its text tells.

use std::collections::HashSet;

use fuelcell_guard::Context;
use fuelcell_guard::oxc::ast::AstKind;
use fuelcell_guard::oxc::ast::ast::{ArrayExpression, BindingPattern, CallExpression};
use fuelcell_guard::oxc::semantic::{NodeId, SymbolId};
use fuelcell_guard::oxc::span::{GetSpan, Span};

/// The expression, or the first use of a constant that holds it, that needs a value.
pub(super) fn throwing_use(node: NodeId, cx: &Context) -> Option<NodeId> {
    match cx.semantic().nodes().kind(cx.holder(node).0) {
        _ if cx.needs_value(node) => Some(node),
        AstKind::VariableDeclarator(it) => throwing_use_of_name(&it.id, cx),
        _ => None,
    }
}

pub(super) fn throwing_use_of_name(pattern: &BindingPattern, cx: &Context) -> Option<NodeId> {
    let BindingPattern::BindingIdentifier(name) = pattern else { return None };
    let symbol = Some(name.symbol_id()).filter(|it| is_fixed(*it, cx))?;
    cx.semantic().symbol_references(symbol).map(|it| it.node_id()).find(|it| cx.needs_value(*it))
}

/// The call whose callee an expression is.
pub(super) fn call_of<'a>(callee: NodeId, cx: &Context<'_, 'a>) -> Option<&'a CallExpression<'a>> {
    let (holder, span) = cx.holder(callee);
    cx.semantic().nodes().kind(holder).as_call_expression().filter(|it| it.callee.span() == span)
}

/// The index of the element at `span`, unless a spread comes before it.
pub(super) fn index_in(array: &ArrayExpression, span: Span) -> Option<usize> {
    array.elements.iter().take_while(|it| !it.is_spread()).position(|it| it.span() == span)
}

pub(super) fn is_fixed(symbol: SymbolId, cx: &Context) -> bool {
    let scoping = cx.semantic().scoping();
    !scoping.symbol_is_mutated(symbol) && scoping.symbol_redeclarations(symbol).is_empty()
}

pub(super) fn only_reads<'a>(call: &CallExpression<'a>, cx: &Context<'_, 'a>) -> bool {
    let object = call.callee.as_member_expression().and_then(|it| cx.global_name(it.object()));
    matches!(object, Some("console" | "JSON"))
}

pub(super) fn assigned_keys(cx: &Context) -> HashSet<String> {
    let is_target = |node: NodeId, span: Span| match cx.parent(node) {
        AstKind::AssignmentExpression(it) => it.left.span() == span,
        parent => matches!(
            parent,
            AstKind::ArrayAssignmentTarget(_)
                | AstKind::AssignmentTargetPropertyProperty(_)
                | AstKind::AssignmentTargetWithDefault(_)
        ),
    };
    let targets = cx.nodes().filter(|node| is_target(node.id(), node.span()));
    targets.filter_map(|node| Some(cx.accessed_key(node.kind())?.0.into_owned())).collect()
}
