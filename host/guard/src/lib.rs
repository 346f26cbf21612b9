//! Checks and rewrites untrusted, model-written JavaScript before an engine runs it.
//!
//! Three parts work alone or together: a [`CodeTransformer`] matches regexes against the text, a
//! [`Validator`] judges the syntax tree, and a [`Transformer`] turns a script into a function whose
//! loops are counted. A [`Guard`] runs them in that order, on one parse.
//!
//! ```
//! use fuelcell_guard::{Environment, Guard};
//!
//! let guard = Guard::default();
//! let env = Environment { tools: Some(&["users:list"]), ..Environment::default() };
//!
//! let prepared = guard.prepare("(await callTool('users:list')).length", &env)?;
//! assert!(prepared.body.contains("return (await __safe_callTool('users:list')).length"));
//!
//! let refusal = guard.prepare("await callTool('user:list')", &env).unwrap_err();
//! assert_eq!(refusal.issues[0].help.as_deref(), Some("did you mean `users:list`?"));
//! # Ok::<(), fuelcell_guard::Refusal>(())
//! ```
//!
//! The guard is not a sandbox. It gives early, precise errors; the engine must be the boundary.

mod environment;
mod guard;
mod issue;
mod location;
mod source;
mod spelling;
mod syntax;
mod text_rules;
mod transformer;
mod validator;

/// The syntax tree that custom [`Rule`]s and [`Visitor`]s work on.
pub mod oxc {
    pub use ::oxc::{allocator, ast, ast_visit, parser, semantic, span, str, syntax};
}

pub use environment::{DEFAULT_PREFIX, Environment, STANDARD_GLOBALS, declared_globals};
pub use guard::{Guard, Prepared};
pub use issue::{ConfigError, Issue, Position, Refusal, RefusalKind, Severity};
pub use location::Location;
pub use source::DEFAULT_MAX_CODE_LENGTH;
pub use spelling::{Member, Spelling, ToolPath};
pub use text_rules::{BUILTIN_RULES, CodeTransformer, TextOutcome, TextRule, Verdict};
pub use transformer::{REFERENCE_RUNTIME, TransformOptions, Transformed, Transformer, Visitor};
pub use validator::{Context, Finding, Preset, Rule, ToolCall, Validation, Validator, rules};
// These are for the other crates of this project, and no part of the API.
#[doc(hidden)]
pub use validator::{letters, nearest_names};
