//! Queues, in order and out of order.

use std::mem;
use std::sync::{Arc, OnceLock};

use super::event::Event;
use super::lane::{After, Home, Task, Unreported};
use super::pipeline::Pipeline;

use super::sync::{Mutex, lock};
use crate::trace::{self, Slice, Track};
use crate::{Command, Device, Error, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    InOrder,
    OutOfOrder,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    /// Return only when the command has ended.
    pub blocking: bool,
    /// Return an event for the command.
    pub event: bool,
}

/// Keeps the first failure of the queues that share it. After that, all their commands fail unrun.
#[derive(Default)]
pub struct Fuse(OnceLock<Fault>);

impl Fuse {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn check(&self) -> Result<(), Fault> {
        self.0.get().map_or(Ok(()), |&fault| Err(fault))
    }

    pub(super) fn blow(&self, fault: Fault) {
        self.0.get_or_init(|| fault);
    }
}

/// A shared handle. Commands start without a flush, and finish even if the queue is dropped.
#[derive(Clone)]
pub struct Queue {
    home: Arc<Home>,
    lanes: Layout,
    track: Option<Arc<Track>>,
}

#[derive(Clone)]
enum Layout {
    One(Task),
    OnePerCommand(Arc<Mutex<Unordered>>),
}

#[derive(Default)]
struct Unordered {
    barrier: Option<Event>,
    /// Every unfinished command is here, or comes before a marker that is.
    open: Vec<Event>,
}

impl Queue {
    pub fn new(device: &'static dyn Device, order: Order, profiling: bool) -> Self {
        let profiling = profiling || trace::is_recording();
        let unreported = Arc::<Unreported>::default();
        let pipeline = Pipeline::new(device, profiling, unreported.clone());
        Self::at(Home { device, profiling, unreported, fuse: None, pipeline }, order, "queue")
    }

    /// A profiling queue of the CPU that is in order, and stops when `fuse` blows.
    pub fn fused(device: &'static dyn Device, fuse: &'static Fuse) -> Self {
        let (unreported, fuse) = (Arc::default(), Some(fuse));
        let home = Home { device, profiling: true, unreported, fuse, pipeline: None };
        Self::at(home, Order::InOrder, "stream")
    }

    /// A trace calls the queue by its `noun`.
    fn at(home: Home, order: Order, noun: &'static str) -> Self {
        let home = Arc::new(home);
        let lanes = match order {
            Order::InOrder => Layout::One(Task::new(home.clone())),
            Order::OutOfOrder => Layout::OnePerCommand(Arc::default()),
        };
        Self { home, lanes, track: trace::is_recording().then(|| Track::new(noun)) }
    }

    /// The command fails, without running, if an event of `after` fails. Later commands still run.
    pub fn enqueue(
        &self,
        command: Command,
        after: &[Event],
        mode: Mode,
    ) -> Result<Option<Event>, Error> {
        command.assert_in_bounds();
        let slice = self.track.as_ref().map(|track| Slice::new(track.clone(), &command));
        let point_from = |events: &[Event]| {
            slice.as_ref().map(|it| it.come_after(events.iter().filter_map(Event::slice)))
        };
        point_from(after);
        let (event, outcome) = match &self.lanes {
            Layout::One(lane) => {
                let event = (mode.event || slice.is_some()).then(|| lane.new_event(slice));
                let after = After { required: after, earlier: &[] };
                let outcome = lane.submit(command, after, event.as_ref(), mode.blocking);
                (event, outcome)
            }
            Layout::OnePerCommand(unordered) => {
                let lane = Task::new(self.home.clone());
                let event = lane.new_event(slice.clone());
                let earlier = lock(unordered).add(&command, after.is_empty(), &event);
                point_from(&earlier);
                let after = After { required: after, earlier: &earlier };
                let outcome = lane.submit(command, after, Some(&event), mode.blocking);
                (Some(event), outcome)
            }
        };
        if mode.blocking && outcome != Err(Fault::Dependency) {
            self.home.unreported.report()?;
        }
        outcome?;
        Ok(event.filter(|_| mode.event))
    }

    /// Whether every command so far has ended.
    pub fn is_idle(&self) -> bool {
        match &self.lanes {
            Layout::One(lane) => lane.is_idle() && lane.pipeline().is_none_or(Pipeline::is_empty),
            Layout::OnePerCommand(unordered) => lock(unordered).open.iter().all(Event::is_finished),
        }
    }

    /// Waits for every command so far. One that failed because of its wait list is no error here.
    pub fn finish(&self) -> Result<(), Error> {
        match &self.lanes {
            Layout::One(lane) if lane.is_idle() => {
                let landed = lane.pipeline().map_or(Ok(()), |pipeline| pipeline.drain(&[]));
                Ok(self.home.unreported.report().and(landed)?)
            }
            _ => {
                self.enqueue(Command::Marker, &[], Mode { blocking: true, event: false }).map(drop)
            }
        }
    }
}

impl Unordered {
    /// Records a command, and returns the events of this queue that it must come after.
    fn add(&mut self, command: &Command, has_no_wait_list: bool, event: &Event) -> Vec<Event> {
        self.barrier.take_if(|barrier| barrier.is_finished());
        let earlier = match command {
            Command::Marker | Command::Barrier if has_no_wait_list => mem::take(&mut self.open),
            _ => self.barrier.iter().cloned().collect(),
        };
        if matches!(command, Command::Barrier) {
            self.barrier = Some(event.clone());
        }
        if self.open.len() == self.open.capacity() {
            self.open.retain(|event| !event.is_finished());
            // Room for as many again keeps the cost of pruning constant for each command.
            self.open.reserve(self.open.len());
        }
        self.open.push(event.clone());
        earlier
    }
}
