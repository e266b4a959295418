//! Runs the event graph under many thread schedules. A lost wake-up shows as a deadlock.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, Runner, thread};

use crate::*;

const SCHEDULES: usize = 1500;
const OWN_THREAD: &str = "confined";
const EVENT: Mode = Mode { blocking: false, event: true };
const BLOCKING: Mode = Mode { blocking: true, event: false };

fn check(scenario: fn(&'static dyn Device, Journal)) {
    let run = move || scenario(Box::leak(Box::<Model>::default()), Journal::default());
    Runner::new(RandomScheduler::new_from_seed(1, SCHEDULES), Config::new()).run(run);
    Runner::new(PctScheduler::new_from_seed(2, 3, SCHEDULES), Config::new()).run(run);
}

/// Starts a thread for each offer, and fails every copy, fill and launch.
#[derive(Default)]
struct Model {
    description: Description,
    is_confined: bool,
    offered: Arc<shuttle::sync::Mutex<Vec<Task>>>,
}

impl Device for Model {
    fn description(&self) -> &Description {
        &self.description
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>, Error> {
        Err(Error::OutOfMemory { bytes })
    }

    unsafe fn borrow(&self, _: NonNull<u8>, bytes: usize) -> Result<Box<dyn Allocation>, Error> {
        Err(Error::OutOfMemory { bytes })
    }

    fn load_variables(&self, _: &heddle_abi::Variables) -> Result<Box<dyn Allocation>, Error> {
        unreachable!("no scenario builds a program")
    }

    fn kernel(&self, _: KernelSource) -> Box<dyn DeviceKernel> {
        unreachable!("no scenario builds a program")
    }

    fn is_brief(&self, _: &Command) -> bool {
        true
    }

    fn execute(&self, _: &Command) -> Result<(), Error> {
        Err(Error::OutOfMemory { bytes: 1 })
    }

    fn offer(&self, task: Task) {
        let mut offered = self.offered.lock().unwrap();
        assert!(offered.iter().all(|other| other.id() != task.id()), "a lane has two owners");
        offered.push(task);
        drop(offered);
        let offered = self.offered.clone();
        let work = move || {
            let task = offered.lock().unwrap().pop();
            task.into_iter().for_each(Task::run);
        };
        let name = if self.is_confined { OWN_THREAD } else { "free" };
        thread::Builder::new().name(name.into()).spawn(work).unwrap();
    }

    fn reclaim(&self, task: &Task) -> bool {
        self.offered.lock().unwrap().extract_if(.., |other| other.id() == task.id()).count() == 1
    }

    fn assist(&self, _: &Task, _: &dyn Fn() -> bool) {}

    fn admits_this_thread(&self) -> bool {
        !self.is_confined || thread::current().name() == Some(OWN_THREAD)
    }

    fn part(&self, _: Range<u32>) -> Option<&'static dyn Device> {
        Some(Box::leak(Box::new(Self { is_confined: true, ..Self::default() })))
    }

    fn runs_sharing(&self, _: Domain) -> Vec<u32> {
        Vec::new()
    }
}

/// What has happened, in order.
#[derive(Clone, Default)]
struct Journal(Arc<Mutex<String>>);

impl Journal {
    fn note(&self, letter: char) {
        self.0.lock().unwrap().push(letter);
    }

    /// Writes its letter twice, with a chance for other threads in between.
    fn command(&self, letter: char) -> Command {
        let journal = self.clone();
        let function = Box::new(move || {
            journal.note(letter);
            thread::yield_now();
            journal.note(letter);
        });
        Command::Host { function, memories: Vec::new() }
    }

    fn text(&self) -> String {
        self.0.lock().unwrap().clone()
    }
}

fn enqueue(queue: &Queue, command: Command, after: &[Event]) -> Event {
    queue.enqueue(command, after, EVENT).unwrap().unwrap()
}

#[test]
fn a_shared_queue_runs_one_command_at_a_time_in_each_threads_order() {
    check(|device, journal| {
        let queue = Queue::new(device, Order::InOrder, false);
        let other = thread::spawn({
            let (queue, journal) = (queue.clone(), journal.clone());
            move || {
                queue.enqueue(journal.command('a'), &[], Mode::default()).unwrap();
                queue.enqueue(journal.command('b'), &[], BLOCKING).unwrap();
                assert!(journal.text().contains("bb"));
            }
        });
        queue.enqueue(Command::Nothing, &[], Mode::default()).unwrap();
        queue.enqueue(journal.command('x'), &[], Mode::default()).unwrap();
        queue.finish().unwrap();
        assert!(journal.text().contains("xx"));
        other.join().unwrap();
        assert!(["xxaabb", "aaxxbb", "aabbxx"].contains(&journal.text().as_str()));
    });
}

#[test]
fn a_chain_across_queues_runs_in_order_for_every_waiter() {
    check(|device, journal| {
        let queues = [(); 2].map(|()| Queue::new(device, Order::InOrder, true));
        let gate = Event::user();
        let mut last = gate.clone();
        let opener = thread::spawn(move || assert!(gate.resolve(Ok(()))));
        for (letter, queue) in "abc".chars().zip(queues.iter().cycle()) {
            last = enqueue(queue, journal.command(letter), &[last]);
        }
        let waiter = thread::spawn({
            let last = last.clone();
            move || last.wait().unwrap()
        });
        last.wait().unwrap();
        assert_eq!(journal.text(), "aabbcc");
        let Times { queued, submitted, started, ended } = last.times().unwrap();
        assert!([queued, submitted, started, ended].is_sorted());
        [opener, waiter].into_iter().for_each(|thread| thread.join().unwrap());
    });
}

#[test]
fn an_event_releases_every_queue_that_waits_while_its_own_goes_on() {
    check(|device, journal| {
        let [own, others @ ..] = [(); 3].map(|()| Queue::new(device, Order::InOrder, false));
        let first = [enqueue(&own, journal.command('a'), &[])];
        enqueue(&own, journal.command('b'), &[]);
        let followers = others.map(|queue| enqueue(&queue, journal.command('b'), &first));
        followers.iter().for_each(|event| event.wait().unwrap());
        own.finish().unwrap();
        assert_eq!(journal.text(), "aabbbbbb");
    });
}

#[test]
fn work_finishes_with_nobody_waiting_and_each_callback_comes_once() {
    check(|device, journal| {
        let queue = Queue::new(device, Order::InOrder, false);
        let event = enqueue(&queue, journal.command('a'), &[]);
        drop(queue);
        let (sender, receiver) = shuttle::sync::mpsc::channel();
        for stage in [Stage::Finished, Stage::Submitted, Stage::Running] {
            let sender = sender.clone();
            event.on(stage, move |status| sender.send((stage, status)).unwrap());
        }
        drop(sender);
        let mut reports: Vec<_> = receiver.iter().collect();
        reports.sort_by_key(|&(stage, _)| stage);
        let statuses: Vec<_> = reports.into_iter().map(|(_, status)| status).collect();
        assert_eq!(statuses, [Status::Submitted, Status::Running, Status::Complete]);
        assert_eq!(journal.text(), "aa");
    });
}

#[test]
fn failure_follows_wait_lists_and_not_queue_order() {
    check(|device, journal| {
        for order in [Order::InOrder, Order::OutOfOrder] {
            let (queue, gate) = (Queue::new(device, order, false), Event::user());
            let failer = thread::spawn({
                let gate = gate.clone();
                move || gate.resolve(Err(-7))
            });
            let first = enqueue(&queue, journal.command('a'), std::slice::from_ref(&gate));
            let second = enqueue(&queue, journal.command('b'), &[first]);
            enqueue(&queue, Command::Barrier, &[]);
            enqueue(&queue, journal.command('c'), &[]);
            queue.finish().unwrap();
            assert_eq!(second.status(), Status::Failed(Fault::Dependency));
            assert_eq!(gate.wait(), Err(Fault::User(-7)));
            assert!(failer.join().unwrap() && !gate.resolve(Ok(())));
        }
        assert_eq!(journal.text(), "cccc");
    });
}

#[test]
fn only_wait_lists_and_barriers_order_an_out_of_order_queue() {
    check(|device, journal| {
        let (queue, gate) = (Queue::new(device, Order::OutOfOrder, false), Event::user());
        enqueue(&queue, journal.command('a'), std::slice::from_ref(&gate));
        let marker = enqueue(&queue, Command::Marker, &[]);
        queue.enqueue(journal.command('b'), &[], BLOCKING).unwrap();
        enqueue(&queue, Command::Barrier, &[]);
        enqueue(&queue, journal.command('c'), &[]);
        assert_eq!(marker.status(), Status::Submitted);
        gate.resolve(Ok(()));
        queue.finish().unwrap();
        assert_eq!(journal.text(), "bbaacc");
    });
}

#[test]
fn callbacks_come_in_order_and_before_finish_returns() {
    check(|device, journal| {
        let (queue, gate) = (Queue::new(device, Order::InOrder, false), Event::user());
        for letter in ['a', 'b'] {
            let event = enqueue(&queue, journal.command(letter), std::slice::from_ref(&gate));
            let journal = journal.clone();
            event.on(Stage::Finished, move |_| {
                thread::yield_now();
                journal.note(letter.to_ascii_uppercase());
            });
        }
        gate.resolve(Ok(()));
        queue.finish().unwrap();
        assert_eq!(journal.text(), "aaAbbB");
    });
}

#[test]
fn a_callback_may_wait_for_its_own_queue() {
    check(|device, journal| {
        let (queue, done) = (Queue::new(device, Order::InOrder, false), Event::user());
        let event = enqueue(&queue, journal.command('a'), &[]);
        let (follower, signal) = (journal.command('b'), done.clone());
        event.on(Stage::Finished, move |_| {
            queue.enqueue(follower, &[], BLOCKING).unwrap();
            signal.resolve(Ok(()));
        });
        done.wait().unwrap();
        assert_eq!(journal.text(), "aabb");
    });
}

#[test]
fn a_command_that_cannot_run_is_reported_once_even_without_an_event() {
    check(|device, journal| {
        let queue = Queue::new(device, Order::InOrder, false);
        // SAFETY: the model's device touches no memory.
        let to = Region::linear(Place::Host(unsafe { HostPointer::new(std::ptr::null_mut()) }), 0);
        let fill = Command::Fill { to, size: [1; 3], pattern: Pattern::new(&[0]) };
        queue.enqueue(journal.command('a'), &[], Mode::default()).unwrap();
        queue.enqueue(fill, &[], Mode::default()).unwrap();
        assert!(matches!(queue.finish(), Err(Error::Failed(Fault::OutOfResources))));
        queue.finish().unwrap();
    });
}

#[test]
fn a_panic_fails_its_command_and_the_queue_goes_on() {
    check(|device, journal| {
        let queue = Queue::new(device, Order::InOrder, false);
        // Unlike `panic!`, this does not make the model checker report a failure.
        let function = Box::new(|| std::panic::resume_unwind(Box::new(())));
        let broken = enqueue(&queue, Command::Host { function, memories: Vec::new() }, &[]);
        enqueue(&queue, journal.command('a'), &[]);
        assert!(matches!(queue.finish(), Err(Error::Failed(Fault::OutOfResources))));
        assert_eq!(broken.status(), Status::Failed(Fault::OutOfResources));
        assert_eq!(journal.text(), "aa");
    });
}

#[test]
fn only_its_own_threads_run_the_commands_of_a_confined_device() {
    check(|device, journal| {
        let part = device.part(0..1).unwrap();
        let [free, confined] = [device, part].map(|it| Queue::new(it, Order::InOrder, false));
        let witness = || {
            let journal = journal.clone();
            let function =
                Box::new(move || journal.note(if part.admits_this_thread() { 'y' } else { 'n' }));
            Command::Host { function, memories: Vec::new() }
        };
        let first = enqueue(&free, journal.command('a'), &[]);
        enqueue(&confined, witness(), &[first]).wait().unwrap();
        confined.enqueue(witness(), &[], BLOCKING).unwrap();
        assert_eq!(journal.text(), "aayy");
    });
}

#[test]
fn a_failure_stops_every_queue_on_its_fuse() {
    check(|device, journal| {
        let fuse = Box::leak(Box::new(Fuse::new()));
        let [first, second] = [(); 2].map(|()| Queue::fused(device, fuse));
        let function = Box::new(|| std::panic::resume_unwind(Box::new(())));
        enqueue(&first, Command::Host { function, memories: Vec::new() }, &[]);
        assert!(enqueue(&first, journal.command('a'), &[]).wait().is_err());
        assert!(enqueue(&second, journal.command('b'), &[]).wait().is_err());
        assert_eq!((fuse.check(), &*journal.text()), (Err(Fault::OutOfResources), ""));
    });
}
