//! One line of a batch.

use fuelcell::{ErrorCode, Json, RunError};
use serde::Deserialize;

use crate::canned::CannedTools;
use crate::input::{MAX_INPUT_BYTES, without_bom};

pub type Request = fuelcell::Request<CannedTools>;

/// A line that cannot be run, and its id if that much can be read.
pub struct BadLine {
    pub id: Option<Json>,
    pub error: Box<RunError>,
}

pub fn parse_request(line: &[u8], number: usize) -> Result<Request, BadLine> {
    #[derive(Deserialize)]
    struct IdOnly {
        id: Option<Json>,
    }

    let bad = |id, problem: String| {
        let message = format!("line {number} of the input: {problem}");
        BadLine { id, error: Box::new(RunError::new(ErrorCode::InvalidRequest, message)) }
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
