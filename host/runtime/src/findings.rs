//! What the guard says of a script, as data.

use fuelcell_guard::{Issue, Prepared};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::RunError;

/// The outcome of [`SandboxBuilder::check`](crate::SandboxBuilder::check), for a front to pass on.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Findings {
    /// Whether a run would start.
    pub valid: bool,
    /// The errors and the warnings.
    pub issues: Vec<Issue>,
}

/// An error that names no issue in the script is passed on, and is not a finding.
impl TryFrom<Result<Prepared, Box<RunError>>> for Findings {
    type Error = Box<RunError>;

    fn try_from(checked: Result<Prepared, Box<RunError>>) -> Result<Self, Self::Error> {
        match checked {
            Ok(prepared) => Ok(Self { valid: true, issues: prepared.warnings }),
            Err(error) if error.issues.is_empty() => Err(error),
            Err(error) => Ok(Self { valid: false, issues: error.issues }),
        }
    }
}
