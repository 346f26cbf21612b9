//! A server's list of tools, read so that one faulty tool or cursor does not spoil it.

use std::collections::HashSet;

use rmcp::model::{ClientRequest, ListToolsRequest, PaginatedRequestParams};
use rmcp::{Peer, RoleClient, ServiceError};

use super::headers::Mirrored;
use super::wire::{Exchange, Reply, Wire};
use crate::tokens::{count_values, fields, items, string};

const MAX_PAGES: usize = 10_000;
const MAX_TOOLS: usize = 50_000;
const MAX_BYTES: usize = 32 << 20;
/// Schemas are parsed, so their values cost more than their bytes.
const MAX_VALUES: usize = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub(super) enum ListError {
    #[error("they take more than 32 MiB, 1,000,000 values, 50,000 tools or 10,000 pages")]
    TooLong,
    #[error(transparent)]
    Failed(#[from] ServiceError),
}

/// A tool as its server lists it, less each field of the wrong type.
pub(super) struct Listed {
    pub name: String,
    pub description: Option<String>,
    /// The text of an object, as is the output schema.
    pub input_schema: String,
    pub output_schema: Option<String>,
    pub is_read_only: bool,
    pub is_idempotent: bool,
    pub is_destructive: bool,
    pub mirrored: Mirrored,
}

pub(super) async fn all(wire: &Wire, peer: &Peer<RoleClient>) -> Result<Vec<Listed>, ListError> {
    let (mut tools, mut seen, mut cursor) = (Vec::new(), HashSet::new(), None);
    let (mut bytes, mut values) = (0, 0);
    while seen.len() < MAX_PAGES {
        let Reply::Whole(page) = page(wire, peer, cursor).await? else { break };
        (bytes, values) = (bytes + page.len(), values + count_values(&page));
        if bytes > MAX_BYTES || values > MAX_VALUES {
            break;
        }
        let [listed, next] = fields(&page, ["tools", "nextCursor"]);
        let listed =
            listed.filter(|it| it.starts_with('[')).ok_or(ServiceError::UnexpectedResponse)?;
        tools.extend(items(listed).filter_map(read_tool).take(MAX_TOOLS + 1));
        if tools.len() > MAX_TOOLS {
            break;
        }
        let next = next.and_then(string).map(String::from);
        cursor = next.filter(|next| !next.is_empty() && seen.insert(next.clone()));
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err(ListError::TooLong)
}

pub(super) async fn page(
    wire: &Wire,
    peer: &Peer<RoleClient>,
    cursor: Option<String>,
) -> Result<Reply, ServiceError> {
    let request =
        ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
    wire.request(peer, ClientRequest::ListToolsRequest(request), Exchange::new(MAX_BYTES)).await
}

/// A tool whose hints cannot be read needs consent.
fn read_tool(tool: &str) -> Option<Listed> {
    let [name, title, description, input, output, hints] = fields(
        tool,
        ["name", "title", "description", "inputSchema", "outputSchema", "annotations"],
    );
    let [read_only, idempotent, destructive] =
        fields(hints.unwrap_or_default(), ["readOnlyHint", "idempotentHint", "destructiveHint"]);
    let is_read_only = read_only == Some("true");
    let object = |json: Option<&str>| json.filter(|json| json.starts_with('{')).map(String::from);
    Some(Listed {
        name: string(name?)?.into(),
        description: description.and_then(string).or(title.and_then(string)).map(Into::into),
        input_schema: object(input).unwrap_or("{}".into()),
        output_schema: object(output),
        is_read_only,
        is_idempotent: is_read_only || idempotent == Some("true"),
        is_destructive: !is_read_only && destructive != Some("false"),
        mirrored: Mirrored::default(),
    })
}
