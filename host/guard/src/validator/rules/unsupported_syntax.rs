//! Refuses syntax that oxc parses and the engine does not, which would otherwise fail with no
//! position.

use oxc::ast::AstKind;

use crate::{Context, Finding, Rule};

/// `unsupported-syntax`: refuses `accessor` in a class.
#[derive(Clone, Copy, Debug, Default)]
pub struct UnsupportedSyntax;

impl Rule for UnsupportedSyntax {
    fn name(&self) -> &str {
        "unsupported-syntax"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            if let AstKind::AccessorProperty(it) = node.kind() {
                let finding = Finding::new("UNSUPPORTED_SYNTAX", "`accessor` is not supported");
                cx.report(finding.at(it.span).help("use a plain field"));
            }
        }
    }
}
