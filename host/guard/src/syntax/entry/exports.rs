//! The entry that a default export gives.

use oxc::{
    ast::ast::{
        ExportDefaultDeclarationKind as Exported, Expression, ModuleExportName, ObjectExpression,
        PropertyKey, Statement,
    },
    semantic::SymbolId,
    span::{GetSpan, Span},
};

use super::{
    Entry, by_name,
    declarations::{
        function_named_by, idle_declarations, is_callable, is_function, is_unused,
        is_unused_outside,
    },
    unclear,
};
use crate::{Refusal, syntax::Script};

/// There is no entry if the export leaves the choice to the rest of the script.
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
            None => return Err(class_is_exported(script, it.span)),
        },
        _ => match exported.as_expression().map(Expression::without_parentheses) {
            Some(Expression::Identifier(it)) => script.symbol(it),
            Some(Expression::ObjectExpression(it)) => return of_object(script, it, None),
            _ => None,
        },
    };
    symbol.map_or(Ok(Some(Entry::Export(None))), |symbol| of_name(script, symbol, None))
}

/// `holder` is as in [`Entry::Export`].
fn of_name<'a>(script: &Script<'a>, symbol: SymbolId, holder: Option<SymbolId>) -> Found<'a> {
    let scoping = script.semantic.scoping();
    if is_function(script, symbol) {
        return Ok(is_unused(script, symbol).then_some(Entry::Function(symbol)));
    }
    if scoping.symbol_flags(symbol).is_class() {
        return match idle_declarations(script)[..] == [symbol] {
            true => Err(class_is_exported(script, scoping.symbol_span(symbol))),
            false => Ok(None),
        };
    }
    match script.initial_value(symbol) {
        Some(Expression::ObjectExpression(object)) if is_unused(script, symbol) => {
            of_object(script, object, holder)
        }
        // The script calls the methods itself.
        Some(Expression::ObjectExpression(object))
            if by_name(&methods(script, object), |(name, _)| name).is_some() =>
        {
            Ok(None)
        }
        _ => Ok(Some(Entry::Export(holder))),
    }
}

fn of_object<'a>(
    script: &Script<'a>,
    object: &'a ObjectExpression<'a>,
    holder: Option<SymbolId>,
) -> Found<'a> {
    let methods = methods(script, object);
    if methods.iter().all(|(name, _)| matches!(*name, "then" | "toJSON" | "toString" | "valueOf")) {
        return Ok(Some(Entry::Export(holder)));
    }
    let sole = (object.properties.len() == 1).then(|| methods[0]);
    if let Some((name, value)) = by_name(&methods, |(name, _)| name).or(sole) {
        let function = match function_named_by(script, value) {
            Some(symbol) if !is_unused_outside(script, symbol, value.span()) => return Ok(None),
            Some(symbol) => script.semantic.symbol_declaration(symbol).span(),
            None => value.span(),
        };
        return Ok(Some(Entry::Method { object: holder, name, function }));
    }
    // Like `export { a, b }`, a list of names does not say what to call.
    if methods.len() == object.properties.len() && !methods.iter().any(|(_, it)| is_callable(it)) {
        return Ok(None);
    }
    Err(unclear(script, object.span, "it is unclear which function of the exported object to run"))
}

/// The properties that hold functions, with their values.
fn methods<'a>(
    script: &Script,
    object: &'a ObjectExpression<'a>,
) -> Vec<(&'a str, &'a Expression<'a>)> {
    (object.properties.iter().filter_map(|it| it.as_property()))
        .filter(|it| !it.kind.is_accessor())
        .filter(|it| is_callable(&it.value) || function_named_by(script, &it.value).is_some())
        .filter_map(|it| match &it.key {
            PropertyKey::StaticIdentifier(key) => Some((key.name.as_str(), &it.value)),
            PropertyKey::StringLiteral(key) => Some((key.value.as_str(), &it.value)),
            _ => None,
        })
        .collect()
}

fn class_is_exported(script: &Script, span: Span) -> Refusal {
    unclear(script, span, "the default export is a class, which nothing runs")
}
