//! Puts a function of ours in front of a built-in method.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::slice;

use fuelcell_realm::{context, raw_context};
use rquickjs::qjs::{self, JSContext, JSValue};
use rquickjs::{Function, Object, Result, Value};

use crate::raw::Raw;

pub trait Shortcut {
    /// Gives none for a call that the built-in method must take.
    fn call(this: &Raw, args: &[Raw]) -> Option<Result<Raw>>;
}

thread_local! {
    /// The built-in methods. The engine keeps the index of each with the function in front of it.
    static BUILT_IN: RefCell<Vec<Raw>> = const { RefCell::new(Vec::new()) };
}

pub fn take_over<S: Shortcut>(object: &Object<'static>, name: &str) -> Result<()> {
    let built_in: Function = object.get(name)?;
    let index = BUILT_IN.with_borrow_mut(|all| (all.len(), all.push(built_in.as_value().into())).0);
    let method = qjs::JSCFunctionType { generic_magic: Some(call::<S>) };
    let (c_name, length) = (std::ffi::CString::new(name)?, built_in.get("length")?);
    let kind = qjs::JSCFunctionEnum_JS_CFUNC_generic_magic;
    // SAFETY: `kind` says which type of function the union holds, and we own the result.
    let function = unsafe {
        let function = qjs::JS_NewCFunction2(
            raw_context(),
            method.generic,
            c_name.as_ptr(),
            length,
            kind,
            index as i32,
        );
        Value::from_raw(context(), function)
    };
    object.set(name, function)
}

unsafe extern "C" fn call<S: Shortcut>(
    ctx: *mut JSContext,
    this: JSValue,
    count: i32,
    args: *mut JSValue,
    index: i32,
) -> JSValue {
    // SAFETY: The engine lends `this` and `count` arguments, which `Raw` wraps transparently.
    let (borrowed_this, borrowed_args) = unsafe {
        let args =
            if count == 0 { &[] } else { slice::from_raw_parts(args.cast(), count as usize) };
        (&*(&raw const this).cast::<Raw>(), args)
    };
    match S::call(borrowed_this, borrowed_args) {
        Some(Ok(value)) => ManuallyDrop::new(value).0,
        Some(Err(_)) => qjs::JS_EXCEPTION,
        None => {
            let built_in = BUILT_IN.with_borrow(|all| all[index as usize].0);
            // SAFETY: The list holds the method for good, and the rest is as the engine gave it.
            unsafe { qjs::JS_Call(ctx, built_in, this, count, args) }
        }
    }
}
