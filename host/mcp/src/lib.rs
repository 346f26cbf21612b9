//! Gives [`fuelcell`] scripts the tools of MCP servers, and serves scripts over MCP.
//!
//! [`Servers`] starts what a [`Config`] lists and offers it as [`fuelcell::Tools`]. [`Server`] puts
//! a [`fuelcell::Agent`] in front of them, with its `search_tools` and `run_script`.
//!
//! ```no_run
//! use fuelcell::Sandbox;
//! use fuelcell_mcp::{Config, Server, Servers};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), fuelcell::BoxError> {
//! let sandbox = Sandbox::builder().build()?;
//! let servers = Servers::start(Config::read("mcp.json")?);
//!
//! // Run a script with their tools…
//! let script = "await callTool('files:list_directory', { path: '.' })";
//! let report = sandbox.run(script).tools(servers.tools().await).await;
//! println!("{:?}", report.value);
//!
//! // …or let an MCP client do so.
//! Server::new(sandbox, servers.clone()).trust("files:*").serve_stdio().await?;
//! servers.close().await;
//! # Ok(())
//! # }
//! ```

#[cfg(feature = "http")]
mod auth;
mod client;
mod config;
#[cfg(feature = "http")]
mod http;
mod json_parts;
mod lines;
mod secrets;
mod server;
mod source;
mod stamp;
mod toolset;
mod unanswered;

#[cfg(feature = "http")]
pub use auth::{Login, LoginError};
pub use client::{Failure, Servers, TraceContext};
pub use config::{Config, ConfigError};
pub use fuelcell::{DEFAULT_BUDGET, MIN_BUDGET};
pub use rmcp;
pub use server::{Found, Keeper, Kept, Server};
// These are for the other crates of this project, and no part of the API.
#[doc(hidden)]
pub use server::{Memory, Sessions};
#[doc(hidden)]
pub use {source::Source, toolset::Toolset};

fn identity() -> rmcp::model::Implementation {
    rmcp::model::Implementation::new("fuelcell", env!("CARGO_PKG_VERSION"))
}
