//! Finds the entry point that a default export gives.

use std::collections::HashSet;

use oxc::{
    ast::ast::{
        ExportDefaultDeclarationKind as Exported, Expression, ModuleExportName, ObjectExpression,
        ObjectProperty, PropertyKey, Statement,
    },
    semantic::{NodeId, SymbolId},
    span::{GetSpan, Span},
};

use super::{
    Entry, ambiguous_entry, by_name,
    declarations::{
        function_named_by, is_callable, is_function, is_unused, is_unused_except, needs_argument,
        only_declares, returns_value, unused_declarations,
    },
    is_entry_name, last_statement,
};
use crate::{Refusal, syntax::Script};

/// The entry of an export, or `None` if it leaves the choice to the rest of the script.
type Found<'a> = Result<Option<Entry<'a>>, Refusal>;

pub(super) fn default_entry<'a>(script: &Script<'a>) -> Found<'a> {
    for statement in &script.program.body {
        match statement {
            Statement::ExportDefaultDeclaration(it) => {
                return of_declaration(script, &it.declaration);
            }
            Statement::ExportNamedDeclaration(it) => {
                if let Some(default) =
                    it.specifiers.iter().find(|it| it.exported.name() == "default")
                    && let ModuleExportName::IdentifierReference(local) = &default.local
                    && let Some(symbol) = script.symbol(local)
                {
                    return of_name(script, symbol, Some(symbol));
                }
            }
            _ => {}
        }
    }
    Ok(None)
}

/// Whether an expression is an object such as `{ run() {…} }`, which as a value is only `{}`.
pub(super) fn is_only_an_entry<'a>(script: &Script<'a>, value: &'a Expression<'a>) -> bool {
    let Expression::ObjectExpression(object) = value.without_parentheses() else { return false };
    let methods = methods(script, object);
    methods.len() == object.properties.len() && by_name(&methods, |(name, _)| name).is_some()
}

fn of_declaration<'a>(script: &Script<'a>, exported: &'a Exported<'a>) -> Found<'a> {
    let symbol = match exported {
        Exported::FunctionDeclaration(it) => it.id.as_ref().map(|id| id.symbol_id()),
        Exported::ClassDeclaration(it) => match &it.id {
            Some(id) => Some(id.symbol_id()),
            None if runs_itself(script) => return Ok(None),
            None => return Err(class_is_exported(script, it.span)),
        },
        _ => match exported.as_expression().map(Expression::without_parentheses) {
            Some(Expression::Identifier(it)) => script.symbol(it),
            Some(Expression::ObjectExpression(it)) => return of_object(script, it, None),
            Some(value) if !is_callable(value) => return Ok(of_data(script, None)),
            _ => None,
        },
    };
    symbol.map_or(Ok(Some(Entry::Export(None))), |symbol| of_name(script, symbol, None))
}

/// The entry when the default export is a name. `holder` is as in [`Entry::Export`].
fn of_name<'a>(script: &Script<'a>, symbol: SymbolId, holder: Option<SymbolId>) -> Found<'a> {
    let scoping = script.semantic.scoping();
    if is_function(script, symbol) {
        let is_helper = !is_entry_name(scoping.symbol_name(symbol))
            && (main_gives_value(script)
                || (!only_declares(script) && needs_argument(script, symbol)));
        return Ok((!is_helper && is_unused(script, symbol)).then_some(Entry::Function(symbol)));
    }
    if scoping.symbol_flags(symbol).is_class() {
        return match unused_declarations(script)[..] == [symbol] {
            true => Err(class_is_exported(script, scoping.symbol_span(symbol))),
            false => Ok(None),
        };
    }
    let Some(Expression::ObjectExpression(object)) = script.initial_value(symbol) else {
        return Ok(of_data(script, holder));
    };
    if is_unused(script, symbol) {
        return of_object(script, object, holder);
    }
    let methods = methods(script, object);
    if by_name(&methods, |(name, _)| name).is_none() {
        return Ok(of_data(script, holder));
    }
    let method_names: HashSet<_> = methods.iter().map(|&(name, _)| name).collect();
    let touches_data = |reference: NodeId| {
        let member = script.semantic.nodes().parent_kind(reference).as_member_expression_kind();
        (member.and_then(|it| it.static_property_name()))
            .is_some_and(|name| !method_names.contains(name.as_str()))
    };
    // By any other use the script may call the entry itself.
    match is_unused_except(script, symbol, touches_data) {
        true => of_object(script, object, holder),
        false => Ok(None),
    }
}

fn of_data<'a>(script: &Script<'a>, holder: Option<SymbolId>) -> Option<Entry<'a>> {
    (!main_gives_value(script)).then_some(Entry::Export(holder))
}

fn of_object<'a>(
    script: &Script<'a>,
    object: &'a ObjectExpression<'a>,
    holder: Option<SymbolId>,
) -> Found<'a> {
    let methods = methods(script, object);
    if methods.iter().all(|(name, _)| matches!(*name, "then" | "toJSON" | "toString" | "valueOf")) {
        return Ok(of_data(script, holder));
    }
    let named = by_name(&methods, |(name, _)| name);
    if named.is_none() && runs_itself(script) {
        return Ok(None);
    }
    let sole = (object.properties.len() == 1).then(|| methods[0]);
    if let Some((_, ObjectProperty { key, value, .. })) = named.or(sole) {
        let is_member = |reference| script.semantic.nodes().kind(reference).span() == value.span();
        let function = match function_named_by(script, value) {
            Some(symbol) if !is_unused_except(script, symbol, is_member) => return Ok(None),
            Some(symbol) => script.semantic.symbol_declaration(symbol).span(),
            None => value.span(),
        };
        return Ok(Some(Entry::Method { object: holder, key, function }));
    }
    // Like `export { a, b }`, a list of names does not say what to call.
    if methods.len() == object.properties.len()
        && !methods.iter().any(|(_, it)| is_callable(&it.value))
    {
        return Ok(None);
    }
    Err(ambiguous_entry(
        script,
        object.span,
        "it is unclear which function of the exported object to run",
    ))
}

/// Whether the script has work of its own, so that its exports are only for other modules.
fn runs_itself(script: &Script) -> bool {
    !only_declares(script) || main_gives_value(script)
}

/// Whether `main` is left for the host to call, or the script ends by calling it for its result.
fn main_gives_value(script: &Script) -> bool {
    let main = script.semantic.scoping().get_root_binding("main".into());
    let Some(main) = main.filter(|&it| is_function(script, it)) else { return false };
    let ends_script = matches!(last_statement(script), Some(Statement::ExpressionStatement(last))
        if is_call_of(script, main, &last.expression));
    is_unused(script, main) || (ends_script && returns_value(script, main))
}

/// Whether an expression is `function()`, perhaps awaited or with a `catch` or `finally`, which
/// pass its result on.
fn is_call_of(script: &Script, function: SymbolId, expression: &Expression) -> bool {
    match expression.without_parentheses() {
        Expression::AwaitExpression(it) => is_call_of(script, function, &it.argument),
        Expression::CallExpression(call) => match &call.callee {
            Expression::StaticMemberExpression(it) => {
                matches!(it.property.name.as_str(), "catch" | "finally")
                    && is_call_of(script, function, &it.object)
            }
            callee => function_named_by(script, callee) == Some(function),
        },
        _ => false,
    }
}

/// The properties that hold functions, with their names.
fn methods<'a>(
    script: &Script,
    object: &'a ObjectExpression<'a>,
) -> Vec<(&'a str, &'a ObjectProperty<'a>)> {
    (object.properties.iter().filter_map(|it| it.as_property()))
        .filter(|it| !it.kind.is_accessor())
        .filter(|it| is_callable(&it.value) || function_named_by(script, &it.value).is_some())
        .filter_map(|it| match &it.key {
            PropertyKey::StaticIdentifier(key) => Some((key.name.as_str(), it)),
            PropertyKey::StringLiteral(key) => Some((key.value.as_str(), it)),
            _ => None,
        })
        .collect()
}

fn class_is_exported(script: &Script, span: Span) -> Refusal {
    ambiguous_entry(script, span, "the default export is a class, which nothing runs")
}
