//! What rquickjs leaves out of the QuickJS API, or offers only in a form that a script can make
//! panic.

use std::mem::MaybeUninit;
use std::slice;

use rquickjs::{Atom, Ctx, Error, Object, Result, Value, qjs};

/// Lends a string as UTF-8 in which surrogates are allowed; with `cesu8`, pairs stay apart too.
pub(crate) fn with_encoded<T>(
    string: &rquickjs::String<'_>,
    cesu8: bool,
    read: impl FnOnce(&[u8]) -> T,
) -> Result<T> {
    let (ctx, mut length) = (raw(string.ctx()), 0);
    // SAFETY: The string is live, and the engine's `length` bytes are read before they are freed.
    unsafe {
        let start = qjs::JS_ToCStringLen2(ctx, &mut length, string.as_raw(), cesu8);
        if start.is_null() {
            return Err(Error::Exception);
        }
        let result = read(slice::from_raw_parts(start.cast(), length as usize));
        qjs::JS_FreeCString(ctx, start);
        Ok(result)
    }
}

/// An object's own keys: numbers for the indices below 2^31, then strings, then symbols.
pub fn own_keys<'js>(object: &Object<'js>, with_hidden: bool) -> Result<Vec<Value<'js>>> {
    /// `JS_ATOM_TAG_INT` of quickjs.c: the other bits of such an atom are an index.
    const INDEX_TAG: u32 = 1 << 31;

    let ctx = object.ctx();
    let flags = qjs::JS_GPN_STRING_MASK
        | qjs::JS_GPN_SYMBOL_MASK
        | if with_hidden { 0 } else { qjs::JS_GPN_ENUM_ONLY };
    let (mut table, mut count) = (std::ptr::null_mut(), 0);
    // SAFETY: The object is live. On success the table has `count` rows, which are read before they
    // are freed.
    unsafe {
        if qjs::JS_GetOwnPropertyNames(
            raw(ctx),
            &mut table,
            &mut count,
            object.as_raw(),
            flags as _,
        ) < 0
        {
            return Err(Error::Exception);
        }
        let keys = (0..count as usize).map(|row| match (*table.add(row)).atom {
            atom if atom & INDEX_TAG != 0 => {
                Ok(Value::new_int(ctx.clone(), (atom ^ INDEX_TAG) as i32))
            }
            atom => owned(ctx, qjs::JS_AtomToValue(raw(ctx), atom)),
        });
        let keys = keys.collect();
        qjs::JS_FreePropertyEnum(raw(ctx), table, count);
        keys
    }
}

/// An own property. `value` is undefined for an accessor.
pub struct Property<'js> {
    pub value: Value<'js>,
    pub has_getter: bool,
    pub has_setter: bool,
    pub enumerable: bool,
}

/// Looks up an own property without running its getter.
pub fn own_property<'js>(object: &Object<'js>, key: &Value<'js>) -> Result<Option<Property<'js>>> {
    let ctx = object.ctx();
    let mut descriptor = MaybeUninit::uninit();
    // SAFETY: Both values are live. A positive result fills the descriptor with three values that
    // we own.
    unsafe {
        let atom = qjs::JS_ValueToAtom(raw(ctx), key.as_raw());
        if atom == qjs::JS_ATOM_NULL {
            return Err(Error::Exception);
        }
        let found =
            qjs::JS_GetOwnProperty(raw(ctx), descriptor.as_mut_ptr(), object.as_raw(), atom);
        qjs::JS_FreeAtom(raw(ctx), atom);
        if found <= 0 {
            return if found == 0 { Ok(None) } else { Err(Error::Exception) };
        }
        let qjs::JSPropertyDescriptor { flags, value, getter, setter } = descriptor.assume_init();
        let [value, getter, setter] =
            [value, getter, setter].map(|part| Value::from_raw(ctx.clone(), part));
        Ok(Some(Property {
            value,
            has_getter: !getter.is_undefined(),
            has_setter: !setter.is_undefined(),
            enumerable: flags as u32 & qjs::JS_PROP_ENUMERABLE != 0,
        }))
    }
}

/// The value of an own data property.
pub fn own_value<'js>(object: &Object<'js>, name: &str) -> Result<Option<Value<'js>>> {
    let key = Atom::from_str(object.ctx().clone(), name)?.to_value()?;
    Ok(own_property(object, &key)?.map(|property| property.value))
}

/// An object's prototype. A proxy's trap may throw.
pub fn prototype<'js>(object: &Object<'js>) -> Result<Option<Object<'js>>> {
    // SAFETY: The object is live, and the result is ours.
    unsafe { owned(object.ctx(), qjs::JS_GetPrototype(raw(object.ctx()), object.as_raw())) }
        .map(Value::into_object)
}

/// What a proxy stands for, or nothing once it is revoked.
pub fn proxy_target<'js>(proxy: &Object<'js>) -> Option<Object<'js>> {
    // SAFETY: The object is live, the engine checks its class, and the result is ours.
    let target =
        unsafe { owned(proxy.ctx(), qjs::JS_GetProxyTarget(raw(proxy.ctx()), proxy.as_raw())) };
    target.map_err(|_| proxy.ctx().catch()).ok()?.into_object()
}

/// The value or the reason of a settled promise. Reading it does not count as handling a rejection.
pub fn promise_result<'js>(promise: &Object<'js>) -> Result<Value<'js>> {
    // SAFETY: The object is live, the engine checks its class, and the result is ours.
    unsafe { owned(promise.ctx(), qjs::JS_PromiseResult(raw(promise.ctx()), promise.as_raw())) }
}

/// The engine's number for an object's built-in class.
pub(crate) fn class_id(value: &Value<'_>) -> usize {
    // SAFETY: The value is live.
    unsafe { qjs::JS_GetClassID(value.as_raw()) as usize }
}

/// Turns on the engine's own `atob`, `btoa` and `DOMException`.
pub(crate) fn add_base64_and_dom_exception(ctx: &Ctx<'_>) -> Result<()> {
    // SAFETY: The context is live.
    if unsafe { qjs::JS_AddIntrinsicAToB(raw(ctx)) } < 0 { Err(Error::Exception) } else { Ok(()) }
}

fn raw(ctx: &Ctx<'_>) -> *mut qjs::JSContext {
    ctx.as_raw().as_ptr()
}

/// # Safety
///
/// `value` belongs to `ctx`, and the caller gives up its reference to it.
unsafe fn owned<'js>(ctx: &Ctx<'js>, value: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: The caller's promise.
    let value = unsafe { Value::from_raw(ctx.clone(), value) };
    if value.is_exception() { Err(Error::Exception) } else { Ok(value) }
}
