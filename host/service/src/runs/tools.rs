//! The tools that runs get: the server's, and those that a caller answers for.

use fuelcell::{CancellationToken, Run, Sandbox, Tool, ToolError, Tools};
use fuelcell_mcp::{Servers, Toolset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Result};

/// What a process runs scripts with.
pub struct RunSetup {
    pub sandbox: Sandbox,
    pub servers: Servers,
    /// The globs of the tools that need no consent.
    pub trusted: Vec<String>,
}

/// A tool that the caller runs. Its calls come as `pending`, with the reason `deferred`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct CallersTool {
    #[schemars(length(min = 1))]
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    /// A JSON Schema, against which each call's arguments are checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    input_schema: Option<Value>,
    /// A JSON Schema of the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    output_schema: Option<Value>,
}

impl From<CallersTool> for Tool {
    fn from(described: CallersTool) -> Self {
        // The tool is idempotent, because nobody hears of a call before it is pending, so one that
        // a crash cut short can be made again.
        let mut tool =
            Tool::raw(&described.name, |_| async { Err(ToolError::deferred()) }).idempotent();
        tool = described.description.into_iter().fold(tool, Tool::with_description);
        tool = described.input_schema.into_iter().fold(tool, Tool::with_input_schema);
        described.output_schema.into_iter().fold(tool, Tool::with_output_schema)
    }
}

impl RunSetup {
    /// Gives the run the servers' tools and the caller's, and the rule of consent.
    pub(super) async fn equip(&self, run: Run, callers: Vec<CallersTool>) -> Result<Run> {
        let toolset = Toolset { servers: Some(&self.servers), own: None, trusted: &self.trusted };
        let tools = toolset.gather(&self.sandbox, Some(&run), &CancellationToken::new()).await;
        // A misspelt restriction restricts nothing, so no script runs until it is mended.
        let tools = tools.map_err(|error| {
            Error::Unavailable(format!("the server's flags are faulty: {}", error.message))
        })?;
        let tools =
            callers.into_iter().map(Tool::from).fold(tools.unwrap_or_default(), Tools::with);
        Ok(run.tools(tools).consent(&self.trusted))
    }
}
