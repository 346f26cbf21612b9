//! Lets any of several servers answer a client's next request, as none keeps anything between two.

use std::sync::Arc;

use fuelcell::{
    Agent, BoxError, Conversation, ErrorCode, Reply, Report, Ruling, RunError, State, Writes,
};
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::Context;

/// The most unread runs that are remembered. An older run's result can still be read, but what it
/// stored is dropped.
const MAX_UNREAD: usize = 1000;

/// What several servers have in common, besides their [`Keeper`](crate::Keeper). The model reads the
/// text of any error.
pub trait Sessions: Send + Sync + 'static {
    /// The memory of the client that sent `request`, with its version.
    fn load<'a>(&'a self, request: &'a Context) -> BoxFuture<'a, Result<(i64, Memory), BoxError>>;

    /// Replaces that memory, or gives false if it is no longer of `version`.
    fn save<'a>(
        &'a self,
        request: &'a Context,
        version: i64,
        memory: &'a Memory,
    ) -> BoxFuture<'a, Result<bool, BoxError>>;

    /// Has one of the client's runs take `rulings`, unless somebody else has ruled first.
    fn rule<'a>(&'a self, id: &'a str, rulings: Vec<Ruling>)
    -> BoxFuture<'a, Result<(), BoxError>>;
}

/// What is kept of one client. Its JSON is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub(super) state: State,
    /// The runs whose results the model has yet to read, the latest last.
    pub(super) unread: Vec<Arc<str>>,
}

impl dyn Sessions {
    /// Notes that the request ends before its run does.
    pub(super) async fn leave(&self, id: &str, request: &Context) -> Result<(), BoxError> {
        loop {
            let (version, mut memory) = self.load(request).await?;
            if memory.unread.iter().any(|known| **known == *id) {
                return Ok(());
            }
            memory.unread.push(id.into());
            memory.unread.drain(..memory.unread.len().saturating_sub(MAX_UNREAD));
            if self.save(request, version, &memory).await? {
                return Ok(());
            }
        }
    }

    /// As [`Agent::finish_with`], on the client's memory. `is_own` says that this request started
    /// the run.
    pub(super) async fn finish(
        &self,
        agent: Agent,
        mut report: Report,
        advice: Option<String>,
        is_own: bool,
        request: &Context,
    ) -> Reply {
        let error = match self.take_in(&agent, &report, &advice, is_own, request).await {
            Ok(reply) => return reply,
            Err(error) => error,
        };
        let message = format!(
            "the session is out of reach, so nothing that run {} stored is kept, though its calls stand: {error}",
            report.run_id
        );
        report.fail(RunError::new(ErrorCode::InternalError, message));
        agent.finish(report).await
    }

    async fn take_in(
        &self,
        agent: &Agent,
        report: &Report,
        advice: &Option<String>,
        is_own: bool,
        request: &Context,
    ) -> Result<Reply, BoxError> {
        if report.is_paused() && is_own {
            self.leave(&report.run_id, request).await?;
        }
        loop {
            let (version, before) = self.load(request).await?;
            let (mut report, mut unread) = (report.clone(), before.unread.clone());
            unread.retain(|id| report.is_paused() || *id != report.run_id);
            // What a run stored is applied only the first time that its result is read.
            if !is_own && unread == before.unread {
                (report.state, report.writes) = (None, Writes::default());
            }
            let agent = agent.clone().conversation(Conversation::new(before.state.clone()));
            let reply = agent.finish_with(report, advice.clone()).await;
            let after = Memory { state: agent.state(), unread };
            if after == before || self.save(request, version, &after).await? {
                return Ok(reply);
            }
        }
    }
}
