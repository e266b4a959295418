//! Each thread's stack of contexts, whose top is the current one.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::{Context, ContextHandle};
use crate::driver;
use crate::edge::*;

// Neither has a destructor, so they still work in the host's exit handlers.
thread_local! {
    static TOP: Cell<Option<&'static Context>> = const { Cell::new(None) };
    static BELOW: ManuallyDrop<RefCell<Vec<&'static Context>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

#[inline]
pub(super) fn top() -> Option<&'static Context> {
    TOP.get()
}

pub(super) fn push(context: &'static Context) {
    BELOW.with(|below| below.borrow_mut().extend(TOP.replace(Some(context))));
}

pub(super) fn pop() -> Option<&'static Context> {
    BELOW.with(|below| {
        let mut below = below.borrow_mut();
        let next = below.pop();
        below.shrink_to_fit();
        TOP.replace(next)
    })
}

#[cu_entry(cuCtxGetCurrent)]
fn get_current(context: Out<ContextHandle>) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    context.put(top().map_or(Handle::NULL, |context| context.handle))
}

#[cu_entry(cuCtxSetCurrent)]
fn set_current(context: ContextHandle) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    if context.is_null() {
        pop();
    } else {
        TOP.set(Some(Context::named(context)?));
    }
    Ok(())
}

#[cu_entry(cuCtxPushCurrent, cuCtxPushCurrent_v2)]
fn push_current(context: ContextHandle) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    require!(!context.is_null(), "the context is null");
    Context::named(context).map(push)
}

#[cu_entry(cuCtxPopCurrent, cuCtxPopCurrent_v2)]
fn pop_current(context: Out<ContextHandle>) -> CuResult<()> {
    context.offer(Context::current_in_any_state()?.handle);
    pop();
    Ok(())
}
