//! The options of one run.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Handles;
use crate::events::Emitter;
use crate::journal::{DynStore, Start};
use crate::limits::Overrides;
use crate::policy::Glob;
use crate::random::Entropy;
use crate::{Journal, Json, Level, Ruling, RunError, State, Tools};

/// What is to be run.
pub(crate) enum RunKind {
    New(Arc<str>, Entropy),
    Resume(Journal),
    Replay(Journal),
}

#[derive(Default)]
pub(crate) struct Options {
    pub inputs: Inputs,
    pub tools: Option<Tools>,
    pub context: Option<Arc<dyn Any + Send + Sync>>,
    pub cancel: CancellationToken,
    pub events: Emitter,
    pub handles: Handles,
    /// The trusted globs, if the run needs consent.
    pub consent: Option<Vec<Glob>>,
    /// Tools that need no consent in this process.
    pub exempt: Vec<Glob>,
    pub record: bool,
    pub store: Option<Box<dyn DynStore>>,
    pub rulings: Vec<Ruling>,
    pub approve_all: bool,
}

/// What a run starts with, and its journal then fixes.
#[derive(Default)]
pub(crate) struct Inputs {
    pub level: Option<Level>,
    pub overrides: Overrides,
    pub seed: Option<u64>,
    pub state: Option<State>,
    pub time_zone: Option<Arc<str>>,
    pub globals: BTreeMap<String, serde_json::Result<Json>>,
    pub prelude: Option<Arc<str>>,
}

impl RunKind {
    pub fn run_id(&self) -> &Arc<str> {
        match self {
            Self::New(_, entropy) => &entropy.run_id,
            Self::Resume(journal) | Self::Replay(journal) => &journal.start().run_id,
        }
    }
}

impl Options {
    /// Refuses an option that would have no effect on `kind`.
    pub(super) fn check(&self, kind: &RunKind) -> Result<(), Box<RunError>> {
        let refuse = |message| Err(RunError::invalid_request(message).into());
        let has_rulings = self.approve_all || !self.rulings.is_empty();
        let acts = self.tools.is_some() || self.store.is_some() || self.consent.is_some();
        match kind {
            RunKind::New(..) if has_rulings => refuse("a new run has no pending call to rule on"),
            RunKind::New(..) => Ok(()),
            RunKind::Replay(_) if has_rulings || acts => {
                refuse("a replay calls no tool and writes nothing: resume the run instead")
            }
            RunKind::Resume(journal) | RunKind::Replay(journal) => {
                self.inputs.check(journal.start())
            }
        }
    }
}

impl Inputs {
    /// Refuses an input that differs from the journal's. Repeating the journal's value is allowed.
    fn check(&self, start: &Start) -> Result<(), Box<RunError>> {
        fn keep(name: &str, is_same: bool, kept: impl Display) -> Result<(), Box<RunError>> {
            let message =
                || format!("{name} cannot change: the run keeps {kept}, which it started with");
            if is_same { Ok(()) } else { Err(RunError::invalid_request(message()).into()) }
        }
        keep("the level", self.level.is_none_or(|level| level == start.level), start.level)?;
        for (&limit, &value) in &self.overrides {
            keep(limit.name(), limit.in_range(value) == start.limits[limit], start.limits[limit])?;
        }
        let seed = start.whole_seed();
        keep("the seed", self.seed.is_none_or(|given| seed == given.into()), seed)?;
        let zone = start.time_zone.as_deref().unwrap_or("UTC");
        keep("the time zone", self.time_zone.as_deref().is_none_or(|given| given == zone), zone)?;
        let is_same_state = self.state.as_ref().is_none_or(|state| *state == start.state);
        keep("the state", is_same_state, "the one")?;
        let prelude = start.prelude.as_deref().unwrap_or_default();
        keep(
            "the prelude",
            self.prelude.as_ref().is_none_or(|it| prelude.ends_with(&**it)),
            "the one",
        )?;
        let globals = start.globals.as_ref().filter(|_| !self.globals.is_empty());
        let kept: BTreeMap<String, Json> = globals.and_then(|it| it.to().ok()).unwrap_or_default();
        let has_global = |(name, value): (&String, &serde_json::Result<Json>)| {
            value.as_ref().is_ok_and(|value| kept.get(name) == Some(value))
        };
        keep("the globals", self.globals.iter().all(has_global), "those")
    }
}
