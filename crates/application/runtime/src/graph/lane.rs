//! Lanes: commands that run one after another.

use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;

use super::callbacks;
use super::event::{Event, Lanes};
use super::pipeline::Pipeline;
use super::queue::Fuse;
use super::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use super::sync::{Mutex, MutexGuard, lock, spin_until};
use crate::trace::Slice;
use crate::{Command, Device, Error, Fault, generation, log};

/// An idle lane keeps room for this many commands.
const KEPT_CAPACITY: usize = 256;
/// How many nanoseconds a brief command may wait for those before it, to then run in place.
const PATIENCE_NS: u64 = 4_000;

/// A handle to a lane. A device is offered one whose first command can run.
#[derive(Clone)]
pub struct Task(Arc<Lane>);

struct Lane {
    entries: Mutex<VecDeque<Entry>>,
    /// Changes only while `entries` is locked.
    owned: AtomicBool,
    /// A queued command has run since a brief one last looked.
    moving: AtomicBool,
    home: Arc<Home>,
    generation: AtomicU32,
}

/// What the lanes of one queue share.
pub(super) struct Home {
    pub(super) device: &'static dyn Device,
    pub(super) profiling: bool,
    pub(super) unreported: Arc<Unreported>,
    pub(super) fuse: Option<&'static Fuse>,
    pub(super) pipeline: Option<Arc<Pipeline>>,
}

/// What a command has failed with, until a call reports it. The command may have no event, and its
/// missing results must not pass unseen.
#[derive(Default)]
pub(super) struct Unreported {
    is_set: AtomicBool,
    fault: Mutex<Option<Fault>>,
}

impl Unreported {
    pub(super) fn record(&self, fault: Fault) {
        *lock(&self.fault) = Some(fault);
        self.is_set.store(true, Ordering::Release);
    }

    #[inline]
    pub(super) fn report(&self) -> Result<(), Fault> {
        let is_set =
            self.is_set.load(Ordering::Relaxed) && self.is_set.swap(false, Ordering::Acquire);
        is_set.then(|| lock(&self.fault).take()).flatten().map_or(Ok(()), Err)
    }
}

impl Home {
    fn fail(&self, error: Error) -> Fault {
        log(format_args!("a command failed: {error}"));

        let fault = if let Error::Failed(it) = error { it } else { Fault::OutOfResources };
        self.fuse.inspect(|fuse| fuse.blow(fault));
        self.unreported.record(fault);
        fault
    }
}

struct Entry {
    command: Command,
    event: Option<Event>,
    /// The events that are not yet known to have finished.
    after: SmallVec<[Event; 2]>,
    /// The command fails if one of this many events at the start of `after` does.
    required: usize,
    /// Those that were in flight when they left `after`.
    in_flight: Vec<Event>,
    doomed: bool,
}

/// The events that a command comes after.
#[derive(Clone, Copy)]
pub(super) struct After<'a> {
    /// The command runs only if these complete.
    pub(super) required: &'a [Event],
    /// These may also fail.
    pub(super) earlier: &'a [Event],
}

impl After<'_> {
    fn are_met(self, pipeline: Option<&Pipeline>) -> bool {
        let is_met = |event: &Event| event.is_finished() && event.outcome() == Some(Ok(()));
        self.required.iter().all(|event| is_met(event) || event.is_in_flight_for(pipeline))
            && self
                .earlier
                .iter()
                .all(|event| event.is_finished() || event.is_in_flight_for(pipeline))
    }
}

impl Task {
    pub(super) fn new(home: Arc<Home>) -> Self {
        Self(Arc::new(Lane {
            entries: Mutex::default(),
            owned: AtomicBool::new(false),
            moving: AtomicBool::new(false),
            home,
            generation: AtomicU32::new(generation()),
        }))
    }

    /// Tells lanes apart for as long as both exist. It is never 0.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Runs commands until the lane is empty or has to wait, and goes on with any lane that was
    /// waiting for the last of them.
    pub fn run(mut self) {
        while let Some(successor) = self.run_until(|| false) {
            if !successor.0.home.device.admits_this_thread() {
                return successor.pass_on();
            }
            self = successor;
        }
    }

    pub(super) fn new_event(&self, slice: Option<Arc<Slice>>) -> Event {
        Event::queued(self.clone(), self.0.home.profiling, slice)
    }

    pub(super) fn pipeline(&self) -> Option<&Pipeline> {
        self.0.home.pipeline.as_deref()
    }

    pub(super) fn is_idle(&self) -> bool {
        !self.0.owned.load(Ordering::Acquire)
    }

    /// Adds a command. If nothing is in its way, and it is brief or the caller would only wait for
    /// it, it runs here and now.
    pub(super) fn submit(
        &self,
        command: Command,
        after: After,
        event: Option<&Event>,
        blocking: bool,
    ) -> Result<(), Fault> {
        let device = self.0.home.device;
        let eager = (blocking || command.is_brief(device))
            && (command.only_orders() || device.admits_this_thread())
            && !callbacks::in_progress();
        if eager && !blocking {
            self.let_backlog_clear(after);
        }
        let run_here = eager && after.are_met(self.pipeline());
        let mut entries = self.enter()?;
        let became_owner = self.is_idle();
        self.0.owned.store(true, Ordering::Relaxed);
        if became_owner && run_here {
            drop(entries);
            // The earlier events of a queue are in its own stream.
            if let Some(released) = self.perform(Ok(command), after.required, event) {
                released.iter().chain([self]).for_each(Self::pass_on);
            }
            return self.pipeline().filter(|_| blocking).map_or(Ok(()), |it| it.drain(&[]));
        }
        let event = event.cloned().or_else(|| blocking.then(|| self.new_event(None)));
        let awaited = event.clone().filter(|_| blocking);
        entries.push_back(Entry {
            command,
            event,
            after: after.required.iter().chain(after.earlier).cloned().collect(),
            required: after.required.len(),
            in_flight: Vec::new(),
            doomed: false,
        });
        drop(entries);
        if became_owner {
            self.pass_on();
        }
        awaited.map_or(Ok(()), |event| event.wait())
    }

    /// Queueing a brief command costs more than running it, so a worker that once falls behind a
    /// stream of them would never catch up, unless the stream pauses for it.
    fn let_backlog_clear(&self, after: After) {
        if self.0.moving.load(Ordering::Relaxed) {
            self.0.moving.store(false, Ordering::Relaxed);
            spin_until(PATIENCE_NS, || self.is_idle() && after.are_met(self.pipeline()));
        }
    }

    /// Locks the lane. In the child of a fork, only a lane that was idle can be used again.
    fn enter(&self) -> Result<MutexGuard<'_, VecDeque<Entry>>, Fault> {
        if self.0.generation.load(Ordering::Relaxed) == generation() {
            return Ok(lock(&self.0.entries));
        }
        let idle = self.0.entries.try_lock().ok().filter(|_| self.is_idle());
        let entries = idle.ok_or(Fault::Forked)?;
        self.0.generation.store(generation(), Ordering::Relaxed);
        Ok(entries)
    }

    /// Gives up the caller's ownership.
    pub(super) fn pass_on(&self) {
        if self.settle(&mut lock(&self.0.entries)) {
            self.0.home.device.offer(self.clone());
        }
    }

    /// Returns whether the first command can run. If not, the caller no longer owns the lane.
    fn settle(&self, entries: &mut VecDeque<Entry>) -> bool {
        let Some(entry) = entries.front_mut() else {
            self.0.owned.store(false, Ordering::Release);
            entries.shrink_to(KEPT_CAPACITY);
            return false;
        };
        while let Some(event) = entry.after.last() {
            let Some(outcome) = event.outcome_or_block(self) else { return false };
            let required = entry.after.len() <= entry.required;
            entry.doomed |= outcome.is_err_and(|fault| required || fault == Fault::Forked);
            entry.in_flight.extend(entry.after.pop().filter(|event| !event.is_finished()));
        }
        true
    }

    /// Ends the caller's ownership. It may instead come to own a lane that the last command released.
    fn run_until(&self, done: impl Fn() -> bool) -> Option<Self> {
        let mut successor = None;
        while !done() {
            let mut entries = lock(&self.0.entries);
            let ready = self.settle(&mut entries);
            let Some(entry) = entries.pop_front_if(|_| ready) else { return successor };
            drop(entries);
            successor.iter().for_each(Self::pass_on);
            let command = (!entry.doomed).then_some(entry.command).ok_or(Fault::Dependency);
            let mut released = self.perform(command, &entry.in_flight, entry.event.as_ref())?;
            self.0.moving.store(true, Ordering::Relaxed);
            successor = released.pop();
            released.iter().for_each(Self::pass_on);
        }
        self.pass_on();
        successor
    }

    /// Runs or fails one command. Returns the lanes that the caller now owns besides this one, or
    /// `None` if a callback had to give this one up.
    fn perform(
        &self,
        command: Result<Command, Fault>,
        in_flight: &[Event],
        event: Option<&Event>,
    ) -> Option<Lanes> {
        let home = &*self.0.home;
        let outcome = match (command, &home.pipeline) {
            (Ok(command), Some(pipeline)) if !command.runs_on_host() => {
                match pipeline.issue(command, in_flight, event) {
                    Ok(()) => return Some(Lanes::new()),
                    Err(error) => Err(home.fail(error)),
                }
            }
            (command, pipeline) => command.and_then(|command| {
                home.fuse.map_or(Ok(()), Fuse::check)?;
                pipeline.as_ref().map_or(Ok(()), |pipeline| pipeline.drain(in_flight))?;
                if let Some(event) = event {
                    callbacks::run(event.start(), None);
                }
                command.execute(home.device).map_err(|error| home.fail(error))
            }),
        };
        let (released, calls) = event.and_then(|event| event.finish(outcome)).unwrap_or_default();
        if calls.is_empty() {
            return Some(released);
        }
        released.iter().for_each(Self::pass_on);
        callbacks::run(calls, Some(self.clone())).map(|_| Lanes::new())
    }

    /// The event that the first command still waits for.
    pub(super) fn blocker(&self) -> Option<Event> {
        let entries = lock(&self.0.entries);
        entries.front()?.after.last().filter(|event| event.outcome().is_none()).cloned()
    }

    /// Works towards `goal`, an event of this lane. Returns false if the caller had better sleep.
    pub(super) fn help_until(&self, goal: &Event) -> bool {
        let (device, done) = (self.0.home.device, || goal.is_finished());
        if !device.admits_this_thread() {
            return false;
        }
        if device.reclaim(self) {
            self.run_until(done).iter().for_each(Self::pass_on);
            return true;
        }
        device.assist(self, &done);
        done()
    }
}
