//! Refuses the global object, through which a script could reach any global by a computed name.

use oxc::{ast::AstKind, span::GetSpan};

use crate::{Context, Finding, Rule};

/// `no-global-object`: refuses the globals `globalThis`, `window`, `global` and `self`, and a `this`
/// outside any function or class.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoGlobalObject;

impl Rule for NoGlobalObject {
    fn name(&self) -> &str {
        "no-global-object"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let is_global_object = match node.kind() {
                AstKind::IdentifierReference(ident) => {
                    matches!(ident.name.as_str(), "globalThis" | "window" | "global" | "self")
                        && cx.is_global(ident)
                }
                AstKind::ThisExpression(this) => !cx.is_full() && cx.script.is_global_this(this),
                _ => false,
            };
            if is_global_object {
                let message =
                    format!("the global object (`{}`) is not allowed here", cx.text(node.span()));
                let help = "use globals by their plain names, and keep state in variables";
                cx.report(Finding::new("NO_GLOBAL_OBJECT", message).at(node.span()).help(help));
            }
        }
    }
}
