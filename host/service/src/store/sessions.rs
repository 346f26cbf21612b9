//! The states that runs share under a session's name.

use std::time::Duration;

use fuelcell::{RunError, State, Writes};
use sqlx::AnyConnection;

use super::{Store, after};
use crate::Result;

/// What a run stored, with the state that it started from.
pub(crate) struct StateWrite {
    pub owner: String,
    pub session: String,
    pub before: State,
    pub writes: Writes,
    pub max_bytes: u64,
}

impl StateWrite {
    /// Applies the writes to the session's state, and gives the reason if they are refused.
    pub(super) async fn apply(
        &self,
        connection: &mut AnyConnection,
        run: &str,
        expires: i64,
    ) -> sqlx::Result<Option<RunError>> {
        // The update locks the row, also where it is new.
        let lock = sqlx::query_as(
            "INSERT INTO sessions (owner, name, last_run, expires, bytes, state) VALUES ($1, $2, '', $3, 0, '{}')
             ON CONFLICT (owner, name) DO UPDATE SET expires = $3 RETURNING last_run, state",
        );
        let lock = lock.bind(&self.owner).bind(&self.session).bind(expires);
        let (last_run, text): (String, String) = lock.fetch_all(&mut *connection).await?.remove(0);
        // This run's writes are there already if a commit whose answer was lost is being tried
        // again.
        if last_run == run {
            return Ok(None);
        }
        let state: State = serde_json::from_str(&text).map_err(sqlx::Error::decode)?;
        let state = match state.merged(&self.before, &self.writes, self.max_bytes) {
            Ok(merged) => merged,
            Err(error) => return Ok(Some(*error)),
        };
        let text = serde_json::to_string(&state).expect("it is JSON");
        let update = sqlx::query(
            "UPDATE sessions SET last_run = $1, bytes = $2, state = $3 WHERE owner = $4 AND name = $5",
        );
        let update = update.bind(run).bind((text.len() + self.session.len()) as i64).bind(text);
        update.bind(&self.owner).bind(&self.session).execute(connection).await?;
        Ok(None)
    }
}

impl Store {
    /// Reads a session's state, and keeps the session for as long as a write would.
    pub(crate) async fn state(&self, owner: &str, session: &str, keep: Duration) -> Result<State> {
        let select =
            sqlx::query_as("SELECT expires, state FROM sessions WHERE owner = $1 AND name = $2");
        let found: Option<(i64, String)> =
            select.bind(owner).bind(session).fetch_optional(&self.pool).await?;
        let Some((expires, text)) = found else { return Ok(State::new()) };
        if expires < after(keep - keep / 100) {
            let renew =
                sqlx::query("UPDATE sessions SET expires = $1 WHERE owner = $2 AND name = $3");
            renew.bind(after(keep)).bind(owner).bind(session).execute(&self.pool).await?;
        }
        Ok(serde_json::from_str(&text)?)
    }
}
