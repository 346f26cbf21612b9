//! Runs the parts of the guest that are written in JavaScript.

use rquickjs::context::EvalOptions;
use rquickjs::{Ctx, Function, Object, Result};

/// Runs a file as the body of a function that sees `native`, and returns its `exports`.
/// The prefix of its name marks its stack frames as not the script's.
pub fn run_file<'js>(
    ctx: &Ctx<'js>,
    name: &str,
    source: &str,
    native: Option<&Object<'js>>,
) -> Result<Object<'js>> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(format!("fuelcell:{name}"));
    let file: Function =
        ctx.eval_with_options(format!("(native, exports) => {{{source}}}"), options)?;
    let exports = Object::new(ctx.clone())?;
    file.call::<_, ()>((native.cloned(), exports.clone()))?;
    Ok(exports)
}
