//! The library, as a service that embeds it sees it.

mod agent;
mod endings;
mod errors;
mod fuel;
mod guest;
mod library;
mod limits;
mod members;
mod state;
mod sweep;
mod transparency;
mod values;

use std::time::Duration;

use fuelcell::{Call, Json, Report, Sandbox, SandboxBuilder, Tool, ToolError, Tools};

/// A sandbox with a few tools that behave in the ways that real ones do.
fn builder() -> SandboxBuilder {
    let tools = Tools::new()
        .with(Tool::raw("echo", |call: Call| async move { Ok(call.args().clone()) }))
        .tool("parse", |text: String| async move { Ok(text.parse::<Json>()?) })
        .tool("fail", || async { Err::<(), _>(ToolError::new("no such row")) })
        .tool("hang", std::future::pending::<Result<(), ToolError>>)
        .tool("sleep", |ms: u64| async move {
            tokio::time::sleep(Duration::from_millis(ms)).await;
            Ok(ms)
        });
    Sandbox::builder().tools(tools)
}

fn run(script: &str) -> Report {
    builder().build().unwrap().run(script).blocking()
}

/// The console lines, the calls, the warnings, then the value or the error's code.
fn transcript(report: &Report) -> String {
    let console = report.console.iter().map(|line| format!("log {}", line.text));
    let calls =
        report.calls.iter().map(|call| format!("{} {} {}", call.outcome, call.tool, call.args));
    let warnings = report.warnings.iter().map(|warning| format!("warning {}", warning.code));
    let end = match (&report.value, &report.error) {
        (Some(value), None) => format!("return {value}"),
        (None, Some(error)) => error.code.to_string(),
        _ => panic!("a report has a value or an error: {report:?}"),
    };
    console.chain(calls).chain(warnings).chain([end]).collect::<Vec<_>>().join(" | ")
}

#[track_caller]
fn check(script: &str, expected: &str) {
    assert_eq!(transcript(&run(script)), expected, "for: {script}");
}
