//! Decides where a script's value comes from, and removes its exports.

use oxc::{
    ast::{
        AstKind,
        ast::{ExportDefaultDeclarationKind as Exported, Expression, Statement},
    },
    semantic::SymbolId,
    span::{GetSpan, Span},
};

use super::instrument::range;
use crate::{source::Edits, syntax::Script};

/// Holds a default export that has no name of its own.
const DEFAULT_EXPORT: &str = "__ag_default";

pub(super) enum Entry<'s> {
    /// The script returns by itself, or has no value.
    Body,
    /// The value is that of the expression statement here.
    Value(Span),
    /// The expression statement here is a function to call.
    Literal(Span),
    /// A function that the script defines and never calls.
    Function(&'s str),
    /// A default export, to call if it is a function.
    Export(&'s str),
}

impl<'s> Entry<'s> {
    pub fn of(script: &'s Script) -> Self {
        let statements = || script.program.body.iter().filter(|it| !is_inert(it));
        if let Some(entry) = default_export(script) {
            return entry;
        }
        let scoping = script.semantic.scoping();
        let mut declared = scoping.iter_bindings_in(scoping.root_scope_id());
        let is_one_declaration =
            statements().count() == 1 && declared.by_ref().take(2).count() == 1;
        let candidate = match is_one_declaration {
            true => scoping.iter_bindings_in(scoping.root_scope_id()).next(),
            false => scoping.get_root_binding("main".into()),
        };
        if let Some(symbol) = candidate
            && is_function(script, symbol)
            && is_unused(script, symbol)
            && !has_top_level_return(script)
        {
            return Self::Function(scoping.symbol_name(symbol));
        }
        match statements().rfind(|it| !matches!(it, Statement::FunctionDeclaration(_))) {
            Some(Statement::ExpressionStatement(it)) if is_callable(&it.expression) => {
                Self::Literal(it.expression.span())
            }
            Some(Statement::ExpressionStatement(it)) => Self::Value(it.span),
            _ => Self::Body,
        }
    }

    /// A script that is only a string parses as a directive, and is a value all the same.
    pub fn edit_directives(&self, script: &Script, edits: &mut Edits) {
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
    pub fn open(&self, statement: &Statement, edits: &mut Edits) {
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
    pub fn close(&self, statement: &Statement, edits: &mut Edits) {
        let Span { start, end, .. } = statement.span();
        match self {
            Self::Literal(span) if span.start == start => edits.insert(span.end as usize, &[")()"]),
            _ if needs_name(statement) => edits.insert(end as usize, &[";"]),
            _ => {}
        }
    }

    pub fn final_statement(&self) -> Option<String> {
        match self {
            Self::Function(name) => Some(format!("return {name}();")),
            Self::Export(name) => {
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

fn default_export<'s>(script: &'s Script) -> Option<Entry<'s>> {
    let exported = script.program.body.iter().find_map(|statement| match statement {
        Statement::ExportDefaultDeclaration(it) => Some(&it.declaration),
        _ => None,
    })?;
    let named = match exported {
        Exported::ClassDeclaration(_) => return None,
        Exported::FunctionDeclaration(function) => function.id.as_ref().map(|id| id.symbol_id()),
        Exported::Identifier(ident) => script.symbol(ident).filter(|&it| is_function(script, it)),
        _ => None,
    };
    match named {
        Some(symbol) => is_unused(script, symbol)
            .then(|| Entry::Function(script.semantic.scoping().symbol_name(symbol))),
        None => Some(Entry::Export(DEFAULT_EXPORT)),
    }
}

/// Whether a statement does nothing when it runs.
fn is_inert(statement: &Statement) -> bool {
    match statement {
        Statement::EmptyStatement(_) | Statement::ExportNamedDeclaration(_) => true,
        Statement::ExportDefaultDeclaration(it) => {
            matches!(it.declaration, Exported::Identifier(_))
        }
        _ => false,
    }
}

fn is_callable(expression: &Expression) -> bool {
    expression.without_parentheses().is_function()
}

/// Whether a name is declared as a function, in a statement at the top level.
fn is_function(script: &Script, symbol: SymbolId) -> bool {
    let declaration = script.semantic.symbol_declaration(symbol);
    let is_function = match declaration.kind() {
        AstKind::Function(_) => true,
        AstKind::VariableDeclarator(it) => {
            it.id.is_binding_identifier() && it.init.as_ref().is_some_and(is_callable)
        }
        _ => false,
    };
    is_function
        && script.semantic.nodes().ancestor_kinds(declaration.id()).all(|kind| {
            matches!(kind, AstKind::Program(_) | AstKind::VariableDeclaration(_)) || is_export(kind)
        })
}

/// Whether nothing but an export, or the function itself, refers to a function.
fn is_unused(script: &Script, symbol: SymbolId) -> bool {
    let nodes = script.semantic.nodes();
    let declaration = script.semantic.symbol_declaration(symbol).span();
    script.semantic.symbol_references(symbol).map(|it| it.node_id()).all(|node| {
        declaration.contains_inclusive(nodes.kind(node).span())
            || is_export(nodes.parent_kind(node))
    })
}

fn is_export(kind: AstKind) -> bool {
    matches!(
        kind,
        AstKind::ExportDeclaration(_)
            | AstKind::ExportDefaultDeclaration(_)
            | AstKind::ExportSpecifier(_)
    )
}

fn has_top_level_return(script: &Script) -> bool {
    // Nodes come in source order, so those of a function follow it and end with it.
    let mut function_end = 0;
    script.semantic.nodes().iter().any(|node| {
        if node.kind().is_function_like() {
            function_end = function_end.max(node.span().end);
        }
        matches!(node.kind(), AstKind::ReturnStatement(it) if it.span.start >= function_end)
    })
}
