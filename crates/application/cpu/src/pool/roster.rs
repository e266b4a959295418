//! Who is doing what, and what is left to do. It is plain data, under the pool's one lock.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::{JobRef, Task};

/// The most workers that one thread calls at a time. Each calls more in turn, if they are needed.
const FAN_OUT: usize = 3;
/// How many of the newest tasks a waiting thread searches for its own.
const RECLAIM_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Spinning,
    Parked,
    /// Has no thread at present.
    Unborn,
    /// Is about to look for work.
    Called,
    Busy,
}

pub(super) struct Roster<T> {
    pub(super) tasks: VecDeque<T>,
    jobs: Vec<OpenJob>,
    /// The tasks that waiting threads are ready to assist.
    guests: Vec<usize>,
    workers: Box<[Activity]>,
    /// How many workers have each activity.
    counts: [usize; 5],
    jobs_so_far: u64,
    pub(super) sleeping_leaders: usize,
    pub(super) closed: bool,
}

struct OpenJob {
    number: u64,
    job: JobRef,
    task: usize,
    free_seats: SmallVec<[usize; 4]>,
    /// The leader included.
    threads: usize,
}

pub(super) struct Seat {
    pub(super) job: JobRef,
    pub(super) index: usize,
    pub(super) number: u64,
}

impl<T: Task> Roster<T> {
    pub(super) fn new(workers: usize) -> Self {
        let mut counts = [0; 5];
        counts[Activity::Unborn as usize] = workers;
        Self {
            tasks: VecDeque::new(),
            jobs: Vec::new(),
            guests: Vec::new(),
            workers: vec![Activity::Unborn; workers].into(),
            counts,
            jobs_so_far: 0,
            sleeping_leaders: 0,
            closed: false,
        }
    }

    /// Moves an idle worker to another idle state, and returns whether it did.
    pub(super) fn set_unless_called(&mut self, worker: usize, activity: Activity) -> bool {
        let idle = self.workers[worker] != Activity::Called;
        if idle {
            self.set_activity(worker, activity);
        }
        idle
    }

    pub(super) fn set_activity(&mut self, worker: usize, activity: Activity) {
        self.counts[self.workers[worker] as usize] -= 1;
        self.counts[activity as usize] += 1;
        self.workers[worker] = activity;
    }

    fn count(&self, activity: Activity) -> usize {
        self.counts[activity as usize]
    }

    /// Marks as called the idle workers that the waiting work needs, and says what each was doing.
    pub(super) fn call_workers(&mut self) -> SmallVec<[(usize, Activity); FAN_OUT]> {
        let seats = self.jobs.iter().map(|job| {
            let guests = self.guests.iter().filter(|&&task| task == job.task).count();
            job.free_seats.len().saturating_sub(guests)
        });
        let demand = self.tasks.len() + seats.sum::<usize>();
        let wanted = demand.saturating_sub(self.count(Activity::Called)).min(FAN_OUT);
        let call_one = |_| {
            let idle = [Activity::Spinning, Activity::Parked, Activity::Unborn];
            let activity = idle.into_iter().find(|&activity| self.count(activity) > 0)?;
            let worker = self.workers.iter().position(|&other| other == activity)?;
            self.set_activity(worker, Activity::Called);
            Some((worker, activity))
        };
        (0..wanted).map_while(call_one).collect()
    }

    pub(super) fn reclaim(&mut self, task: usize) -> Option<T> {
        let age =
            self.tasks.iter().rev().take(RECLAIM_DEPTH).position(|other| other.id() == task)?;
        self.tasks.remove(self.tasks.len() - 1 - age)
    }

    /// Opens every seat but the leader's, and returns the job's number.
    pub(super) fn open(&mut self, job: JobRef, task: usize, seats: usize, leader: usize) -> u64 {
        self.jobs_so_far += 1;
        let free_seats = (0..seats).filter(|&seat| seat != leader).collect();
        self.jobs.push(OpenJob { number: self.jobs_so_far, job, task, free_seats, threads: 1 });
        self.jobs_so_far
    }

    pub(super) fn close(&mut self, number: u64) {
        self.jobs.retain(|job| job.number != number);
    }

    /// Takes a seat in a job of `task`, or of any task.
    pub(super) fn take_seat(&mut self, task: Option<usize>, preferred: usize) -> Option<Seat> {
        let suits = |job: &OpenJob| task.is_none_or(|task| task == job.task);
        let job = self.jobs.iter_mut().find(|job| !job.free_seats.is_empty() && suits(job))?;
        let place = job.free_seats.iter().position(|&seat| seat == preferred).unwrap_or(0);
        job.threads += 1;
        Some(Seat { job: job.job, index: job.free_seats.remove(place), number: job.number })
    }

    /// A thread leaves only when nothing is left to claim, so nobody else need come.
    pub(super) fn leave_seat(&mut self, number: u64) {
        if let Some(job) = self.jobs.iter_mut().find(|job| job.number == number) {
            job.free_seats.clear();
            job.threads -= 1;
        }
    }

    pub(super) fn has_free_seat(&self) -> bool {
        self.jobs.iter().any(|job| !job.free_seats.is_empty())
    }

    pub(super) fn add_guest(&mut self, task: usize) {
        self.guests.push(task);
    }

    pub(super) fn remove_guest(&mut self, task: usize) {
        if let Some(index) = self.guests.iter().position(|&guest| guest == task) {
            self.guests.swap_remove(index);
        }
    }

    /// The cores that no thread is working on. The application is taken to need one.
    pub(super) fn spare_cores(&self) -> usize {
        let in_jobs = self.jobs.iter().map(|job| job.threads).sum();
        self.workers.len().saturating_sub(self.count(Activity::Busy).max(in_jobs).max(1))
    }

    /// Spinning must not take a core from a thread that has work.
    pub(super) fn has_room_to_spin(&self) -> bool {
        self.count(Activity::Spinning) + self.guests.len() < self.spare_cores()
    }
}
