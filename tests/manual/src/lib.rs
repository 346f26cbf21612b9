//! Each page of the manual that has Rust in it. The command line's tests run the `console` blocks.
#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
mod readme {}

#[doc = include_str!("../../../docs/guard.md")]
mod guard {}

#[doc = include_str!("../../../docs/library.md")]
mod library {}

#[doc = include_str!("../../../docs/journal.md")]
mod journal {}

#[doc = include_str!("../../../docs/agent.md")]
mod agent {}

#[doc = include_str!("../../../docs/mcp.md")]
mod mcp {}
