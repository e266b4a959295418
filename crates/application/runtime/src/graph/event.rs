//! Events: the status of a command, and all that waits for it.

use std::mem;
use std::sync::{Arc, PoisonError};

use smallvec::SmallVec;

use super::callbacks::{self, Call};
use super::lane::Task;
use super::pipeline::{Pipeline, Ticket};
use super::sync::atomic::{AtomicBool, Ordering};
use super::sync::{Condvar, Mutex, MutexGuard, lock};
use crate::trace::Slice;
use crate::{Fault, generation, now};

/// How many events deep a waiting thread looks for work that it could run.
const HELP_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Needs no flush, but may wait for other commands or events.
    Submitted,
    Running,
    Complete,
    Failed(Fault),
}

/// A point in an event's life that a callback can wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Submitted,
    Running,
    Finished,
}

/// Readings of [`now`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Times {
    pub queued: u64,
    pub submitted: u64,
    pub started: u64,
    pub ended: u64,
}

#[derive(Clone)]
pub struct Event(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    /// Follows the status, for those who poll.
    finished: AtomicBool,
    wake_sleepers: Condvar,
    generation: u32,
    slice: Option<Arc<Slice>>,
}

/// A finished event holds no lane and no callback, so dropping one never drops another.
struct State {
    status: Status,
    times: Option<Times>,
    /// The lane that holds the command.
    lane: Option<Task>,
    /// Takes the place of the lane once the command is in flight.
    ticket: Option<Ticket>,
    /// The lanes that this event owns.
    blocked: Lanes,
    callbacks: Vec<(Stage, Callback)>,
    has_sleepers: bool,
}

pub(super) type Lanes = SmallVec<[Task; 1]>;
type Callback = Box<dyn FnOnce(Status) + Send>;

impl Status {
    fn outcome(self) -> Option<Result<(), Fault>> {
        match self {
            Self::Submitted | Self::Running => None,
            Self::Complete => Some(Ok(())),
            Self::Failed(fault) => Some(Err(fault)),
        }
    }

    /// What a callback for `stage` is told, once it is due.
    fn report(self, stage: Stage) -> Option<Self> {
        match (stage, self) {
            (_, Self::Failed(_)) | (Stage::Finished, Self::Complete) => Some(self),
            (Stage::Running, Self::Running | Self::Complete) => Some(Self::Running),
            (Stage::Submitted, _) => Some(Self::Submitted),
            _ => None,
        }
    }
}

impl Event {
    /// An event that the application ends, with [`resolve`](Self::resolve).
    pub fn user() -> Self {
        Self::new(None, None, None)
    }

    pub(super) fn queued(lane: Task, profiling: bool, slice: Option<Arc<Slice>>) -> Self {
        let times = profiling.then(now).map(|queued| Times {
            queued,
            submitted: queued,
            ..Times::default()
        });
        Self::new(Some(lane), times, slice)
    }

    fn new(lane: Option<Task>, times: Option<Times>, slice: Option<Arc<Slice>>) -> Self {
        let (status, blocked, callbacks) = (Status::Submitted, SmallVec::new(), Vec::new());
        let state =
            State { status, times, lane, ticket: None, blocked, callbacks, has_sleepers: false };
        Self(Arc::new(Shared {
            state: Mutex::new(state),
            finished: AtomicBool::new(false),
            wake_sleepers: Condvar::new(),
            generation: generation(),
            slice,
        }))
    }

    pub fn status(&self) -> Status {
        if self.is_stranded() {
            return Status::Failed(Fault::Forked);
        }
        let state = lock(&self.0.state);
        let status = state.status;
        hurry(state);
        status
    }

    /// Known once a command of a profiling queue is complete.
    pub fn times(&self) -> Option<Times> {
        (self.outcome() == Some(Ok(()))).then(|| lock(&self.0.state).times)?
    }

    /// Ends a user event. Returns false if it had ended already.
    pub fn resolve(&self, outcome: Result<(), i32>) -> bool {
        if self.is_stranded() {
            return false;
        }
        let Some((released, calls)) = self.finish(outcome.map_err(Fault::User)) else {
            return false;
        };
        released.iter().for_each(Task::pass_on);
        callbacks::run(calls, None);
        true
    }

    /// Calls back once, under no lock, when the event reaches `stage` or fails.
    pub fn on(&self, stage: Stage, callback: impl FnOnce(Status) + Send + 'static) {
        let report = if self.is_stranded() {
            Status::Failed(Fault::Forked)
        } else {
            let mut state = lock(&self.0.state);
            match state.status.report(stage) {
                Some(report) => report,
                None => {
                    state.callbacks.push((stage, Box::new(callback)));
                    return hurry(state);
                }
            }
        };
        callbacks::run(vec![Box::new(move || callback(report))], None);
    }

    /// Runs the work on this thread if no other has started it.
    pub fn wait(&self) -> Result<(), Fault> {
        self.outcome().unwrap_or_else(|| {
            callbacks::suspend(|| {
                while self.next_step().is_some_and(|(lane, goal)| lane.help_until(&goal)) {}
                self.sleep()
            })
        })
    }

    /// A lane that is not blocked, and the event up to which it must run for this one to finish.
    fn next_step(&self) -> Option<(Task, Event)> {
        let mut goal = self.clone();
        for _ in 0..HELP_DEPTH {
            let lane = lock(&goal.0.state).lane.clone()?;
            match lane.blocker() {
                Some(blocker) => goal = blocker,
                None => return Some((lane, goal)),
            }
        }
        None
    }

    fn sleep(&self) -> Result<(), Fault> {
        let mut state = lock(&self.0.state);
        loop {
            if let Some(outcome) = state.status.outcome() {
                return outcome;
            }
            if let Some(ticket) = state.ticket.clone() {
                drop(state);
                ticket.wait();
                state = lock(&self.0.state);
                continue;
            }
            state.has_sleepers = true;
            state = self.0.wake_sleepers.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn is_finished(&self) -> bool {
        self.0.finished.load(Ordering::Acquire)
    }

    pub(super) fn outcome(&self) -> Option<Result<(), Fault>> {
        if self.is_stranded() {
            Some(Err(Fault::Forked))
        } else {
            lock(&self.0.state).status.outcome()
        }
    }

    pub(super) fn slice(&self) -> Option<Arc<Slice>> {
        self.0.slice.clone()
    }

    pub(super) fn ticket(&self) -> Option<Ticket> {
        lock(&self.0.state).ticket.clone()
    }

    /// Whether a command of `pipeline` can be issued now, to run after this one.
    pub(super) fn is_in_flight_for(&self, pipeline: Option<&Pipeline>) -> bool {
        pipeline.is_some() && !self.is_stranded() && lock(&self.0.state).is_in_flight_for(pipeline)
    }

    /// Whether the event was unfinished at a fork, and this is the child.
    fn is_stranded(&self) -> bool {
        self.0.generation != generation() && !self.is_finished()
    }

    /// Returns the outcome, or else becomes the owner of `lane` until there is one. For a lane that can
    /// have its device wait, a command in flight counts as complete.
    pub(super) fn outcome_or_block(&self, lane: &Task) -> Option<Result<(), Fault>> {
        if self.is_stranded() {
            return Some(Err(Fault::Forked));
        }
        let mut state = lock(&self.0.state);
        let outcome =
            state.status.outcome().or(state.is_in_flight_for(lane.pipeline()).then_some(Ok(())));
        if outcome.is_none() {
            state.blocked.push(lane.clone());
            hurry(state);
        }
        outcome
    }

    /// The command is now in flight. Returns the lanes that the caller now owns, and whether a
    /// callback waits.
    pub(super) fn board(&self, ticket: Ticket) -> (Lanes, bool) {
        let mut state = lock(&self.0.state);
        (state.lane, state.ticket) = (None, Some(ticket));
        if state.has_sleepers {
            self.0.wake_sleepers.notify_all();
        }
        (mem::take(&mut state.blocked), !state.callbacks.is_empty())
    }

    /// Records when a device ran the command, and returns when that ended.
    pub(super) fn ran(&self, started: u64, duration: u64) -> u64 {
        let mut state = lock(&self.0.state);
        state.times.as_mut().map_or(0, |times| {
            times.started = started.max(times.submitted);
            times.ended = times.started + duration.max(1);
            times.ended
        })
    }

    /// Returns the callbacks that are due.
    pub(super) fn start(&self) -> Vec<Call> {
        let mut state = lock(&self.0.state);
        if let Some(times) = &mut state.times {
            times.started = now();
        }
        state.advance(Status::Running)
    }

    /// Returns the lanes that the caller now owns and the callbacks that are due, or `None` if the
    /// event had finished already.
    pub(super) fn finish(&self, outcome: Result<(), Fault>) -> Option<(Lanes, Vec<Call>)> {
        let mut state = lock(&self.0.state);
        if state.status.outcome().is_some() {
            return None;
        }
        if let Some(times) = state.times.as_mut().filter(|times| times.ended == 0) {
            // Programs divide by the duration.
            times.ended = now().max(times.started + 1);
        }
        if let (Some(slice), Some(times)) = (&self.0.slice, state.times) {
            slice.end(times, outcome);
        }
        let calls = state.advance(outcome.map_or_else(Status::Failed, |()| Status::Complete));
        let (_lane, _ticket) = (state.lane.take(), state.ticket.take());
        let (blocked, has_sleepers) = (mem::take(&mut state.blocked), state.has_sleepers);
        self.0.finished.store(true, Ordering::Release);
        drop(state);
        if has_sleepers {
            self.0.wake_sleepers.notify_all();
        }
        Some((blocked, calls))
    }
}

/// Something now depends on the event's end, and will not look for it.
fn hurry(state: MutexGuard<State>) {
    let ticket = state.ticket.clone();
    drop(state);
    ticket.inspect(Ticket::hurry);
}

impl State {
    fn is_in_flight_for(&self, pipeline: Option<&Pipeline>) -> bool {
        self.ticket.as_ref().zip(pipeline).is_some_and(|(ticket, pipeline)| ticket.is_on(pipeline))
    }

    fn advance(&mut self, status: Status) -> Vec<Call> {
        self.status = status;
        let mut due = Vec::<Call>::new();
        self.callbacks.sort_by_key(|&(stage, _)| stage);
        for (stage, callback) in mem::take(&mut self.callbacks) {
            match status.report(stage) {
                Some(report) => due.push(Box::new(move || callback(report))),
                None => self.callbacks.push((stage, callback)),
            }
        }
        due
    }
}
