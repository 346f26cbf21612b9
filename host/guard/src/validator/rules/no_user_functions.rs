//! Refuses functions that could call themselves, so that a script's work can be read off its loops.

use std::collections::BTreeMap;

use oxc::{
    ast::{
        AstKind,
        ast::{AssignmentTarget, Expression, IdentifierReference, PropertyKey},
    },
    semantic::{NodeId, SymbolId},
    span::{GetSpan, Span},
};

use crate::{Context, Finding, Rule, syntax::is_generated};

const CODE: &str = "NO_USER_FUNCTIONS";

/// `no-user-functions`: refuses `function`, classes, methods, and arrows that refer to themselves,
/// directly or through other arrows.
#[derive(Clone, Copy, Debug)]
pub struct NoUserFunctions {
    /// Whether other arrow functions pass. They do by default.
    pub allow_arrows: bool,
}

impl Default for NoUserFunctions {
    fn default() -> Self {
        Self { allow_arrows: true }
    }
}

impl Rule for NoUserFunctions {
    fn name(&self) -> &str {
        "no-user-functions"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let (what, span) = match node.kind() {
                AstKind::Class(class) => {
                    ("classes", class.id.as_ref().map_or(class.span, |id| id.span))
                }
                AstKind::Function(function) if is_generated(function) => continue,
                AstKind::Function(function) => match cx.semantic().nodes().parent_kind(node.id()) {
                    AstKind::MethodDefinition(_) => continue,
                    AstKind::ObjectProperty(it) if it.method || it.kind.is_accessor() => {
                        ("methods", it.key.span())
                    }
                    _ => ("functions", function.id.as_ref().map_or(function.span, |id| id.span)),
                },
                AstKind::ArrowFunctionExpression(arrow) if !self.allow_arrows => {
                    ("arrow functions", arrow.span)
                }
                _ => continue,
            };
            let help = match self.allow_arrows {
                true => "use plain objects and arrow functions, as in `const double = x => x * 2`",
                false => "write the steps in line, with `for…of` for repetition",
            };
            let message = format!("user-defined {what} are not allowed here");
            cx.report(Finding::new(CODE, message).at(span).help(help));
        }
        check_recursion(cx);
    }
}

fn check_recursion(cx: &mut Context) {
    for ((symbol, property), span) in cycles(references_between_arrows(cx)) {
        let name = cx.semantic().scoping().symbol_name(symbol);
        let name = property.map_or(name.to_owned(), |property| format!("{name}.{property}"));
        let message = format!("`{name}` refers to itself, and recursion is not allowed here");
        let help = "keep the pending work in an array, and go through it with `for…of`";
        cx.report(Finding::new(CODE, message).at(span).help(help));
    }
}

/// A variable, or a property of the object literal in it.
type Name<'a> = (SymbolId, Option<&'a str>);
type Graph<'a> = BTreeMap<Name<'a>, Vec<(Name<'a>, Span)>>;

/// For each name given to an arrow, the names used inside it. An inner named arrow counts as used.
fn references_between_arrows<'a>(cx: &Context<'_, 'a>) -> Graph<'a> {
    let mut graph = Graph::new();
    let mut enclosing: Vec<(Name, Span)> = Vec::new();
    for node in cx.nodes() {
        let name = match node.kind() {
            AstKind::IdentifierReference(ident) => name_used(ident, cx),
            kind if kind.is_function_like() => name_given(node.id(), cx),
            _ => None,
        };
        let Some(name) = name else { continue };
        while enclosing.pop_if(|(_, span)| span.end <= node.span().start).is_some() {}
        if let Some((user, _)) = enclosing.last() {
            graph.entry(*user).or_default().push((name, node.span()));
        }
        if node.kind().is_function_like() {
            enclosing.push((name, node.span()));
        }
    }
    graph
}

/// The name of a function: `f = …`, `const f = memo(…)` or `const o = { f: … }`.
fn name_given<'a>(function: NodeId, cx: &Context<'_, 'a>) -> Option<Name<'a>> {
    let declared = |kind| match kind {
        AstKind::VariableDeclarator(it) => Some(it.id.get_binding_identifier()?.symbol_id()),
        _ => None,
    };
    match cx.parent(function) {
        AstKind::AssignmentExpression(it) => match &it.left {
            AssignmentTarget::AssignmentTargetIdentifier(it) => Some((cx.script.symbol(it)?, None)),
            _ => None,
        },
        AstKind::ObjectProperty(it) => {
            let PropertyKey::StaticIdentifier(key) = &it.key else { return None };
            let object = cx.semantic().nodes().parent_id(it.node_id.get());
            Some((declared(cx.parent(object))?, Some(key.name.as_str())))
        }
        wrapper @ (AstKind::CallExpression(_) | AstKind::ConditionalExpression(_)) => {
            Some((declared(cx.parent(wrapper.node_id()))?, None))
        }
        parent => Some((declared(parent)?, None)),
    }
}

fn name_used<'a>(ident: &IdentifierReference, cx: &Context<'_, 'a>) -> Option<Name<'a>> {
    let symbol = cx.script.symbol(ident)?;
    let AstKind::VariableDeclarator(declarator) = cx.semantic().symbol_declaration(symbol).kind()
    else {
        return Some((symbol, None));
    };
    let value = declarator.init.as_ref().map(Expression::without_parentheses);
    match (value, cx.parent(ident.node_id.get())) {
        (Some(Expression::ObjectExpression(_)), AstKind::StaticMemberExpression(member)) => {
            Some((symbol, Some(member.property.name.as_str())))
        }
        // What a call gives, as in `rows = list.map(…)`, is known to be a function only if called.
        (Some(Expression::CallExpression(_)), parent) => {
            matches!(parent, AstKind::CallExpression(call) if call.callee.span() == ident.span)
                .then_some((symbol, None))
        }
        _ => Some((symbol, None)),
    }
}

/// The references that close a cycle. The search keeps its own stack, since chains can be long.
fn cycles(mut unvisited: Graph<'_>) -> Vec<(Name<'_>, Span)> {
    let mut closing = Vec::new();
    let mut on_path = Graph::new();
    while let Some((root, references)) = unvisited.pop_first() {
        let mut path = vec![root];
        on_path.insert(root, references);
        while let Some(&current) = path.last() {
            match on_path.get_mut(&current).and_then(Vec::pop) {
                Some(reference) if on_path.contains_key(&reference.0) => closing.push(reference),
                Some((next, _)) => {
                    if let Some(references) = unvisited.remove(&next) {
                        on_path.insert(next, references);
                        path.push(next);
                    }
                }
                None => {
                    on_path.remove(&current);
                    path.pop();
                }
            }
        }
    }
    closing
}
