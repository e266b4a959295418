//! Runs the pool under many thread schedules. A lost wake-up shows as a deadlock.

use std::sync::Arc;

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use shuttle::sync::{Barrier, mpsc};
use shuttle::{Config, Runner, thread};

use super::sync::THREADS_LEFT;
use super::{Pool, Shares, Task};

const SCHEDULES: usize = 1500;
const WORKERS: usize = 3;

struct Errand(usize, Box<dyn FnOnce() + Send>);

impl Task for Errand {
    fn id(&self) -> usize {
        self.0
    }

    fn run(self) {
        self.1();
    }
}

fn pool_with(threads_allowed: usize) -> Arc<Pool<Errand>> {
    THREADS_LEFT.set(threads_allowed);
    Arc::new(Pool::new(WORKERS, None))
}

fn check(threads_allowed: usize, scenario: fn(Arc<Pool<Errand>>)) {
    let run = move || scenario(pool_with(threads_allowed));
    Runner::new(RandomScheduler::new_from_seed(1, SCHEDULES), Config::new()).run(run);
    Runner::new(PctScheduler::new_from_seed(2, 3, SCHEDULES), Config::new()).run(run);
}

/// Leads a job, and checks that it has ended with each unit done once and no seat taken twice.
fn lead(pool: &Pool<Errand>, seats: usize) {
    let counts = [(); 7].map(|()| AtomicU32::new(0));
    let taken = [(); WORKERS].map(|()| AtomicBool::new(false));
    let shares = Shares::new(0..counts.len() as u32, seats, 1);
    pool.share(seats, &|seat| {
        assert!(!taken[seat].swap(true, SeqCst));
        for unit in shares.claims(seat).flatten() {
            counts[unit as usize].fetch_add(1, SeqCst);
        }
    });
    assert_eq!(counts.map(|count| count.load(SeqCst)), [1; 7]);
}

#[test]
fn each_unit_of_successive_jobs_runs_once() {
    check(usize::MAX, |pool| [3, 2, 3].into_iter().for_each(|seats| lead(&pool, seats)));
}

#[test]
fn two_threads_lead_at_once() {
    check(usize::MAX, |pool| {
        let other = thread::spawn({
            let pool = pool.clone();
            move || lead(&pool, 3)
        });
        lead(&pool, 2);
        other.join().unwrap();
    });
}

#[test]
fn every_open_seat_is_filled() {
    check(usize::MAX, |pool| {
        for _ in 0..2 {
            let all_seated = Barrier::new(WORKERS);
            let first = AtomicU32::new(0);
            pool.share(WORKERS, &|_| {
                first.fetch_add(all_seated.wait().is_leader().into(), SeqCst);
            });
            assert_eq!(first.load(SeqCst), 1);
        }
    });
}

#[test]
fn tasks_that_need_each_other_all_get_a_worker() {
    check(usize::MAX, |pool| {
        lead(&pool, 2);
        let all_running = Arc::new(Barrier::new(WORKERS));
        let (sender, receiver) = mpsc::channel();
        for id in 1..=WORKERS {
            let (all_running, sender) = (all_running.clone(), sender.clone());
            let errand = move || {
                all_running.wait();
                sender.send(id).unwrap();
            };
            pool.offer(Errand(id, Box::new(errand)));
        }
        assert_eq!(receiver.iter().take(WORKERS).sum::<usize>(), 1 + 2 + 3);
    });
}

#[test]
fn a_task_is_either_reclaimed_or_run_and_a_guest_leaves_no_seat_empty() {
    check(usize::MAX, |pool| {
        let (sender, receiver) = mpsc::channel();
        let done = Arc::new(AtomicBool::new(false));
        let errand = {
            let (pool, done) = (pool.clone(), done.clone());
            move || {
                let both_seated = Barrier::new(2);
                pool.share(2, &|_| _ = both_seated.wait());
                lead(&pool, 3);
                done.store(true, SeqCst);
                sender.send(()).unwrap();
            }
        };
        pool.offer(Errand(1, Box::new(errand)));
        let reclaimed = pool.reclaim(1);
        pool.assist(1, &|| done.load(SeqCst));
        assert_eq!(receiver.recv().is_ok(), !reclaimed);
    });
}

#[test]
fn work_is_done_when_threads_cannot_be_started() {
    let scenario = |pool: Arc<Pool<Errand>>| {
        let (sender, receiver) = mpsc::channel();
        for id in 1..=2 {
            let (leader, sender) = (pool.clone(), sender.clone());
            let errand = move || {
                lead(&leader, 3);
                sender.send(id).unwrap();
            };
            pool.offer(Errand(id, Box::new(errand)));
        }
        assert_eq!(receiver.iter().take(2).sum::<usize>(), 1 + 2);
    };
    shuttle::check_dfs(move || scenario(pool_with(0)), None);
    check(1, scenario);
}
