//! The worker threads.
//!
//! They do two kinds of work. A *task* is run by one thread, and may take any time. A *job* is one
//! command's work, shared between threads: its leader opens a number of *seats*, works in one, closes
//! the rest, and waits for those who sat down. The leader can do a job alone, so it never waits for
//! a thread to wake. Any thread may lead, and an application's thread that waits for a task may sit
//! in its jobs as a *guest*, which spares a worker the waking.
//!
//! Whoever changes the [`Roster`] then calls as many idle workers as the waiting work needs. The lock
//! is taken a few times for each thread of a job; the work itself is divided by [`Shares`].

#[cfg(test)]
mod model;
mod roster;
mod shares;
#[cfg_attr(test, path = "model_sync.rs")]
mod sync;
mod worker;

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::{Arc, PoisonError};

use rustix::thread::{CpuSet, sched_getaffinity};

use self::roster::{Activity, Roster, Seat};
pub(crate) use self::shares::Shares;
use self::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use self::sync::{Condvar, Mutex, MutexGuard, Thread, spin_until, thread_local};

/// How long an idle thread stays awake, in nanoseconds: a few times what waking it would take.
const SPIN_NS: u64 = 200_000;

pub(crate) trait Task: Send + 'static {
    /// Tells tasks apart. It is never 0.
    fn id(&self) -> usize;

    fn run(self);
}

/// The workers end when it is dropped.
pub(crate) struct Pool<T: Task>(Arc<Shared<T>>);

struct Shared<T> {
    roster: Mutex<Roster<T>>,
    bells: Box<[Bell]>,
    /// Follows the roster, for those who spin.
    has_free_seat: AtomicBool,
    helper_left: Condvar,
    /// The cores that the pool was sized for. The thread that starts a worker may have others.
    cores: Option<CpuSet>,
}

/// How a worker hears that it has been called.
#[derive(Default)]
#[repr(align(128))]
struct Bell {
    rung: AtomicBool,
    /// Each thread that serves as this worker sets it before it first goes idle.
    thread: Mutex<Option<Thread>>,
}

struct Job<'a> {
    work: &'a (dyn Fn(usize) + Sync),
    helpers: AtomicUsize,
}

/// Is valid while the job is open, and then for as long as the holder counts among its helpers.
#[derive(Clone, Copy)]
struct JobRef(NonNull<Job<'static>>);

// SAFETY: a job is `Sync`.
unsafe impl Send for JobRef {}

/// What the jobs that a thread leads should know about it.
#[derive(Clone, Copy)]
struct Role {
    /// The same seat in each job means the same part of the data.
    seat: usize,
    /// The task that this worker is running, or 0.
    task: usize,
    /// The address of the pool that the task came from, or 0.
    pool: usize,
}

thread_local! {
    static ROLE: Cell<Role> = const { Cell::new(Role { seat: 0, task: 0, pool: 0 }) };
}

impl<T: Task> Pool<T> {
    pub(crate) fn new(workers: usize, cores: Option<CpuSet>) -> Self {
        Self(Arc::new(Shared {
            roster: Mutex::new(Roster::new(workers)),
            bells: (0..workers).map(|_| Bell::default()).collect(),
            has_free_seat: AtomicBool::new(false),
            helper_left: Condvar::new(),
            cores: cores.or_else(|| sched_getaffinity(None).ok()),
        }))
    }

    /// Whether the calling thread is a worker of this pool that is running a task.
    pub(crate) fn employs_this_thread(&self) -> bool {
        ROLE.with(Cell::get).pool == Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn offer(&self, task: T) {
        let mut roster = self.0.lock();
        roster.tasks.push_back(task);
        self.0.unlock_and_call(roster);
    }

    /// Withdraws a task that was offered lately, unless a worker has it.
    pub(crate) fn reclaim(&self, task: usize) -> bool {
        let task = self.0.lock().reclaim(task);
        task.is_some()
    }

    /// Calls `work` on this thread, and on others that come in time, each with a seat of its own.
    /// It must not panic on the others.
    pub(crate) fn share(&self, seats: usize, work: &(dyn Fn(usize) + Sync)) {
        let job = Job { work, helpers: AtomicUsize::new(0) };
        let role = ROLE.with(Cell::get);
        let seat = if role.seat < seats { role.seat } else { 0 };
        let mut roster = self.0.lock();
        let number = roster.open(JobRef(NonNull::from(&job).cast()), role.task, seats, seat);
        let _close = Closing { pool: &self.0, job: &job, number };
        self.0.unlock_and_call(roster);
        work(seat);
    }

    /// Sits in the jobs of a running task until `done`, or until none has come for a while.
    pub(crate) fn assist(&self, task: usize, done: &dyn Fn() -> bool) {
        let pool = &self.0;
        let mut roster = pool.lock();
        while !done() {
            if let Some(seat) = roster.take_seat(Some(task), 0) {
                roster = pool.sit(roster, &seat);
                continue;
            }
            // Free seats that are left belong to other tasks, whose threads will need the cores.
            if roster.spare_cores() == 0 || roster.has_free_seat() {
                break;
            }
            roster.add_guest(task);
            pool.unlock_and_call(roster);
            let news = spin_until(SPIN_NS, || done() || pool.has_free_seat.load(Ordering::Relaxed));
            roster = pool.lock();
            roster.remove_guest(task);
            if !news {
                break;
            }
        }
        pool.unlock_and_call(roster);
    }
}

impl<T: Task> Drop for Pool<T> {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.bells.iter().for_each(Bell::ring);
    }
}

type Locked<'a, T> = MutexGuard<'a, Roster<T>>;

impl<T: Task> Shared<T> {
    fn lock(&self) -> Locked<'_, T> {
        self.roster.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn unlock_and_call(self: &Arc<Self>, mut roster: Locked<T>) {
        let called = roster.call_workers();
        self.has_free_seat.store(roster.has_free_seat(), Ordering::Relaxed);
        drop(roster);
        for (worker, activity) in called {
            match activity {
                Activity::Unborn => self.start_worker(worker),
                _ => self.bells[worker].ring(),
            }
        }
    }

    /// Works in a seat that was taken under this same lock.
    fn sit<'a>(self: &'a Arc<Self>, roster: Locked<'a, T>, seat: &Seat) -> Locked<'a, T> {
        // SAFETY: the job is open, and its leader waits for as long as it has helpers.
        let job = unsafe { seat.job.0.as_ref() };
        job.helpers.fetch_add(1, Ordering::Relaxed);
        self.unlock_and_call(roster);
        (job.work)(seat.index);
        job.helpers.fetch_sub(1, Ordering::Release);
        let mut roster = self.lock();
        roster.leave_seat(seat.number);
        if roster.sleeping_leaders > 0 {
            self.helper_left.notify_all();
        }
        roster
    }
}

impl Bell {
    fn ring(&self) {
        self.rung.store(true, Ordering::Release);
        self.thread().iter().for_each(Thread::unpark);
    }

    fn is_rung(&self) -> bool {
        self.rung.load(Ordering::Acquire)
    }

    fn thread(&self) -> MutexGuard<'_, Option<Thread>> {
        self.thread.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps the leader, and so the job, in place until the helpers have left. It does so in a panic too.
struct Closing<'a, T: Task> {
    pool: &'a Shared<T>,
    job: &'a Job<'a>,
    number: u64,
}

impl<T: Task> Drop for Closing<'_, T> {
    fn drop(&mut self) {
        let mut roster = self.pool.lock();
        roster.close(self.number);
        self.pool.has_free_seat.store(roster.has_free_seat(), Ordering::Relaxed);
        drop(roster);
        let alone = || self.job.helpers.load(Ordering::Acquire) == 0;
        if spin_until(SPIN_NS, alone) {
            return;
        }
        let mut roster = self.pool.lock();
        roster.sleeping_leaders += 1;
        while !alone() {
            roster = self.pool.helper_left.wait(roster).unwrap_or_else(PoisonError::into_inner);
        }
        roster.sleeping_leaders -= 1;
    }
}
