//! The `console` object.

mod format;
mod table;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use format::format;
use fuelcell_realm::{define, text_of};
use rquickjs::function::Rest;
use rquickjs::{Coerced, Ctx, Function, Object, Result, Value};

use crate::inspect::{Options, indent_rest};
use crate::{Level, Platform};

type Method = fn(&Console, &[Value<'_>]) -> Result<()>;

const METHODS: &[(&str, Method)] = &[
    ("log", |console, args| console.log(Level::Log, args)),
    ("info", |console, args| console.log(Level::Info, args)),
    ("warn", |console, args| console.log(Level::Warn, args)),
    ("error", |console, args| console.log(Level::Error, args)),
    ("debug", |console, args| console.log(Level::Debug, args)),
    ("dirxml", |console, args| console.log(Level::Log, args)),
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
    ("clear", |_, _| Ok(())),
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
        let call = move |Rest(args): Rest<Value<'js>>| method(&console, &args);
        object.set(name, Function::new(ctx.clone(), call)?.with_name(name)?)?;
    }
    define(&ctx.globals(), "console", object)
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
    fn print(&self, level: Level, text: &str) -> Result<()> {
        match self.groups.get().saturating_mul(2) {
            0 => (self.platform.print)(level, text),
            margin => {
                (self.platform.print)(level, &(" ".repeat(margin) + &indent_rest(text, margin)))
            }
        }
        Ok(())
    }

    fn log(&self, level: Level, args: &[Value<'_>]) -> Result<()> {
        self.print(level, &format(args)?)
    }

    fn dir(&self, args: &[Value<'_>]) -> Result<()> {
        let Some(value) = args.first() else { return self.print(Level::Log, "undefined") };
        self.print(Level::Log, &Options::read(args.get(1))?.inspect(value)?)
    }

    fn table(&self, args: &[Value<'_>]) -> Result<()> {
        match args.first().filter(|data| !data.is_function()).and_then(Value::as_object) {
            Some(data) => self.print(Level::Log, &table::draw(data, args.get(1))?),
            None => self.log(Level::Log, &args[..args.len().min(1)]),
        }
    }

    fn trace(&self, args: &[Value<'_>]) -> Result<()> {
        let separator = if args.is_empty() { "" } else { ": " };
        self.print(Level::Error, &format!("Trace{separator}{}", format(args)?))
    }

    fn assert(&self, args: &[Value<'_>]) -> Result<()> {
        match args {
            [condition, ..] if condition.get::<Coerced<bool>>()?.0 => Ok(()),
            [] | [_] => self.print(Level::Warn, "Assertion failed"),
            [_, message @ ..] => {
                let separator = if message[0].is_string() { ": " } else { " " };
                self.print(Level::Warn, &format!("Assertion failed{separator}{}", format(message)?))
            }
        }
    }

    fn group(&self, args: &[Value<'_>]) -> Result<()> {
        if !args.is_empty() {
            self.log(Level::Log, args)?;
        }
        self.groups.set(self.groups.get().saturating_add(1));
        Ok(())
    }

    fn group_end(&self, _: &[Value<'_>]) -> Result<()> {
        self.groups.set(self.groups.get().saturating_sub(1));
        Ok(())
    }

    fn count(&self, args: &[Value<'_>]) -> Result<()> {
        let label = label(args)?;
        let count = *self
            .counts
            .borrow_mut()
            .entry(label.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        self.print(Level::Log, &format!("{label}: {count}"))
    }

    fn count_reset(&self, args: &[Value<'_>]) -> Result<()> {
        let label = label(args)?;
        self.counts.borrow_mut().remove(&label);
        Ok(())
    }

    fn time(&self, args: &[Value<'_>]) -> Result<()> {
        let label = label(args)?;
        self.timers.borrow_mut().entry(label).or_insert_with(self.platform.elapsed_ms);
        Ok(())
    }

    fn time_log(&self, args: &[Value<'_>]) -> Result<()> {
        let label = label(args)?;
        let Some(started) = self.timers.borrow().get(&label).copied() else {
            return self.print(Level::Warn, &format!("Warning: No such label '{label}'"));
        };
        let mut text = format!("{label}: {}", duration((self.platform.elapsed_ms)() - started));
        format::append(&mut text, args.iter().skip(1))?;
        self.print(Level::Log, &text)
    }

    fn time_end(&self, args: &[Value<'_>]) -> Result<()> {
        self.time_log(&args[..args.len().min(1)])?;
        let label = label(args)?;
        self.timers.borrow_mut().remove(&label);
        Ok(())
    }
}

fn label(args: &[Value<'_>]) -> Result<String> {
    args.first().filter(|label| !label.is_undefined()).map_or(Ok("default".into()), text_of)
}

fn duration(ms: f64) -> String {
    match ms {
        ..1000.0 => format!("{}ms", (ms * 1000.0).round() / 1000.0),
        ..60_000.0 => format!("{:.3}s", ms / 1000.0),
        _ => format!("{}:{:06.3} (m:ss.mmm)", (ms / 60_000.0).floor(), ms % 60_000.0 / 1000.0),
    }
}
