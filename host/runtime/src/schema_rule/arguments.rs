//! Checks a call's arguments, as far as the script's text gives them, against the tool's input
//! schema.

use fuelcell_guard::oxc::ast::ast::{
    Expression, ObjectExpression, ObjectPropertyKind, PropertyKind,
};
use fuelcell_guard::oxc::span::{GetSpan, Span};
use fuelcell_guard::oxc::syntax::operator::UnaryOperator;
use fuelcell_guard::{Context, Finding, ToolCall};
use serde_json::Value;

use super::STEPS_TO_REPORT;
use crate::tools::check::{Meter, Step, UNKNOWN, Verdict};
use crate::tools::schema::Schema;

/// How deeply literals are followed. The guard's own bound on nesting is too high for this
/// recursion.
const MAX_DEPTH: usize = 24;

pub(super) fn check<'a>(
    call: &ToolCall<'_, 'a>,
    schema: &Schema,
    meter: &mut Meter,
    cx: &mut Context<'_, 'a>,
) {
    let arguments: Option<Vec<_>> = call.arguments.iter().map(|it| it.as_expression()).collect();
    let Some(arguments) = arguments else { return };
    let literal = match arguments[..] {
        [] => Literal::Object(Vec::new(), false),
        [only] => Literal::of(only, MAX_DEPTH, cx),
        _ => Literal::array(arguments.iter().copied(), MAX_DEPTH, cx),
    };
    let Ok(Verdict::Wrong(problems)) = schema.judge(&literal.text(), meter) else { return };
    if meter.spend(STEPS_TO_REPORT).is_err() {
        return;
    }
    let is_fatal = cx.must_be_fulfilled(call.call.node_id.get());
    let whole = if let [only] = arguments[..] { only.span() } else { call.call.span };
    for problem in problems {
        let message = format!("wrong arguments for `{}`: {}", call.tool, problem.message);
        let span = literal.span_at(&problem.path).unwrap_or(whole);
        let finding = Finding::new("WRONG_ARGUMENTS", message).at(span);
        if is_fatal && problem.is_certain { cx.report(finding) } else { cx.warn(finding) }
    }
}

/// What the text of an expression says of its value.
enum Literal {
    Unknown,
    Scalar(String),
    Array(Vec<(Span, Literal)>),
    /// An object's members, and whether it may have others too.
    Object(Vec<(String, Span, Literal)>, bool),
}

impl Literal {
    fn of<'a>(expression: &Expression<'a>, depth: usize, cx: &Context<'_, 'a>) -> Self {
        let string = |text: &str| Self::Scalar(Value::from(text).to_string());
        // From 1e21 on, JSON writes a number with an exponent, and Rust does not.
        let number = |n: f64| {
            if n.abs() < 1e21 { Self::Scalar((n + 0.0).to_string()) } else { Self::Unknown }
        };
        match expression.without_parentheses() {
            _ if depth == 0 => Self::Unknown,
            Expression::NullLiteral(_) => Self::Scalar("null".into()),
            Expression::BooleanLiteral(it) => Self::Scalar(it.value.to_string()),
            Expression::NumericLiteral(it) => number(it.value),
            Expression::UnaryExpression(it) => match (it.operator, &it.argument) {
                (UnaryOperator::UnaryNegation, Expression::NumericLiteral(it)) => number(-it.value),
                _ => Self::Unknown,
            },
            Expression::StringLiteral(it) if !it.lone_surrogates => string(&it.value),
            Expression::TemplateLiteral(it) if !it.quasis[0].lone_surrogates => {
                it.single_quasi().map_or(Self::Unknown, |text| string(&text))
            }
            Expression::ArrayExpression(it) => {
                let items: Option<Vec<_>> =
                    it.elements.iter().map(|it| it.as_expression()).collect();
                items.map_or(Self::Unknown, |items| Self::array(items.into_iter(), depth, cx))
            }
            Expression::ObjectExpression(it) => Self::object(it, depth, cx),
            _ => Self::Unknown,
        }
    }

    fn array<'e, 'a: 'e>(
        items: impl Iterator<Item = &'e Expression<'a>>,
        depth: usize,
        cx: &Context<'_, 'a>,
    ) -> Self {
        Self::Array(items.map(|item| (item.span(), Self::of(item, depth - 1, cx))).collect())
    }

    fn object<'a>(object: &ObjectExpression<'a>, depth: usize, cx: &Context<'_, 'a>) -> Self {
        let (mut members, mut seen, mut is_open) =
            (Vec::new(), std::collections::HashSet::new(), false);
        // A later member, spread or computed key overrides an earlier one.
        for property in object.properties.iter().rev() {
            let named = match property {
                ObjectPropertyKind::ObjectProperty(it) => it.key.static_name().map(|key| (key, it)),
                ObjectPropertyKind::SpreadProperty(_) => None,
            };
            let Some((key, property)) = named else {
                is_open = true;
                continue;
            };
            if matches!(&*key, "toJSON" | "__proto__") || property.kind != PropertyKind::Init {
                return Self::Unknown;
            }
            let is_left_out = !is_open && cx.global_name(&property.value) == Some("undefined");
            if seen.insert(key.clone()) && !is_left_out {
                let value = Self::of(&property.value, if is_open { 0 } else { depth - 1 }, cx);
                members.push((key.into_owned(), property.span, value));
            }
        }
        members.reverse();
        Self::Object(members, is_open)
    }

    fn text(&self) -> String {
        match self {
            Self::Unknown => UNKNOWN.into(),
            Self::Scalar(text) => text.clone(),
            Self::Array(items) => {
                format!("[{}]", items.iter().map(|(_, it)| it.text()).collect::<Vec<_>>().join(","))
            }
            Self::Object(members, is_open) => {
                let known = members
                    .iter()
                    .map(|(key, _, it)| format!("{}:{}", Value::from(&**key), it.text()));
                let others = is_open.then(|| format!("{UNKNOWN}:{UNKNOWN}"));
                format!("{{{}}}", known.chain(others).collect::<Vec<_>>().join(","))
            }
        }
    }

    fn span_at(&self, path: &[Step]) -> Option<Span> {
        let (span, inner) = match (self, path.first()?) {
            (Self::Array(items), Step::Index(index)) => {
                items.get(*index).map(|(span, it)| (span, it))?
            }
            (Self::Object(members, _), Step::Key(wanted)) => {
                members.iter().find(|(key, ..)| key == wanted).map(|(_, span, it)| (span, it))?
            }
            _ => return None,
        };
        inner.span_at(&path[1..]).or(Some(*span))
    }
}
