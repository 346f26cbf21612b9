//! Rewrites the CommonJS idioms that mark a script's entry point.

use oxc::{
    ast::ast::{Expression, MemberExpression, Statement},
    span::{GetSpan, Span},
    syntax::operator::BinaryOperator,
};

use super::{
    Script,
    entry::{by_name, function_named_by, is_entry_name},
    in_source,
};
use crate::source::Edits;

/// `module.exports = value`, or `exports.name = value`, as a whole statement.
struct Export<'a> {
    statement: Span,
    name: Option<&'a str>,
    value: &'a Expression<'a>,
}

/// What is exported becomes the default export, and `if (require.main === module) X` becomes X.
pub(super) fn edits(script: &Script) -> Edits {
    let (mut edits, mut exports) = (Edits::default(), Vec::new());
    if !["module", "exports"].iter().any(|name| script.uses_of_global(name).next().is_some()) {
        return edits;
    }
    let last_expression = (script.program.body.iter())
        .rfind(|it| matches!(it, Statement::ExpressionStatement(_)))
        .map_or(0, |it| it.span().start);
    for statement in &script.program.body {
        let whole = statement.span();
        match statement {
            Statement::IfStatement(it) if is_main_check(script, &it.test) => {
                keep(unbraced(&it.consequent).span(), whole, [";", ";"], &mut edits);
            }
            // A script that guards its exports and goes on to give a value runs as it is.
            Statement::IfStatement(it)
                if it.alternate.is_none()
                    && is_module_check(script, &it.test)
                    && last_expression < whole.end =>
            {
                exports.extend(Export::of(script, unbraced(&it.consequent), whole));
            }
            _ => exports.extend(Export::of(script, statement, whole)),
        }
    }

    let all: Vec<_> = exports.iter().collect();
    let entry = match all[..] {
        [only] if only.name.is_none() || last_expression < only.statement.end => Some(only),
        // Functions may be added to `module.exports = {}`, and then that is not the value.
        _ if all
            .iter()
            .any(|it| it.name.is_none() && matches!(it.value, Expression::ObjectExpression(_))) =>
        {
            None
        }
        _ => by_name(&all, |it| it.name.unwrap_or("main")),
    };
    for export in all {
        if entry.is_some_and(|entry| entry.statement == export.statement) {
            // The exported name is replaced, because later stages only ask whether it is an entry
            // name.
            let (before, after) = match export.name {
                None => (";export default (", ");"),
                Some(name) if is_entry_name(name) => (";export default { run: ", " };"),
                Some(_) => (";export default { exported: ", " };"),
            };
            keep(export.value.span(), export.statement, [before, after], &mut edits);
        } else if export.name.is_some() && (entry.is_some() || !export.value.is_function()) {
            // The other functions are only for other modules to call.
            edits.replace(in_source(export.statement), &[";"]);
        }
    }
    edits.sort();
    edits
}

/// Replaces a statement with a part of it, between two texts.
fn keep(part: Span, whole: Span, [before, after]: [&str; 2], edits: &mut Edits) {
    // The code that oxc generates for TypeScript's `export =` has no place in the text.
    if part.is_empty() || !whole.contains_inclusive(part) {
        return;
    }
    edits.replace(in_source(Span::new(whole.start, part.start)), &[before]);
    edits.replace(in_source(Span::new(part.end, whole.end)), &[after]);
}

impl<'a> Export<'a> {
    /// The export that a statement makes, if any. A named export counts only if it is a function.
    fn of(script: &Script<'a>, assignment: &'a Statement<'a>, statement: Span) -> Option<Self> {
        let Statement::ExpressionStatement(it) = assignment else { return None };
        let Expression::AssignmentExpression(it) = &it.expression else { return None };
        let target = it.left.as_member_expression().filter(|_| it.operator.is_assign())?;
        let value = it.right.without_parentheses();
        let is_module_exports = |member: &MemberExpression<'a>| {
            script.global_name(member.object()) == Some("module")
                && member.static_property_name() == Some("exports")
        };
        if is_module_exports(target) {
            return Some(Self { statement, name: None, value });
        }
        let is_on_exports = script.global_name(target.object()) == Some("exports")
            || target.object().as_member_expression().is_some_and(is_module_exports);
        let is_function = value.is_function() || function_named_by(script, value).is_some();
        let name = Some(target.static_property_name()?);
        (is_on_exports && is_function).then_some(Self { statement, name, value })
    }
}

/// Whether a test is `require.main === module`, either way round, perhaps after other tests.
fn is_main_check<'a>(script: &Script<'a>, test: &Expression<'a>) -> bool {
    use BinaryOperator::{Equality, StrictEquality};
    match test.without_parentheses() {
        Expression::LogicalExpression(it) if it.operator.is_and() => {
            is_module_check(script, &it.left) && is_main_check(script, &it.right)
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

/// Whether a test is `typeof module !== 'undefined'` or a variant, perhaps before other tests.
fn is_module_check<'a>(script: &Script<'a>, test: &Expression<'a>) -> bool {
    use BinaryOperator::{Inequality, StrictInequality};
    match test.without_parentheses() {
        Expression::LogicalExpression(it) if it.operator.is_and() => {
            is_module_check(script, &it.left)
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

/// Takes a lone expression out of its block, so that it can give the script's value.
fn unbraced<'s, 'a>(statement: &'s Statement<'a>) -> &'s Statement<'a> {
    match statement {
        Statement::BlockStatement(block) => match &block.body[..] {
            [only @ Statement::ExpressionStatement(_)] => only,
            _ => statement,
        },
        _ => statement,
    }
}
