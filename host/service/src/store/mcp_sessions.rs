//! What the replicas know of each client of `/mcp`.

use std::time::Duration;

use super::{Store, after};
use crate::Result;

impl Store {
    pub(crate) async fn open_mcp_session(
        &self,
        owner: &str,
        id: &str,
        handshake: &str,
        keep: Duration,
    ) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO mcp_sessions (owner, id, expires, bytes, handshake, version) VALUES ($1, $2, $3, $4, $5, 0)",
        );
        let insert = insert.bind(owner).bind(id).bind(after(keep)).bind(handshake.len() as i64);
        Ok(insert.bind(handshake).execute(&self.pool).await.map(drop)?)
    }

    pub(crate) async fn mcp_handshake(&self, owner: &str, id: &str) -> Result<Option<String>> {
        let select =
            sqlx::query_scalar("SELECT handshake FROM mcp_sessions WHERE owner = $1 AND id = $2");
        Ok(select.bind(owner).bind(id).fetch_optional(&self.pool).await?.flatten())
    }

    pub(crate) async fn close_mcp_session(&self, owner: &str, id: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM mcp_sessions WHERE owner = $1 AND id = $2");
        Ok(delete.bind(owner).bind(id).execute(&self.pool).await.map(drop)?)
    }

    /// Gives the memory with its version, and keeps the session for `keep` from now.
    pub(crate) async fn mcp_memory(
        &self,
        owner: &str,
        id: &str,
        keep: Duration,
    ) -> Result<(i64, Option<String>)> {
        let select = sqlx::query_as(
            "SELECT expires, version, memory FROM mcp_sessions WHERE owner = $1 AND id = $2",
        );
        let found: Option<(i64, i64, Option<String>)> =
            select.bind(owner).bind(id).fetch_optional(&self.pool).await?;
        let Some((expires, version, memory)) = found else { return Ok((0, None)) };
        if expires < after(keep - keep / 100) {
            let renew =
                sqlx::query("UPDATE mcp_sessions SET expires = $1 WHERE owner = $2 AND id = $3");
            renew.bind(after(keep)).bind(owner).bind(id).execute(&self.pool).await?;
        }
        Ok((version, memory))
    }

    /// Replaces the memory, or gives false if it is no longer that of `version`.
    pub(crate) async fn replace_mcp_memory(
        &self,
        owner: &str,
        id: &str,
        version: i64,
        memory: &str,
        keep: Duration,
    ) -> Result<bool> {
        let upsert = sqlx::query(
            "INSERT INTO mcp_sessions (owner, id, expires, bytes, version, memory) VALUES ($1, $2, $3, $4, $5 + 1, $6)
             ON CONFLICT (owner, id) DO UPDATE SET version = $5 + 1, memory = $6,
                 bytes = $4 + COALESCE(length(mcp_sessions.handshake), 0)
             WHERE mcp_sessions.version = $5",
        );
        let upsert = upsert.bind(owner).bind(id).bind(after(keep)).bind(memory.len() as i64);
        Ok(upsert.bind(version).bind(memory).execute(&self.pool).await?.rows_affected() > 0)
    }
}
