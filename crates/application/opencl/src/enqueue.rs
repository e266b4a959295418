//! The last step of every `clEnqueue` call, and the commands that only order others.

use heddle_runtime::trace::plain;
use heddle_runtime::{Command, Mode};
use opencl_sys::*;
use smallvec::SmallVec;

use crate::edge::*;
use crate::event::Event;
use crate::queue::Queue;

/// `num_events_in_wait_list`, `event_wait_list` and `event`.
#[derive(Default)]
pub struct Events<'a> {
    wait_list: Handles<'a, Event>,
    event: Out<'a, cl_event>,
    is_blocking: bool,
}

impl FromC for Events<'_> {
    type C = (cl_uint, *const cl_event, *mut cl_event);

    #[inline]
    unsafe fn from_c((count, list, event): Self::C, _: &'static str) -> ClResult<Self> {
        let codes = [CL_INVALID_EVENT_WAIT_LIST; 2];
        // SAFETY: the caller passes a count, an array of handles, and null or a writable place.
        let (wait_list, event) =
            unsafe { (checked_handles((count, list), "event_wait_list", codes)?, Out::new(event)) };
        Ok(Self { wait_list, event, is_blocking: false })
    }

    unsafe fn show((count, list, event): Self::C, _: &'static str, shown: &mut Shown) {
        // SAFETY: the array is null or has `count` entries, and a call that succeeds writes the event.
        unsafe {
            show_list(shown, "event_wait_list", list, count as usize);
            shown.add(
                "event",
                (shown.has_succeeded && !event.is_null()).then(|| plain(&event.read_unaligned())),
            );
        }
    }
}

impl Events<'_> {
    /// Whether the call returns only when the command has ended.
    #[inline]
    pub fn blocking(self, is_blocking: bool) -> Self {
        Self { is_blocking, ..self }
    }

    #[inline]
    pub fn enqueue(
        self,
        queue: Handle<Queue>,
        command_type: cl_command_type,
        command: Command,
    ) -> ClResult<()> {
        let mut after = SmallVec::<[_; 4]>::new();
        for event in self.wait_list {
            queue.context.require_same(&event.context, "an event of the wait list")?;
            after.push(event.inner.clone());
        }
        let mode = Mode { blocking: self.is_blocking, event: self.event.is_wanted() };
        // A callback may release the last reference while a blocking call waits.
        let held = self.is_blocking.then(|| queue.share());
        let enqueued = queue.inner.enqueue(command, &after, mode);
        if let Some(inner) = enqueued.map_err(|error| Refusal::from(error).holding(held.clone()))? {
            self.event.set(Event::of_command(inner, queue, command_type).hand_over());
        }
        Ok(())
    }
}

#[cl_entry(clEnqueueMarkerWithWaitList)]
fn marker(command_queue: Handle<Queue>, events: Events) -> ClResult<()> {
    events.enqueue(command_queue, CL_COMMAND_MARKER, Command::Marker)
}

#[cl_entry(clEnqueueBarrierWithWaitList)]
fn barrier(command_queue: Handle<Queue>, events: Events) -> ClResult<()> {
    events.enqueue(command_queue, CL_COMMAND_BARRIER, Command::Barrier)
}

#[cl_entry(clEnqueueMarker)]
fn plain_marker(command_queue: Handle<Queue>, event: Out<cl_event>) -> ClResult<()> {
    require!(event.is_wanted(), CL_INVALID_VALUE, "event is null");
    marker(command_queue, Events { event, ..Events::default() })
}

#[cl_entry(clEnqueueBarrier)]
fn plain_barrier(command_queue: Handle<Queue>) -> ClResult<()> {
    barrier(command_queue, Events::default())
}

#[cl_entry(clEnqueueWaitForEvents)]
fn wait_for_events(command_queue: Handle<Queue>, event_list: Handles<Event>) -> ClResult<()> {
    require!(!event_list.is_empty(), CL_INVALID_VALUE, "event_list is empty");
    barrier(command_queue, Events { wait_list: event_list, ..Events::default() })
}
