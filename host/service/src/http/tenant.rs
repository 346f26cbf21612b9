//! What each token may use, and is using.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};

use super::mcp::Endpoints;
use crate::runs::lock;
use crate::secret::hash;
use crate::store::TOKEN_CACHE_TIME;
use crate::{Error, Result, Role, Runs, Store, Token};

/// How many requests to read runs, streams included, one token may have open.
const MAX_READS: usize = 1024;
/// How often the store is asked what a token keeps, which other replicas and pruning also change.
const RECOUNT: Duration = Duration::from_secs(60);
const RECOUNT_WHEN_FULL: Duration = Duration::from_secs(1);

/// What one token may use.
#[derive(Clone, Copy)]
pub struct Quotas {
    pub body_bytes: usize,
    /// Runs that compute or call at once, on one replica.
    pub runs: u32,
    pub stored_bytes: u64,
}

pub(super) struct Tenants {
    quotas: Quotas,
    /// By the hash of the token, with the time when that was last known to be good.
    known: Mutex<HashMap<String, (Instant, Arc<Tenant>)>>,
}

pub(super) struct Tenant {
    pub token: Token,
    pub quotas: Quotas,
    pub mcp: OnceLock<Endpoints>,
    runs: Arc<Semaphore>,
    reads: Arc<Semaphore>,
    /// The bytes in the store, and when they were last counted there.
    stored: Mutex<(u64, Option<Instant>)>,
    sessions: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

impl Tenants {
    pub fn new(quotas: Quotas) -> Self {
        Self { quotas, known: Mutex::default() }
    }

    pub async fn find(&self, store: &Store, secret: &str) -> Result<Option<Arc<Tenant>>> {
        let (hash, now) = (hash([secret]), Instant::now());
        if let Some((checked, tenant)) = lock(&self.known).get(&hash)
            && now < *checked + TOKEN_CACHE_TIME
        {
            return Ok(Some(Arc::clone(tenant)));
        }
        let token = store.token(&hash).await?;
        let mut known = lock(&self.known);
        let Some(token) = token else {
            known.remove(&hash);
            return Ok(None);
        };
        let (checked, tenant) =
            known.entry(hash).or_insert_with(|| (now, Tenant::new(token, self.quotas).into()));
        *checked = now;
        Ok(Some(Arc::clone(tenant)))
    }
}

impl Tenant {
    fn new(token: Token, quotas: Quotas) -> Self {
        let (mcp, stored, sessions) = Default::default();
        let (runs, reads) =
            (Semaphore::new(quotas.runs as usize).into(), Semaphore::new(MAX_READS).into());
        Self { token, quotas, mcp, runs, reads, stored, sessions }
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

    /// Only a new run is refused, so that none is left half done.
    pub async fn check_room(self: &Arc<Self>, runs: &Runs) -> Result<()> {
        let max = self.quotas.stored_bytes;
        let (is_due, is_urgent) = {
            let (bytes, counted) = &mut *lock(&self.stored);
            *bytes += runs.take_stored_bytes(&self.token.id);
            let is_urgent = *bytes >= max || counted.is_none();
            let is_due = counted.is_none_or(|it| {
                it.elapsed() > if is_urgent { RECOUNT_WHEN_FULL } else { RECOUNT }
            });
            *counted = is_due.then(Instant::now).or(*counted);
            (is_due, is_urgent)
        };
        match (is_due, is_urgent) {
            (true, true) => Arc::clone(self).recount(runs.clone()).await?,
            (true, false) => drop(tokio::spawn(Arc::clone(self).recount(runs.clone()))),
            (false, _) => {}
        }
        match lock(&self.stored).0 {
            bytes if bytes < max => Ok(()),
            bytes => Err(Error::OverQuota(format!(
                "the token has {bytes} bytes stored, and --max-stored-bytes allows {max}: `fuelcell runs prune` makes room"
            ))),
        }
    }

    async fn recount(self: Arc<Self>, runs: Runs) -> Result<()> {
        let bytes = runs.store().stored_bytes(&self.token.id).await?;
        lock(&self.stored).0 = bytes;
        Ok(())
    }

    /// Runs of one session take turns on each replica, so that the later sees what the earlier stored.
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
