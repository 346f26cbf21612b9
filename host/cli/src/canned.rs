//! Tools that answer from a file, for tests and dry runs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use fuelcell::json_text::{digest, even_null};
use fuelcell::{Call, Json, Tool, ToolError, Tools};
use serde::Deserialize;

/// How much of a call's arguments an error repeats.
const MAX_QUOTED_BYTES: usize = 500;

#[derive(Deserialize)]
pub struct CannedTools(BTreeMap<String, Vec<Reply>>);

#[derive(Deserialize)]
#[serde(try_from = "ReplyFields")]
struct Reply {
    /// The digest of the arguments that this reply answers, if not all.
    args: Option<u128>,
    answer: Result<Json, String>,
    delay: Duration,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReplyFields {
    #[serde(default, deserialize_with = "even_null")]
    args: Option<Json>,
    result: Option<Json>,
    error: Option<String>,
    #[serde(default)]
    delay_ms: u32,
}

impl TryFrom<ReplyFields> for Reply {
    type Error = anyhow::Error;

    fn try_from(fields: ReplyFields) -> anyhow::Result<Self> {
        let answer = match (fields.result, fields.error) {
            (Some(_), Some(_)) => anyhow::bail!("a reply has a `result` or an `error`, not both"),
            (None, Some(message)) => Err(message),
            (Some(result), None) => Ok(result),
            (None, None) => Ok(Json::new(&())?),
        };
        let args = fields
            .args
            .map(|args| digest(args.text(), drop).context("`args` is nested too deeply"));
        let args = args.transpose()?;
        Ok(Self { args, answer, delay: Duration::from_millis(fields.delay_ms.into()) })
    }
}

impl From<CannedTools> for Tools {
    fn from(canned: CannedTools) -> Self {
        let tool = |(name, replies): (String, Vec<Reply>)| {
            let replies = Arc::new(replies);
            Tool::raw(&name, move |call| answer(Arc::clone(&replies), call))
        };
        canned.0.into_iter().map(tool).collect()
    }
}

async fn answer(replies: Arc<Vec<Reply>>, call: Call) -> Result<Json, ToolError> {
    let compares = replies.first().is_some_and(|reply| reply.args.is_some());
    let text = call.args().text();
    let args = compares.then(|| digest(text, drop)).flatten();
    let Some(reply) = replies.iter().find(|reply| reply.args.is_none() || reply.args == args)
    else {
        let (quoted, rest) = text.split_at(text.floor_char_boundary(MAX_QUOTED_BYTES));
        let cut = if rest.is_empty() { "" } else { "…" };
        return Err(ToolError::new(format!(
            "`{}` has no canned reply for {quoted}{cut}",
            call.tool()
        )));
    };
    if !reply.delay.is_zero() {
        tokio::time::sleep(reply.delay).await;
    }
    reply.answer.clone().map_err(ToolError::new)
}
