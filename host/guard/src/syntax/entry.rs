//! Decides where a script's value comes from.

use oxc::{
    ast::{
        AstKind,
        ast::{
            Argument, ExportDefaultDeclarationKind as Exported, Expression, ModuleExportName,
            Statement,
        },
    },
    semantic::SymbolId,
    span::{GetSpan, Span},
};

use super::Script;

pub(crate) enum Entry {
    /// The script returns by itself, or has no value.
    Body,
    /// The value is that of the expression statement here.
    Value(Span),
    /// The expression statement here is a function to call.
    Literal(Span),
    /// A function that the script defines and never calls.
    Function(SymbolId),
    /// A default export, to call if it is a function. Holds its name, if it is exported by name.
    Export(Option<SymbolId>),
}

impl Entry {
    pub fn of(script: &Script) -> Self {
        if let Some(entry) = default_export(script) {
            return entry;
        }
        if let Some(main) = script.semantic.scoping().get_root_binding("main".into())
            && is_function(script, main)
            && is_unused(script, main)
            && !has_top_level_return(script)
        {
            return Self::Function(main);
        }
        if let [only] = idle_functions(script)[..] {
            return Self::Function(only);
        }
        let mut statements = script.program.body.iter().filter(|it| !is_inert(it));
        match statements.rfind(|it| !matches!(it, Statement::FunctionDeclaration(_))) {
            Some(Statement::ExpressionStatement(it)) if is_callable(&it.expression) => {
                Self::Literal(it.expression.span())
            }
            Some(Statement::ExpressionStatement(it)) => Self::Value(it.span),
            Some(_) => Self::Body,
            // A script that is only a string parses as a directive, and is a value all the same.
            None => match script.program.directives.last() {
                Some(last) if !last.is_use_strict() => Self::Value(last.span),
                _ => Self::Body,
            },
        }
    }
}

/// The functions that nothing refers to, in a script that only declares things and so does nothing.
pub(crate) fn idle_functions(script: &Script) -> Vec<SymbolId> {
    if !script.program.body.iter().all(only_declares) {
        return Vec::new();
    }
    let scoping = script.semantic.scoping();
    let mut idle: Vec<_> = (scoping.iter_bindings_in(scoping.root_scope_id()))
        .filter(|&symbol| is_function(script, symbol) && is_unused(script, symbol))
        .collect();
    if !idle.is_empty() && starts_work(script) {
        idle.clear();
    }
    idle.sort_unstable_by_key(|&symbol| scoping.symbol_span(symbol).start);
    idle
}

fn only_declares(statement: &Statement) -> bool {
    match statement {
        // A namespace has become `(function (_N) {…})(N || (N = {}))`.
        Statement::ExpressionStatement(it) => {
            let Expression::CallExpression(call) = &it.expression else { return false };
            let [Argument::LogicalExpression(object)] = &call.arguments[..] else { return false };
            is_callable(&call.callee)
                && matches!(object.right.without_parentheses(), Expression::AssignmentExpression(_))
        }
        _ => statement.is_declaration() || statement.is_module_declaration() || is_inert(statement),
    }
}

/// Whether the top level awaits or starts something, by itself or in a callback that it passes.
fn starts_work(script: &Script) -> bool {
    let (mut function_end, mut call_end) = (0, 0);
    script.semantic.nodes().iter().any(|node| {
        let span = node.span();
        let is_top_level = span.start >= function_end;
        match node.kind() {
            AstKind::AwaitExpression(_) => return is_top_level,
            AstKind::CallExpression(call) if is_top_level || span.start < call_end => {
                call_end = call_end.max(span.end);
                return script.is_async(&call.callee);
            }
            kind if kind.is_function_like() => function_end = function_end.max(span.end),
            _ => {}
        }
        false
    })
}

fn default_export(script: &Script) -> Option<Entry> {
    let call = |symbol| is_unused(script, symbol).then_some(Entry::Function(symbol));
    script.program.body.iter().find_map(|statement| match statement {
        Statement::ExportDefaultDeclaration(it) => {
            let named = match &it.declaration {
                Exported::ClassDeclaration(_) => return None,
                Exported::FunctionDeclaration(it) => it.id.as_ref().map(|id| id.symbol_id()),
                Exported::Identifier(it) => script.symbol(it).filter(|&it| is_function(script, it)),
                _ => None,
            };
            named.map_or(Some(Entry::Export(None)), call)
        }
        Statement::ExportNamedDeclaration(it) => {
            let default = it.specifiers.iter().find(|it| it.exported.name() == "default")?;
            let ModuleExportName::IdentifierReference(local) = &default.local else { return None };
            let symbol = script.symbol(local)?;
            match script.semantic.scoping().symbol_flags(symbol).is_class() {
                true => None,
                false if is_function(script, symbol) => call(symbol),
                false => Some(Entry::Export(Some(symbol))),
            }
        }
        _ => None,
    })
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
pub(super) fn is_function(script: &Script, symbol: SymbolId) -> bool {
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
