//! The evidence behind docs/security.md: scripts that try to get out, or to bring the host down.

mod boundary;
mod codec;
mod load;
mod memory;
mod policy;
mod recursion;

use fuelcell::{Call, ErrorCode, Report, Sandbox, SandboxBuilder, Tool, Tools};

/// Has the tool `echo`. Fuel ends a script that runs away, so a busy machine fails no test.
fn builder() -> SandboxBuilder {
    let echo = Tool::raw("echo", |call: Call| async move { Ok(call.args().clone()) });
    Sandbox::builder()
        .cache_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"))
        .timeout(std::time::Duration::from_secs(600))
        .tools(Tools::new().with(echo))
}

/// With only the wasm boundary in a script's way.
fn unguarded() -> SandboxBuilder {
    builder().validate(false).transform(false)
}

/// The value as JSON, or else the error.
fn outcome(report: &Report) -> String {
    match (&report.value, &report.error) {
        (Some(value), _) => value.to_string(),
        (None, Some(error)) => format!("{}: {}", error.code, error.message),
        (None, None) => "paused".into(),
    }
}

fn code(report: &Report) -> Option<ErrorCode> {
    report.error.as_ref().map(|error| error.code)
}

#[track_caller]
fn check(sandbox: &Sandbox, script: &str, expected: &str) {
    assert_eq!(outcome(&sandbox.run(script).blocking()), expected, "{script}");
}
