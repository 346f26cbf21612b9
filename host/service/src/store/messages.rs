//! Carries rulings and cancels to the process that has a run.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fuelcell::Ruling;
use serde::{Deserialize, Serialize};

use super::{Backend, Backoff, Store, now};
use crate::secret::random;
use crate::{Error, Result};

/// Its JSON is stored.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Rule { rulings: Vec<Ruling>, by: Option<String> },
    Cancel,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Taken,
    /// No process has come for the message, which stays for the next that has the run.
    Kept,
}

impl Store {
    /// Sends `message`, and waits up to `patience` for the run to take or refuse it.
    pub async fn send(&self, run: &str, message: &Message, patience: Duration) -> Result<Delivery> {
        let summary = self.summary(run).await?;
        match message {
            Message::Cancel if summary.status.has_ended() => return Ok(Delivery::Taken),
            _ if summary.status.has_ended() => {
                return Err(Error::Conflict(Message::TOO_LATE.into()));
            }
            Message::Cancel
                if summary.origin.holder.is_none()
                    && self.cancel(run, summary.origin.epoch).await? =>
            {
                return Ok(Delivery::Taken);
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
        if let Backend::Postgres { .. } = *self.backend {
            sqlx::query("NOTIFY fuelcell").execute(&self.pool).await?;
        }
        loop {
            backoff.wait().await;
            let select =
                sqlx::query_as("SELECT taken, answer FROM messages WHERE id = $1").bind(&id);
            let (taken, answer): (Option<i64>, Option<String>) =
                select.fetch_one(&self.pool).await?;
            match answer {
                Some(refusal) => {
                    sqlx::query("DELETE FROM messages WHERE id = $1")
                        .bind(&id)
                        .execute(&self.pool)
                        .await?;
                    return if refusal.is_empty() {
                        Ok(Delivery::Taken)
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
            if let Message::Rule { rulings: kept, .. } = serde_json::from_str(&body)?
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
    pub(crate) async fn take_messages(&self, run: &str) -> Result<Vec<(String, Message)>> {
        let take = sqlx::query_as(
            "UPDATE messages SET taken = $1 WHERE run = $2 AND taken IS NULL RETURNING sent, id, body",
        );
        let mut taken: Vec<(i64, String, String)> =
            take.bind(now()).bind(run).fetch_all(&self.pool).await?;
        taken.sort();
        taken.into_iter().map(|(_, id, body)| Ok((id, serde_json::from_str(&body)?))).collect()
    }

    pub(crate) async fn answer(&self, message: &str, result: Result<()>) -> Result<()> {
        let refusal =
            result.err().map(|error| error.to_string().replace('\0', "")).unwrap_or_default();
        let update = sqlx::query("UPDATE messages SET answer = $1 WHERE id = $2");
        Ok(update.bind(refusal).bind(message).execute(&self.pool).await.map(drop)?)
    }
}

/// A run that has parked is replayed before it takes a ruling.
const ANSWER_TIME: Duration = Duration::from_secs(20);

impl Message {
    pub(crate) const TOO_LATE: &str = "no call is pending: the run has ended";
}
