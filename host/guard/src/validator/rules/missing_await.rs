//! Finds promises that are used as values. Reading data from one gives `undefined` or `{}`, often
//! with no error at all.

use oxc::{
    ast::{
        AstKind,
        ast::{Argument, CallExpression, Expression},
    },
    span::GetSpan,
};

use crate::{
    Context, Finding, Rule, Severity,
    syntax::{operands_of, value_used_by},
};

/// `missing-await`: finds a promise from a tool or an async function that is used as if it were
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

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let [left, right] = operands_of(node.kind());
            for value in [value_used_by(node.kind()), left, right].into_iter().flatten() {
                check_value(value, cx);
            }
            match node.kind() {
                AstKind::TemplateLiteral(template)
                    if !matches!(cx.parent(node.id()), AstKind::TaggedTemplateExpression(_)) =>
                {
                    template.expressions.iter().for_each(|value| check_value(value, cx));
                }
                AstKind::CallExpression(call) => check_predicate(call, cx),
                _ => {}
            }
        }
    }
}

fn check_value<'a>(value: &Expression<'a>, cx: &mut Context<'_, 'a>) {
    if !cx.script.is_promise(value) {
        return;
    }
    let (message, help) = match value.get_identifier_reference() {
        Some(ident) => (
            format!("`{}` is a promise, not its value", ident.name),
            "put `await` before the call that gives it",
        ),
        None => (
            "this call gives a promise, not its value".to_owned(),
            "await it first, as in `(await tools.name(…)).items`",
        ),
    };
    cx.report(Finding::new("MISSING_AWAIT", message).at(value.span()).help(help));
}

fn check_predicate<'a>(call: &CallExpression<'a>, cx: &mut Context<'_, 'a>) {
    if let Expression::StaticMemberExpression(member) = &call.callee
        && let method @ ("filter" | "find" | "findIndex" | "findLast" | "some" | "every") =
            member.property.name.as_str()
        && let Some(predicate) = call.arguments.first().and_then(Argument::as_expression)
        && cx.script.is_async(predicate)
    {
        let message = format!("`{method}` does not await its callback, so every item passes");
        let help = "get the answers first, as in `const keep = await Promise.all(items.map(test))`";
        cx.report(Finding::new("MISSING_AWAIT", message).at(predicate.span()).help(help));
    }
}
