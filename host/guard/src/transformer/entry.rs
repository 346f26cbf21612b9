//! The edits that give a script its value, and remove its exports.

use oxc::{
    ast::ast::{ExportDefaultDeclarationKind as Exported, Statement},
    span::{GetSpan, Span},
};

use super::instrument::range;
use crate::{
    source::Edits,
    syntax::{Entry, Script, is_inert},
};

/// Holds a default export that has no name of its own.
const DEFAULT_EXPORT: &str = "__ag_default";

impl Entry {
    /// A script that is only a string parses as a directive, and is a value all the same.
    pub(super) fn edit_directives(&self, script: &Script, edits: &mut Edits) {
        let is_last =
            |it: &Statement| is_inert(it) || matches!(it, Statement::FunctionDeclaration(_));
        if let (Self::Body, Some(last)) = (self, script.program.directives.last())
            && !last.is_use_strict()
            && script.program.body.iter().all(is_last)
        {
            edits.insert(last.span.start as usize, &["return "]);
        }
    }

    /// Makes the edits at the start of a top-level statement.
    pub(super) fn open(&self, statement: &Statement, edits: &mut Edits) {
        let start = statement.span().start;
        match (self, statement) {
            (Self::Value(span), _) if span.start == start => {
                edits.insert(start as usize, &["return "])
            }
            (Self::Literal(span), _) if span.start == start => {
                edits.insert(start as usize, &["return ("])
            }
            (_, Statement::ExportNamedDeclaration(it)) => edits.replace(range(it.span), &[";"]),
            _ => {
                let Some(keywords) = export_keywords(statement) else { return };
                let binding: &[&str] =
                    if needs_name(statement) { &["const ", DEFAULT_EXPORT, " = "] } else { &[] };
                edits.replace(range(keywords), binding);
            }
        }
    }

    /// Makes the edits at the end of a top-level statement.
    pub(super) fn close(&self, statement: &Statement, edits: &mut Edits) {
        let Span { start, end, .. } = statement.span();
        match self {
            Self::Literal(span) if span.start == start => edits.insert(span.end as usize, &[")()"]),
            _ if needs_name(statement) => edits.insert(end as usize, &[";"]),
            _ => {}
        }
    }

    pub(super) fn final_statement(&self, script: &Script) -> Option<String> {
        let name = |symbol| script.semantic.scoping().symbol_name(symbol);
        match *self {
            Self::Function(symbol) => Some(format!("return {}();", name(symbol))),
            Self::Export(symbol) => {
                let name = symbol.map_or(DEFAULT_EXPORT, name);
                Some(format!("return typeof {name} === 'function' ? {name}() : {name};"))
            }
            _ => None,
        }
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
