//! The edits that give a script its value, and remove its exports.

use oxc::{
    ast::ast::{ExportDefaultDeclarationKind as Exported, PropertyKey, Statement},
    span::{GetSpan, Span},
};

use super::range;
use crate::{
    source::Edits,
    syntax::{Entry, Script},
};

/// Holds a default export that has no name of its own.
const DEFAULT_EXPORT: &str = "__ag_default";

/// Makes the edits, and gives the statement to put at the end, if one is needed.
pub(super) fn return_value(script: &Script, edits: &mut Edits) -> Option<String> {
    script.program.body.iter().for_each(|statement| remove_export(statement, edits));
    let name = |symbol| script.semantic.scoping().symbol_name(symbol);
    match script.entry().ok()? {
        Entry::Body => {}
        Entry::Value(span) => edits.insert(span.start as usize, &["return "]),
        Entry::Literal(span) => {
            edits.insert(span.start as usize, &["return ("]);
            edits.insert(span.end as usize, &[")()"]);
        }
        Entry::Function(symbol) => return Some(format!("return {}();", name(symbol))),
        Entry::Export(symbol) => {
            let name = symbol.map_or(DEFAULT_EXPORT, name);
            return Some(format!("return typeof {name} === 'function' ? {name}() : {name};"));
        }
        Entry::Method { object, key, .. } => {
            let object = object.map_or(DEFAULT_EXPORT, name);
            let text = key.span().source_text(script.text());
            return Some(match key {
                PropertyKey::StaticIdentifier(_) => format!("return {object}.{text}();"),
                _ => format!("return {object}[{text}]();"),
            });
        }
    }
    None
}

fn remove_export(statement: &Statement, edits: &mut Edits) {
    if let Statement::ExportNamedDeclaration(it) = statement {
        return edits.replace(range(it.span), &[";"]);
    }
    let Some(keywords) = export_keywords(statement) else { return };
    if needs_name(statement) {
        edits.replace(range(keywords), &["const ", DEFAULT_EXPORT, " = "]);
        edits.insert(statement.span().end as usize, &[";"]);
    } else {
        edits.replace(range(keywords), &[]);
    }
}

/// The `export` or `export default` in front of a declaration or expression.
pub(super) fn export_keywords(statement: &Statement) -> Option<Span> {
    let exported = match statement {
        Statement::ExportDeclaration(it) => it.declaration.span(),
        Statement::ExportDefaultDeclaration(it) => it.declaration.span(),
        _ => return None,
    };
    // Decorators may come before `export`.
    (statement.span().start < exported.start)
        .then(|| Span::new(statement.span().start, exported.start))
}

fn needs_name(statement: &Statement) -> bool {
    matches!(statement, Statement::ExportDefaultDeclaration(it) if match &it.declaration {
        Exported::FunctionDeclaration(function) => function.id.is_none(),
        Exported::ClassDeclaration(class) => class.id.is_none(),
        _ => true,
    })
}
