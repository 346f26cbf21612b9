//! What callers send.

use std::collections::{BTreeMap, BTreeSet};

use axum::body::{Bytes, to_bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use fuelcell::{Level, Limit, Ruling, Run, Sandbox};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Number;

use super::Problem;
use super::access::text;
use crate::runs::CallersTool;
use crate::{Error, Result, Status};

/// The limit on a body that is parsed into a tree, which takes many times its text.
pub(super) const MAX_TREE_BYTES: usize = 4 << 20;
const MAX_NAME_CHARS: usize = 200;

/// A script to run.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct NewRun {
    /// The script.
    #[schemars(example = "return 1 + 1")]
    code: String,
    /// The tools that the caller runs, besides those of the server.
    pub tools: Option<Vec<CallersTool>>,
    /// Names the state that `store` and `load` use. Each token has sessions of its own.
    #[schemars(length(min = 1, max = 200))]
    pub session: Option<String>,
    /// At most the server's level.
    level: Option<Level>,
    /// Each at most the server's.
    #[schemars(with = "Option<BTreeMap<Limit, u64>>")]
    limits: Option<BTreeMap<Limit, Number>>,
    /// The IANA name of the script's time zone.
    time_zone: Option<String>,
}

/// Rulings on pending calls. With none, the request only waits for the run.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Rulings {
    pub rulings: Vec<Ruling>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Paging {
    /// Only the runs that stand so.
    pub status: Option<Status>,
    /// At most this many runs: 50 by default.
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<u32>,
    /// The `next` of the page before.
    pub after: Option<String>,
}

impl NewRun {
    /// The run, less its tools and state.
    pub fn prepare(&self, sandbox: &Sandbox) -> Result<Run> {
        self.session.iter().try_for_each(|name| check_name("a session's name", name))?;
        let mut names = BTreeSet::new();
        for CallersTool { name, .. } in self.tools.iter().flatten() {
            check_name("a tool's name", name)?;
            if !names.insert(name) {
                return Err(Error::Invalid(format!("two tools are named `{name}`")));
            }
        }
        let (own, level) = (sandbox.level(), self.level.unwrap_or(sandbox.level()));
        if level as u8 > own as u8 {
            return Err(Error::Invalid(format!(
                "the server's level is {own}, and a request can only lower it"
            )));
        }
        let mut run = sandbox.run(&*self.code).level(level);
        for limit in Limit::ALL {
            let most = sandbox.limit(limit);
            match self.limits.as_ref().and_then(|limits| limits.get(&limit)) {
                Some(number) => {
                    let invalid = |problem: &str| Error::Invalid(format!("{limit}: {problem}"));
                    let value = Limit::parse_amount(&number.to_string()).map_err(invalid)?;
                    if value > most {
                        return Err(invalid(&format!(
                            "the server allows {most}, and a request can only lower that"
                        )));
                    }
                    run = run.limit(limit, value);
                }
                // The server's own limits would otherwise hold at every level.
                None if level != own => run = run.limit(limit, most.min(level.limit(limit))),
                None => {}
            }
        }
        Ok(self.time_zone.as_deref().into_iter().fold(run, Run::time_zone))
    }
}

pub(super) fn check_name(what: &str, name: &str) -> Result<()> {
    if (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && !name.chars().any(char::is_control) {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{what} has 1 to {MAX_NAME_CHARS} characters, and no control character"
    )))
}

/// Reads a body of up to `max` bytes. One whose declared length is over that is refused unread.
pub(super) async fn read_body(request: Request, max: usize) -> Result<Bytes, Problem> {
    let too_long =
        || Problem::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body may have {max} bytes"));
    let length =
        text(request.headers(), header::CONTENT_LENGTH).and_then(|it| it.parse::<usize>().ok());
    if length.is_some_and(|length| length > max) {
        return Err(too_long());
    }
    to_bytes(request.into_body(), max).await.map_err(|_| too_long())
}

/// Parses a JSON body of any content type. That is safe because another site's form cannot send a
/// bearer token.
pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii_start();
    if !body.starts_with(b"{") {
        return Err(Problem::new(
            StatusCode::BAD_REQUEST,
            "the body must be one JSON object, in UTF-8",
        ));
    }
    serde_json::from_slice(body).map_err(|error| Problem::new(StatusCode::BAD_REQUEST, error))
}
