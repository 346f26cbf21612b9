//! Reading data from a promise gives `undefined` or `{}`, often with no error at all.

use oxc::{semantic::AstNode, span::GetSpan};

use crate::{Context, Finding, Rule, Severity, syntax::value_used_by};

/// `missing-await`: finds a promise from `callTool` or an async function that is used as if it were
/// its value. A warning by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct MissingAwait;

impl Rule for MissingAwait {
    fn name(&self) -> &str {
        "missing-await"
    }

    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn check_node<'a>(&self, node: &AstNode<'a>, cx: &mut Context<'_, 'a>) {
        let Some(value) = value_used_by(node.kind()).filter(|value| cx.script.is_promise(value))
        else {
            return;
        };
        let (message, help) = match value.get_identifier_reference() {
            Some(ident) => (
                format!("`{}` is a promise, not its value", ident.name),
                "put `await` before the call that gives it",
            ),
            None => (
                "this call gives a promise, not its value".to_owned(),
                "await it first, as in `(await callTool(…)).items`",
            ),
        };
        cx.report(Finding::new("MISSING_AWAIT", message).at(value.span()).help(help));
    }
}
