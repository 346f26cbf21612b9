//! Deletes what is old. A run that has not ended is never old.

use std::time::Duration;

use sqlx::AssertSqlSafe;

use super::{Scope, Store, millis, now};
use crate::Result;

impl Store {
    /// Deletes the runs of `scope` that ended more than `age` ago, or else those whose own time is
    /// up. Gives their number.
    pub async fn prune(&self, age: Option<Duration>, scope: &Scope) -> Result<u64> {
        let (is_old, time) = match age {
            None => ("expires <= $1", now()),
            Some(age) => {
                ("expires IS NOT NULL AND updated <= $1", now().saturating_sub(millis(age)))
            }
        };
        let (is_own, owner) = scope.condition(2);
        let mut pruned = 0;
        // Runs are deleted a few at a time, as SQLite lets nothing else be written meanwhile.
        loop {
            let delete = sqlx::query(AssertSqlSafe(format!(
                "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE {is_old} {is_own} LIMIT 1000)"
            )));
            let delete = owner.into_iter().fold(delete.bind(time), |delete, id| delete.bind(id));
            match delete.execute(&self.pool).await?.rows_affected() {
                0 => break,
                count => pruned += count,
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        for statement in [
            "DELETE FROM logins WHERE expires <= $1",
            "DELETE FROM mcp_sessions WHERE expires <= $1",
            "DELETE FROM sessions WHERE expires <= $1 AND (owner, name) NOT IN (
                 SELECT owner, session FROM runs WHERE status IN ('running', 'paused') AND session IS NOT NULL)",
        ] {
            sqlx::query(statement).bind(now()).execute(&self.pool).await?;
        }
        self.prune_shared_values().await?;
        Ok(pruned)
    }
}
