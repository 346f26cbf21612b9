//! Tells TypeScript from JavaScript, in a text that parses as both.

use oxc::{
    ast::{AstKind, ast::Program},
    ast_visit::Visit,
    span::{GetSpan, Span},
};

use crate::syntax::Script;

/// Whether a text that parses both ways is TypeScript. As JavaScript, `f<T>(x)` is two comparisons,
/// which make sense only if `T` is a value, and not a class or a function.
pub fn has_type_arguments(typed: &Program, as_javascript: &Script) -> bool {
    let mut found = TypeArguments::default();
    found.visit_program(typed);
    found.spans.sort_unstable_by_key(|span| span.start);
    let is_type_argument = |offset: u32| {
        let before = found.spans.partition_point(|span| span.start <= offset);
        found.spans[..before].last().is_some_and(|span| offset < span.end)
    };
    let nodes = as_javascript.semantic.nodes();
    let assigned = as_javascript.assigned_globals();
    // Nobody compares a tool's function with anything, not even with a class.
    found.callees.iter().any(|&callee| as_javascript.is_tool_function(callee))
        || nodes.iter().any(|node| {
            let AstKind::IdentifierReference(ident) = node.kind() else { return false };
            let name = ident.name.as_str();
            let is_standard_value = matches!(name, "Infinity" | "NaN")
                || (matches!(name, "Math" | "Number")
                    && nodes.parent_kind(node.id()).is_member_expression_kind());
            is_type_argument(ident.span.start)
                && match as_javascript.symbol(ident) {
                    None => !is_standard_value && !assigned.contains(name),
                    Some(symbol) => {
                        let flags = as_javascript.semantic.scoping().symbol_flags(symbol);
                        let parent = nodes.parent_kind(node.id());
                        (flags.is_class() || flags.is_function())
                            && !matches!(parent, AstKind::StaticMemberExpression(_))
                    }
                }
        })
}

#[derive(Default)]
struct TypeArguments {
    spans: Vec<Span>,
    /// What is called with type arguments.
    callees: Vec<Span>,
}

impl<'a> Visit<'a> for TypeArguments {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let arguments = match kind {
            AstKind::CallExpression(call) => {
                self.callees.extend(call.type_arguments.as_ref().map(|_| call.callee.span()));
                &call.type_arguments
            }
            AstKind::NewExpression(new) => &new.type_arguments,
            AstKind::TaggedTemplateExpression(template) => &template.type_arguments,
            _ => return,
        };
        self.spans.extend(arguments.as_ref().map(|arguments| arguments.span));
    }
}
