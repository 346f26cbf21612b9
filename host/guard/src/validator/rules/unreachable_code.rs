//! Finds code that can never run, which usually follows a misplaced `return`.

use oxc::{
    ast::{AstKind, ast::Statement},
    span::GetSpan,
};

use crate::{
    Context, Finding, Rule, Severity,
    syntax::{Entry, unused_declarations},
};

/// `unreachable-code`: finds a statement after `return`, `throw`, `break` or `continue`, or after an
/// `if` whose branches all leave, and a script that declares functions or classes and runs nothing. A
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
                statements.iter().skip_while(|statement| !always_exits(statement)).skip(1);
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
    let unused = unused_declarations(cx.script);
    let (Some(&first), Some(&last)) = (unused.first(), unused.last()) else { return };
    if !matches!(cx.script.entry(), Ok(Entry::Body)) {
        return;
    }
    let scoping = cx.semantic().scoping();
    let (name, other) = (scoping.symbol_name(last), scoping.symbol_name(first));
    let message = match first == last {
        true => format!("nothing runs: the script never uses `{name}`"),
        false => format!("nothing runs: the script uses neither `{other}` nor `{name}`"),
    };
    let help = "end the script with the call that starts the work, and `return` its result";
    cx.report(Finding::new("UNCALLED_FUNCTIONS", message).at(scoping.symbol_span(last)).help(help));
}

fn always_exits(statement: &Statement) -> bool {
    match statement {
        Statement::BlockStatement(block) => block.body.last().is_some_and(always_exits),
        Statement::IfStatement(it) => it
            .alternate
            .as_ref()
            .is_some_and(|alternate| always_exits(&it.consequent) && always_exits(alternate)),
        other => other.is_jump_statement(),
    }
}

/// Whether an unreachable statement is worth a warning. Hoisted declarations work from anywhere,
/// and a `break` after a `return` is only a habit.
fn is_meant_to_run(statement: &Statement) -> bool {
    match statement {
        Statement::FunctionDeclaration(_)
        | Statement::EmptyStatement(_)
        | Statement::BreakStatement(_) => false,
        Statement::VariableDeclaration(it) => !it.kind.is_var() || it.has_init(),
        other => !other.is_module_declaration(),
    }
}
