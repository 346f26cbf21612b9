//! `Intl` and the locale methods of the built-in types, for QuickJS.
//!
//! A method either gives what Node 24 gives, or throws a `RangeError` that names the locale, time
//! zone or option that is not supported. The default locale is en-US, and the default zone is the
//! [`local_zone`].
//!
//! Patterns and names are tables in `data/`, written by `generate/main.mjs`. They are searched
//! where they lie, so nothing is parsed or allocated for a script that does not use them.

mod builtins;
mod call;
mod collator;
mod date;
mod error;
mod list;
mod locale;
mod number;
mod options;
mod parts;
mod plural;
mod relative_time;
mod service;

pub use date::local_zone;
use fuelcell_realm::define;
use rquickjs::{Ctx, Object};

/// Adds the `Intl` global, and replaces QuickJS's locale methods, which ignore their arguments.
/// The intrinsics must be captured first.
pub fn install(ctx: &Ctx<'_>) -> rquickjs::Result<()> {
    collator::intern_option_names(ctx)?;
    builtins::install(ctx)?;

    let intl = Object::new(ctx.clone())?;
    service::install::<collator::Collator>(&intl)?;
    service::install::<date::DateTimeFormat>(&intl)?;
    service::install::<list::ListFormat>(&intl)?;
    service::install::<number::NumberFormat>(&intl)?;
    service::install::<plural::PluralRules>(&intl)?;
    service::install::<relative_time::RelativeTimeFormat>(&intl)?;
    service::set_tag(&intl, "Intl")?;
    define(&ctx.globals(), "Intl", intl)
}
