//! Keeps the runs and sessions of one token's MCP clients in the store, where any replica finds them.

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use axum::http::request::Parts;
use fuelcell::{BoxError, Ruling, Run};
use fuelcell_mcp::{Found, Keeper, Kept, Memory, Sessions};
use futures_util::future::BoxFuture;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::{SessionState, SessionStore};

use super::{Problem, SESSION_ID, Tenant, text};
use crate::runs::OwnRuns;
use crate::store::Usage;
use crate::{Error, Message, Runs};

/// The least time for which a session is kept, so that a short `--keep` does not end that of a
/// connected client.
const MIN_KEEP: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone)]
pub(super) struct Clients {
    pub runs: Runs,
    pub tenant: Weak<Tenant>,
}

impl Clients {
    fn tenant(&self) -> Result<Arc<Tenant>, BoxError> {
        Ok(self.tenant.upgrade().ok_or("the token was revoked")?)
    }

    fn keep(&self) -> Duration {
        self.runs.keep().max(MIN_KEEP)
    }

    fn count(&self, owner: &str, stored: &str) {
        self.runs.add_usage(owner, Usage { bytes: stored.len() as i64, paused_runs: 0 });
    }
}

impl Keeper for Clients {
    async fn start(&self, run: Run) -> Result<Kept, BoxError> {
        let tenant = self.tenant()?;
        tenant.quotas.check_start(&self.runs, &tenant.token.id).await.map_err(shown)?;
        OwnRuns(&self.runs, Some(&tenant.token)).start(run, tenant.admit_run()?).map_err(shown)
    }

    async fn find(&self, id: &str) -> Result<Found, BoxError> {
        let tenant = self.tenant()?;
        OwnRuns(&self.runs, Some(&tenant.token)).find(id, tenant.admit_run()?).await.map_err(shown)
    }
}

impl Sessions for Clients {
    fn load<'a>(
        &'a self,
        request: &'a RequestContext<RoleServer>,
    ) -> BoxFuture<'a, Result<(i64, Memory), BoxError>> {
        Box::pin(async move {
            let owner = &self.tenant()?.token.id;
            let found = self.runs.store().mcp_memory(owner, session(request), self.keep()).await;
            let (version, text) = found.map_err(shown)?;
            Ok((
                version,
                text.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default(),
            ))
        })
    }

    fn save<'a>(
        &'a self,
        request: &'a RequestContext<RoleServer>,
        version: i64,
        memory: &'a Memory,
    ) -> BoxFuture<'a, Result<bool, BoxError>> {
        Box::pin(async move {
            let (owner, text) = (&self.tenant()?.token.id, serde_json::to_string(memory)?);
            self.count(owner, &text);
            let (store, id) = (self.runs.store(), session(request));
            store.replace_mcp_memory(owner, id, version, &text, self.keep()).await.map_err(shown)
        })
    }

    fn rule<'a>(
        &'a self,
        id: &'a str,
        rulings: Vec<Ruling>,
    ) -> BoxFuture<'a, Result<(), BoxError>> {
        Box::pin(async move {
            let tenant = self.tenant()?;
            let ruled = async {
                let (runs, token) = (&self.runs, &tenant.token);
                if runs.find(id).await?.owner() != token.id {
                    return Err(Error::NoSuchRun);
                }
                tenant.quotas.check_rulings(runs, &token.id, &rulings).await?;
                runs.send(id, Message::Rule { rulings, by: Some(token.name.clone()) }).await
            };
            match ruled.await {
                Ok(_) | Err(Error::Conflict(_)) => Ok(()),
                Err(error) => Err(shown(error)),
            }
        })
    }
}

/// A session outlives its server only on Postgres, where its client is asked no questions.
#[async_trait]
impl SessionStore for Clients {
    async fn load(&self, id: &str) -> Result<Option<SessionState>, BoxError> {
        let owner = &self.tenant()?.token.id;
        let handshake = self.runs.store().mcp_handshake(owner, id).await.map_err(shown)?;
        Ok(handshake.as_deref().map(serde_json::from_str).transpose()?.map(SessionState::new))
    }

    async fn store(&self, id: &str, state: &SessionState) -> Result<(), BoxError> {
        if !self.runs.store().is_shared() {
            return Ok(());
        }
        let owner = &self.tenant()?.token.id;
        let handshake = serde_json::to_string(&state.initialize_params)?;
        self.count(owner, &handshake);
        self.runs.store().open_mcp_session(owner, id, &handshake, self.keep()).await.map_err(shown)
    }

    async fn delete(&self, id: &str) -> Result<(), BoxError> {
        self.runs.store().close_mcp_session(&self.tenant()?.token.id, id).await.map_err(shown)
    }
}

/// The id of the request's session, which is empty if its protocol has none.
fn session(request: &RequestContext<RoleServer>) -> &str {
    let parts = request.extensions.get::<Parts>();
    parts.and_then(|parts| text(&parts.headers, SESSION_ID)).unwrap_or_default()
}

/// What the model may read of `error`.
fn shown(error: Error) -> BoxError {
    Problem::from(error).error.message.into()
}
