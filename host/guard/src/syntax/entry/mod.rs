//! Decides where a script's value comes from.

mod declarations;
mod exports;

use oxc::{
    ast::{
        AstKind,
        ast::{Declaration, Expression, PropertyKey, Statement},
    },
    semantic::SymbolId,
    span::{GetSpan, Span},
};

pub(super) use declarations::function_named_by;
pub(crate) use declarations::unused_declarations;

use super::Script;
use crate::{Issue, Refusal, RefusalKind};
use declarations::{is_callable, is_exported, is_function, is_unused};

/// The usual names of an entry function, besides `main`.
const ENTRY_NAMES: [&str; 4] = ["default", "execute", "handler", "run"];

/// Where a script's value comes from.
#[derive(Clone, Copy)]
pub(crate) enum Entry<'a> {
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
    /// A method of the default export, which is held as for `Export`.
    Method { object: Option<SymbolId>, key: &'a PropertyKey<'a>, function: Span },
}

impl<'a> Entry<'a> {
    pub(super) fn of(script: &Script<'a>) -> Result<Self, Refusal> {
        if let Some(entry) = exports::default_entry(script)? {
            return Ok(entry);
        }
        let last = last_statement(script).and_then(|statement| match statement {
            Statement::ExpressionStatement(it) => Some(it),
            _ => None,
        });
        if let Some(function) = uncalled_function(script, last.map_or(0, |it| it.span.start)) {
            return Ok(Self::Function(function));
        }
        Ok(match (last, script.program.directives.last()) {
            (Some(it), _) if is_callable(&it.expression) => Self::Literal(it.expression.span()),
            (Some(it), _) if exports::is_only_an_entry(script, &it.expression) => {
                return Err(ambiguous_entry(
                    script,
                    it.span,
                    "the script ends with an object of functions, and calls none",
                ));
            }
            (Some(it), _) if !is_timer(script, &it.expression) => Self::Value(it.span),
            // A script that is only a string parses as a directive, and is a value all the same.
            (None, Some(it)) if !it.is_use_strict() && last_statement(script).is_none() => {
                Self::Value(it.span)
            }
            _ => Self::Body,
        })
    }
}

/// The last statement that does something where it stands.
pub(super) fn last_statement<'a>(script: &Script<'a>) -> Option<&'a Statement<'a>> {
    script.program.body.iter().rfind(|statement| !is_hoisted_or_empty(statement))
}

/// Whether a statement does nothing where it stands, as a function declaration or an export list.
pub(super) fn is_hoisted_or_empty(statement: &Statement) -> bool {
    match statement {
        Statement::ExportDeclaration(it) => {
            matches!(it.declaration, Declaration::FunctionDeclaration(_))
        }
        Statement::EmptyStatement(_)
        | Statement::ExportDefaultDeclaration(_)
        | Statement::ExportNamedDeclaration(_)
        | Statement::FunctionDeclaration(_) => true,
        _ => false,
    }
}

pub(super) fn is_entry_name(name: &str) -> bool {
    name == "main" || ENTRY_NAMES.contains(&name)
}

/// Of several functions, the one whose name says that it is the entry.
pub(super) fn by_name<'n, T: Copy>(functions: &[T], name: impl Fn(T) -> &'n str) -> Option<T> {
    let functions = functions.iter().copied();
    let mut named = functions.clone().filter(|&it| ENTRY_NAMES.contains(&name(it)));
    let sole = named.next().filter(|_| named.next().is_none());
    functions.clone().find(|&it| name(it) == "main").or(sole)
}

/// The function that the script leaves for its host to call. `last_expression` is where the
/// script's last expression starts.
fn uncalled_function(script: &Script, last_expression: u32) -> Option<SymbolId> {
    let scoping = script.semantic.scoping();
    let name = |symbol| scoping.symbol_name(symbol);
    let is_offered = |symbol| {
        name(symbol) == "main"
            || (scoping.symbol_span(symbol).start >= last_expression && is_exported(script, symbol))
    };
    let offered: Vec<_> = (ENTRY_NAMES.into_iter().chain(["main"]))
        .filter_map(|name| scoping.get_root_binding(name.into()))
        .filter(|&it| is_function(script, it) && is_unused(script, it) && is_offered(it))
        .collect();
    if let Some(function) = by_name(&offered, name) {
        return (!has_top_level_return(script)).then_some(function);
    }
    let mut unused = unused_declarations(script);
    unused.retain(|&symbol| is_function(script, symbol));
    if let [only] = unused[..] { Some(only) } else { by_name(&unused, name) }
}

/// Whether an expression sets a timer. A timer is set for its effect, so its handle is not the
/// script's value.
fn is_timer<'a>(script: &Script<'a>, expression: &Expression<'a>) -> bool {
    match expression.without_parentheses() {
        Expression::AwaitExpression(it) => is_timer(script, &it.argument),
        Expression::AssignmentExpression(it) => is_timer(script, &it.right),
        Expression::CallExpression(call) => match &call.callee {
            Expression::StaticMemberExpression(it)
                if matches!(it.property.name.as_str(), "ref" | "unref") =>
            {
                is_timer(script, &it.object)
            }
            callee => matches!(
                script.global_name(callee),
                Some("setImmediate" | "setInterval" | "setTimeout")
            ),
        },
        _ => false,
    }
}

fn ambiguous_entry(script: &Script, span: Span, message: &str) -> Refusal {
    Issue::error("AMBIGUOUS_ENTRY", message)
        .help("write the steps at the top level, or in `async function main()`, and `return` the result")
        .at(script.position(span))
        .refuse(RefusalKind::Syntax)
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
