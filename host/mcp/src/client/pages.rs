//! A server's lists, read so that one faulty item or cursor does not spoil them.

use std::collections::HashSet;
use std::time::Duration;

use fuelcell::json_text::digest;
use rmcp::model::{
    ClientRequest, ListResourceTemplatesRequest, ListResourcesRequest, ListToolsRequest,
    PaginatedRequestParams,
};

use super::declared::Declared;
use super::exchange::{Details, Exchange, RequestFailure};
use super::headers::Mirrored;
use super::link::Link;
use crate::json_parts::{count_values, fields, items, string};

const MAX_PAGES: usize = 10_000;
const MAX_ITEMS: usize = 50_000;
const MAX_BYTES: usize = 32 << 20;
/// The most JSON values in a list. Schemas are parsed, so their values cost more than their bytes.
const MAX_VALUES: usize = 1_000_000;
const TOO_LONG: &str = "they take more than 32 MiB, 1,000,000 values, 50,000 items or 10,000 pages";

#[derive(Clone, Copy)]
pub(super) enum List {
    Tools,
    Resources,
    Templates,
}

/// A tool as its server lists it, less each field of the wrong type.
#[derive(Default, PartialEq)]
pub(super) struct Listed {
    pub name: String,
    pub description: Option<String>,
    /// The text of a JSON object, as is the output schema.
    pub input_schema: String,
    pub output_schema: Option<String>,
    pub declared: Declared,
    pub action: Action,
    pub is_read_only: bool,
    pub is_idempotent: bool,
    pub is_destructive: bool,
    pub mirrored: Mirrored,
}

/// What a call asks of the server.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Action {
    #[default]
    CallTool,
    ListResources,
    ReadResource,
}

impl List {
    fn key(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Resources => "resources",
            Self::Templates => "resourceTemplates",
        }
    }

    fn request(self, cursor: Option<String>) -> ClientRequest {
        let params = PaginatedRequestParams::default().with_cursor(cursor);
        match self {
            Self::Tools => ListToolsRequest::with_param(params).into(),
            Self::Resources => ListResourcesRequest::with_param(params).into(),
            Self::Templates => ListResourceTemplatesRequest::with_param(params).into(),
        }
    }

    /// Gives `take` each item, and returns how long the server says that all of them stay fresh.
    pub async fn read(
        self,
        link: &Link,
        mut take: impl FnMut(&str),
    ) -> Result<Option<Duration>, RequestFailure> {
        let (mut cursors, mut cursor, mut first_page) = (HashSet::new(), None::<String>, None);
        let (mut bytes, mut values, mut count, mut freshness) = (0, 0, 0, None);
        while cursors.len() < MAX_PAGES {
            // An empty cursor is a cursor like any other, but Go writes one where it means none.
            let may_be_over = cursor.as_deref() == Some("");
            let page = match link.request(self.request(cursor), Exchange::new(MAX_BYTES)).await {
                Err(RequestFailure::Error(_)) if may_be_over => return Ok(freshness),
                Err(RequestFailure::TooLong { .. }) => break,
                page => page?,
            };
            (bytes, values) = (bytes + page.len(), values + count_values(&page));
            let [listed, next, ttl] = fields(&page, [self.key(), "nextCursor", "ttlMs"]);
            // Go also writes an empty list as null.
            let listed = Some(listed.unwrap_or("[]")).filter(|it| it.starts_with('['));
            let listed =
                listed.ok_or(RequestFailure::unknown("they come as something else than a list"))?;
            let next = next.and_then(string).filter(|it| link.is_modern() || !it.is_empty());
            if next.is_some() && first_page.is_none() {
                first_page = Some(digest(listed, |_| ()));
            } else if may_be_over && first_page == Some(digest(listed, |_| ())) {
                return Ok(freshness);
            }
            count += items(listed).count();
            if bytes > MAX_BYTES || values > MAX_VALUES || count > MAX_ITEMS {
                break;
            }
            items(listed).for_each(&mut take);
            let ttl =
                ttl.and_then(|ms| ms.parse().ok()).map(|ms: f64| Duration::from_millis(ms as u64));
            freshness = freshness.into_iter().chain(ttl).min();
            cursor = next.map(String::from).filter(|next| cursors.insert(next.clone()));
            if cursor.is_none() {
                return Ok(freshness);
            }
        }
        Err(RequestFailure::Error(Details { message: TOO_LONG.into(), data: None }))
    }
}

impl Listed {
    /// Reads one tool of a list. If its hints cannot be read, it counts as destructive.
    pub fn read(tool: &str) -> Option<Self> {
        let [name, title, description, input, output, hints] = fields(
            tool,
            ["name", "title", "description", "inputSchema", "outputSchema", "annotations"],
        );
        let [read_only, idempotent, destructive] = fields(
            hints.unwrap_or_default(),
            ["readOnlyHint", "idempotentHint", "destructiveHint"],
        );
        let is_read_only = read_only == Some("true");
        let [input, output] = [input, output].map(|it| it.filter(|json| json.starts_with('{')));
        Some(Self {
            name: string(name?)?.into(),
            description: description.and_then(string).or(title.and_then(string)).map(Into::into),
            input_schema: input.unwrap_or("{}").into(),
            output_schema: output.map(Into::into),
            declared: Declared::of(output),
            is_read_only,
            is_idempotent: is_read_only || idempotent == Some("true"),
            is_destructive: !is_read_only && destructive != Some("false"),
            ..Self::default()
        })
    }
}
