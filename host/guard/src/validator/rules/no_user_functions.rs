//! Without functions that call themselves, a script's work can be read off its loops.

use std::collections::BTreeMap;

use oxc::{
    ast::{
        AstKind,
        ast::{AssignmentTarget, Expression},
    },
    semantic::{AstNode, SymbolId},
    span::{GetSpan, Span},
};

use crate::{Context, Finding, Rule};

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

    fn check_node<'a>(&self, node: &AstNode<'a>, cx: &mut Context<'_, 'a>) {
        let (what, span) = match node.kind() {
            AstKind::Class(class) => {
                ("classes", class.id.as_ref().map_or(class.span, |id| id.span))
            }
            AstKind::Function(function) => match cx.semantic().nodes().parent_kind(node.id()) {
                AstKind::MethodDefinition(_) => return,
                AstKind::ObjectProperty(it) if it.method || it.kind.is_accessor() => {
                    ("methods", it.key.span())
                }
                _ => ("functions", function.id.as_ref().map_or(function.span, |id| id.span)),
            },
            AstKind::ArrowFunctionExpression(arrow) if !self.allow_arrows => {
                ("arrow functions", arrow.span)
            }
            _ => return,
        };
        let help = match self.allow_arrows {
            true => "use plain objects and arrow functions, as in `const double = x => x * 2`",
            false => "write the steps in line, with `for…of` for repetition",
        };
        let message = format!("user-defined {what} are not allowed here");
        cx.report(Finding::new(CODE, message).at(span).help(help));
    }

    fn check_script(&self, cx: &mut Context) {
        for (symbol, span) in cycles(references_between_arrows(cx)) {
            let name = cx.semantic().scoping().symbol_name(symbol);
            let message = format!("`{name}` refers to itself, and recursion is not allowed here");
            let help = "keep the pending work in an array, and go through it with `for…of`";
            cx.report(Finding::new(CODE, message).at(span).help(help));
        }
    }
}

type Graph = BTreeMap<SymbolId, Vec<(SymbolId, Span)>>;

/// For each name given to an arrow, the names used inside it. An inner named arrow counts as used.
fn references_between_arrows(cx: &Context) -> Graph {
    let mut graph = Graph::new();
    let mut enclosing: Vec<(SymbolId, Span)> = Vec::new();
    for node in cx.semantic().nodes().iter() {
        let (symbol, value) = match node.kind() {
            AstKind::VariableDeclarator(it) => {
                (it.id.get_binding_identifier().map(|id| id.symbol_id()), it.init.as_ref())
            }
            AstKind::AssignmentExpression(it) => match &it.left {
                AssignmentTarget::AssignmentTargetIdentifier(ident) => {
                    (cx.script.symbol(ident), Some(&it.right))
                }
                _ => continue,
            },
            AstKind::IdentifierReference(ident) => (cx.script.symbol(ident), None),
            _ => continue,
        };
        let arrow = value.map(Expression::without_parentheses).filter(|it| it.is_function());
        let Some(symbol) = symbol else { continue };
        if arrow.is_none() && !matches!(node.kind(), AstKind::IdentifierReference(_)) {
            continue;
        }
        while enclosing.pop_if(|(_, span)| span.end <= node.span().start).is_some() {}
        let user = enclosing.iter().rfind(|(_, span)| span.start <= node.span().start);
        if let Some((user, _)) = user {
            graph.entry(*user).or_default().push((symbol, node.span()));
        }
        enclosing.extend(arrow.map(|arrow| (symbol, arrow.span())));
    }
    graph
}

/// The references that close a cycle. The search keeps its own stack, since chains can be long.
fn cycles(mut unvisited: Graph) -> Vec<(SymbolId, Span)> {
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
