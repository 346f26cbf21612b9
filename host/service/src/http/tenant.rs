//! What each token may use, and is using.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Instant;

use fuelcell::Ruling;
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};

use super::mcp::Endpoints;
use crate::runs::lock;
use crate::store::{TOKEN_CACHE_TIME, Usage};
use crate::{Error, Result, Role, Runs, Store, Token};

/// How many requests to read runs, streams included, one token may have open.
const MAX_READS: usize = 1024;

/// What one token may use.
#[derive(Clone, Copy)]
pub struct Quotas {
    pub body_bytes: usize,
    /// Runs that compute or call at once, on one replica.
    pub runs: u32,
    pub paused_runs: u64,
    pub stored_bytes: u64,
}

impl Quotas {
    /// Whether the token with the id `owner` may start a run.
    pub(super) async fn check_start(self, runs: &Runs, owner: &str) -> Result<()> {
        let check = |usage: Usage| {
            let (count, max) = (usage.paused_runs.max(0) as u64, self.paused_runs);
            if count >= max {
                return Err(Error::OverQuota(format!(
                    "the token has {count} runs paused, and --max-paused-runs allows {max}: rule on some, or cancel them"
                )));
            }
            self.check_bytes(usage, 0)
        };
        runs.check_usage(owner, check).await
    }

    /// Whether a run of `owner` may go on with `rulings`. If not it stays paused, and loses nothing.
    pub(super) async fn check_rulings(
        self,
        runs: &Runs,
        owner: &str,
        rulings: &[Ruling],
    ) -> Result<()> {
        let values = rulings.iter().filter_map(|ruling| ruling.value.as_ref());
        let bytes = values.map(|value| value.text().len() as u64).sum();
        self.check_room(runs, owner, bytes).await
    }

    pub(super) async fn check_room(self, runs: &Runs, owner: &str, bytes: u64) -> Result<()> {
        runs.check_usage(owner, |usage| self.check_bytes(usage, bytes)).await
    }

    fn check_bytes(self, usage: Usage, more: u64) -> Result<()> {
        let (bytes, max) = (usage.bytes.max(0) as u64, self.stored_bytes);
        if bytes + more < max {
            return Ok(());
        }
        Err(Error::OverQuota(format!(
            "the token has {bytes} bytes stored, and --max-stored-bytes allows {max}: \
             `fuelcell runs prune --older-than TIME` makes room, from the runs that have ended or are cancelled"
        )))
    }
}

pub(super) struct Tenants {
    pub quotas: Quotas,
    /// The tenants by the hash of their token, each with the time when that was last known to be
    /// valid.
    known: Mutex<HashMap<String, (Instant, Arc<Tenant>)>>,
}

pub(super) struct Tenant {
    pub token: Token,
    pub quotas: Quotas,
    pub mcp: OnceLock<Endpoints>,
    runs: Arc<Semaphore>,
    reads: Arc<Semaphore>,
    sessions: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

impl Tenants {
    pub fn new(quotas: Quotas) -> Self {
        Self { quotas, known: Mutex::default() }
    }

    /// Finds the tenant of the token that has this `hash`.
    pub async fn find(&self, store: &Store, hash: &str) -> Result<Option<Arc<Tenant>>> {
        let now = Instant::now();
        if let Some((checked, tenant)) = lock(&self.known).get(hash)
            && now < *checked + TOKEN_CACHE_TIME
        {
            return Ok(Some(Arc::clone(tenant)));
        }
        let token = store.token(hash).await?;
        let mut known = lock(&self.known);
        let Some(token) = token else {
            known.remove(hash);
            return Ok(None);
        };
        let (checked, tenant) = known
            .entry(hash.into())
            .or_insert_with(|| (now, Tenant::new(token, self.quotas).into()));
        *checked = now;
        Ok(Some(Arc::clone(tenant)))
    }
}

impl Tenant {
    fn new(token: Token, quotas: Quotas) -> Self {
        let (mcp, sessions) = Default::default();
        let (runs, reads) =
            (Semaphore::new(quotas.runs as usize).into(), Semaphore::new(MAX_READS).into());
        Self { token, quotas, mcp, runs, reads, sessions }
    }

    pub fn is_approver(&self) -> bool {
        self.token.role == Role::Approve
    }

    pub fn admit_run(&self) -> Result<OwnedSemaphorePermit> {
        Arc::clone(&self.runs).try_acquire_owned().map_err(|_| {
            let max = self.quotas.runs;
            Error::OverQuota(format!(
                "the token has {max} runs going, which is all that --max-runs allows"
            ))
        })
    }

    pub fn admit_read(&self) -> Result<OwnedSemaphorePermit> {
        let full =
            |_| Error::OverQuota(format!("the token has {MAX_READS} streams and reads open"));
        Arc::clone(&self.reads).try_acquire_owned().map_err(full)
    }

    /// Waits for the session's earlier run on this replica, so that the later one sees what it
    /// stored.
    pub async fn take_turn(&self, session: &str) -> OwnedMutexGuard<()> {
        let turns = {
            let mut sessions = lock(&self.sessions);
            sessions.retain(|_, turns| turns.strong_count() > 0);
            let turns = sessions.get(session).and_then(Weak::upgrade).unwrap_or_default();
            sessions.insert(session.into(), Arc::downgrade(&turns));
            turns
        };
        turns.lock_owned().await
    }
}
