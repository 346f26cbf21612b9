//! The `console` object.

mod format;
mod table;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use rquickjs::{Coerced, Ctx, Function, Object, Result, Value, function::Rest, object::Property};

use crate::{Level, Platform, inspect::Options, intrinsics};
use format::format;

type Method = for<'js> fn(&Console, &Ctx<'js>, &[Value<'js>]) -> Result<()>;

const METHODS: &[(&str, Method)] = &[
    ("log", |console, ctx, args| console.log(ctx, Level::Log, args)),
    ("info", |console, ctx, args| console.log(ctx, Level::Info, args)),
    ("warn", |console, ctx, args| console.log(ctx, Level::Warn, args)),
    ("error", |console, ctx, args| console.log(ctx, Level::Error, args)),
    ("debug", |console, ctx, args| console.log(ctx, Level::Debug, args)),
    ("dirxml", |console, ctx, args| console.log(ctx, Level::Log, args)),
    ("dir", Console::dir),
    ("table", Console::table),
    ("trace", Console::trace),
    ("assert", Console::assert),
    ("group", Console::group),
    ("groupCollapsed", Console::group),
    ("groupEnd", Console::group_end),
    ("count", Console::count),
    ("countReset", Console::count_reset),
    ("time", Console::time),
    ("timeLog", Console::time_log),
    ("timeEnd", Console::time_end),
    // As in Node when the output is not a terminal.
    ("clear", |_, _, _| Ok(())),
];

pub(crate) fn install<'js>(ctx: &Ctx<'js>, platform: Platform) -> Result<()> {
    let console = Rc::new(Console {
        platform,
        groups: Cell::new(0),
        counts: RefCell::default(),
        timers: RefCell::default(),
    });
    let object = Object::new(ctx.clone())?;
    for &(name, method) in METHODS {
        let console = Rc::clone(&console);
        let call = move |ctx: Ctx<'js>, Rest(args): Rest<Value<'js>>| method(&console, &ctx, &args);
        object.set(name, Function::new(ctx.clone(), call)?.with_name(name)?)?;
    }
    ctx.globals().prop("console", Property::from(object).writable().configurable())
}

/// Formatting can run the script's code, which can log, so no borrow is held across it.
struct Console {
    platform: Platform,
    groups: Cell<usize>,
    counts: RefCell<BTreeMap<String, u64>>,
    /// When each timer was started, in ms.
    timers: RefCell<BTreeMap<String, f64>>,
}

impl Console {
    fn print(&self, ctx: &Ctx<'_>, level: Level, text: &str) -> Result<()> {
        match self.groups.get() {
            0 => (self.platform.print)(ctx, level, text),
            groups => {
                let margin = "  ".repeat(groups);
                (self.platform.print)(
                    ctx,
                    level,
                    &(margin.clone() + &text.replace('\n', &format!("\n{margin}"))),
                );
            }
        }
        Ok(())
    }

    fn log(&self, ctx: &Ctx<'_>, level: Level, args: &[Value<'_>]) -> Result<()> {
        self.print(ctx, level, &format(args)?)
    }

    fn dir(&self, ctx: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        let Some(value) = args.first() else { return self.print(ctx, Level::Log, "undefined") };
        self.print(ctx, Level::Log, &Options::read(args.get(1))?.inspect(value)?)
    }

    fn table<'js>(&self, ctx: &Ctx<'js>, args: &[Value<'js>]) -> Result<()> {
        match args.first().filter(|data| !data.is_function()).and_then(Value::as_object) {
            Some(data) => self.print(ctx, Level::Log, &table::draw(data, args.get(1))?),
            None => self.log(ctx, Level::Log, &args[..args.len().min(1)]),
        }
    }

    fn trace(&self, ctx: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        let separator = if args.is_empty() { "" } else { ": " };
        self.print(ctx, Level::Error, &format!("Trace{separator}{}", format(args)?))
    }

    fn assert(&self, ctx: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        match args {
            [condition, ..] if condition.get::<Coerced<bool>>()?.0 => Ok(()),
            [] | [_] => self.print(ctx, Level::Warn, "Assertion failed"),
            [_, message @ ..] => {
                let separator = if message[0].is_string() { ": " } else { " " };
                self.print(
                    ctx,
                    Level::Warn,
                    &format!("Assertion failed{separator}{}", format(message)?),
                )
            }
        }
    }

    fn group(&self, ctx: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        if !args.is_empty() {
            self.log(ctx, Level::Log, args)?;
        }
        self.groups.set(self.groups.get().saturating_add(1));
        Ok(())
    }

    fn group_end(&self, _: &Ctx<'_>, _: &[Value<'_>]) -> Result<()> {
        self.groups.set(self.groups.get().saturating_sub(1));
        Ok(())
    }

    fn count(&self, ctx: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        let label = label(args)?;
        let count = *self
            .counts
            .borrow_mut()
            .entry(label.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        self.print(ctx, Level::Log, &format!("{label}: {count}"))
    }

    fn count_reset(&self, _: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        let label = label(args)?;
        self.counts.borrow_mut().remove(&label);
        Ok(())
    }

    fn time(&self, _: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        let label = label(args)?;
        self.timers.borrow_mut().entry(label).or_insert_with(self.platform.elapsed_ms);
        Ok(())
    }

    fn time_log(&self, ctx: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        let label = label(args)?;
        let Some(started) = self.timers.borrow().get(&label).copied() else {
            return self.print(ctx, Level::Warn, &format!("Warning: No such label '{label}'"));
        };
        let mut text = format!("{label}: {}", duration((self.platform.elapsed_ms)() - started));
        format::append(&mut text, args.iter().skip(1))?;
        self.print(ctx, Level::Log, &text)
    }

    fn time_end(&self, ctx: &Ctx<'_>, args: &[Value<'_>]) -> Result<()> {
        self.time_log(ctx, &args[..args.len().min(1)])?;
        let label = label(args)?;
        self.timers.borrow_mut().remove(&label);
        Ok(())
    }
}

fn label(args: &[Value<'_>]) -> Result<String> {
    args.first()
        .filter(|label| !label.is_undefined())
        .map_or(Ok("default".into()), intrinsics::text)
}

fn duration(ms: f64) -> String {
    match ms {
        ..1000.0 => format!("{}ms", (ms * 1000.0).round() / 1000.0),
        ..60_000.0 => format!("{:.3}s", ms / 1000.0),
        _ => format!("{}:{:06.3} (m:ss.mmm)", (ms / 60_000.0).floor(), ms % 60_000.0 / 1000.0),
    }
}
