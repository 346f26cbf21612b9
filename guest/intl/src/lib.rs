//! `Intl` and the locale methods of the built-in types, for QuickJS.
//!
//! A method either gives what Node 24 gives, or throws a `RangeError` that names the locale, time
//! zone or option that is not supported. The default locale is en-US and the default zone is UTC.
//!
//! Patterns and names are tables in `data/`, written by `generate/main.mjs`. They are searched where
//! they lie, so nothing is parsed or allocated for a script that does not use them.

#![deny(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks)]

mod builtins;
mod call;
mod collator;
mod date;
mod error;
mod intrinsics;
mod list;
mod locale;
mod number;
mod options;
mod parts;
mod plural;
mod relative_time;
mod service;

use rquickjs::{Ctx, Object, object::Property};

/// Adds the `Intl` global, and replaces QuickJS's locale methods, which ignore their arguments.
///
/// `Date.now` is captured as it stands, and gives the time to a formatter that is passed no date.
///
/// # Errors
///
/// Fails if the context lacks a standard built-in, or runs out of memory.
pub fn install(ctx: &Ctx<'_>) -> rquickjs::Result<()> {
    intrinsics::capture(ctx)?;
    builtins::install(ctx)?;

    let intl = Object::new(ctx.clone())?;
    service::define::<collator::Collator>(&intl)?;
    service::define::<date::DateTimeFormat>(&intl)?;
    service::define::<list::ListFormat>(&intl)?;
    service::define::<number::NumberFormat>(&intl)?;
    service::define::<plural::PluralRules>(&intl)?;
    service::define::<relative_time::RelativeTimeFormat>(&intl)?;
    service::set_tag(&intl, "Intl")?;
    ctx.globals().prop("Intl", Property::from(intl).writable().configurable())
}
