//! Which calls may go ahead.

mod globs;
mod unmatched;

use std::fmt;
use std::ops::Deref;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
pub(crate) use globs::{Glob, NameRules, any_match, distrusts, globs};
pub(crate) use unmatched::GlobCheck;

use crate::{Call, CallRecord};

/// What the policy says of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The call goes ahead.
    Allow,
    /// The call rejects in the script, with this message.
    Deny(String),
    /// The call waits until someone approves or denies it.
    Ask,
}

/// What a script is told of a denial, before any reason.
pub const DENIED: &str = "the call was denied";

pub(crate) type Hook = Arc<dyn Fn(Call, History) -> BoxFuture<'static, Decision> + Send + Sync>;

/// The calls that a run asked for before the one that is being judged. It derefs to a slice.
#[derive(Clone)]
pub struct History {
    pub(crate) calls: Arc<Vec<CallRecord>>,
    pub(crate) len: usize,
}

impl Deref for History {
    type Target = [CallRecord];

    fn deref(&self) -> &[CallRecord] {
        &self.calls[..self.len]
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// Asks the hook. One that panics denies the call.
pub(crate) async fn consult(hook: &Hook, call: &Call, history: History) -> Decision {
    let decision = AssertUnwindSafe(async { hook(call.clone(), history).await }).catch_unwind();
    decision.await.unwrap_or_else(|_| {
        tracing::error!(id = call.id(), "the policy hook panicked");
        Decision::Deny(DENIED.into())
    })
}
