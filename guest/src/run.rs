//! The exports: each takes one step, runs every job that it causes, and reports.

use std::cell::RefCell;

use fuelcell_codec::Role;
use fuelcell_intl::local_zone;
use fuelcell_realm::context;
use javy::quickjs::object::Property;
use javy::quickjs::promise::PromiseState;
use javy::quickjs::{Atom, Coerced, Exception, Function, Object, Promise, Result, Value};

use crate::halt::halt;
use crate::position::SCRIPT_FILE;
use crate::wit::{self, Cause, Failure, Guest, Limit, Progress, Script};
use crate::{
    calls, clock, console, engine, failure, heap, loops, random, rejections, timers, values,
};

type Outcome = std::result::Result<String, Failure>;

thread_local! {
    /// The script's own promise, until it settles.
    static MAIN: RefCell<Option<Promise<'static>>> = const { RefCell::new(None) };
}

struct Run;

wit::export!(Run);

impl Guest for Run {
    fn start(script: Script) -> Progress {
        clock::start_at(script.start_time);
        random::seed(script.seed);
        heap::set_cap(script.max_memory_bytes as usize);
        values::set_limit(script.max_value_bytes as usize);
        console::set_limit(script.max_console_bytes as usize);

        if let Some(Err(message)) = script.time_zone.as_deref().map(local_zone::set) {
            return progress(Some(Err(failure::new(Cause::TimeZone, None, message))));
        }
        let fail = |cause| progress(Some(Err(Failure { cause, ..failure::pending() })));
        let has_prelude = script.prelude.is_some();
        if prepare_realm(script.globals, script.prelude).is_err() {
            return fail(Cause::Setup);
        }
        if let Some(prefix) = &script.prefix {
            loops::count(prefix, script.max_iterations, halt_at_last_iteration);
        }
        match compile(&script.body, script.prefix.as_deref()) {
            Ok(main) => {
                values::prepare_for(script.body, script.max_memory_bytes as usize);
                engine::abandon_locals_of(&main, script.max_memory_bytes as usize);
                step(call(&main, has_prelude))
            }
            Err(_) => fail(Cause::Syntax),
        }
    }

    fn settle(id: u32, reply: std::result::Result<String, String>, now: u64) -> Progress {
        clock::advance_to(now);
        step(calls::settle(id, reply.map_err(|message| (message, None))))
    }

    fn reject(id: u32, message: String, data: String, now: u64) -> Progress {
        clock::advance_to(now);
        step(calls::settle(id, Err((message, Some(data)))))
    }

    fn fire_timer() -> Progress {
        step(timers::fire_next())
    }

    fn finish() -> Progress {
        progress(rejections::take_oldest().map(Err))
    }
}

extern "C" fn halt_at_last_iteration() {
    halt(Limit::Iterations)
}

fn prepare_realm(globals: Option<String>, prelude: Option<String>) -> Result<()> {
    if let Some(json) = globals {
        let global_object = context().globals();
        let freeze: Function = global_object.get::<_, Object>("Object")?.get("freeze")?;
        for member in values::read(&json)?.get::<Object>()?.props::<Atom, Value>() {
            let (name, value) = member?;
            freeze_deeply(&value, &freeze)?;
            global_object.remove(name.clone())?;
            global_object.prop(name, Property::from(value).enumerable())?;
        }
    }
    prelude.map_or(Ok(()), |prelude| engine::eval(prelude, c"prelude").map(drop))
}

/// The value comes from JSON, so it has no cycle and a bounded depth.
fn freeze_deeply(value: &Value<'static>, freeze: &Function<'static>) -> Result<()> {
    let Some(object) = value.as_object() else { return Ok(()) };
    for member in object.props::<Atom, Value>() {
        freeze_deeply(&member?.1, freeze)?;
    }
    freeze.call((value,))
}

/// `0,` makes the function an expression. In parentheses, the engine would read all of it twice
/// to rule out an arrow function.
fn compile(body: &str, prefix: Option<&str>) -> Result<Function<'static>> {
    if let Some(prefix) = prefix {
        let head = ["0,async function __ag_main(", prefix, "callTool,", prefix, "console){\n"];
        return engine::eval([&head.concat(), body, "\n}"].concat(), SCRIPT_FILE)?.get();
    }
    // No parser has seen this body, and it may close the wrapper and open another. That gains it
    // nothing, but it would be no function body either.
    let source = ["0,async function(){\n", body, "\n}"].concat();
    let expected_len = source.len() - "0,".len();
    let main = engine::eval(source, SCRIPT_FILE)?;
    match main.as_function() {
        Some(function) if main.get::<Coerced<String>>()?.len() == expected_len => {
            Ok(function.clone())
        }
        _ => Err(Exception::throw_syntax(&context(), "unexpected '}'")),
    }
}

fn call(main: &Function<'static>, has_prelude: bool) -> Result<()> {
    // A prelude may hide a global behind a lexical declaration, which only code can see.
    let read = |name: &str| {
        if has_prelude {
            engine::eval(name.into(), c"prelude")
        } else {
            context().globals().get(name)
        }
    };
    MAIN.set(Some(main.call((read("callTool")?, read("console")?))?));
    Ok(())
}

fn step(first: Result<()>) -> Progress {
    let outcome = first.and_then(|()| run_jobs());
    progress(outcome.unwrap_or_else(|_| Some(Err(failure::pending()))))
}

/// The script's value is written as soon as there is one, before leftover work can change it.
fn run_jobs() -> Result<Option<Outcome>> {
    let mut outcome = None;
    loop {
        let settled =
            MAIN.with_borrow_mut(|main| main.take_if(|main| main.state() != PromiseState::Pending));
        if let Some(value) = settled.and_then(|main| main.result::<Value>()) {
            timers::drop_intervals();
            match values::write(&[value?], Role::Result)? {
                Ok(json) => outcome = Some(Ok(json)),
                Err(problem) => {
                    let message = format!("value{problem}");
                    return Ok(Some(Err(failure::new(Cause::InvalidValue, None, message))));
                }
            }
        }
        if !engine::run_job()? {
            return Ok(outcome);
        }
    }
}

fn progress(outcome: Option<Outcome>) -> Progress {
    Progress {
        outcome,
        next_timer: timers::next(),
        dropped_interval: timers::dropped_interval(),
        has_rejection: rejections::any(),
        iterations: loops::iterations(),
    }
}
