//! Builds the realm that every run starts from.

use fuelcell_codec::context;
use fuelcell_globals::Platform;
use fuelcell_realm::{define, define_function, intrinsics};
use javy::quickjs::object::Accessor;
use javy::quickjs::{Exception, Object, Result};

use crate::{calls, clock, console, engine, random, state, timers, tools, values};

/// Enough for 2,000 levels of nested callbacks. Native code may run past it, between checks.
const SCRIPT_STACK_BYTES: usize = 1472 << 10;

pub fn runtime() -> javy::Runtime {
    let mut config = javy::Config::default();
    config.weak_ref(true).max_stack_size(SCRIPT_STACK_BYTES);
    javy::Runtime::new(config).expect("the engine starts")
}

pub fn install() -> Result<()> {
    let ctx = context();
    let globals = ctx.globals();
    globals.remove("eval")?;
    globals.remove("InternalError")?;
    define_function(&globals.get("Math")?, "random", random::fraction)?;
    define_function(&globals, "callTool", calls::call_tool)?;
    let parallel = engine::eval(include_str!("parallel.js").into(), c"fuelcell:parallel")?;
    define(&globals, "parallel", parallel)?;
    timers::install()?;
    crate::methods::install()?;
    refuse_last_match(&globals.get("RegExp")?)?;
    intrinsics::capture(&ctx)?;
    tools::install()?;
    define_function(&globals, "store", state::store)?;
    define_function(&globals, "load", state::load)?;
    fuelcell_globals::install(
        &ctx,
        Platform {
            print: console::print,
            elapsed_ms: || clock::elapsed_ms() as f64,
            start_ms: || clock::start_ms() as f64,
            fill_random: random::fill,
        },
    )?;
    fuelcell_intl::install(&ctx)?;
    values::install();
    ctx.run_gc();
    Ok(())
}

/// The engine does not keep the last match, and `RegExp.$1` would be `undefined` in silence.
fn refuse_last_match(regexp: &Object<'static>) -> Result<()> {
    const MESSAGE: &str =
        "RegExp.$1 and its kin are not available: use the result of exec or match";
    let refuse = || Err::<(), _>(Exception::throw_type(&context(), MESSAGE));
    let groups = (1..=9).map(|group| format!("${group}"));
    let long = ["input", "lastMatch", "lastParen", "leftContext", "rightContext"];
    let short = ["$_", "$&", "$+", "$`", "$'"];
    for name in groups.chain(long.into_iter().chain(short).map(String::from)) {
        regexp.prop(name, Accessor::new_get(refuse).configurable())?;
    }
    Ok(())
}
