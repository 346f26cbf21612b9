//! What a script declares at its top level, and whether it uses it.

use oxc::{
    ast::{
        AstKind,
        ast::{Argument, Expression, Statement},
    },
    semantic::{NodeId, SymbolId},
    span::GetSpan,
};

use crate::syntax::Script;

/// The functions, classes and objects with methods that nothing refers to, in source order, in a
/// script that only declares things and so does nothing.
pub(crate) fn unused_declarations(script: &Script) -> Vec<SymbolId> {
    if !only_declares(script) {
        return Vec::new();
    }
    let scoping = script.semantic.scoping();
    let holds_code = |symbol| {
        let has_methods = matches!(script.initial_value(symbol), Some(Expression::ObjectExpression(object))
            if object.properties.iter().filter_map(|it| it.as_property()).any(|it| is_callable(&it.value)));
        has_methods || is_function(script, symbol) || scoping.symbol_flags(symbol).is_class()
    };
    let mut unused: Vec<_> = (scoping.iter_bindings_in(scoping.root_scope_id()))
        .filter(|&symbol| holds_code(symbol) && is_unused(script, symbol))
        .collect();
    if !unused.is_empty() && starts_work(script) {
        unused.clear();
    }
    unused.sort_unstable_by_key(|&symbol| scoping.symbol_span(symbol).start);
    unused
}

pub(super) fn only_declares(script: &Script) -> bool {
    script.program.body.iter().all(is_declaration)
}

fn is_declaration(statement: &Statement) -> bool {
    match statement {
        // A namespace has become `(function (_N) {…})(N || (N = {}))`.
        Statement::ExpressionStatement(it) => {
            let Expression::CallExpression(call) = &it.expression else { return false };
            let [Argument::LogicalExpression(object)] = &call.arguments[..] else { return false };
            is_callable(&call.callee)
                && matches!(object.right.without_parentheses(), Expression::AssignmentExpression(_))
        }
        Statement::EmptyStatement(_) => true,
        _ => statement.is_declaration() || statement.is_module_declaration(),
    }
}

/// Whether the top level awaits or starts something, by itself or in a callback that it passes.
fn starts_work(script: &Script) -> bool {
    let (mut function_end, mut call_end) = (0, 0);
    script.semantic.nodes().iter().any(|node| {
        let span = node.span();
        let is_top_level = span.start >= function_end;
        match node.kind() {
            AstKind::AwaitExpression(_) => return is_top_level,
            AstKind::CallExpression(call) if is_top_level || span.start < call_end => {
                call_end = call_end.max(span.end);
                return script.is_async(&call.callee);
            }
            kind if kind.is_function_like() => function_end = function_end.max(span.end),
            _ => {}
        }
        false
    })
}

pub(super) fn is_callable(expression: &Expression) -> bool {
    expression.without_parentheses().is_function()
}

/// Whether a name is declared as a function, in a statement at the top level.
pub(super) fn is_function(script: &Script, symbol: SymbolId) -> bool {
    let declaration = script.semantic.symbol_declaration(symbol);
    (matches!(declaration.kind(), AstKind::Function(_))
        || script.initial_value(symbol).is_some_and(is_callable))
        && script.semantic.nodes().ancestor_kinds(declaration.id()).all(|kind| {
            matches!(kind, AstKind::Program(_) | AstKind::VariableDeclaration(_)) || is_export(kind)
        })
}

/// Whether a top-level function has a `return` with a value, or an expression for its body.
pub(super) fn returns_value(script: &Script, symbol: SymbolId) -> bool {
    let nodes = script.semantic.nodes();
    let function = match script.initial_value(symbol) {
        Some(Expression::ArrowFunctionExpression(it)) if it.get_expression().is_some() => {
            return true;
        }
        Some(value) => value.span(),
        None => script.semantic.symbol_declaration(symbol).span(),
    };
    nodes.iter().any(|node| {
        matches!(node.kind(), AstKind::ReturnStatement(it) if it.argument.is_some())
            && (nodes.ancestor_kinds(node.id()).find(|kind| kind.is_function_like()))
                .is_some_and(|owner| owner.span() == function)
    })
}

/// Whether the first parameter of a top-level function is a plain name for which the guard has no
/// value.
pub(super) fn needs_argument(script: &Script, symbol: SymbolId) -> bool {
    let declaration = script.semantic.symbol_declaration(symbol).span();
    script.parameters_in(declaration).and_then(|it| it.items.first()).is_some_and(|first| {
        first.initializer.is_none()
            && first.pattern.get_binding_identifier().is_some_and(|it| it.name != "callTool")
    })
}

/// The top-level function that an expression is the name of.
pub(in crate::syntax) fn function_named_by(
    script: &Script,
    value: &Expression,
) -> Option<SymbolId> {
    script.symbol(value.get_identifier_reference()?).filter(|&symbol| is_function(script, symbol))
}

/// Whether nothing but an export, or its own declaration, refers to a name.
pub(super) fn is_unused(script: &Script, symbol: SymbolId) -> bool {
    is_unused_except(script, symbol, |_| false)
}

/// As [`is_unused`], but passes over the references that `is_ignored` picks.
pub(super) fn is_unused_except(
    script: &Script,
    symbol: SymbolId,
    is_ignored: impl Fn(NodeId) -> bool,
) -> bool {
    let declaration = script.semantic.symbol_declaration(symbol).span();
    script.semantic.symbol_references(symbol).map(|it| it.node_id()).all(|node| {
        let place = script.semantic.nodes().kind(node).span();
        declaration.contains_inclusive(place) || is_ignored(node) || only_exports(script, node)
    })
}

pub(super) fn is_exported(script: &Script, symbol: SymbolId) -> bool {
    let declaration = script.semantic.symbol_declaration(symbol).id();
    script.semantic.nodes().ancestor_kinds(declaration).any(is_export)
        || script.semantic.symbol_references(symbol).any(|it| only_exports(script, it.node_id()))
}

/// Whether a reference is exported as it is, alone or as a member of an object.
fn only_exports(script: &Script, reference: NodeId) -> bool {
    // At most a property, its object and parentheses lie between.
    let mut ancestors = script.semantic.nodes().ancestor_kinds(reference).take(4);
    let holder = ancestors.find(|kind| {
        !matches!(
            kind,
            AstKind::ObjectProperty(_)
                | AstKind::ObjectExpression(_)
                | AstKind::ParenthesizedExpression(_)
        )
    });
    holder.is_some_and(is_export)
}

fn is_export(kind: AstKind) -> bool {
    matches!(
        kind,
        AstKind::ExportDeclaration(_)
            | AstKind::ExportDefaultDeclaration(_)
            | AstKind::ExportSpecifier(_)
    )
}
