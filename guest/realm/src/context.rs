//! The guest's one context, which is never freed.

use std::cell::Cell;
use std::ptr::NonNull;

use rquickjs::Ctx;
use rquickjs::qjs::JSContext;

thread_local! {
    static CONTEXT: Cell<Option<NonNull<JSContext>>> = const { Cell::new(None) };
}

/// Makes `ctx` this thread's context for good.
///
/// # Safety
/// Its runtime must never be freed, nor used from another thread.
pub unsafe fn adopt(ctx: &Ctx<'_>) {
    assert!(CONTEXT.replace(Some(ctx.as_raw())).is_none(), "a thread has one context");
    std::mem::forget(ctx.clone());
}

/// The context given to [`adopt`].
pub fn context() -> Ctx<'static> {
    // SAFETY: `adopt` promises that it lives for ever and stays on this thread.
    unsafe { Ctx::from_raw(CONTEXT.get().expect("a context was adopted")) }
}

/// The context for the engine's C interface. Unlike [`context`], this counts no reference.
#[inline]
pub fn raw_context() -> *mut JSContext {
    CONTEXT.get().expect("a context was adopted").as_ptr()
}
