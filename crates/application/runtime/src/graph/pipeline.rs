//! Commands that a device's [`Stream`] has been given, and has not finished.
//!
//! For such a device, a lane only decides when to *issue* a command: as soon as all that it comes
//! after has finished, or has been issued on the same device. The command is then *in flight*, and
//! *lands* when a mark at or after it is seen to have passed.
//!
//! Whoever waits looks at the mark itself. A watcher looks for all others: now and then, or at once
//! when something depends on it. So a launch that nobody asks about costs no mark and no wake-up.
//! The watcher also starts the commands that a stream still holds when a burst of them is over.
//!
//! The lock order is `issuing`, lane, `air`, event. A stream's own locks come last.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::callbacks;
use super::event::Event;
use super::lane::{Task, Unreported};
use super::sync::{Condvar, Mutex, lock};
use crate::{Command, Device, Error, Fault, Issued, Mark, Stream, log, poll_until, spawn};

/// How often the watcher looks while nothing depends on it, and how many empty looks end it.
const TICK: Duration = Duration::from_millis(10);
const IDLE_TICKS: u32 = 20;
/// A burst is over after this long without a command.
const LULL: Duration = Duration::from_micros(100);

pub(super) struct Pipeline {
    device: &'static dyn Device,
    stream: Box<dyn Stream>,
    profiling: bool,
    unreported: Arc<Unreported>,
    /// Keeps the flights in the stream's order.
    issuing: Mutex<()>,
    air: Mutex<Air>,
    wake_watcher: Condvar,
}

#[derive(Default)]
struct Air {
    flights: VecDeque<Flight>,
    /// Commands are numbered from 1. This many have been issued, and this many have landed.
    issued: u64,
    landed: u64,
    /// Something waits for this flight without looking itself.
    wanted: u64,
    is_watched: bool,
    /// The stream may be holding commands back.
    is_in_burst: bool,
    last_ended: u64,
}

struct Flight {
    /// Of its last command. Launches that nobody asks about share a flight if they hold the same.
    number: u64,
    /// Holds the memory and the code.
    command: Command,
    event: Option<Event>,
    start: Option<Arc<dyn Mark>>,
    end: Option<Arc<dyn Mark>>,
}

/// The number of a flight, and a mark after it.
type Milestone = (u64, Result<Arc<dyn Mark>, Fault>);

/// What an event knows of its flight.
#[derive(Clone)]
pub(super) struct Ticket {
    pipeline: Arc<Pipeline>,
    number: u64,
    end: Arc<dyn Mark>,
}

impl Ticket {
    pub(super) fn is_on(&self, pipeline: &Pipeline) -> bool {
        std::ptr::addr_eq(self.pipeline.device, pipeline.device)
    }

    pub(super) fn wait(&self) {
        self.pipeline.land(self.number, poll_until(|| self.end.poll()));
    }

    /// Has the watcher land the flight as soon as it can.
    pub(super) fn hurry(&self) {
        let mut air = lock(&self.pipeline.air);
        if air.wanted < self.number {
            air.wanted = self.number;
            self.pipeline.wake_watcher.notify_one();
        }
    }
}

impl Pipeline {
    pub(super) fn new(
        device: &'static dyn Device,
        profiling: bool,
        unreported: Arc<Unreported>,
    ) -> Option<Arc<Self>> {
        let (stream, (issuing, air, wake_watcher)) = (device.stream()?, Default::default());
        Some(Arc::new(Self { device, stream, profiling, unreported, issuing, air, wake_watcher }))
    }

    pub(super) fn is_empty(&self) -> bool {
        lock(&self.air).flights.is_empty()
    }

    /// The events of `after` have finished or are in flight on this device. On an error, the caller
    /// fails the event.
    pub(super) fn issue(
        self: &Arc<Self>,
        command: Command,
        after: &[Event],
        event: Option<&Event>,
    ) -> Result<(), Error> {
        let issuing = lock(&self.issuing);
        let elsewhere = |ticket: &Ticket| !Arc::ptr_eq(&ticket.pipeline, self);
        let others = Vec::from_iter(after.iter().filter_map(Event::ticket).filter(elsewhere));
        if command.only_orders() && event.is_none() && others.is_empty() {
            return Ok(());
        }
        others.iter().try_for_each(|ticket| self.stream.wait_for(&*ticket.end))?;
        let is_timed = self.profiling && event.is_some();
        let start = is_timed.then(|| self.stream.mark(true)).transpose()?;
        // A command that fails lets go of its memory, though a part of it may have been issued.
        let issued = command.issue(self.device, &*self.stream).inspect_err(|_| {
            _ = self.stream.finish().inspect_err(|&fault| self.unreported.record(fault));
        })?;
        let has_ended = issued == Issued::Ended && !is_timed;
        let end =
            (event.is_some() && !has_ended).then(|| self.stream.mark(is_timed)).transpose()?;

        let mut air = lock(&self.air);
        air.issued += 1;
        let number = air.issued;
        match air.flights.back_mut() {
            Some(last)
                if event.is_none()
                    && last.event.is_none()
                    && last.command.holds_the_same_as(&command) =>
            {
                last.number = number;
            }
            _ => air.flights.push_back(Flight {
                number,
                command,
                event: event.cloned(),
                start,
                end: end.clone(),
            }),
        }
        let ticket = end.map(|end| Ticket { pipeline: self.clone(), number, end });
        let boarded = event.zip(ticket.clone()).map(|(event, ticket)| event.board(ticket));
        let needs_watcher = !has_ended && !mem::replace(&mut air.is_watched, true);
        let starts_burst =
            issued == Issued::Held && event.is_none() && !mem::replace(&mut air.is_in_burst, true);
        drop((air, issuing));

        if needs_watcher {
            self.start_watcher();
        } else if starts_burst {
            self.wake_watcher.notify_one();
        }
        if has_ended {
            self.land(number, Ok(()));
        }
        if let Some(((released, is_awaited), ticket)) = boarded.zip(ticket) {
            released.iter().for_each(Task::pass_on);
            if is_awaited {
                ticket.hurry();
            }
        }
        Ok(())
    }

    /// Waits until all commands so far have landed, and `after` as well.
    pub(super) fn drain(&self, after: &[Event]) -> Result<(), Fault> {
        let issuing = lock(&self.issuing);
        let last = self.last_flight();
        drop(issuing);
        let own = last.map_or(Ok(()), |(number, end)| {
            let outcome = end.map_or_else(|| self.stream.finish(), |end| poll_until(|| end.poll()));
            callbacks::suspend(|| self.land(number, outcome));
            outcome
        });
        own.and(after.iter().try_for_each(Event::wait))
    }

    /// Its number, and the mark after it if there is one.
    fn last_flight(&self) -> Option<(u64, Option<Arc<dyn Mark>>)> {
        let air = lock(&self.air);
        Some((air.issued, air.flights.back()?.end.clone()))
    }

    /// The caller holds `issuing`.
    fn mark_last(&self) -> Option<Milestone> {
        let (number, end) = self.last_flight()?;
        Some((number, end.map_or_else(|| self.stream.mark(false), Ok)))
    }

    /// Ends the flights up to `number`. A device fails as a whole, so all share one outcome.
    fn land(&self, number: u64, outcome: Result<(), Fault>) {
        let (mut landed, mut released, mut calls) =
            (SmallVec::<[_; 1]>::new(), Vec::new(), Vec::new());
        let mut air = lock(&self.air);
        air.landed = air.landed.max(number);
        while let Some(flight) = air.flights.pop_front_if(|flight| flight.number <= number) {
            if let Some(event) = &flight.event {
                if let (Some(start), Some(end), Ok(())) = (&flight.start, &flight.end, outcome) {
                    let (started, duration) = end.since(&**start);
                    air.last_ended = event.ran(started.max(air.last_ended), duration);
                }
                let (lanes, due) = event.finish(outcome).unwrap_or_default();
                released.extend(lanes);
                calls.extend(due);
            }
            landed.push(flight);
        }
        if let (Err(fault), false) = (outcome, landed.is_empty()) {
            log(format_args!("a command failed: {fault}"));
            self.unreported.record(fault);
        }
        drop(air);
        drop(landed);
        released.iter().for_each(Task::pass_on);
        callbacks::run(calls, None);
    }

    fn start_watcher(self: &Arc<Self>) {
        let pipeline = self.clone();
        if spawn("heddle-watcher".into(), move || pipeline.watch()).is_err() {
            // Nothing may stay in flight with nobody to land it.
            lock(&self.air).is_watched = false;
            _ = self.drain(&[]);
        }
    }

    /// Sleeps for about a tick, or until a flight is wanted or a burst is over. Returns whether the
    /// stream may be holding commands.
    fn rest(&self) -> bool {
        let nap = |air, time| {
            self.wake_watcher.wait_timeout(air, time).unwrap_or_else(PoisonError::into_inner).0
        };
        let mut air = lock(&self.air);
        if air.wanted <= air.landed && !air.is_in_burst {
            air = nap(air, TICK);
        }
        let (end, mut seen) = (Instant::now() + TICK, 0);
        while air.is_in_burst
            && air.wanted <= air.landed
            && air.issued > seen
            && Instant::now() < end
        {
            seen = air.issued;
            air = nap(air, LULL);
        }
        mem::take(&mut air.is_in_burst)
    }

    fn watch(&self) {
        let (mut idle_ticks, mut last) = (0, None);
        loop {
            if self.rest() {
                self.stream.start_held();
            }
            let mut air = lock(&self.air);
            idle_ticks = if air.flights.is_empty() { idle_ticks + 1 } else { 0 };
            if idle_ticks > IDLE_TICKS {
                air.is_watched = false;
                return;
            }
            let mut marked = air.flights.iter().take_while(|flight| flight.number <= air.wanted);
            let urgent = marked.find_map(|flight| Some((flight.number, flight.end.clone()?)));
            drop(air);
            if let Some((number, end)) = urgent {
                self.land(number, poll_until(|| end.poll()));
                continue;
            }
            // A long transfer holds this lock, and lands everything itself.
            last = last.or_else(|| self.issuing.try_lock().ok().and_then(|_held| self.mark_last()));
            let passed = |(number, end): &Milestone| {
                Some((
                    *number,
                    end.as_ref().map_or_else(|&fault| Some(Err(fault)), |end| end.poll())?,
                ))
            };
            if let Some((number, outcome)) = last.as_ref().and_then(passed) {
                last = None;
                self.land(number, outcome);
            }
        }
    }
}
