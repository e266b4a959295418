//! Which work waits for which.
//!
//! Each stream is an in-order queue of the runtime. Besides that, work in a context's *legacy*
//! stream waits for all earlier work in its *blocking* streams, and theirs waits for the legacy
//! stream's. Both hold the context's schedule while they enqueue, so that even the calls of racing
//! threads take effect in some order. A stream that is idle costs the others no event.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, RwLock};

use heddle_runtime::{Command, Event, Mode};
use smallvec::SmallVec;

use super::host::Caller;
use super::{Coupling, Stream};
use crate::context::Context;
use crate::driver::FUSE;
use crate::edge::*;
use crate::{lock, read, write};

pub type Events = SmallVec<[Event; 2]>;

const WITH_EVENT: Mode = Mode { blocking: false, event: true };

/// The streams of one context.
#[derive(Default)]
pub struct Schedule {
    legacy: OnceLock<Arc<Stream>>,
    members: RwLock<Members>,
    pub(super) caller: Caller,
}

#[derive(Default)]
struct Members {
    /// All but the legacy stream. One that is destroyed stays until its work is done.
    streams: Vec<Arc<Stream>>,
    /// What all further work waits for.
    fences: Vec<Event>,
}

impl Members {
    fn blocking_work(&self) -> impl Iterator<Item = Event> {
        let blocking = self.streams.iter().filter(|it| it.coupling == Coupling::Blocking);
        blocking.filter_map(|stream| stream.last_unfinished())
    }
}

impl Schedule {
    #[inline]
    pub(super) fn legacy(context: &'static Context) -> &'static Arc<Stream> {
        context.schedule.legacy.get_or_init(|| Arc::new(Stream::new(context, Coupling::Legacy, 0)))
    }

    pub(super) fn admit(&self, stream: Stream) -> Arc<Stream> {
        let (stream, streams) = (Arc::new(stream), &mut write(&self.members).streams);
        if streams.len() == streams.capacity() {
            streams.retain(|stream| !(stream.is_retired.load(Relaxed) && stream.queue.is_idle()));
            // Room for as many again keeps the cost of pruning constant for each stream.
            streams.reserve(streams.len());
        }
        streams.push(stream.clone());
        stream
    }

    /// Events that finish when all the work so far has.
    pub fn unfinished(&self) -> Events {
        let members = read(&self.members);
        let streams = members.streams.iter().chain(self.legacy.get());
        streams.filter_map(|stream| stream.last_unfinished()).collect()
    }

    /// Has all further work wait for `event`.
    pub fn add_fence(&self, event: Event) {
        let fences = &mut write(&self.members).fences;
        fences.retain(|fence| !fence.is_finished());
        fences.push(event);
    }

    /// Waits for the streams, and destroys them.
    pub fn end(&self, context: &Context) {
        // A context can be destroyed after its device has stopped.
        let _ = wait_for(&self.unfinished());
        Stream::registry().remove_where(|stream| stream.context == context);
        let members = std::mem::take(&mut *write(&self.members));
        members.streams.iter().for_each(|stream| stream.retire());
    }
}

/// The calling thread runs the work itself where it can.
#[inline]
pub fn wait_for(events: &[Event]) -> CuResult<()> {
    for event in events {
        // An event fails only once the fuse has blown, and the fuse knows the cause.
        let _ = event.wait();
    }
    Ok(FUSE.check()?)
}

impl Stream {
    #[inline]
    pub fn enqueue(&self, command: Command) -> CuResult<()> {
        self.in_order(|after| self.queue.enqueue(command, after, Mode::default())).map(drop)
    }

    /// Returns an event that finishes with the command.
    pub fn enqueue_with_event(&self, command: Command, also_after: &[Event]) -> CuResult<Event> {
        let event = self.in_order(|after| {
            after.extend(also_after.iter().cloned());
            self.queue.enqueue(command, after, WITH_EVENT)
        })?;
        Ok(event.expect("an event was asked for"))
    }

    /// Returns when the command is done.
    pub fn perform(&self, command: Command) -> CuResult<()> {
        wait_for(&[self.enqueue_with_event(command, &[])?])
    }

    /// Stops the stream until `release` finishes. Returns an event for the stream's getting there.
    pub(super) fn stop_until(&self, release: &Event) -> CuResult<Event> {
        let mut arrival = None;
        self.in_order(|after| {
            arrival = self.queue.enqueue(Command::Nothing, after, WITH_EVENT)?;
            self.queue.enqueue(Command::Nothing, std::slice::from_ref(release), Mode::default())
        })?;
        Ok(arrival.expect("an event was asked for"))
    }

    /// Lets `enqueue` add to the queue, after the events of other streams that it is given. It
    /// returns the event of its last command, if that has one.
    #[inline]
    fn in_order(
        &self,
        enqueue: impl FnOnce(&mut Events) -> Result<Option<Event>, heddle_runtime::Error>,
    ) -> CuResult<Option<Event>> {
        let schedule = &self.context.schedule;
        let (exclusive, shared);
        let mut after = Events::new();
        let members = if self.coupling == Coupling::Legacy {
            exclusive = write(&schedule.members);
            after.extend(exclusive.blocking_work());
            &*exclusive
        } else {
            shared = read(&schedule.members);
            let legacy = schedule.legacy.get().filter(|_| self.coupling == Coupling::Blocking);
            after.extend(legacy.and_then(|legacy| legacy.last_unfinished()));
            &*shared
        };
        after.extend(members.fences.iter().filter(|fence| !fence.is_finished()).cloned());
        let mut end = lock(&self.end);
        *end = None;
        *end = enqueue(&mut after)?;
        Ok(end.clone())
    }

    /// An event for the end of the queue, unless all its work is done.
    ///
    /// A queue falls idle a moment after its last event has finished. Keeping that event makes the
    /// stream count as done from the time when the application could know that it is.
    #[inline]
    fn last_unfinished(&self) -> Option<Event> {
        if self.queue.is_idle() {
            return None;
        }
        let mut end = lock(&self.end);
        if end.is_none() {
            // Only a fork could fail this.
            *end = self.queue.enqueue(Command::Marker, &[], WITH_EVENT).ok()?;
        }
        end.clone().filter(|event| !event.is_finished())
    }

    /// What a query or synchronization of the stream waits for.
    #[inline]
    pub fn unfinished(&self) -> Events {
        let mut events = Events::from_iter(self.last_unfinished());
        if self.coupling == Coupling::Legacy {
            events.extend(read(&self.context.schedule.members).blocking_work());
        }
        events
    }

    /// Whether a command that is enqueued now could start at once.
    pub fn is_clear(&self) -> bool {
        let schedule = &self.context.schedule;
        let legacy = schedule.legacy.get().filter(|_| self.coupling == Coupling::Blocking);
        self.unfinished().is_empty()
            && legacy.is_none_or(|legacy| legacy.last_unfinished().is_none())
            && read(&schedule.members).fences.iter().all(Event::is_finished)
    }
}
