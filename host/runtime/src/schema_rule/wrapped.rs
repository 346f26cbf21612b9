//! Finds scripts that use a `{ result }` object as if it were the value inside. Python servers wrap
//! a plain value in that way.

use fuelcell_guard::oxc::ast::AstKind;
use fuelcell_guard::oxc::ast::ast::BinaryOperator;
use fuelcell_guard::oxc::semantic::NodeId;
use fuelcell_guard::oxc::span::{GetSpan, Span};
use fuelcell_guard::{Context, Finding, ToolCall};
use serde_json::Value;

use super::uses::only_reads;

pub(super) const KEY: &str = "result";

/// What a script does with one call's `{ result }`.
pub(super) struct Wrapped {
    is_boolean: bool,
    /// Whether the script takes the value out, so that a test of the object is only caution.
    pub is_unwrapped: bool,
    /// Whether the object goes where the search cannot follow it.
    escapes: bool,
    /// The worst use that makes sense only for the value.
    misuse: Option<(Misuse, Span)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Misuse {
    Possible,
    /// `!object`, which may be caution before the object is passed on.
    Negation,
    Certain,
}

impl Wrapped {
    pub fn of(schema: &Value) -> Option<Self> {
        let properties = schema["properties"].as_object().filter(|it| it.len() == 1)?;
        let is_boolean = properties.get(KEY)?["type"] == "boolean";
        Some(Self { is_boolean, is_unwrapped: false, escapes: false, misuse: None })
    }

    /// Records the use of one expression that gives the object.
    pub fn note(&mut self, node: NodeId, cx: &Context) {
        let (holder, span) = cx.holder(node);
        let tested = |misuse| if self.is_boolean { misuse } else { Misuse::Possible };
        let misuse = match cx.semantic().nodes().kind(holder) {
            AstKind::IfStatement(_) | AstKind::WhileStatement(_) | AstKind::DoWhileStatement(_) => {
                tested(Misuse::Certain)
            }
            AstKind::ConditionalExpression(it) if it.test.span() == span => tested(Misuse::Certain),
            AstKind::UnaryExpression(it) if it.operator.is_not() => tested(Misuse::Negation),
            AstKind::LogicalExpression(it) if it.left.span() == span && it.operator.is_and() => {
                tested(Misuse::Certain)
            }
            // The object is the value of the whole, as in `a && object` or `object || b`.
            AstKind::LogicalExpression(_) => return self.note(holder, cx),
            AstKind::BinaryExpression(it) => {
                let other = if it.left.span() == span { &it.right } else { &it.left };
                let is_plain = other.is_literal() && !other.is_null();
                match it.operator {
                    BinaryOperator::Addition => Misuse::Possible,
                    kind if kind.is_relational() || kind.is_equality() && !is_plain => return,
                    _ => Misuse::Certain,
                }
            }
            AstKind::ForOfStatement(_) | AstKind::TemplateLiteral(_) => Misuse::Possible,
            AstKind::StaticMemberExpression(it) if it.property.name == "_content" => return,
            AstKind::StaticMemberExpression(_) => Misuse::Possible,
            AstKind::VariableDeclarator(it) if it.id.is_binding_identifier() => return,
            AstKind::CallExpression(call) if call.callee.is_specific_id("Boolean") => {
                tested(Misuse::Certain)
            }
            AstKind::CallExpression(call) if only_reads(call, cx) => return,
            _ => {
                self.escapes = true;
                return;
            }
        };
        if self.misuse.is_none_or(|(worst, _)| misuse > worst) {
            self.misuse = Some((misuse, span));
        }
    }

    /// Reports the worst misuse, if there is one. `unwraps` is whether the script reads `result` of
    /// any object.
    pub fn report(
        self,
        call: &ToolCall,
        mut unwraps: impl FnMut(&Context) -> bool,
        cx: &mut Context,
    ) {
        // The search loses what a callback gives, as in `ids.map(id => tools.is_vip({ id }))`.
        let is_given = |node| matches!(cx.parent(node), AstKind::ArrowFunctionExpression(_));
        let is_lost = self.is_boolean && is_given(call.call.node_id.get());
        let (misuse, span) = match self.misuse {
            _ if self.is_unwrapped => return,
            Some((Misuse::Negation, span)) if self.escapes => (Misuse::Possible, span),
            Some((_, span)) if self.escapes && unwraps(cx) => (Misuse::Possible, span),
            Some(found) => found,
            None if is_lost && !unwraps(cx) => (Misuse::Possible, call.call.span),
            None => return,
        };
        let message =
            format!("`{}` gives an object, {{ result }}, and not the value in it", call.tool);
        let finding = Finding::new("WRAPPED_RESULT", message)
            .at(span)
            .help("take the value out, as in `const { result } = await …`");
        if misuse == Misuse::Possible { cx.warn(finding) } else { cx.report(finding) }
    }
}

/// Whether the script reads [`KEY`] of any object.
pub(super) fn reads_key(cx: &Context) -> bool {
    cx.nodes().any(|node| match node.kind() {
        AstKind::BindingProperty(it) => it.key.is_specific_static_name(KEY),
        kind => cx.accessed_key(kind).is_some_and(|(key, _)| key == KEY),
    })
}
