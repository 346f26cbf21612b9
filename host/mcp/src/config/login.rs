//! Signs in to one of a configuration's servers, and out again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Config, Endpoint};
use crate::auth::{Account, Login, LoginError};
use crate::secrets::Secrets;

type Headers = BTreeMap<String, String>;

impl Config {
    /// Begins to sign in to `server` with OAuth. `scopes` are asked for besides those that the
    /// server suggests and those that were granted before.
    ///
    /// ```no_run
    /// # async fn sign_in() -> Result<(), fuelcell::BoxError> {
    /// let login = fuelcell_mcp::Config::read("servers.json")?.login("tracker", &[]).await?;
    /// println!("Open {}", login.url());
    /// login.finish().await?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// If the server takes no such sign-in, or its authorisation server cannot be used.
    pub async fn login(&self, server: &str, scopes: &[String]) -> Result<Login, LoginError> {
        let (account, headers, secrets) = self.account(server)?;
        let login = Login::begin(Arc::clone(account), headers, secrets.clone(), scopes).await;
        login.map_err(|reason| LoginError(secrets.mask_diagnostic(&reason)))
    }

    /// Deletes the tokens of `server`, and says whether there were any. Processes that are running
    /// stop using them too.
    ///
    /// # Errors
    /// If the server takes no sign-in, or its tokens cannot be deleted.
    pub async fn logout(&self, server: &str) -> Result<bool, LoginError> {
        self.account(server)?.0.sign_out().await.map_err(LoginError)
    }

    fn account(&self, server: &str) -> Result<(&Arc<Account>, &Headers, &Secrets), LoginError> {
        let error = |reason: &str| LoginError(reason.into());
        let missing = || LoginError(format!("it is not among the file's servers, {self:?}"));
        let definition = self.servers.get(server).ok_or_else(missing)?;
        let definition = definition.as_ref().map_err(|reason| error(reason))?;
        match &definition.endpoint {
            Endpoint::Http { account: Some(account), .. } if account.is_service() => {
                Err(error("it signs in by itself, with its client credentials"))
            }
            Endpoint::Http { account: Some(account), headers, .. } => {
                Ok((account, headers, &definition.secrets))
            }
            Endpoint::Http { .. } => {
                Err(error("its entry has an authorisation of its own, or turns OAuth off"))
            }
            _ => Err(error("it is not reached over HTTP")),
        }
    }
}
