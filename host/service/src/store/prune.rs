//! Deletes what is old. A run that has not ended is never old.

use std::time::Duration;

use super::{Store, millis, now};
use crate::Result;

impl Store {
    /// Deletes the runs that ended more than `age` ago, or else those whose own time is up. Gives
    /// their number.
    pub async fn prune(&self, age: Option<Duration>) -> Result<u64> {
        let (expired, ended) =
            age.map_or((now(), -1), |age| (-1, now().saturating_sub(millis(age))));
        let mut pruned = 0;
        // A few at a time, as SQLite lets nothing else be written meanwhile.
        loop {
            let delete = sqlx::query(
                "DELETE FROM runs WHERE id IN (SELECT id FROM runs
                     WHERE status IN ('succeeded', 'failed') AND (expires <= $1 OR updated <= $2) LIMIT 1000)",
            );
            match delete.bind(expired).bind(ended).execute(&self.pool).await?.rows_affected() {
                0 => break,
                count => pruned += count,
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        for statement in [
            "DELETE FROM logins WHERE expires <= $1",
            "DELETE FROM sessions WHERE expires <= $1 AND (owner, name) NOT IN (
                 SELECT owner, session FROM runs WHERE status IN ('running', 'paused') AND session IS NOT NULL)",
        ] {
            sqlx::query(statement).bind(now()).execute(&self.pool).await?;
        }
        let unused = "DELETE FROM shared_values WHERE NOT EXISTS (
            SELECT 1 FROM shared_places WHERE shared_places.hash = shared_values.hash)";
        sqlx::query(unused).execute(&self.pool).await?;
        Ok(pruned)
    }
}
