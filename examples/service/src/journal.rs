//! Journals in SQLite.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use fuelcell::{BoxError, Journal, JournalStore};

use crate::database::Tenant;

/// Names a run. The tenant is part of the name, so another tenant's id finds nothing.
#[derive(Clone)]
pub struct RunKey {
    pub tenant: Tenant,
    pub id: String,
}

/// The tenant's name and the run's id.
type Names = (Arc<str>, String);

/// The runs that are going on now.
///
/// A live run's journal looks like a crashed one's. Were it resumed, its call in flight would be
/// in doubt, and an approval that was sent twice would make that call twice.
#[derive(Clone, Default)]
pub struct LiveRuns(Arc<Mutex<HashSet<Names>>>);

/// The sole right to go on with a run and write its journal, until this is dropped.
pub struct Claim {
    pub key: RunKey,
    live: LiveRuns,
}

impl RunKey {
    pub async fn journal(&self) -> Result<Option<Journal>> {
        let id = self.id.clone();
        let lines = self.tenant.query(move |sql, tenant| {
            let select = "SELECT line FROM journals WHERE tenant = ? AND run = ? ORDER BY number";
            sql.prepare(select)?.query_map((tenant, id), |row| row.get(0))?.collect()
        });
        let lines: Vec<String> = lines.await?;
        Ok((!lines.is_empty()).then(|| Journal::from_lines(lines)).transpose()?)
    }

    fn names(&self) -> Names {
        (Arc::clone(&self.tenant.name), self.id.clone())
    }
}

impl LiveRuns {
    /// Gives nothing if the run is live already.
    pub fn claim(&self, key: RunKey) -> Option<Claim> {
        let is_free = self.lock().insert(key.names());
        is_free.then(|| Claim { key, live: self.clone() })
    }

    fn lock(&self) -> MutexGuard<'_, HashSet<Names>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.live.lock().remove(&self.key.names());
    }
}

impl JournalStore for Claim {
    async fn append(&mut self, index: usize, lines: Vec<String>) -> Result<(), BoxError> {
        let id = self.key.id.clone();
        let appended = self.key.tenant.query(move |sql, tenant| {
            let transaction = sql.transaction()?;
            // The primary key refuses a line number that is taken.
            for (number, line) in (index as i64..).zip(lines) {
                let insert = "INSERT INTO journals VALUES (?, ?, ?, ?)";
                transaction.execute(insert, (tenant, &id, number, line))?;
            }
            transaction.commit()
        });
        Ok(appended.await?)
    }
}
