//! How far the script has got.

use super::script::Step;
use crate::Json;
use crate::wasm::Failure;

pub(super) enum Phase {
    /// The script has yet to give its value.
    Running,
    /// It has returned, and its leftover calls and timers go on.
    Returned(Json),
    /// It has returned, and the deadline came before its leftover work was done.
    Overdue(Json),
    /// Nothing new starts, and the run ends once its calls in flight have.
    Failed(Failure),
}

impl Phase {
    /// Whether the script may still be run, and calls be started.
    pub fn is_live(&self) -> bool {
        matches!(self, Self::Running | Self::Returned(_))
    }

    pub fn allows(&self, step: &Step) -> bool {
        self.is_live() || matches!((self, step), (Self::Overdue(_), Step::Finish))
    }

    pub fn value(&self) -> Option<&Json> {
        match self {
            Self::Returned(value) | Self::Overdue(value) => Some(value),
            Self::Running | Self::Failed(_) => None,
        }
    }

    pub fn take_value(&mut self, value: Json) {
        if matches!(self, Self::Running) {
            *self = Self::Returned(value);
        }
    }

    pub fn drop_leftovers(&mut self) {
        if let Self::Returned(value) = self {
            *self = Self::Overdue(value.clone());
        }
    }

    /// Fails the script, unless it has failed already: the first failure is the one that is
    /// reported.
    pub fn fail(&mut self, failure: impl Into<Failure>) {
        if !matches!(self, Self::Failed(_)) {
            *self = Self::Failed(failure.into());
        }
    }
}
