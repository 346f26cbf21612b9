//! The commands that use the store of runs, and so need the feature `service`.

mod database;
mod hosting;
mod mcp;
mod runs;
mod serve;
mod tokens;

pub use mcp::Mcp;
pub use runs::Runs;
pub use serve::Serve;
pub use tokens::Tokens;
