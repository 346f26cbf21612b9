//! A server's tools as a script's, and what the script and its reader learn of each call.

use std::sync::Arc;

use fuelcell::{Call, Json, Limit, Tool, ToolError};
use tokio::time::timeout;

use super::declared::LIST_HELP;
use super::exchange::{Details, RequestFailure};
use super::pages::Listed;
use super::upstream::{MAX_TEXT_BYTES, Upstream};
use super::values::{self, Answer};

/// The most that a warning shows of what a server says beside a result.
const MAX_NOTE_BYTES: usize = 4 << 10;

impl Upstream {
    pub fn tools(self: &Arc<Self>) -> Vec<Tool> {
        let enabled = self.listed().into_iter().filter(|tool| self.definition.allows(&tool.name));
        enabled.map(|listed| self.tool(&listed)).collect()
    }

    fn tool(self: &Arc<Self>, listed: &Arc<Listed>) -> Tool {
        // A schema fails to parse only if it is nested too deeply.
        let schema = |text: &str| serde_json::from_str(text).unwrap_or(serde_json::json!({}));
        let (this, target) = (Arc::clone(self), Arc::clone(listed));
        let mut tool = Tool::raw(&format!("{}:{}", self.name(), listed.name), move |call| {
            Arc::clone(&this).call_in_time(Arc::clone(&target), call)
        })
        .with_lenient_input_schema(schema(&listed.input_schema));
        if let Some(description) = &listed.description {
            tool = tool.with_description(self.masked(description.clone()));
        }
        tool = match &listed.output_schema {
            Some(output) => tool.with_output_schema(schema(output)),
            None => tool.with_list_help(LIST_HELP),
        };
        if self.definition.asks(&listed.name, listed.is_read_only) {
            tool = tool.ask();
        }
        if listed.is_idempotent {
            tool = tool.idempotent();
        }
        if listed.is_destructive { tool.destructive() } else { tool }
    }

    /// Makes a call under its entry's own timeout.
    async fn call_in_time(
        self: Arc<Self>,
        tool: Arc<Listed>,
        call: Call,
    ) -> Result<Json, ToolError> {
        let Some(limit) = self.definition.call_timeout else {
            return self.call(&tool, &call).await;
        };
        timeout(limit, self.call(&tool, &call)).await.unwrap_or_else(|_| {
            Err(ToolError::unknown(format!(
                "the call passed its server's timeout of {limit:?}, and may have taken effect"
            )))
        })
    }

    /// Makes a call, which the server takes once at most. Dropping the future cancels the request.
    async fn call(&self, tool: &Listed, call: &Call) -> Result<Json, ToolError> {
        let (server, secrets) = (self.name(), &self.definition.secrets);
        values::check_arguments(call.args()).map_err(ToolError::new)?;
        let outcome = self.with_link(|link| async move {
            if self.is_restarted_for(call, &link) {
                let message = format!(
                    "the MCP server `{server}` was restarted, or has a new session: what it kept \
                     from earlier calls, such as an open page or a transaction, may be gone"
                );
                call.warn("SERVER_RESTARTED", message);
            }
            link.call(tool, call).await
        });
        let masker = Masker { upstream: self, call };
        match outcome.await.map_err(|reason| ToolError::new(self.failed(&reason).to_string()))? {
            Ok(Answer { value, note }) => {
                if let Some(note) = note.map(|text| masker.text(text)) {
                    let note = fuelcell::clip(&note, MAX_NOTE_BYTES);
                    call.warn(
                        "SERVER_NOTE",
                        format!("beside its result, `{}` said: {note}", call.tool()),
                    );
                }
                masker.value(value)
            }
            Err(RequestFailure::TooLong { bytes }) => Err(ToolError::too_large(bytes as u64)),
            Err(RequestFailure::Error(Details { message, data })) => {
                Err(masker.add_data(ToolError::new(masker.text(message)), data))
            }
            Err(RequestFailure::Unsent(reason)) => Err(ToolError::new(format!(
                "the MCP server `{server}` did not take the call: {}",
                secrets.mask_diagnostic(&reason)
            ))),
            Err(RequestFailure::Unknown(Details { message, data })) => {
                let error = ToolError::unknown(format!(
                    "the MCP server `{server}` gave no result, and the call may have taken effect: {}",
                    secrets.mask_diagnostic(&message)
                ));
                Err(masker.add_data(error, data))
            }
        }
    }
}

/// Keeps the server's secrets out of what one call gives.
struct Masker<'a> {
    upstream: &'a Upstream,
    call: &'a Call,
}

impl Masker<'_> {
    fn warn(&self) {
        let (server, tool) = (self.upstream.name(), self.call.tool());
        let message =
            format!("a secret of the MCP server `{server}` was redacted from what `{tool}` gave");
        self.call.warn("SECRET_REDACTED", message);
    }

    fn text(&self, text: String) -> String {
        let masked = self.upstream.definition.secrets.mask(&text, MAX_TEXT_BYTES);
        masked.inspect(|_| self.warn()).unwrap_or(text)
    }

    fn json(&self, json: &Json, max_bytes: usize) -> Option<String> {
        self.upstream.definition.secrets.mask_json(json.text(), max_bytes).inspect(|_| self.warn())
    }

    fn value(&self, value: Json) -> Result<Json, ToolError> {
        let max_bytes = self.call.limit(Limit::ValueBytes) as usize;
        let within = |text: &str| match text.len() {
            bytes if bytes > max_bytes => Err(ToolError::too_large(bytes as u64)),
            _ => Ok(()),
        };
        within(value.text())?;
        let Some(masked) = self.json(&value, max_bytes) else { return Ok(value) };
        within(&masked)?;
        let unfit = |_| ToolError::unknown("the call was made, but its result holds a secret");
        masked.try_into().map_err(unfit)
    }

    fn add_data(&self, error: ToolError, data: Option<Json>) -> ToolError {
        let masked =
            data.and_then(|data| match self.json(&data, data.text().len() + MAX_TEXT_BYTES) {
                Some(masked) => masked.try_into().ok(),
                None => Some(data),
            });
        masked.into_iter().fold(error, ToolError::with_data)
    }
}
