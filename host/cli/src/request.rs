//! One line of a batch.

use std::collections::BTreeMap;

use fuelcell::{ErrorCode, Json, Level, Limit, RunError};
use serde::Deserialize;

use crate::canned::CannedTools;
use crate::input::{MAX_INPUT_BYTES, without_bom};
use crate::limits::parse_amount;

/// A misspelt field is refused, as the run would otherwise go ahead without its limits.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub(crate) id: Option<Json>,
    pub(crate) code: String,
    pub(crate) level: Option<Level>,
    pub(crate) limits: Option<BTreeMap<Limit, Amount>>,
    pub(crate) tools: Option<CannedTools>,
    pub(crate) seed: Option<u64>,
}

#[derive(Deserialize)]
#[serde(try_from = "serde_json::Number")]
pub(crate) struct Amount(pub u64);

/// A line that cannot be run, and its id if that much can be read.
pub struct BadLine {
    pub id: Option<Json>,
    pub error: Box<RunError>,
}

impl Request {
    pub fn parse(line: &[u8], number: usize) -> Result<Self, BadLine> {
        #[derive(Deserialize)]
        struct IdOnly {
            id: Option<Json>,
        }

        let bad = |id, problem: String| {
            let error = RunError::new(
                ErrorCode::InvalidRequest,
                format!("line {number} of the input: {problem}"),
            );
            BadLine { id, error: Box::new(error) }
        };
        if line.len() as u64 > MAX_INPUT_BYTES {
            return Err(bad(None, format!("it is longer than {} MiB", MAX_INPUT_BYTES >> 20)));
        }
        let text = str::from_utf8(line).map_err(|_| bad(None, "it is not UTF-8".into()))?;
        let text = without_bom(text).trim_ascii();
        if !text.starts_with('{') {
            return Err(bad(
                None,
                r#"expected one JSON object, such as {"id": 1, "code": "…"}"#.into(),
            ));
        }
        serde_json::from_str(text).map_err(|error| {
            let id = serde_json::from_str(text).ok().and_then(|line: IdOnly| line.id);
            bad(id, error.to_string().replace(" at line 1 column ", " at column "))
        })
    }
}

impl TryFrom<serde_json::Number> for Amount {
    type Error = anyhow::Error;

    fn try_from(number: serde_json::Number) -> anyhow::Result<Self> {
        parse_amount(&number.to_string()).map(Self)
    }
}
