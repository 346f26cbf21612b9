//! `store` and `load`. The host holds the state, so a key that is not loaded costs nothing.

use fuelcell_codec::Role;
use fuelcell_realm::context;
use javy::quickjs::function::{Opt, Rest};
use javy::quickjs::{Error, Exception, Result, Value};

use crate::halt::halt;
use crate::values;
use crate::wit::{self, Limit, MAX_NAME_BYTES};

pub fn store(key: Opt<Value<'static>>, Opt(value): Opt<Value<'static>>) -> Result<()> {
    let key = read_key(key, "store('key', value)")?;
    let write = |value| {
        // The engine keeps 255 bytes of a message, and the path matters more than the key.
        values::write(&[value], Role::Arguments)?
            .map_err(|problem| type_error(&format!("store('{key:.40}'): value{problem}")))
    };
    let json = value.filter(|value| !value.is_undefined()).map(write).transpose()?;
    if !wit::store(&key, json.as_deref()) {
        halt(Limit::Refused);
    }
    Ok(())
}

pub fn load(
    key: Opt<Value<'static>>,
    rest: Rest<Value<'static>>,
) -> Result<Option<Value<'static>>> {
    match (wit::load(&read_key(key, "load('key')")?), &rest[..]) {
        (Some(json), _) => values::read(&json).map(Some),
        (None, [default]) => Ok(Some(default.clone())),
        // `keys.map(load)` passes an index and the array, which are no default.
        (None, _) => Ok(None),
    }
}

fn read_key(Opt(key): Opt<Value<'static>>, usage: &str) -> Result<String> {
    let problem = match key.and_then(Value::into_string).map(|key| key.to_string()) {
        Some(Ok(key)) if key.len() <= MAX_NAME_BYTES => return Ok(key),
        Some(Ok(_)) => "is over 1,024 bytes: use a shorter one, and keep long text in the value",
        // To mend the key here would make two keys one.
        Some(Err(Error::Utf8(_))) => "has a lone surrogate: write key.toWellFormed()",
        Some(Err(error)) => return Err(error),
        None => "must be a string: write String(id) for a number",
    };
    Err(type_error(&format!("the key in {usage} {problem}")))
}

fn type_error(message: &str) -> Error {
    Exception::throw_type(&context(), message)
}
