//! Events.

use std::ptr;

use heddle_runtime::{self as runtime, Fault, Stage, Status};
use opencl_sys::*;
use smallvec::SmallVec;

use crate::context::Context;
use crate::edge::*;
use crate::queue::Queue;

pub struct Event {
    pub inner: runtime::Event,
    /// A user event has none.
    queue: Option<Shared<Queue>>,
    pub context: Shared<Context>,
    command_type: cl_command_type,
}

impl Kind for Event {
    const TAG: [u8; 4] = *b"evnt";
    const NOUN: &str = "an event";
    const INVALID: cl_int = CL_INVALID_EVENT;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this.get().context.handle())
    }
}

reference_counted!(event: Event, clRetainEvent, clReleaseEvent);

impl Event {
    pub fn of_command(
        inner: runtime::Event,
        queue: Handle<Queue>,
        command_type: cl_command_type,
    ) -> Shared<Self> {
        let context = queue.context.clone();
        Shared::new(Self { inner, queue: Some(queue.share()), context, command_type })
    }
}

fn status_code(status: Status) -> cl_int {
    match status {
        Status::Submitted => CL_SUBMITTED,
        Status::Running => CL_RUNNING,
        Status::Complete => CL_COMPLETE,
        Status::Failed(Fault::User(code)) => code,
        Status::Failed(Fault::Dependency) => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        Status::Failed(_) => CL_OUT_OF_RESOURCES,
    }
}

#[cl_entry(clCreateUserEvent)]
fn create_user_event(context: Handle<Context>) -> ClResult<Shared<Event>> {
    Ok(Shared::new(Event {
        inner: runtime::Event::user(),
        queue: None,
        context: context.share(),
        command_type: CL_COMMAND_USER,
    }))
}

#[cl_entry(clSetUserEventStatus)]
fn set_status(event: Handle<Event>, execution_status: cl_int) -> ClResult<()> {
    require!(event.queue.is_none(), CL_INVALID_EVENT, "event is not a user event");
    let outcome = match execution_status {
        CL_COMPLETE => Ok(()),
        ..0 => Err(execution_status),
        _ => refuse!(CL_INVALID_VALUE, "execution_status is neither CL_COMPLETE nor negative"),
    };
    // A callback, or a thread that this wakes, may release the last reference.
    let event = event.share();
    require!(event.inner.resolve(outcome), CL_INVALID_OPERATION, "event's status is already set");
    Ok(())
}

#[cl_entry(clWaitForEvents)]
fn wait(event_list: Handles<Event>) -> ClResult<()> {
    let Some(first) = event_list.first() else { refuse!(CL_INVALID_VALUE, "event_list is empty") };
    for event in event_list {
        first.context.require_same(&event.context, "an event of event_list")?;
    }
    // A callback may release the last reference to an event while this call waits for it.
    let held: SmallVec<[_; 4]> = event_list.iter().map(|event| event.share()).collect();
    let mut outcome = Ok(());
    for (index, event) in held.iter().enumerate() {
        if let Err(fault) = event.inner.wait() {
            outcome = outcome.and(Err(refusal!(
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                "event_list[{index}] ended with status {}",
                status_code(Status::Failed(fault))
            )));
        }
    }
    outcome.map_err(|refusal| refusal.holding(held))
}

#[cl_entry(clSetEventCallback)]
fn set_callback(
    event: Handle<Event>,
    command_exec_callback_type: cl_int,
    pfn_notify: Callback<OnEvent>,
) -> ClResult<()> {
    let stage = match command_exec_callback_type {
        CL_SUBMITTED => Stage::Submitted,
        CL_RUNNING => Stage::Running,
        CL_COMPLETE => Stage::Finished,
        other => refuse!(CL_INVALID_VALUE, "command_exec_callback_type cannot be {other}"),
    };
    // The callback may release the last reference, during this call or after it.
    let (event, for_callback) = (event.share(), event.share());
    event.inner.on(stage, move |status| pfn_notify.call(for_callback.raw(), status_code(status)));
    Ok(())
}

#[cl_entry(clGetEventInfo)]
fn info(event: Handle<Event>, param_name: cl_event_info, out: InfoOut) -> ClResult<()> {
    match param_name {
        CL_EVENT_COMMAND_QUEUE => {
            out.put(event.queue.as_ref().map_or(ptr::null_mut(), Shared::raw))
        }
        CL_EVENT_CONTEXT => out.put(event.context.raw()),
        CL_EVENT_COMMAND_TYPE => out.put(event.command_type),
        CL_EVENT_COMMAND_EXECUTION_STATUS => out.put(status_code(event.inner.status())),
        CL_EVENT_REFERENCE_COUNT => out.put(event.reference_count()),
        _ => unknown_query(param_name),
    }
}

#[cl_entry(clGetEventProfilingInfo)]
fn profiling_info(
    event: Handle<Event>,
    param_name: cl_profiling_info,
    out: InfoOut,
) -> ClResult<()> {
    // A trace has every queue keep times.
    let is_profiled = event.queue.as_ref().is_some_and(|queue| queue.is_profiling());
    let Some(times) = event.inner.times().filter(|_| is_profiled) else {
        refuse!(
            CL_PROFILING_INFO_NOT_AVAILABLE,
            "event is not a completed command of a queue with CL_QUEUE_PROFILING_ENABLE"
        );
    };
    match param_name {
        CL_PROFILING_COMMAND_QUEUED => out.put(times.queued),
        CL_PROFILING_COMMAND_SUBMIT => out.put(times.submitted),
        CL_PROFILING_COMMAND_START => out.put(times.started),
        // A command has no children that could complete after it.
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => out.put(times.ended),
        _ => unknown_query(param_name),
    }
}
