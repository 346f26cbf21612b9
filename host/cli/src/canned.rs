//! Tools that answer from a file, for tests and dry runs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use fuelcell::{Call, Json, Tool, ToolError, Tools};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub struct CannedTools(BTreeMap<String, Vec<Reply>>);

#[derive(Deserialize)]
#[serde(try_from = "ReplyFields")]
struct Reply {
    args: Option<Comparable>,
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

fn even_null<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(reader).map(Some)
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
        let args = fields.args.as_ref().map(Comparable::new).transpose()?;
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
    let args = compares.then(|| Comparable::new(call.args())).transpose()?;
    let Some(reply) = replies.iter().find(|reply| reply.args.is_none() || reply.args == args)
    else {
        return Err(ToolError::new(format!(
            "`{}` has no canned reply for {}",
            call.tool(),
            call.args()
        )));
    };
    if !reply.delay.is_zero() {
        tokio::time::sleep(reply.delay).await;
    }
    reply.answer.clone().map_err(ToolError::new)
}

/// JSON in which key order and spelling do not count, and every digit of an integer does.
#[derive(PartialEq)]
enum Comparable {
    Object(BTreeMap<String, Self>),
    Array(Vec<Self>),
    Number(String),
    Other(serde_json::Value),
}

impl Comparable {
    fn new(json: &Json) -> serde_json::Result<Self> {
        // This refuses what is too deep for the recursion below.
        json.to::<serde_json::Value>()?;
        Self::from_raw(json.to()?)
    }

    fn from_raw(raw: &RawValue) -> serde_json::Result<Self> {
        let text = raw.get();
        Ok(match text.as_bytes()[0] {
            b'{' => {
                let members =
                    serde_json::from_str::<BTreeMap<String, &RawValue>>(text)?.into_iter();
                let member = |(key, value)| Ok((key, Self::from_raw(value)?));
                Self::Object(members.map(member).collect::<serde_json::Result<_>>()?)
            }
            b'[' => {
                let items = serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter();
                Self::Array(items.map(Self::from_raw).collect::<Result<_, _>>()?)
            }
            b'-' | b'0'..=b'9' if text.contains(['.', 'e', 'E']) => {
                Self::Number(serde_json::from_str::<f64>(text)?.to_string())
            }
            b'-' | b'0'..=b'9' => Self::Number(text.into()),
            _ => Self::Other(serde_json::from_str(text)?),
        })
    }
}
