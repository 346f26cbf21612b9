//! `callTool`: each call is a promise that the host settles later.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use fuelcell_codec::Role;
use fuelcell_realm::{context, well_formed};
use javy::quickjs::function::Rest;
use javy::quickjs::{Exception, Function, Promise, Result, Value};

use crate::failure::FailedCall;
use crate::halt::halt;
use crate::wit::{self, Limit, MAX_NAME_BYTES, Position};
use crate::{failure, position, values};

struct Waiting {
    resolve: Function<'static>,
    reject: Function<'static>,
    at: Option<Position>,
}

thread_local! {
    static NEXT_ID: Cell<u32> = const { Cell::new(0) };
    static WAITING: RefCell<BTreeMap<u32, Waiting>> = const { RefCell::new(BTreeMap::new()) };
}

/// Like any async function, `callTool` rejects instead of throwing.
pub fn call_tool(args: Rest<Value<'static>>) -> Result<Promise<'static>> {
    let ctx = context();
    let (promise, resolve, reject) = ctx.promise()?;
    match request(&args) {
        Ok((name, json)) => {
            let id = NEXT_ID.replace(NEXT_ID.get() + 1);
            if !wit::call_tool(id, &name, &json) {
                halt(Limit::Refused);
            }
            let call = Waiting { resolve, reject, at: position::current() };
            WAITING.with_borrow_mut(|waiting| waiting.insert(id, call));
        }
        Err(_) => reject.call((ctx.catch(),))?,
    }
    Ok(promise)
}

/// The tool's name, and its arguments as JSON.
fn request(args: &[Value<'static>]) -> Result<(String, String)> {
    let type_error = |message: &str| Exception::throw_type(&context(), message);
    let name = args.first().and_then(Value::as_string).map(well_formed).transpose()?;
    let Some(name) = name.filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len())) else {
        return Err(type_error("callTool takes a tool's name first: callTool('name', { … })"));
    };
    let json = match &args[1..] {
        [] => "{}".into(),
        [only] if only.is_undefined() => "{}".into(),
        args => values::write(args, Role::Arguments)?
            .map_err(|problem| type_error(&format!("callTool('{name}'): args{problem}")))?,
    };
    Ok((name, json))
}

/// An error is a message and perhaps JSON data. An id that is not waiting is ignored.
pub fn settle(id: u32, reply: std::result::Result<String, (String, Option<String>)>) -> Result<()> {
    let Some(call) = WAITING.with_borrow_mut(|waiting| waiting.remove(&id)) else { return Ok(()) };
    let ctx = context();
    let error = match reply.map(values::read_lazily) {
        Ok(Ok(value)) => return call.resolve.call((value,)),
        Ok(Err(_)) => ctx.catch(),
        Err((message, data)) => {
            let data = data.as_deref().map(values::read).transpose()?;
            failure::new_tool_error(&message, data, FailedCall { id, at: call.at })?
        }
    };
    call.reject.call((error,))
}
