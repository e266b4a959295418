//! Lanes: commands that run one after another.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use smallvec::SmallVec;

use super::callbacks;
use super::event::Event;
use super::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use super::sync::{Mutex, MutexGuard, lock};
use crate::{Command, Device, Fault, generation, log};

/// An idle lane keeps room for this many commands.
const KEPT_CAPACITY: usize = 256;

/// A handle to a lane. A device is offered one whose first command can run.
#[derive(Clone)]
pub struct Task(Arc<Lane>);

struct Lane {
    state: Mutex<State>,
    home: Arc<Home>,
    generation: AtomicU32,
}

/// What the lanes of one queue share.
pub(super) struct Home {
    pub(super) device: &'static dyn Device,
    pub(super) profiling: bool,
    /// A command could not run, and no call has reported it yet.
    pub(super) faulted: AtomicBool,
}

#[derive(Default)]
struct State {
    entries: VecDeque<Entry>,
    owned: bool,
}

struct Entry {
    command: Command,
    event: Option<Event>,
    /// The events that are not yet known to have finished.
    after: SmallVec<[Event; 2]>,
    /// The command fails if one of this many events at the start of `after` does.
    required: usize,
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
    fn are_met(self) -> bool {
        self.required.iter().all(|event| event.outcome() == Some(Ok(())))
            && self.earlier.iter().all(Event::is_finished)
    }
}

impl Task {
    pub(super) fn new(home: Arc<Home>) -> Self {
        let generation = AtomicU32::new(generation());
        Self(Arc::new(Lane { state: Mutex::default(), home, generation }))
    }

    /// Tells lanes apart for as long as both exist. It is never 0.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Runs commands until the lane is empty or has to wait.
    pub fn run(self) {
        self.run_until(|| false);
    }

    pub(super) fn new_event(&self) -> Event {
        Event::queued(self.clone(), self.0.home.profiling)
    }

    pub(super) fn is_idle(&self) -> Result<bool, Fault> {
        Ok(!self.enter()?.owned)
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
        let run_here = (blocking || command.is_brief(self.0.home.device))
            && after.are_met()
            && !callbacks::in_progress();
        let mut state = self.enter()?;
        let became_owner = !mem::replace(&mut state.owned, true);
        if became_owner && run_here {
            drop(state);
            if self.perform(Ok(command), event) {
                self.pass_on();
            }
            return Ok(());
        }
        let event = event.cloned().or_else(|| blocking.then(|| self.new_event()));
        let awaited = event.clone().filter(|_| blocking);
        state.entries.push_back(Entry {
            command,
            event,
            after: after.required.iter().chain(after.earlier).cloned().collect(),
            required: after.required.len(),
            doomed: false,
        });
        drop(state);
        if became_owner {
            self.pass_on();
        }
        awaited.map_or(Ok(()), |event| event.wait())
    }

    /// Locks the lane. In the child of a fork, only a lane that was idle can be used again.
    fn enter(&self) -> Result<MutexGuard<'_, State>, Fault> {
        if self.0.generation.load(Ordering::Relaxed) == generation() {
            return Ok(lock(&self.0.state));
        }
        let idle = self.0.state.try_lock().ok().filter(|state| !state.owned);
        let state = idle.ok_or(Fault::Forked)?;
        self.0.generation.store(generation(), Ordering::Relaxed);
        Ok(state)
    }

    /// Gives up the caller's ownership.
    pub(super) fn pass_on(&self) {
        if self.settle(&mut lock(&self.0.state)) {
            self.0.home.device.offer(self.clone());
        }
    }

    /// Returns whether the first command can run. If not, the caller no longer owns the lane.
    fn settle(&self, state: &mut State) -> bool {
        let Some(entry) = state.entries.front_mut() else {
            state.owned = false;
            state.entries.shrink_to(KEPT_CAPACITY);
            return false;
        };
        while let Some(event) = entry.after.last() {
            let Some(outcome) = event.outcome_or_block(self) else { return false };
            let required = entry.after.len() <= entry.required;
            entry.doomed |= outcome.is_err_and(|fault| required || fault == Fault::Forked);
            entry.after.pop();
        }
        true
    }

    fn run_until(&self, done: impl Fn() -> bool) {
        while !done() {
            let mut state = lock(&self.0.state);
            let ready = self.settle(&mut state);
            let Some(entry) = state.entries.pop_front_if(|_| ready) else { return };
            drop(state);
            let command = (!entry.doomed).then_some(entry.command).ok_or(Fault::Dependency);
            if !self.perform(command, entry.event.as_ref()) {
                return;
            }
        }
        self.pass_on();
    }

    /// Runs or fails one command. Returns whether the caller still owns the lane.
    fn perform(&self, command: Result<Command, Fault>, event: Option<&Event>) -> bool {
        let home = &*self.0.home;
        let outcome = command.and_then(|command| {
            if let Some(event) = event {
                callbacks::run(event.start(), None);
            }
            command.execute(home.device).map_err(|error| {
                log(format_args!("a command failed: {error}"));
                home.faulted.store(true, Ordering::Relaxed);
                Fault::OutOfResources
            })
        });
        match event.and_then(|event| event.finish(outcome)) {
            Some(calls) if !calls.is_empty() => callbacks::run(calls, Some(self.clone())).is_some(),
            _ => true,
        }
    }

    /// The event that the first command still waits for.
    pub(super) fn blocker(&self) -> Option<Event> {
        let state = lock(&self.0.state);
        state.entries.front()?.after.last().filter(|event| event.outcome().is_none()).cloned()
    }

    /// Works towards `goal`, an event of this lane. Returns false if the caller had better sleep.
    pub(super) fn help_until(&self, goal: &Event) -> bool {
        let (device, done) = (self.0.home.device, || goal.is_finished());
        if device.reclaim(self) {
            self.run_until(done);
            return true;
        }
        device.assist(self, &done);
        done()
    }
}
