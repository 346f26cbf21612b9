//! A script is one text, with nothing to load.

use oxc::{
    ast::AstKind,
    span::{GetSpan, Span},
};

use crate::{Context, Finding, Rule};

/// `no-modules`: refuses `import` in every form but `import type`, and the global `require`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoModules;

impl Rule for NoModules {
    fn name(&self) -> &str {
        "no-modules"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let what = match node.kind() {
                AstKind::ImportDeclaration(_)
                | AstKind::ImportExpression(_)
                | AstKind::ImportMeta(_) => "import",
                AstKind::ExportAllDeclaration(_) | AstKind::ExportFromDeclaration(_) => {
                    "export … from"
                }
                _ => continue,
            };
            report(cx, what, node.span());
        }
        if !cx.environment().provides("require") && !cx.is_tested_with_typeof("require") {
            for ident in cx.script.uses_of_global("require") {
                report(cx, "require", ident.span);
            }
        }
    }
}

fn report(cx: &mut Context, what: &str, span: Span) {
    let message = format!("`{what}` is not available: scripts cannot load modules");
    let help = format!("{}; `Buffer`, `URL` and `crypto` are globals", cx.use_tools(""));
    cx.report(Finding::new("NO_MODULES", message).at(span).help(help));
}
