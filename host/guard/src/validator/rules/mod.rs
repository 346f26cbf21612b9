//! The built-in rules, for [`Validator::new`](crate::Validator::new) and
//! [`Validator::with_rule`](crate::Validator::with_rule).

mod disallowed_identifier;
mod endless_loop;
mod extra_arguments;
mod forbidden_loop;
mod missing_await;
mod no_bidi_controls;
mod no_code_generation;
mod no_global_object;
mod no_modules;
mod no_prototype_access;
mod no_user_functions;
mod required_call;
mod reserved_prefix;
mod tool_names;
mod unknown_global;
mod unreachable_code;
mod unsupported_syntax;

pub use disallowed_identifier::DisallowedIdentifier;
pub use endless_loop::EndlessLoop;
pub use extra_arguments::ExtraArguments;
pub use forbidden_loop::{ForbiddenLoop, LoopKind};
pub use missing_await::MissingAwait;
pub use no_bidi_controls::NoBidiControls;
pub use no_code_generation::NoCodeGeneration;
pub use no_global_object::NoGlobalObject;
pub use no_modules::NoModules;
// This is for the runtime, which gives the same help when a script fails.
#[doc(hidden)]
pub use no_modules::INSTEAD_OF_NODE_CRYPTO;
pub use no_prototype_access::NoPrototypeAccess;
pub use no_user_functions::NoUserFunctions;
pub use required_call::RequiredCall;
pub use reserved_prefix::ReservedPrefix;
pub use tool_names::ToolNames;
pub use unknown_global::UnknownGlobal;
pub use unreachable_code::UnreachableCode;
pub use unsupported_syntax::UnsupportedSyntax;
