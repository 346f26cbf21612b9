//! Builds the realm that every run starts from.

use fuelcell_globals::Platform;
use fuelcell_realm::{context, define, define_function, intrinsics};
use javy::quickjs::object::Accessor;
use javy::quickjs::{Exception, Object, Result};

use crate::{
    calls, clock, console, engine, heap, methods, position, random, rejections, state, timers,
    tools, values,
};

/// The stack allows 2,000 levels of nested callbacks. Native code may run past it, between checks.
const SCRIPT_STACK_BYTES: usize = 1472 << 10;

unsafe extern "C" {
    fn __wasm_call_ctors();
}

/// Runs once, at build time. Every run starts from a snapshot of the memory that it leaves.
#[unsafe(export_name = "wizer-initialize")]
extern "C" fn initialize() {
    // SAFETY: Calling it by hand stops the linker from running it again before every export.
    unsafe { __wasm_call_ctors() };
    let mut config = javy::Config::default();
    config.weak_ref(true).max_stack_size(SCRIPT_STACK_BYTES);
    let runtime = Box::leak(Box::new(javy::Runtime::new(config).expect("the engine starts")));
    // SAFETY: The runtime is leaked, and wasm has one thread.
    runtime.context().with(|ctx| unsafe { fuelcell_realm::adopt(&ctx) });
    position::install();
    rejections::install();
    install_globals().expect("the globals install");
    heap::prepare_snapshot();
}

fn install_globals() -> Result<()> {
    let ctx = context();
    let globals = ctx.globals();
    globals.remove("eval")?;
    globals.remove("InternalError")?;
    define_function(&globals.get("Math")?, "random", random::fraction)?;
    define_function(&globals, "callTool", calls::call_tool)?;
    let parallel = engine::eval(include_str!("parallel.js").into(), c"fuelcell:parallel")?;
    define(&globals, "parallel", parallel)?;
    timers::install()?;
    methods::install()?;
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
