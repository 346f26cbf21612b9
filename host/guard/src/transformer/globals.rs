//! The edits that give `callTool` and `console` their runtime names.

use oxc::{ast::AstKind, syntax::operator::UnaryOperator};

use super::range;
use crate::{source::Edits, syntax::Script};

pub(super) fn rename(script: &Script, name: &str, prefix: &str, edits: &mut Edits) {
    if !is_untouched(script, name) {
        return;
    }
    for ident in script.uses_of_global(name) {
        match script.semantic.nodes().parent_kind(ident.node_id.get()) {
            // An export list is removed whole.
            AstKind::ExportSpecifier(_) => {}
            AstKind::ObjectProperty(it) if it.shorthand => {
                edits.replace(range(ident.span), &[name, ": ", prefix, name]);
            }
            _ => edits.replace(range(ident.span), &[prefix, name]),
        }
    }
}

/// Whether a global is used, and every use surely means what the runtime put there.
fn is_untouched(script: &Script, name: &str) -> bool {
    let scoping = script.semantic.scoping();
    let globals = scoping.root_unresolved_references();
    let Some(uses) = globals.get(name) else { return false };
    !globals.contains_key("globalThis")
        && !uses.iter().any(|&id| scoping.get_reference(id).is_write())
        && !script.semantic.nodes().iter().any(|node| match node.kind() {
            AstKind::WithStatement(_) => true,
            AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Delete => {
                unary.argument.is_specific_id(name)
            }
            // In a sloppy function, `this` may be the global object.
            AstKind::StaticMemberExpression(member) => member.property.name == name,
            AstKind::StringLiteral(string) => string.value == name,
            _ => false,
        })
}
