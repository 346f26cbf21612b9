//! The tool list, which follows the servers behind it.

use std::time::Duration;

use fuelcell::{Agent, Definition};
use rmcp::model::{self, ToolAnnotations};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::timeout;

use super::{Context, GET_RESULT, Server};
use crate::client::Need;

/// How long a list waits for servers that are starting. Some clients give up after ten seconds.
const PATIENCE: Duration = Duration::from_secs(5);

/// The tools that one client was last given, or none if it never asked. A change of them is
/// announced.
#[derive(Default)]
pub(super) struct Offer(watch::Sender<Vec<model::Tool>>);

impl Offer {
    pub async fn list(&self, server: &Server) -> Vec<model::Tool> {
        let source = &server.source;
        _ = timeout(PATIENCE, source.servers.refresh(|_| Need::Listing)).await;
        let offer = tools(&source.agent_now(), server.has_left_a_run());
        self.0.send_if_modified(|offered| {
            offered.clone_from(&offer);
            false
        });
        offer
    }

    /// Waits for the servers in the background, and tells the client if its list is out of date.
    pub fn review(&self, server: &Server, context: &Context) {
        if self.0.borrow().is_empty() {
            return;
        }
        let (offered, source, has_left_a_run) =
            (self.0.clone(), server.source.clone(), server.has_left_a_run());
        // From protocol 2026-07-28, only a client that listens for changes may be told of them.
        let is_told = context.protocol_version().is_some_and(|version| version.has_initialize());
        let peer = context.peer.clone();
        tokio::spawn(async move {
            let now = tools(&source.agent_with(|_| Need::Changes).await, has_left_a_run);
            if offered.send_if_modified(|old| std::mem::replace(old, now) != *old) && is_told {
                _ = peer.notify_tool_list_changed().await;
            }
        });
    }

    pub fn changes(&self) -> watch::Receiver<Vec<model::Tool>> {
        self.0.subscribe()
    }
}

fn tools(agent: &Agent, has_left_a_run: bool) -> Vec<model::Tool> {
    let get_result = has_left_a_run.then(|| {
        let id =
            json!({ "type": "string", "description": "By default, the latest unfinished run" });
        let schema = [
            ("type", json!("object")),
            ("properties", json!({ "runId": id })),
            ("additionalProperties", json!(false)),
        ];
        let schema = serde_json::Map::from_iter(schema.map(|(key, value)| (key.into(), value)));
        let description =
            "Gives the result of a run that waited for approval, or says that it still waits.";
        model::Tool::new(GET_RESULT, description, schema)
    });
    agent.definitions().into_iter().map(tool).chain(get_result).collect()
}

fn tool(Definition { name, description, input_schema, .. }: Definition) -> model::Tool {
    let is_search = name == Agent::SEARCH_TOOLS;
    let tool = model::Tool::new(name, description, input_schema);
    if is_search { tool.annotate(ToolAnnotations::new().read_only(true)) } else { tool }
}
