//! The client and the server, against an rmcp server in this process. `tests/mcp` at the top of the
//! repository covers child processes, HTTP and the official SDK.

mod client;
mod config;
mod mock;
mod server;
mod sloppy;
