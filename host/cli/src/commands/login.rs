//! Signs in to an MCP server, and out of it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;

use super::block_on;
use crate::{Status, terminal, toolbox};

/// How long the person has for the pages in their browser.
const PATIENCE: Duration = Duration::from_secs(600);

/// Signs in to an MCP server with OAuth, through your browser
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell login tracker --mcp servers.json")]
pub struct Login {
    #[command(flatten)]
    server: Server,
    /// Ask for this scope too (repeatable)
    #[arg(long)]
    scope: Vec<String>,
    /// Only print the address to open
    #[arg(long)]
    no_browser: bool,
}

/// Deletes the tokens that `login` saved for an MCP server
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell logout tracker --mcp servers.json")]
pub struct Logout {
    #[command(flatten)]
    server: Server,
}

#[derive(Args)]
struct Server {
    /// The server's name in the file
    #[arg(value_name = "SERVER")]
    name: String,
    /// The file that lists the server
    #[arg(long, value_name = "FILE")]
    mcp: PathBuf,
}

impl Login {
    pub fn execute(self) -> Result<Status> {
        let (config, name) = (toolbox::read_servers(&self.server.mcp)?, &self.server.name);
        let signed_in = block_on(async {
            let login = config.login(name, &self.scope).await?;
            let url = login.url().to_owned();
            terminal::note(format_args!("to sign in to `{name}`, open {url}"));
            if !self.no_browser {
                // The browser gets a thread, since one in the terminal returns only when it is
                // closed. If there is none at all, the person has the address.
                std::thread::spawn(move || webbrowser::open(&url));
            }
            let finished = tokio::time::timeout(PATIENCE, login.finish()).await.ok();
            Ok(finished.context("the browser did not come back within ten minutes")??)
        });
        signed_in.with_context(|| format!("cannot sign in to `{name}`"))?;
        terminal::note(format_args!("signed in to `{name}`"));
        Ok(Status::Success)
    }
}

impl Logout {
    pub fn execute(self) -> Result<Status> {
        let (config, name) = (toolbox::read_servers(&self.server.mcp)?, &self.server.name);
        let had_tokens = block_on(async { Ok(config.logout(name).await?) });
        match had_tokens.with_context(|| format!("cannot sign out of `{name}`"))? {
            true => terminal::note(format_args!("signed out of `{name}`")),
            false => terminal::note(format_args!("you were not signed in to `{name}`")),
        }
        Ok(Status::Success)
    }
}
