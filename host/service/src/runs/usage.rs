//! Follows what each token has in the store, without asking the store at each request.

use std::time::{Duration, Instant};

use super::{Runs, lock};
use crate::Result;
use crate::error::warn_on_error;
use crate::store::Usage;

/// How often the store is asked, as other replicas and pruning also change what it has.
const RECOUNT: Duration = Duration::from_secs(60);
const RECOUNT_WHEN_FULL: Duration = Duration::from_secs(1);

/// What is known of a token's usage, which is the sum of two parts.
#[derive(Default)]
pub(super) struct UsageCount {
    /// What this process has written since it started.
    own: Usage,
    /// The rest, as of the last count.
    rest: Usage,
    counted: Option<Instant>,
}

impl Runs {
    pub(crate) fn add_usage(&self, owner: &str, change: Usage) {
        let mut usage_counts = lock(&self.0.usage_counts);
        let count = usage_counts.entry(owner.into()).or_default();
        count.own = count.own + change;
    }

    /// Gives the verdict of `check` on the token's usage. It refuses only on a fresh count.
    pub(crate) async fn check_usage(
        &self,
        owner: &str,
        check: impl Fn(Usage) -> Result<()>,
    ) -> Result<()> {
        let (verdict, is_urgent) = {
            let mut usage_counts = lock(&self.0.usage_counts);
            let count = usage_counts.entry(owner.into()).or_default();
            let verdict = check(count.own + count.rest);
            let interval = if verdict.is_ok() { RECOUNT } else { RECOUNT_WHEN_FULL };
            if count.counted.is_some_and(|counted| counted.elapsed() < interval) {
                return verdict;
            }
            let is_first = count.counted.replace(Instant::now()).is_none();
            let is_urgent = is_first || verdict.is_err();
            (verdict, is_urgent)
        };
        if is_urgent {
            return check(self.recount(owner).await?);
        }
        let (runs, owner) = (self.clone(), owner.to_owned());
        tokio::spawn(async move {
            warn_on_error(
                "a token's usage could not be counted",
                runs.recount(&owner).await.map(drop),
            )
        });
        verdict
    }

    async fn recount(&self, owner: &str) -> Result<Usage> {
        let own = lock(&self.0.usage_counts)[owner].own;
        let usage = self.0.store.usage(owner).await?;
        lock(&self.0.usage_counts).entry(owner.into()).or_default().rest = usage - own;
        Ok(usage)
    }
}
