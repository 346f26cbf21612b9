//! Tells TypeScript from JavaScript, and strips its types.

use std::path::Path;

use oxc::{
    allocator::Allocator,
    ast::{
        AstKind,
        ast::{Function, Program, Statement},
    },
    ast_visit::Visit,
    diagnostics::Diagnostics,
    semantic::Scoping,
    span::{GetSpan, Span},
    transformer::{TransformOptions, Transformer},
};

use super::Script;

pub(super) fn strip<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    scoping: Scoping,
) -> Diagnostics {
    // The default options lower no JavaScript syntax.
    let transformer =
        Transformer::new(allocator, Path::new("script.ts"), &TransformOptions::default());
    let diagnostics = transformer.build_with_scoping(scoping, program).diagnostics;
    // oxc adds `export {}` to keep a file a module.
    program.body.retain(
        |it| !matches!(it, Statement::ExportNamedDeclaration(it) if it.specifiers.is_empty()),
    );
    diagnostics
}

/// Whether oxc made a function for an enum or a namespace. Its parameters are nowhere in the text.
pub(crate) fn is_generated(function: &Function) -> bool {
    function.params.span.is_empty()
}

/// Whether a text that parses both ways is TypeScript. As JavaScript, `f<T>(x)` is two comparisons,
/// which make sense only if `T` is a value, and not a class or a function.
pub(super) fn has_type_arguments(typed: &Program, as_javascript: &Script) -> bool {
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
