//! Refuses code that is built from a string at run time, because it cannot be checked before the
//! run.

use oxc::{
    ast::{
        AstKind,
        ast::{Argument, Expression},
    },
    span::{GetSpan, Span},
};

use crate::{Context, Finding, Rule};

/// `no-code-generation`: refuses `eval`, calling a function constructor, and a string as a timer's
/// callback. `x instanceof Function` and `Function.prototype` pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoCodeGeneration;

impl Rule for NoCodeGeneration {
    fn name(&self) -> &str {
        "no-code-generation"
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            match node.kind() {
                // Any use counts, not only a call, because an alias can be called later.
                AstKind::IdentifierReference(ident)
                    if ident.name == "eval"
                        && cx.is_global(ident)
                        && !cx.is_typeof_operand(node.id()) =>
                {
                    report(cx, "`eval`", ident.span);
                }
                AstKind::CallExpression(call) => check_call(&call.callee, &call.arguments, cx),
                AstKind::NewExpression(new) => check_call(&new.callee, &new.arguments, cx),
                AstKind::TaggedTemplateExpression(template) => check_call(&template.tag, &[], cx),
                _ => {}
            }
        }
    }
}

fn check_call<'a>(callee: &Expression<'a>, arguments: &[Argument<'a>], cx: &mut Context<'_, 'a>) {
    let first = arguments.first().and_then(Argument::as_expression);
    match (cx.global_name(callee), first) {
        (Some("eval"), _) => report(cx, "`eval`", callee.without_parentheses().span()),
        (Some("setTimeout" | "setInterval"), Some(code)) if cx.constant_string(code).is_some() => {
            report(cx, "a string as a timer's callback", code.span());
        }
        _ if is_function_constructor(callee, cx, 4) => {
            report(cx, "the `Function` constructor", callee.span())
        }
        _ => {}
    }
}

/// Follows the usual routes to a function constructor for at most `steps` steps.
fn is_function_constructor<'a>(value: &Expression<'a>, cx: &Context<'_, 'a>, steps: u8) -> bool {
    let leads_there = |value| steps > 0 && is_function_constructor(value, cx, steps - 1);
    match value.without_parentheses() {
        _ if cx.global_name(value) == Some("Function") => true,
        Expression::Identifier(ident) => cx.script.constant(ident).is_some_and(leads_there),
        Expression::SequenceExpression(it) => it.expressions.last().is_some_and(leads_there),
        other => match member(other, cx) {
            Some((object, key)) if key == "constructor" => is_function(object, cx),
            Some((object, key)) => {
                matches!(&*key, "call" | "apply" | "bind") && leads_there(object)
            }
            None => false,
        },
    }
}

/// Whether a value is evidently a function, or the prototype of one.
fn is_function<'a>(value: &Expression<'a>, cx: &Context<'_, 'a>) -> bool {
    match value.without_parentheses() {
        Expression::CallExpression(call) => {
            let argument = call.arguments.first().and_then(Argument::as_expression);
            call.callee.is_specific_member_access("Object", "getPrototypeOf")
                && argument.is_some_and(|it| it.without_parentheses().is_function())
        }
        other => {
            other.is_function() || member(other, cx).is_some_and(|(_, key)| key == "constructor")
        }
    }
}

fn member<'e, 'a>(
    value: &'e Expression<'a>,
    cx: &Context<'_, 'a>,
) -> Option<(&'e Expression<'a>, std::borrow::Cow<'a, str>)> {
    match value {
        Expression::StaticMemberExpression(it) => {
            Some((&it.object, it.property.name.as_str().into()))
        }
        Expression::ComputedMemberExpression(it) => {
            Some((&it.object, cx.constant_string(&it.expression)?))
        }
        _ => None,
    }
}

fn report(cx: &mut Context, what: &str, span: Span) {
    let message = format!("{what} is not available: scripts cannot make code from text");
    let help = "write the code directly, or use `JSON.parse(text)` if the text holds data";
    cx.report(Finding::new("NO_CODE_GENERATION", message).at(span).help(help));
}
