//! The flag that names the store of runs.

use anyhow::{Context, Result};
use clap::Args;
use fuelcell_service::Store;

use crate::user::{make_private_folder, state_folder, user};

#[derive(Args)]
pub struct DatabaseFlag {
    /// sqlite:PATH or postgres://… [default: SQLite in your state folder]
    #[arg(
        long,
        value_name = "URL",
        global = true,
        env = "FUELCELL_DATABASE",
        hide_env_values = true
    )]
    pub database: Option<String>,
}

/// The owner of the runs of `mcp`, as USER@MACHINE. A client may not pass `USER` on, so the system
/// is asked too.
pub fn user_at_machine() -> String {
    let user = user().or_else(|| whoami::username().ok()).unwrap_or_default();
    format!("{user}@{}", whoami::hostname().unwrap_or_default())
}

impl DatabaseFlag {
    pub async fn open(&self) -> Result<Store> {
        // The error does not repeat the URL, which may hold a password.
        if let Some(url) = &self.database {
            return Store::open(url).await.context("cannot use the database");
        }
        let folder = state_folder()?;
        let path = folder.join("runs.db");
        let opened = async {
            make_private_folder(&folder)?;
            anyhow::Ok(Store::open_file(&path).await?)
        };
        opened.await.with_context(|| format!("cannot use {}", path.display()))
    }
}
