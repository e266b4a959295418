//! Calls the application back, without letting callbacks nest.
//!
//! A callback may cause more callbacks, without end. Those wait until it returns, so the stack stays
//! flat. The lane whose command finished stays held meanwhile: callbacks of an in-order queue thus
//! come in order, and have all returned when the queue has finished. A callback that itself waits
//! gives both up first, since what it waits for may depend on them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;

use super::lane::Task;
use super::sync::thread_local;

pub(super) type Call = Box<dyn FnOnce() + Send>;

struct Round {
    calls: VecDeque<Call>,
    held: Option<Task>,
}

thread_local! {
    /// Has no destructor, so it still works in the host's exit handlers.
    static ROUND: ManuallyDrop<RefCell<Option<Round>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

fn with_round<R>(action: impl FnOnce(&mut Option<Round>) -> R) -> R {
    ROUND.with(|round| action(&mut round.borrow_mut()))
}

pub(super) fn in_progress() -> bool {
    with_round(|round| round.is_some())
}

/// Makes the calls, now or after the current callback. Returns `held` unless it had to be given up.
pub(super) fn run(calls: Vec<Call>, held: Option<Task>) -> Option<Task> {
    if calls.is_empty() {
        return held;
    }
    if in_progress() {
        with_round(|round| round.as_mut().map(|round| round.calls.extend(calls)));
        return held;
    }
    with_round(|round| *round = Some(Round { calls: calls.into(), held }));
    drain();
    with_round(Option::take)?.held
}

/// Runs `wait` as if this thread were in no callback.
pub(super) fn suspend<R>(wait: impl FnOnce() -> R) -> R {
    if let Some(task) = with_round(|round| round.as_mut()?.held.take()) {
        task.pass_on();
    }
    drain();
    let outer = with_round(Option::take);
    let result = wait();
    with_round(|round| *round = outer);
    result
}

fn drain() {
    while let Some(call) = with_round(|round| round.as_mut()?.calls.pop_front()) {
        call();
    }
}
