//! The property names that a node reads or writes, where the text alone tells.

use std::borrow::Cow;

use oxc::{
    ast::{
        AstKind,
        ast::{ArrayExpressionElement, Expression, PropertyKey},
    },
    span::{GetSpan, Span},
    syntax::operator::BinaryOperator,
};

use super::Context;

/// The most parts that are folded into one string. Constants can be built from each other to any
/// size, and no key that a rule looks for needs more.
const MAX_STEPS: usize = 32;

impl<'a> Context<'_, 'a> {
    /// The key of a member expression, or of a property in a destructuring pattern.
    pub fn accessed_key(&self, kind: AstKind<'a>) -> Option<(Cow<'a, str>, Span)> {
        let key = |key: &'a PropertyKey<'a>| match key.as_expression() {
            Some(expression) => Some((self.constant_string(expression)?, key.span())),
            None => Some((key.static_name()?, key.span())),
        };
        match kind {
            AstKind::StaticMemberExpression(it) => {
                Some((it.property.name.as_str().into(), it.property.span))
            }
            AstKind::ComputedMemberExpression(it) => {
                Some((self.constant_string(&it.expression)?, it.expression.span()))
            }
            AstKind::BindingProperty(it) => key(&it.key),
            AstKind::AssignmentTargetPropertyProperty(it) => key(&it.name),
            AstKind::AssignmentTargetPropertyIdentifier(it) => {
                Some((it.binding.name.as_str().into(), it.binding.span))
            }
            _ => None,
        }
    }

    /// The string that an expression always gives, following `+`, templates and constants.
    pub fn constant_string(&self, expression: &Expression<'a>) -> Option<Cow<'a, str>> {
        self.fold(expression, &mut { MAX_STEPS })
    }

    fn fold(&self, expression: &Expression<'a>, steps: &mut usize) -> Option<Cow<'a, str>> {
        *steps = steps.checked_sub(1)?;
        // Long parts are not folded, since one would be copied once for each use of it.
        let mut part = |part| self.fold(part, steps).filter(|text| text.len() <= 256);
        match expression.without_parentheses() {
            Expression::StringLiteral(string) => Some(string.value.as_str().into()),
            Expression::TemplateLiteral(template) => {
                let mut text = String::new();
                for (index, quasi) in template.quasis.iter().enumerate() {
                    text += quasi.value.cooked.filter(|text| text.len() <= 256)?.as_str();
                    if let Some(expression) = template.expressions.get(index) {
                        text += &part(expression)?;
                    }
                }
                Some(text.into())
            }
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                Some(part(&sum.left)? + part(&sum.right)?)
            }
            Expression::SequenceExpression(sequence) => part(sequence.expressions.last()?),
            Expression::ArrayExpression(array) if array.elements.len() == 1 => {
                part(array.elements.first().and_then(ArrayExpressionElement::as_expression)?)
            }
            // An array in a variable is not followed, since it may have changed.
            Expression::Identifier(ident) => part(
                self.script
                    .constant(ident)
                    .filter(|it| !matches!(it, Expression::ArrayExpression(_)))?,
            ),
            _ => None,
        }
    }
}
