//! The life of one worker.

use std::sync::Arc;
use std::time::Duration;

use super::roster::Activity;
use super::sync::atomic::Ordering;
use super::sync::{self, park_until, spin_until};
use super::{Locked, ROLE, Role, SPIN_NS, Shared, Task};

/// A thread that offers a task often waits for it at once, and had better run it itself. A worker
/// that is awake leaves it this many nanoseconds to do so.
const GRACE_NS: u64 = 15_000;
/// A worker's thread ends after this long without work. That frees its memory, and lets the process
/// end: Mono, for one, waits at exit for every thread that has run one of its callbacks.
const RETIREMENT: Duration = Duration::from_millis(200);

impl<T: Task> Shared<T> {
    pub(super) fn start_worker(self: &Arc<Self>, worker: usize) {
        let pool = Arc::clone(self);
        if let Err(error) = sync::spawn(worker, self.cores, move || pool.live(worker)) {
            heddle_runtime::log(format_args!("a worker thread could not start: {error}"));
            // The caller stands in, or tasks that nobody waits for would never run.
            let role = ROLE.with(|role| role.get());
            self.work(worker, self.lock()).set_activity(worker, Activity::Unborn);
            ROLE.with(|current| current.set(role));
        }
    }

    fn live(self: &Arc<Self>, worker: usize) {
        let bell = &self.bells[worker];
        *bell.thread() = Some(sync::current());
        loop {
            let roster = self.work(worker, self.lock());
            if roster.closed || !self.idle(worker, roster) {
                return;
            }
            bell.rung.store(false, Ordering::Relaxed);
        }
    }

    /// Returns true when the worker's bell has rung, or false if its thread should end.
    fn idle(&self, worker: usize, mut roster: Locked<T>) -> bool {
        let rung = || self.bells[worker].is_rung();
        let spin = roster.has_room_to_spin();
        roster.set_activity(worker, if spin { Activity::Spinning } else { Activity::Parked });
        drop(roster);
        if spin {
            if spin_until(SPIN_NS, rung) {
                spin_until(GRACE_NS, || self.has_free_seat.load(Ordering::Relaxed));
                return true;
            }
            self.lock().set_unless_called(worker, Activity::Parked);
        }
        if !park_until(RETIREMENT, rung) && self.lock().set_unless_called(worker, Activity::Unborn)
        {
            return false;
        }
        while !rung() {
            sync::park();
        }
        true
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
                let pool = Arc::as_ptr(self).addr();
                ROLE.with(|role| role.set(Role { seat, task: task.id(), pool }));
                task.run();
                roster = self.lock();
            } else {
                return roster;
            }
        }
    }
}
