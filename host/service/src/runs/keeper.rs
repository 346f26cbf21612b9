//! The runs of one MCP client, for its server.

use std::any::Any;
use std::sync::Arc;

use fuelcell::{BoxError, Run};
use fuelcell_mcp::{Found, Keeper, Kept};

use super::{Live, Place, Runs};
use crate::store::Opening;
use crate::{Error, Result, Token};

/// The runs of one token, or with none those of the user who started the process.
pub(crate) struct OwnRuns<'a>(pub &'a Runs, pub Option<&'a Token>);

impl OwnRuns<'_> {
    /// The owner's id and name.
    fn owner(&self) -> (String, String) {
        let user = self.0.0.user.as_deref().unwrap_or_default();
        match self.1 {
            Some(token) => (token.id.clone(), token.name.clone()),
            None => (self.0.0.store.owner_id(user), user.into()),
        }
    }

    /// Starts a run. `permit` is held for as long as the server attends to it.
    pub fn start(&self, run: Run, permit: impl Any + Send + Sync) -> Result<Kept> {
        let (owner, owner_name) = self.owner();
        let recording =
            self.0.open_recording(&run, Opening { owner, owner_name, ..Opening::default() })?;
        Ok(kept(self.0.hold(run, recording), permit))
    }

    pub async fn find(&self, id: &str, permit: impl Any + Send + Sync) -> Result<Found> {
        let runs = self.0;
        runs.0.store.release_unlocked().await?;
        let place = runs.find(id).await?;
        let is_foreign = matches!(&place, Place::Stored(run) if run.origin.fleet != runs.0.fleet);
        if is_foreign || place.owner() != self.owner().0 {
            return Err(Error::NoSuchRun);
        }
        Ok(match runs.deliver(id).await? {
            Place::Here(live) => Found::Live(kept(live, permit)),
            Place::Stored(_) => Found::Report(runs.settle(id, None).await?.1.into()),
        })
    }
}

fn kept(live: Arc<Live>, permit: impl Any + Send + Sync) -> Kept {
    Kept::new(live.handle.clone(), (live, permit))
}

impl Keeper for Runs {
    async fn start(&self, run: Run) -> Result<Kept, BoxError> {
        Ok(OwnRuns(self, None).start(run, ())?)
    }

    async fn find(&self, id: &str) -> Result<Found, BoxError> {
        Ok(OwnRuns(self, None).find(id, ()).await?)
    }
}
