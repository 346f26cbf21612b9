//! A server's list of tools, read so that one faulty tool or cursor does not spoil it.

use std::collections::HashSet;

use rmcp::model::{ClientRequest, ListToolsRequest, PaginatedRequestParams, ServerResult, Tool};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};

/// Ends a list whose cursors never do.
const MAX_PAGES: usize = 10_000;

pub(super) async fn all(peer: &Peer<RoleClient>) -> Result<Vec<Tool>, ServiceError> {
    let (mut tools, mut seen, mut cursor) = (Vec::new(), HashSet::new(), None);
    while seen.len() < MAX_PAGES {
        let (more, next) = page(peer, cursor).await?;
        tools.extend(more);
        cursor = next.filter(|next| !next.is_empty() && seen.insert(next.clone()));
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err(ServiceError::UnexpectedResponse)
}

/// The tools at `cursor`, and the next cursor.
pub(super) async fn page(
    peer: &Peer<RoleClient>,
    cursor: Option<String>,
) -> Result<(Vec<Tool>, Option<String>), ServiceError> {
    let request =
        ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
    match peer.send_request(ClientRequest::ListToolsRequest(request)).await? {
        ServerResult::ListToolsResult(page) => Ok((page.tools, page.next_cursor)),
        ServerResult::CustomResult(page) => {
            let tools = page.0["tools"].as_array().ok_or(ServiceError::UnexpectedResponse)?;
            let next = page.0["nextCursor"].as_str().map(Into::into);
            Ok((tools.iter().filter_map(repair).collect(), next))
        }
        _ => Err(ServiceError::UnexpectedResponse),
    }
}

/// Leaves out each field of the wrong type. A tool that loses a hint this way needs consent.
fn repair(tool: &Value) -> Option<Tool> {
    let mut hints = tool["annotations"].as_object().cloned().unwrap_or_default();
    hints.retain(|name, hint| name.ends_with("Hint") && hint.is_boolean());
    let repaired = json!({
        "name": tool["name"],
        "title": tool["title"].as_str(),
        "description": tool["description"].as_str(),
        "inputSchema": tool["inputSchema"].as_object().cloned().unwrap_or_default(),
        "outputSchema": tool["outputSchema"].as_object(),
        "annotations": hints,
    });
    serde_json::from_value(repaired).ok()
}
