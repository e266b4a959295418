//! The life of one worker.

use std::sync::Arc;

use super::roster::Activity;
use super::sync::atomic::Ordering;
use super::sync::{self, spin_until};
use super::{Locked, ROLE, Role, SPIN_NS, Shared, Task};

/// A thread that offers a task often waits for it at once, and had better run it itself. A worker
/// that is awake leaves it this many nanoseconds to do so.
const GRACE_NS: u64 = 15_000;

impl<T: Task> Shared<T> {
    pub(super) fn start_worker(self: &Arc<Self>, worker: usize) {
        let pool = Arc::clone(self);
        if let Err(error) = sync::spawn(worker, self.placement, move || pool.live(worker)) {
            heddle_runtime::log(format_args!("a worker thread could not start: {error}"));
            // The caller stands in, or tasks that nobody waits for would never run.
            let role = ROLE.with(|role| role.get());
            self.work(worker, self.lock()).set_activity(worker, Activity::Unborn);
            ROLE.with(|current| current.set(role));
        }
    }

    fn live(self: &Arc<Self>, worker: usize) {
        let bell = &self.bells[worker];
        bell.thread.get_or_init(sync::current);
        let rung = || bell.rung.load(Ordering::Acquire);
        let mut roster = self.lock();
        loop {
            roster = self.work(worker, roster);
            if roster.closed {
                return;
            }
            roster.set_activity(worker, Activity::Parked);
            if roster.has_room_to_spin() {
                roster.set_activity(worker, Activity::Spinning);
                drop(roster);
                if spin_until(SPIN_NS, rung) {
                    spin_until(GRACE_NS, || self.has_free_seat.load(Ordering::Relaxed));
                } else {
                    let mut roster = self.lock();
                    if roster.activity(worker) == Activity::Spinning {
                        roster.set_activity(worker, Activity::Parked);
                    }
                }
            } else {
                drop(roster);
            }
            while !rung() {
                sync::park();
            }
            bell.rung.store(false, Ordering::Relaxed);
            roster = self.lock();
        }
    }

    /// Returns when there is nothing to do. Seats come first, since their jobs are under way.
    fn work<'a>(self: &'a Arc<Self>, worker: usize, mut roster: Locked<'a, T>) -> Locked<'a, T> {
        // Seat 0 is for the application's thread, and the last worker is seldom needed beside it.
        let seat = (worker + 1) % self.bells.len();
        roster.set_activity(worker, Activity::Busy);
        loop {
            if let Some(seat) = roster.take_seat(None, seat) {
                roster = self.sit(roster, &seat);
            } else if let Some(task) = roster.tasks.pop_front() {
                self.unlock_and_call(roster);
                ROLE.with(|role| role.set(Role { seat, task: task.id() }));
                task.run();
                roster = self.lock();
            } else {
                return roster;
            }
        }
    }
}
