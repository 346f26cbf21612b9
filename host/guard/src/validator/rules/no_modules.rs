//! A script is one text, with nothing to load.

use oxc::{
    ast::AstKind,
    semantic::AstNode,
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

    fn check_node<'a>(&self, node: &AstNode<'a>, cx: &mut Context<'_, 'a>) {
        let what = match node.kind() {
            AstKind::ImportDeclaration(_)
            | AstKind::ImportExpression(_)
            | AstKind::ImportMeta(_) => "import",
            AstKind::ExportAllDeclaration(_) | AstKind::ExportFromDeclaration(_) => "export … from",
            _ => return,
        };
        report(cx, what, node.span());
    }

    fn check_script(&self, cx: &mut Context) {
        let (semantic, scoping) = (cx.semantic(), cx.semantic().scoping());
        let Some(uses) = scoping.root_unresolved_references().get("require") else { return };
        if !cx.environment().provides("require") && !cx.is_tested_with_typeof("require") {
            for &id in uses {
                report(cx, "require", semantic.reference_span(scoping.get_reference(id)));
            }
        }
    }
}

fn report(cx: &mut Context, what: &str, span: Span) {
    let message = format!("`{what}` is not available: scripts cannot load modules");
    let help = format!("{}; `Buffer`, `URL` and `crypto` are globals", cx.use_tools());
    cx.report(Finding::new("NO_MODULES", message).at(span).help(help));
}
