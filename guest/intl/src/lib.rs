//! `Intl` and the locale methods of the built-in types, for QuickJS.
//!
//! A method either gives what Node 24 gives, or throws a `RangeError` that names what is not
//! supported. The default locale is en-US, and the default zone is the [`local_zone`].
//!
//! ICU4X does the sorting, calendars, segments, case and tags. Its formats for numbers and
//! dates are not those of ECMA-402, so these follow UTS #35 as ICU reads it, on ICU's own [`data`].

mod builtins;
mod call;
mod collator;
mod data;
mod date;
mod display_names;
mod error;
mod functions;
mod list;
mod locale;
mod number;
mod options;
mod parts;
mod plural;
mod relative_time;
mod segmenter;
mod service;

pub use date::local_zone;
use fuelcell_realm::{define, run_file};
use rquickjs::{Ctx, Object};
use service::Service;

/// Adds the `Intl` global, and replaces QuickJS's locale methods, which ignore their arguments.
/// The intrinsics must be captured first.
pub fn install(ctx: &Ctx<'_>) -> rquickjs::Result<()> {
    collator::intern_option_names(ctx)?;
    builtins::install(ctx)?;

    let intl = Object::new(ctx.clone())?;
    service::install::<collator::Collator>(&intl)?;
    service::install::<date::DateTimeFormat>(&intl)?;
    service::install::<display_names::DisplayNames>(&intl)?;
    service::install::<list::ListFormat>(&intl)?;
    service::install::<number::NumberFormat>(&intl)?;
    service::install::<plural::PluralRules>(&intl)?;
    service::install::<relative_time::RelativeTimeFormat>(&intl)?;
    service::install::<segmenter::Segmenter>(&intl)?;
    service::install_class::<locale::LocaleObject>(&intl)?;
    functions::install(&intl)?;
    service::set_tag(&intl, "Intl")?;
    define(&ctx.globals(), "Intl", intl.clone())?;

    let native = Object::new(ctx.clone())?;
    call::define_method(&native, "timeSeparator", |call| {
        call.reply(number::NumberFormat::from_arguments(call, 0)?.time_separator())
    })?;
    let duration = run_file(ctx, "duration", include_str!("duration.js"), Some(&native))?;
    define(&intl, "DurationFormat", duration.get::<_, Object>("DurationFormat")?)
}
