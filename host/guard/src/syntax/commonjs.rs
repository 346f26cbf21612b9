//! Rewrites the two CommonJS idioms that mark a script's entry point.

use oxc::{
    ast::ast::{Expression, ObjectPropertyKind, Statement},
    span::{GetSpan, Span},
    syntax::operator::BinaryOperator,
};

use super::{Script, entry::is_function, reshape::in_source};
use crate::source::Edits;

/// `module.exports = f` becomes `export default f`, and `if (require.main === module) X` becomes X.
pub(super) fn edits(script: &Script) -> Edits {
    let mut edits = Edits::default();
    if !script.semantic.scoping().root_unresolved_references().contains_key("module") {
        return edits;
    }
    let body = &script.program.body;
    let last_expression =
        body.iter().rposition(|it| matches!(it, Statement::ExpressionStatement(_)));
    for (index, statement) in body.iter().enumerate() {
        let kept = match statement {
            Statement::IfStatement(it) if asks_if_main(script, &it.test) => {
                Some((";", unbraced(&it.consequent).span(), ";"))
            }
            // A script that guards its exports and goes on to give a value runs as it is.
            Statement::IfStatement(it)
                if it.alternate.is_none()
                    && asks_for_module(script, &it.test)
                    && last_expression < Some(index) =>
            {
                export(script, unbraced(&it.consequent))
            }
            _ => export(script, statement),
        };
        if let Some((before, kept, after)) = kept {
            let whole = statement.span();
            edits.replace(in_source(Span::new(whole.start, kept.start)), &[before]);
            edits.replace(in_source(Span::new(kept.end, whole.end)), &[after]);
        }
    }
    edits
}

/// The part of `module.exports = …` to keep, between the texts to put around it.
fn export<'a>(
    script: &Script<'a>,
    statement: &Statement<'a>,
) -> Option<(&'static str, Span, &'static str)> {
    let Statement::ExpressionStatement(statement) = statement else { return None };
    let Expression::AssignmentExpression(assignment) = &statement.expression else { return None };
    let target = assignment.left.as_member_expression()?;
    if !assignment.operator.is_assign()
        || script.global_name(target.object()) != Some("module")
        || target.static_property_name() != Some("exports")
    {
        return None;
    }
    let names_function = |value: &Expression| {
        let symbol = value.get_identifier_reference().and_then(|ident| script.symbol(ident));
        symbol.is_some_and(|symbol| is_function(script, symbol))
    };
    let mut value = assignment.right.without_parentheses();
    if let Expression::ObjectExpression(object) = value {
        let properties = || object.properties.iter().map(ObjectPropertyKind::as_property);
        let entry = properties().flatten().find(|it| {
            (object.properties.len() == 1 || it.key.is_specific_static_name("main"))
                && !(it.method || it.kind.is_accessor())
                && (it.value.is_function() || names_function(&it.value))
        });
        match entry {
            Some(property) => value = &property.value,
            // Like `export { a, b }`, a list of functions does not say which to call.
            None if properties().all(|it| it.is_some_and(|it| names_function(&it.value))) => {
                return Some((";", Span::empty(statement.span.start), ""));
            }
            None => return None,
        }
    }
    match value {
        Expression::Identifier(_) => Some((";export default ", value.span(), ";")),
        _ => value.is_function().then(|| (";export default (", value.span(), ");")),
    }
}

/// `require.main === module`, either way round, perhaps after other tests.
fn asks_if_main<'a>(script: &Script<'a>, test: &Expression<'a>) -> bool {
    use BinaryOperator::{Equality, StrictEquality};
    match test.without_parentheses() {
        Expression::LogicalExpression(it) if it.operator.is_and() => {
            asks_for_module(script, &it.left) && asks_if_main(script, &it.right)
        }
        Expression::BinaryExpression(it) if matches!(it.operator, Equality | StrictEquality) => {
            [(&it.left, &it.right), (&it.right, &it.left)].iter().any(|(main, module)| {
                main.is_specific_member_access("require", "main")
                    && script.global_name(module) == Some("module")
            })
        }
        _ => false,
    }
}

/// `typeof module !== 'undefined'` and its variants, perhaps before other tests.
fn asks_for_module<'a>(script: &Script<'a>, test: &Expression<'a>) -> bool {
    use BinaryOperator::{Inequality, StrictInequality};
    match test.without_parentheses() {
        Expression::LogicalExpression(it) if it.operator.is_and() => {
            asks_for_module(script, &it.left)
        }
        Expression::BinaryExpression(it) => {
            let Expression::UnaryExpression(left) = &it.left else { return false };
            left.operator.is_typeof()
                && matches!(script.global_name(&left.argument), Some("module" | "require"))
                && it.right.is_specific_string_literal("undefined")
                    == matches!(it.operator, Inequality | StrictInequality)
        }
        _ => false,
    }
}

/// An expression alone in a block can give the script's value once it is out of it.
fn unbraced<'s, 'a>(statement: &'s Statement<'a>) -> &'s Statement<'a> {
    match statement {
        Statement::BlockStatement(block) => match &block.body[..] {
            [only @ Statement::ExpressionStatement(_)] => only,
            _ => statement,
        },
        _ => statement,
    }
}
