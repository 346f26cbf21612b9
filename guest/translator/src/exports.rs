//! What the engine calls.

use std::ffi::c_void;

use crate::code::Code;
use crate::{Function, Value, lower};

/// A build for testing the engine, which translates a function within its first few steps.
const TRANSLATES_SOON: bool = option_env!("TRANSLATE").is_some();

/// How many steps the engine interprets of a function with `len` bytes of bytecode, before it has
/// lost as much time as translating takes.
#[unsafe(no_mangle)]
extern "C" fn js_steps_before_translating(len: u32) -> u32 {
    if TRANSLATES_SOON { len % 5 } else { 5 * len + 300 }
}

/// `arguments` is negative for a coroutine.
///
/// # Safety
/// `bytecode` is `len` bytes that the engine has compiled for `function`.
#[unsafe(no_mangle)]
unsafe extern "C" fn js_translate(
    function: *const c_void,
    bytecode: *const u8,
    len: usize,
    arguments: i32,
    variables: i32,
    constant_at: extern "C" fn(*const c_void, usize, &mut Value) -> bool,
) -> Box<Code> {
    Box::new(lower::translate(&Function {
        // SAFETY: The caller vouches for the bytes.
        bytecode: unsafe { std::slice::from_raw_parts(bytecode, len) },
        arguments: (arguments >= 0).then_some(arguments),
        variables,
        constant_at: &|offset| {
            let mut value = 0;
            constant_at(function, offset, &mut value).then_some(value)
        },
    }))
}

#[unsafe(no_mangle)]
extern "C" fn js_free_code(_code: Option<Box<Code>>) {}
