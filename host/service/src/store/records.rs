//! Reads runs back: a row for a list, and the whole journal for one run.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use fuelcell::{Account, ErrorCode, Journal, PendingReason, Report, RunError};
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, FromRow, Row};

use super::{Scope, Store};
use crate::{Error, Result};

const MAX_LISTED_CALLS: usize = 10;
/// The columns of a summary: all but `tools`, which can be large.
const COLUMNS: &str = "id, owner, owner_name, fleet, session, request_hash, headline, started, \
                       holder, epoch, failure, status, code, updated, records, bytes, calls, pending";

/// Where a run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It goes on by itself.
    Running,
    /// It waits for a ruling.
    Paused,
    /// Its process stopped, and no other has taken it up yet.
    Interrupted,
    /// It gave a value.
    Succeeded,
    /// It ended with an error, which a cancel is too.
    Failed,
}

/// A run in a list.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// 32 hex digits.
    pub run_id: String,
    pub status: Status,
    /// The code of its error, if it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<ErrorCode>,
    /// The name of the token that started it. For a run of `fuelcell mcp` it is USER@MACHINE.
    pub owner: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The start of the script, on one line.
    pub headline: String,
    /// In milliseconds since the Unix epoch.
    pub started: u64,
    /// The time of its last record.
    pub updated: u64,
    /// How many calls the script has asked for.
    pub call_count: u64,
    /// The first ten calls that wait for a ruling.
    pub pending: Vec<Listed>,
    #[serde(skip)]
    pub(crate) origin: Origin,
}

/// A pending call, without its arguments.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Listed {
    pub id: u32,
    pub tool: Arc<str>,
    pub reason: PendingReason,
}

/// Whose a run is, and what a process needs to take it up. The schema describes each field.
#[derive(Debug)]
pub(crate) struct Origin {
    pub owner: String,
    pub fleet: String,
    pub request_hash: Option<String>,
    pub holder: Option<String>,
    pub epoch: i64,
    pub failure: Option<RunError>,
    pub records: i64,
    pub bytes: i64,
}

/// The columns that follow from a run's account.
pub(crate) struct StatusColumns {
    pub status: Status,
    pub code: Option<String>,
    pub calls: i64,
    pub asks: i64,
    pub pending: String,
}

/// All that is kept of a run.
pub struct Record {
    pub summary: Summary,
    pub journal: Journal,
    pub account: Account,
}

/// Which runs to list. The newest come first.
#[derive(Default)]
pub struct Filter {
    pub scope: Scope,
    pub status: Option<Status>,
    /// Only the runs with a call that waits for a person.
    pub asks: bool,
    /// The cursor that came with the page before.
    pub after: Option<String>,
    pub limit: u32,
}

impl Status {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed)
    }

    /// The status of a run that has ended or waits in this process.
    pub(crate) fn of(report: &Report) -> Self {
        match report.success {
            true => Self::Succeeded,
            false if report.error.is_some() => Self::Failed,
            false if report.pending.is_empty() => Self::Interrupted,
            false => Self::Paused,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Status {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}

impl StatusColumns {
    pub fn of(account: &Account) -> Self {
        let (status, code) = match account.verdict() {
            Some(Ok(_)) => (Status::Succeeded, None),
            Some(Err(error)) => (Status::Failed, Some(error.code.to_string())),
            None if account.is_waiting() => (Status::Paused, None),
            None => (Status::Running, None),
        };
        let pending = account.pending();
        let asks = pending.iter().filter(|call| call.reason != PendingReason::Deferred).count();
        let listed = pending.into_iter().take(MAX_LISTED_CALLS);
        let listed =
            listed.map(|call| Listed { id: call.id, tool: call.tool, reason: call.reason });
        let pending = serde_json::to_string(&Vec::from_iter(listed)).expect("it is JSON");
        Self { status, code, calls: account.calls().len() as i64, asks: asks as i64, pending }
    }
}

impl Record {
    /// The report so far, without what only a replay gives.
    pub fn report(&self) -> Report {
        let mut report = self.account.report();
        self.summary.origin.failure.clone().into_iter().for_each(|error| report.fail(error));
        report
    }
}

impl FromRow<'_, AnyRow> for Summary {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        fn json<T: DeserializeOwned>(text: String) -> sqlx::Result<T> {
            serde_json::from_str(&text).map_err(sqlx::Error::decode)
        }
        let text = |column| row.try_get::<Option<String>, _>(column);
        let number = |column| row.try_get::<i64, _>(column);
        let holder = text("holder")?;
        let status = row.try_get::<String, _>("status")?.parse().map_err(sqlx::Error::decode)?;
        Ok(Self {
            run_id: row.try_get("id")?,
            status: if status == Status::Running && holder.is_none() {
                Status::Interrupted
            } else {
                status
            },
            // A later release may have codes that this one lacks.
            code: text("code")?.and_then(|code| serde_json::from_value(code.into()).ok()),
            owner: row.try_get("owner_name")?,
            session: text("session")?,
            headline: row.try_get("headline")?,
            started: number("started")? as u64,
            updated: number("updated")? as u64,
            call_count: number("calls")? as u64,
            pending: json(row.try_get("pending")?)?,
            origin: Origin {
                owner: row.try_get("owner")?,
                fleet: row.try_get("fleet")?,
                request_hash: text("request_hash")?,
                holder,
                epoch: number("epoch")?,
                failure: text("failure")?.map(json).transpose()?,
                records: number("records")?,
                bytes: number("bytes")?,
            },
        })
    }
}

impl Store {
    /// Gives some runs, and if there are more the cursor that leads to them.
    pub async fn page(&self, filter: Filter) -> Result<(Vec<Summary>, Option<String>)> {
        let read_cursor = |cursor: &str| {
            let (started, id) = cursor.split_once('-').filter(|(_, id)| is_run_id(id))?;
            Some((started.parse::<i64>().ok()?, id.to_owned()))
        };
        let (started, id) = match &filter.after {
            Some(cursor) => read_cursor(cursor)
                .ok_or_else(|| Error::Invalid("`after` is not the `next` of a list".into()))?,
            None => (i64::MAX, String::new()),
        };
        let status = match filter.status {
            None => "",
            Some(Status::Running) => "AND status = 'running' AND holder IS NOT NULL",
            Some(Status::Interrupted) => "AND status = 'running' AND holder IS NULL",
            Some(Status::Paused) => "AND status = 'paused'",
            Some(Status::Succeeded) => "AND status = 'succeeded'",
            Some(Status::Failed) => "AND status = 'failed'",
        };
        let asks = if filter.asks { "AND asks > 0" } else { "" };
        let (is_own, owner) = filter.scope.condition(4);
        let sql = format!(
            "SELECT {COLUMNS} FROM runs WHERE (started, id) < ($1, $2) {status} {asks} {is_own}
             ORDER BY started DESC, id DESC LIMIT $3"
        );
        let select = sqlx::query_as(AssertSqlSafe(sql))
            .bind(started)
            .bind(id)
            .bind(i64::from(filter.limit) + 1);
        let select = owner.into_iter().fold(select, |select, id| select.bind(id));
        let mut runs: Vec<Summary> = select.fetch_all(&self.pool).await?;
        let has_more = runs.len() > filter.limit as usize;
        runs.truncate(filter.limit as usize);
        let next =
            runs.last().filter(|_| has_more).map(|run| format!("{}-{}", run.started, run.run_id));
        Ok((runs, next))
    }

    pub async fn summary(&self, id: &str) -> Result<Summary> {
        if !is_run_id(id) {
            return Err(Error::NoSuchRun);
        }
        let sql = AssertSqlSafe(format!("SELECT {COLUMNS} FROM runs WHERE id = $1"));
        sqlx::query_as(sql).bind(id).fetch_optional(&self.pool).await?.ok_or(Error::NoSuchRun)
    }

    pub(crate) async fn by_idempotency_key(
        &self,
        owner: &str,
        key: &str,
    ) -> Result<Option<Summary>> {
        let sql = format!("SELECT {COLUMNS} FROM runs WHERE owner = $1 AND idempotency_key = $2");
        Ok(sqlx::query_as(AssertSqlSafe(sql))
            .bind(owner)
            .bind(key)
            .fetch_optional(&self.pool)
            .await?)
    }

    /// The run as it stood when `summary` was read.
    pub async fn record(&self, summary: Summary) -> Result<Record> {
        let select = sqlx::query_scalar(
            "SELECT lines FROM journals WHERE run = $1 AND record < $2 ORDER BY record",
        );
        let appends: Vec<String> =
            select.bind(&summary.run_id).bind(summary.origin.records).fetch_all(&self.pool).await?;
        let text = self.put_back(&summary.run_id, appends.join("\n")).await?;
        let journal = Journal::from_lines(text.lines())?;
        let mut account = Account::of(&journal);
        if summary.status == Status::Interrupted {
            account.interrupt();
        }
        Ok(Record { summary, journal, account })
    }

    /// The description of the tools that the run's caller answers for.
    pub(crate) async fn callers_tools(&self, id: &str) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT tools FROM runs WHERE id = $1").bind(id);
        Ok(select.fetch_one(&self.pool).await?)
    }
}

fn is_run_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
