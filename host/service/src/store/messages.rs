//! Carries rulings and cancels to the process that has a run.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fuelcell::Ruling;
use serde::{Deserialize, Serialize};

use super::{Backoff, Store, now};
use crate::abridged::Abridged;
use crate::secret::random;
use crate::{Error, Result};

/// Its JSON is stored.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Rule { rulings: Vec<Ruling>, by: Option<String> },
    Cancel,
}

pub enum Delivery {
    /// With the report, if the message answered calls and the run paused again at once.
    Taken(Option<Box<Abridged>>),
    /// No process has come for the message, which stays for the next that has the run.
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
            Message::Rule { rulings, .. } if summary.origin.holder.is_none() => {
                self.check_unruled(run, rulings).await?;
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
                None if taken.is_none() && began.elapsed() > patience => return Ok(Delivery::Kept),
                None if began.elapsed() > patience + ANSWER_TIME => {
                    let problem =
                        "the run's process did not say what became of this: look at the run again";
                    return Err(Error::Unavailable(problem.into()));
                }
                None => {}
            }
        }
    }

    /// The first ruling on a call wins, so a second would be kept only to be refused unseen.
    async fn check_unruled(&self, run: &str, rulings: &[Ruling]) -> Result<()> {
        let ids = BTreeSet::from_iter(rulings.iter().map(|ruling| ruling.id));
        let select =
            sqlx::query_scalar("SELECT body FROM messages WHERE run = $1 AND taken IS NULL");
        let bodies: Vec<String> = select.bind(run).fetch_all(&self.pool).await?;
        for body in bodies {
            if let Ok(Message::Rule { rulings: kept, .. }) = serde_json::from_str(&body)
                && let Some(Ruling { id, .. }) = kept.iter().find(|it| ids.contains(&it.id))
            {
                return Err(Error::Conflict(format!(
                    "a ruling on call {id} is already kept for the run's server: only a cancel of the run undoes it"
                )));
            }
        }
        Ok(())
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

    /// Each message is given out once. If its taker then dies it is lost, and the call stays
    /// pending, whereas a second delivery could make a call that is in doubt twice.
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

/// A run that has parked is replayed before it takes a ruling.
const ANSWER_TIME: Duration = Duration::from_secs(20);

impl Message {
    pub(crate) const TOO_LATE: &str = "no call is pending: the run has ended";
}
