//! What each token has in the store.

use std::ops::{Add, Sub};

use super::Store;
use crate::Result;

/// A token's whole usage, or a change of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub bytes: i64,
    pub paused_runs: i64,
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, paused_runs: self.paused_runs + other.paused_runs }
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { bytes: self.bytes - other.bytes, paused_runs: self.paused_runs - other.paused_runs }
    }
}

impl Store {
    pub(crate) async fn usage(&self, owner: &str) -> Result<Usage> {
        let select = sqlx::query_as(
            "SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT), COUNT(CASE WHEN status = 'paused' THEN 1 END) FROM (
                 SELECT bytes, status FROM runs WHERE owner = $1
                 UNION ALL SELECT bytes, '' FROM shared_values WHERE owner = $1
                 UNION ALL SELECT bytes, '' FROM sessions WHERE owner = $1
                 UNION ALL SELECT bytes, '' FROM mcp_sessions WHERE owner = $1) AS kept",
        );
        let (bytes, paused_runs) = select.bind(owner).fetch_one(&self.pool).await?;
        Ok(Usage { bytes, paused_runs })
    }
}
