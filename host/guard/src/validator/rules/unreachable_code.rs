//! Code that can never run is usually a misplaced `return`.

use oxc::{
    ast::{AstKind, ast::Statement},
    span::GetSpan,
};

use crate::{
    Context, Finding, Rule, Severity,
    syntax::{Entry, idle_functions},
};

/// `unreachable-code`: finds a statement after `return`, `throw`, `break` or `continue`, or after an
/// `if` whose branches all leave, and a script that declares several functions and runs nothing. A
/// warning by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct UnreachableCode;

impl Rule for UnreachableCode {
    fn name(&self) -> &str {
        "unreachable-code"
    }

    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn check(&self, cx: &mut Context) {
        for node in cx.nodes() {
            let statements = match node.kind() {
                AstKind::Program(it) => &it.body,
                AstKind::BlockStatement(it) => &it.body,
                AstKind::FunctionBody(it) => &it.statements,
                AstKind::SwitchCase(it) => &it.consequent,
                _ => continue,
            };
            let mut after_exit =
                statements.iter().skip_while(|statement| !leaves(statement)).skip(1);
            if let Some(statement) = after_exit.find(|statement| is_meant_to_run(statement)) {
                let finding = Finding::new("UNREACHABLE_CODE", "this code never runs");
                cx.report(
                    finding
                        .at(statement.span())
                        .help("remove it, or move it above the statement that leaves"),
                );
            }
        }
        check_uncalled(cx);
    }
}

fn check_uncalled(cx: &mut Context) {
    if let [first, .., last] = idle_functions(cx.script)[..]
        && matches!(Entry::of(cx.script), Entry::Body)
    {
        let scoping = cx.semantic().scoping();
        let (name, other) = (scoping.symbol_name(last), scoping.symbol_name(first));
        let message = format!("nothing runs: the script calls neither `{other}` nor `{name}`");
        let help = format!("call one at the end, as in `return await {name}()`");
        let finding = Finding::new("UNCALLED_FUNCTIONS", message).help(help);
        cx.report(finding.at(scoping.symbol_span(last)));
    }
}

fn leaves(statement: &Statement) -> bool {
    match statement {
        Statement::BlockStatement(block) => block.body.last().is_some_and(leaves),
        Statement::IfStatement(it) => it
            .alternate
            .as_ref()
            .is_some_and(|alternate| leaves(&it.consequent) && leaves(alternate)),
        other => other.is_jump_statement(),
    }
}

/// Hoisted declarations work from anywhere, and a `break` after a `return` is only a habit.
fn is_meant_to_run(statement: &Statement) -> bool {
    match statement {
        Statement::FunctionDeclaration(_)
        | Statement::EmptyStatement(_)
        | Statement::BreakStatement(_) => false,
        Statement::VariableDeclaration(it) => !it.kind.is_var() || it.has_init(),
        other => !other.is_module_declaration(),
    }
}
