//! Events. One stands for its latest recording, and a wait keeps the recording that it saw.

use std::sync::{Arc, Mutex};

use heddle_runtime::{self as runtime, Command, Order, Queue};

use crate::context::{Context, ContextHandle};
use crate::driver::FUSE;
use crate::edge::sys::CUevent_flags::*;
use crate::edge::*;
use crate::lock;
use crate::stream::{StreamName, wait_for};

pub struct Event {
    pub context: &'static Context,
    is_timed: bool,
    recording: Mutex<Option<runtime::Event>>,
}

kind!(Event, "event");

impl Event {
    fn usable(handle: Handle<Self>) -> CuResult<Arc<Self>> {
        let event = handle.get()?;
        event.context.usable()?;
        Ok(event)
    }

    fn recording(&self) -> Option<runtime::Event> {
        lock(&self.recording).clone()
    }

    fn unfinished(&self) -> Option<runtime::Event> {
        self.recording().filter(|recording| !recording.is_finished())
    }

    fn require_context(&self, context: &Context) -> CuResult<()> {
        require!(
            self.context == context,
            CUDA_ERROR_INVALID_HANDLE,
            "the event is another context's"
        );
        Ok(())
    }
}

#[cu_entry(cuEventCreate)]
fn create(event: Out<Handle<Event>>, flags: u32) -> CuResult<()> {
    let context = Context::current()?;
    let [blocking, untimed, shared] =
        [CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING, CU_EVENT_INTERPROCESS]
            .map(|it| it as u32);
    require!(flags & !(blocking | untimed | shared) == 0, "flags is {flags:#x}");
    let is_timed = flags & untimed == 0;
    require!(!is_timed || flags & shared == 0, "an event for other processes cannot be timed");
    event.put_with(|| Ok(Handle::new(Event { context, is_timed, recording: Mutex::default() })))
}

#[cu_entry(cuEventDestroy, cuEventDestroy_v2)]
fn destroy(event: Handle<Event>) -> CuResult<()> {
    Event::usable(event)?;
    event.remove().map(drop)
}

#[cu_entry(cuEventRecord, cuEventRecord_ptsz)]
fn record(event: Handle<Event>, stream: StreamName) -> CuResult<()> {
    record_with_flags(event, stream, 0)
}

#[cu_entry(cuEventRecordWithFlags, cuEventRecordWithFlags_ptsz)]
fn record_with_flags(event: Handle<Event>, stream: StreamName, flags: u32) -> CuResult<()> {
    let (event, stream) = (event.get()?, stream.get()?);
    event.require_context(stream.context).and(require_no_capture(flags))?;
    let recording = stream.enqueue_with_event(Command::Marker, &[])?;
    *lock(&event.recording) = Some(recording);
    Ok(())
}

#[cu_entry(cuStreamWaitEvent, cuStreamWaitEvent_ptsz)]
fn make_stream_wait(stream: StreamName, event: Handle<Event>, flags: u32) -> CuResult<()> {
    let (stream, event) = (stream.get()?, event.get()?);
    require_no_capture(flags)?;
    match event.unfinished() {
        Some(recording) => stream.enqueue_with_event(Command::Nothing, &[recording]).map(drop),
        None => Ok(()),
    }
}

/// The one flag of a recording or a wait is for a stream that is being captured.
fn require_no_capture(flags: u32) -> CuResult<()> {
    require!(flags <= 1, "flags is {flags:#x}");
    require!(flags == 0, CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured");
    Ok(())
}

#[cu_entry(cuCtxRecordEvent)]
fn record_whole_context(context: ContextHandle, event: Handle<Event>) -> CuResult<()> {
    let (context, event) = (Context::named(context)?.usable()?, event.get()?);
    event.require_context(context)?;
    let (queue, mode) =
        (Queue::new(context.device, Order::InOrder, true), runtime::Mode::default());
    let work = context.schedule.unfinished();
    *lock(&event.recording) =
        queue.enqueue(Command::Marker, &work, runtime::Mode { event: true, ..mode })?;
    Ok(())
}

#[cu_entry(cuCtxWaitEvent)]
fn make_whole_context_wait(context: ContextHandle, event: Handle<Event>) -> CuResult<()> {
    let context = Context::named(context)?.usable()?;
    if let Some(recording) = event.get()?.unfinished() {
        context.schedule.add_fence(recording);
    }
    Ok(())
}

#[cu_entry(cuEventQuery)]
fn query(event: Handle<Event>) -> CuResult<()> {
    let is_done = Event::usable(event)?.unfinished().is_none();
    FUSE.check()?;
    if is_done { Ok(()) } else { Err(Refusal::NOT_READY) }
}

#[cu_entry(cuEventSynchronize)]
fn synchronize(event: Handle<Event>) -> CuResult<()> {
    wait_for(Event::usable(event)?.unfinished().as_slice())
}

#[cu_entry(cuEventElapsedTime, cuEventElapsedTime_v2)]
fn elapsed_time(milliseconds: Out<f32>, start: Handle<Event>, end: Handle<Event>) -> CuResult<()> {
    let (start, end) = (Event::usable(start)?, end.get()?);
    milliseconds.address().map_err(|refusal| refusal.with_code(CUDA_ERROR_INVALID_HANDLE))?;
    end.require_context(start.context)?;
    require!(start.is_timed && end.is_timed, CUDA_ERROR_INVALID_HANDLE, "an event is not timed");
    let Some((start, end)) = start.recording().zip(end.recording()) else {
        refuse!(CUDA_ERROR_INVALID_HANDLE, "an event has not been recorded");
    };
    let (start, end) = start.times().zip(end.times()).ok_or(Refusal::NOT_READY)?;
    milliseconds.put((end.ended.wrapping_sub(start.ended).cast_signed() as f64 / 1e6) as f32)
}
