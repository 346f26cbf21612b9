//! Checking and rewriting a script, which need no engine and no event loop.

use fuelcell::Findings;
use fuelcell::guard::{Issue, Refusal, Transformed, Transformer};
use serde::Serialize;

use crate::options::Options;
use crate::{Result, read, write};

/// Gives the [`Findings`] of a sandbox with these options, less the tools of its MCP servers.
///
/// # Errors
/// If the options are faulty.
pub fn check(options: &str, script: &str) -> Result<String> {
    write(&Findings::try_from(read::<Options>(options)?.builder()?.check(script)?)?)
}

/// Gives `{"code": …}`, or `{"issues": […]}` for a script that is refused.
///
/// # Errors
/// If the [options](fuelcell::guard::TransformOptions) are faulty.
pub fn transform(options: &str, script: &str) -> Result<String> {
    write_transformed(Transformer::new(read(options)?)?.transform(script))
}

/// A transformer's outcome, as [`transform`] gives it.
///
/// # Errors
/// None in practice.
pub fn write_transformed(outcome: Result<Transformed, Refusal>) -> Result<String> {
    #[derive(Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Outcome {
        Code(String),
        Issues(Vec<Issue>),
    }
    write(&match outcome {
        Ok(transformed) => Outcome::Code(transformed.code),
        Err(refusal) => Outcome::Issues(refusal.issues),
    })
}
