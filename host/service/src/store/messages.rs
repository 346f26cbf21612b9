//! Carries rulings and cancels to the process that has a run.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fuelcell::{PendingReason, Ruling};
use serde::{Deserialize, Serialize};

use super::{Backoff, Store, now};
use crate::abridged::Abridged;
use crate::secret::random;
use crate::{Error, Result};

/// A ruling or a cancel for a run. Its JSON is stored.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Rule { rulings: Vec<Ruling>, by: Option<String> },
    Cancel,
}

pub enum Delivery {
    /// The run took the message. It has a report if the message answered calls and the run paused
    /// again at once.
    Taken(Option<Box<Abridged>>),
    /// No process has come for the rulings, which stay for the next that has the run.
    Kept,
}

impl Store {
    /// Sends `message`, and waits up to `patience` for the run to take or refuse it.
    pub async fn send(&self, run: &str, message: &Message, patience: Duration) -> Result<Delivery> {
        let summary = self.summary(run).await?;
        match message {
            Message::Cancel if summary.status.has_ended() => return Ok(Delivery::Taken(None)),
            _ if summary.status.has_ended() => {
                return Err(Error::Conflict(Message::TOO_LATE.into()));
            }
            Message::Cancel
                if summary.origin.holder.is_none()
                    && self.cancel(run, summary.origin.epoch).await? =>
            {
                return Ok(Delivery::Taken(None));
            }
            _ => {}
        }
        let (id, began, mut backoff) = (random(), Instant::now(), Backoff::new());
        let insert =
            sqlx::query("INSERT INTO messages (id, run, sent, body) VALUES ($1, $2, $3, $4)");
        insert
            .bind(&id)
            .bind(run)
            .bind(now())
            .bind(serde_json::to_string(message)?)
            .execute(&self.pool)
            .await?;
        if self.is_shared() {
            sqlx::query("NOTIFY fuelcell").execute(&self.pool).await?;
        }
        loop {
            backoff.wait().await;
            let select = sqlx::query_as("SELECT taken, answer, report FROM messages WHERE id = $1")
                .bind(&id);
            let (taken, answer, report): (Option<i64>, Option<String>, Option<String>) =
                select.fetch_one(&self.pool).await?;
            match answer {
                Some(refusal) => {
                    sqlx::query("DELETE FROM messages WHERE id = $1")
                        .bind(&id)
                        .execute(&self.pool)
                        .await?;
                    return if refusal.is_empty() {
                        Ok(Delivery::Taken(report.and_then(|it| serde_json::from_str(&it).ok())))
                    } else {
                        Err(Error::Conflict(refusal))
                    };
                }
                None if taken.is_none() && began.elapsed() > patience => {
                    if let Some(delivery) = self.do_without_holder(run, &id, message).await? {
                        return Ok(delivery);
                    }
                }
                None if began.elapsed() > patience + ANSWER_TIME => {
                    let problem =
                        "the run's process did not say what became of this: look at the run again";
                    return Err(Error::Unavailable(problem.into()));
                }
                None => {}
            }
        }
    }

    /// Settles the message `id`, which no process has taken. On Postgres a dead process stays a
    /// run's holder until another frees it. Gives `None` if a process has taken the message after
    /// all.
    async fn do_without_holder(
        &self,
        run: &str,
        id: &str,
        message: &Message,
    ) -> Result<Option<Delivery>> {
        let withdraw = sqlx::query("DELETE FROM messages WHERE id = $1 AND taken IS NULL").bind(id);
        let Message::Rule { rulings, .. } = message else {
            // A cancel is applied here, since a kept one would arrive only after the run had gone
            // on.
            let summary = self.summary(run).await?;
            if !summary.status.has_ended() && !self.cancel(run, summary.origin.epoch).await? {
                return Ok(None);
            }
            withdraw.execute(&self.pool).await?;
            return Ok(Some(Delivery::Taken(None)));
        };
        // The first ruling on a call wins, so a second would be kept only to be refused unseen.
        let ruled = self.calls_with_kept_rulings(run, id).await?;
        match rulings.iter().find(|ruling| ruled.contains(&ruling.id)) {
            None => Ok(Some(Delivery::Kept)),
            Some(_) if withdraw.execute(&self.pool).await?.rows_affected() == 0 => Ok(None),
            Some(Ruling { id, .. }) => Err(Error::Conflict(format!(
                "a ruling on call {id} is already kept for the run's server: only a cancel of the run undoes it"
            ))),
        }
    }

    /// The calls that the run's waiting messages will settle, but for the message `except`.
    async fn calls_with_kept_rulings(&self, run: &str, except: &str) -> Result<BTreeSet<u32>> {
        let select = sqlx::query_scalar(
            "SELECT body FROM messages WHERE run = $1 AND id <> $2 AND taken IS NULL",
        );
        let bodies: Vec<String> = select.bind(run).bind(except).fetch_all(&self.pool).await?;
        let kept =
            Vec::from_iter(bodies.iter().flat_map(|body| match serde_json::from_str(body) {
                Ok(Message::Rule { rulings, .. }) => rulings,
                _ => Vec::new(),
            }));
        let mut ids = BTreeSet::from_iter(kept.iter().map(|ruling| ruling.id));
        // An approval for a tool covers its other waiting calls too.
        let wide = BTreeSet::from_iter(kept.iter().filter(|it| it.for_tool).map(|it| it.id));
        if !wide.is_empty() {
            let pending = self.record(self.summary(run).await?).await?.account.pending();
            let approved = pending.iter().filter(|call| wide.contains(&call.id));
            let tools = BTreeSet::from_iter(approved.map(|call| &call.tool));
            let asks = pending.iter().filter(|call| call.reason == PendingReason::Ask);
            ids.extend(asks.filter(|call| tools.contains(&call.tool)).map(|call| call.id));
        }
        Ok(ids)
    }

    /// The runs with messages that `holder` has, or that nobody of `fleet` has.
    pub(crate) async fn runs_with_messages(
        &self,
        holder: &str,
        fleet: &str,
    ) -> Result<Vec<String>> {
        let select = sqlx::query_scalar(
            "SELECT DISTINCT run FROM messages WHERE taken IS NULL AND EXISTS (
                 SELECT 1 FROM runs WHERE runs.id = run AND (holder = $1 OR holder IS NULL AND fleet = $2))",
        );
        Ok(select.bind(holder).bind(fleet).fetch_all(&self.pool).await?)
    }

    /// Takes the run's waiting messages, each of which is given out once. If its taker then dies it
    /// is lost, and the call stays pending, whereas a second delivery could make a call that is in
    /// doubt twice.
    ///
    /// A message that this release cannot read is refused, and keeps none of the others back.
    pub(crate) async fn take_messages(&self, run: &str) -> Result<Vec<(String, Message)>> {
        let select = sqlx::query_as(
            "SELECT id, body FROM messages WHERE run = $1 AND taken IS NULL ORDER BY sent, id",
        );
        let waiting: Vec<(String, String)> = select.bind(run).fetch_all(&self.pool).await?;
        let mut taken = Vec::new();
        for (id, body) in waiting {
            let message = serde_json::from_str(&body).map_err(|error| {
                tracing::warn!("a message for run {run} cannot be read: {error}");
                "the run's server is of an earlier release, which cannot read this"
            });
            let take = sqlx::query(
                "UPDATE messages SET taken = $1, answer = $2 WHERE id = $3 AND taken IS NULL",
            );
            let take = take.bind(now()).bind(message.as_ref().err().copied()).bind(&id);
            if take.execute(&self.pool).await?.rows_affected() > 0 {
                taken.extend(message.map(|message| (id, message)));
            }
        }
        Ok(taken)
    }

    pub(crate) async fn answer(
        &self,
        message: &str,
        result: Result<Option<Abridged>>,
    ) -> Result<()> {
        let (refusal, report) = match result {
            Ok(report) => (String::new(), report.as_ref().map(serde_json::to_string).transpose()?),
            Err(error) => (error.to_string().replace('\0', ""), None),
        };
        let update = sqlx::query("UPDATE messages SET answer = $1, report = $2 WHERE id = $3");
        Ok(update.bind(refusal).bind(report).bind(message).execute(&self.pool).await.map(drop)?)
    }
}

/// How long a run has to answer a message that it has taken. One that has parked is replayed first.
const ANSWER_TIME: Duration = Duration::from_secs(20);

impl Message {
    pub(crate) const TOO_LATE: &str = "no call is pending: the run has ended";
}
