//! Spreads numbered units of work over as many threads as their cost repays.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, OnceLock};

use heddle_runtime::locks::lock;
use heddle_runtime::{Task, generation};
use rustix::thread::CpuSet;

use crate::pool::{self, Pool, Shares};

/// Work this short is done sooner than it is handed to another thread, in nanoseconds.
pub(crate) const BRIEF_NS: f32 = 8_000.0;
/// The least work that makes one more thread worth having.
const THREAD_NS: f32 = BRIEF_NS / 2.0;
/// The least work that is worth a separate claim.
const CLAIM_NS: f32 = 2_000.0;

impl pool::Task for Task {
    fn id(&self) -> usize {
        self.id()
    }

    fn run(self) {
        self.run();
    }
}

/// The pool of this process. A forked child leaves its parent's alone, and makes its own.
pub(crate) struct Workers {
    threads: usize,
    cores: Option<CpuSet>,
    generation: u32,
    pool: Pool<Task>,
    child: OnceLock<Box<Workers>>,
}

impl Workers {
    /// Without `cores`, the threads run wherever the calling thread may.
    pub(crate) fn new(threads: usize, cores: Option<CpuSet>) -> Self {
        let pool = Pool::new(threads, cores);
        Self { threads, cores, generation: generation(), pool, child: OnceLock::new() }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    pub(crate) fn pool(&self) -> &Pool<Task> {
        let mut workers = self;
        while workers.generation != generation() {
            workers = workers.child.get_or_init(|| Box::new(Self::new(self.threads, self.cores)));
        }
        &workers.pool
    }

    /// Calls `work` on one or more threads, this one among them, each with its own claims on
    /// `units`. Returns false if units are left because `work` gave up early. A panic on any of the
    /// threads goes on in this one.
    pub(crate) fn spread(
        &self,
        units: Range<u32>,
        estimate_ns: Option<f32>,
        work: &(dyn Fn(&mut dyn Iterator<Item = Range<u32>>) + Sync),
    ) -> bool {
        let estimate_ns = estimate_ns.unwrap_or(f32::INFINITY);
        let seats = ((estimate_ns / THREAD_NS) as usize).min(self.threads).min(units.len());
        if seats <= 1 {
            let mut all = [units].into_iter();
            work(&mut all);
            return all.len() == 0;
        }
        let least_claim = (units.len() as f32 * CLAIM_NS / estimate_ns) as u32;
        let shares = Shares::new(units, seats, least_claim);
        let caught = Mutex::new(None);
        self.pool().share(seats, &|seat| {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&mut shares.claims(seat)))) {
                *lock(&caught) = Some(panic);
            }
        });
        if let Ok(Some(panic)) = caught.into_inner() {
            resume_unwind(panic);
        }
        shares.is_empty()
    }
}
