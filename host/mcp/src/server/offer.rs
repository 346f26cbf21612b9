//! The tool list, which follows the servers behind it.

use std::time::Duration;

use fuelcell::{Agent, Definition};
use rmcp::model::{self, ToolAnnotations};
use tokio::sync::watch;
use tokio::time::timeout;

use super::Context;
use crate::Source;
use crate::client::Need;

/// How long a list waits for servers that are starting. Some clients give up after ten seconds.
const PATIENCE: Duration = Duration::from_secs(5);

/// What one client was last told, or nothing if it never asked. A change of it is news to announce.
#[derive(Default)]
pub(super) struct Offer(watch::Sender<Vec<Definition>>);

impl Offer {
    pub async fn list(&self, source: &Source) -> Vec<model::Tool> {
        _ = timeout(PATIENCE, source.servers.refresh(|_| Need::Listing)).await;
        let definitions = source.agent_now().definitions();
        self.0.send_if_modified(|offered| {
            offered.clone_from(&definitions);
            false
        });
        definitions.into_iter().map(tool).collect()
    }

    /// Waits for the servers in the background, and tells the client if its list is out of date.
    pub fn review(&self, source: &Source, context: &Context) {
        if self.0.borrow().is_empty() {
            return;
        }
        let (offered, source) = (self.0.clone(), source.clone());
        // From protocol 2026-07-28, only a client that listens for changes may be told of them.
        let is_told = context.protocol_version().is_some_and(|version| version.has_initialize());
        let peer = context.peer.clone();
        tokio::spawn(async move {
            let now = source.agent_with(|_| Need::Changes).await.definitions();
            if offered.send_if_modified(|old| std::mem::replace(old, now) != *old) && is_told {
                _ = peer.notify_tool_list_changed().await;
            }
        });
    }

    pub fn changes(&self) -> watch::Receiver<Vec<Definition>> {
        self.0.subscribe()
    }
}

fn tool(Definition { name, description, input_schema, .. }: Definition) -> model::Tool {
    let is_search = name == Agent::SEARCH_TOOLS;
    let tool = model::Tool::new(name, description, input_schema);
    if is_search { tool.annotate(ToolAnnotations::new().read_only(true)) } else { tool }
}
