//! Functions of the application that run in a stream's order.
//!
//! They may block for any time, so they never run on a worker. As with NVIDIA's driver, each
//! context calls them one at a time, on a thread of its own.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use heddle_runtime::{Event, Stage, log, spawn};

use super::{Stream, StreamName};
use crate::driver::FUSE;
use crate::edge::*;
use crate::lock;

/// The thread ends after this long without work, because some hosts wait for it at exit.
const RETIREMENT: Duration = Duration::from_millis(200);

type Call = Box<dyn FnOnce() + Send>;
// The application's data is only handed back, so it is kept as a number.
type HostFunction = unsafe extern "C" fn(data: usize);
type Callback = unsafe extern "C" fn(stream: usize, status: u32, data: usize);

as_they_are!(Option<HostFunction>, Option<Callback>);

thread_local! {
    static IS_CALLER: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub fn in_host_function() -> bool {
    IS_CALLER.get()
}

/// Makes the calls of one context.
#[derive(Default)]
pub(super) struct Caller {
    due: Mutex<Due>,
    news: Condvar,
}

#[derive(Default)]
struct Due {
    calls: VecDeque<Call>,
    has_thread: bool,
}

impl Caller {
    fn add(&'static self, call: Call) {
        let mut due = lock(&self.due);
        due.calls.push_back(call);
        if std::mem::replace(&mut due.has_thread, true) {
            return self.news.notify_one();
        }
        drop(due);
        if let Err(error) = spawn("heddle-host".into(), || self.serve(RETIREMENT)) {
            log(format_args!("a thread for host functions could not start: {error}"));
            self.serve(Duration::ZERO);
        }
    }

    fn serve(&self, patience: Duration) {
        IS_CALLER.set(true);
        while let Some(call) = self.next(patience) {
            call();
        }
        IS_CALLER.set(false);
    }

    fn next(&self, patience: Duration) -> Option<Call> {
        let waited =
            self.news.wait_timeout_while(lock(&self.due), patience, |it| it.calls.is_empty());
        let (mut due, _) = waited.unwrap_or_else(PoisonError::into_inner);
        due.has_thread = !due.calls.is_empty();
        due.calls.pop_front()
    }
}

impl Stream {
    /// Calls `call` when the stream gets there, even if the device has stopped by then.
    fn enqueue_call(&self, call: impl FnOnce() + Send + 'static) -> CuResult<()> {
        let (caller, returned) = (&self.context.schedule.caller, Event::user());
        self.stop_until(&returned)?.on(Stage::Finished, move |_| {
            caller.add(Box::new(move || {
                call();
                returned.resolve(Ok(()));
            }));
        });
        Ok(())
    }
}

#[cu_entry(cuLaunchHostFunc, cuLaunchHostFunc_ptsz)]
fn launch(stream: StreamName, function: Option<HostFunction>, data: usize) -> CuResult<()> {
    let stream = stream.get()?;
    let Some(function) = function else { refuse!(CUDA_ERROR_INVALID_VALUE, "function is null") };
    stream.enqueue_call(move || {
        if FUSE.check().is_ok() {
            // SAFETY: the application gave this function with this data.
            unsafe { function(data) }
        }
    })
}

#[cu_entry(cuStreamAddCallback, cuStreamAddCallback_ptsz)]
fn add_callback(
    name: StreamName,
    callback: Option<Callback>,
    data: usize,
    flags: u32,
) -> CuResult<()> {
    let stream = name.get()?;
    let Some(callback) = callback else { refuse!(CUDA_ERROR_INVALID_VALUE, "callback is null") };
    require!(flags == 0, "flags is {flags:#x}, and must be 0");
    stream.enqueue_call(move || {
        let status = FUSE.check().map_or_else(|it| Refusal::from(it).code(), |()| CUDA_SUCCESS);
        // SAFETY: the application gave this function with this data.
        unsafe { callback(name.raw, status as u32, data) }
    })
}
