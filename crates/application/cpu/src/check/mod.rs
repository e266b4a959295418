//! Judges what code that is built with checks is about to do, one work-group at a time.

mod barriers;
mod findings;
mod heap;
mod objects;
mod races;

use std::{ptr, slice};

use heddle_abi::{Action, Checks, DECOY_BYTES, GroupRange, Origin, Site, Span};
use heddle_runtime::{Details, Launch};

use self::barriers::Barriers;
pub(crate) use self::findings::Findings;
use self::findings::{Fault, Problem, Step};
pub(crate) use self::heap::{allocate, free};
use self::objects::{Name, Objects, Target};
use self::races::Races;

/// The memory of the running thread, as far as a kernel may use it.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    pub(crate) thread_memory: Span,
    /// Where the argument block starts. Local memory comes after it.
    pub(crate) arguments: u64,
    pub(crate) local: u64,
    /// The code, with its constants.
    pub(crate) image: Span,
}

#[repr(C, align(128))]
struct Decoy([u8; DECOY_BYTES]);

/// Belongs to one thread for one launch.
pub(crate) struct Checker<'a> {
    checks: &'a Checks,
    findings: &'a Findings<'a>,
    objects: Objects<'a>,
    barriers: Barriers<'a>,
    races: Races,
    group: [u64; 3],
    decoy: Decoy,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(
        launch: &'a Launch,
        findings: &'a Findings<'a>,
        surroundings: Surroundings,
    ) -> Self {
        let Findings { checks, details, local_size, .. } = *findings;
        let Details { kernel, is_cuda, .. } = details;
        let items = local_size.iter().product::<u64>() as usize;
        Self {
            checks,
            findings,
            objects: Objects::new(checks, details, launch, surroundings),
            barriers: Barriers::new(&checks.sites, items, *is_cuda),
            races: Races::new(checks, items, kernel.sub_group_size(), surroundings.arguments),
            group: [0; 3],
            decoy: Decoy([0; DECOY_BYTES]),
        }
    }

    /// Has `run` execute each group of a box, with the value for [`heddle_abi::Launch::checker`].
    pub(crate) fn watch(&mut self, groups: &GroupRange, run: impl Fn(u64, &GroupRange)) {
        let ids = |axis: usize| groups.start[axis]..groups.end[axis];
        for group in ids(2).flat_map(|z| ids(1).flat_map(move |y| ids(0).map(move |x| [x, y, z]))) {
            self.group = group;
            self.barriers.start_group();
            let address = ptr::from_mut(self).expose_provenance() as u64;
            run(address, &GroupRange { start: group, end: group.map(|id| id + 1) });
            self.end_round();
        }
    }

    fn end_round(&mut self) {
        if let Some((step, fault)) = self.barriers.end_round() {
            self.report(step, fault);
        }
        self.races.forget();
    }

    #[cold]
    fn report(&self, step: Step, fault: Fault) {
        self.findings.add(self.group, step, fault);
    }

    /// Says whether the work-item may go ahead.
    #[inline]
    fn judge(&mut self, step: Step, origin: Origin, address: u64, size: u64, stored: u64) -> bool {
        if self.barriers.is_waiting(step.rank) {
            self.end_round();
        }
        let site = &self.checks.sites[step.site as usize];
        if let Some((step, fault)) = self.barriers.take(step, site) {
            self.report(step, fault);
        }
        match site.action {
            Action::Read | Action::Write if size > 0 => {
                return self.access(step, site, origin, address, size, stored);
            }
            Action::SubGroupBarrier => self.races.meet_sub_group(step.rank),
            Action::Fence => self.races.fence(step.rank),
            _ => {}
        }
        true
    }

    #[inline]
    fn access(
        &mut self,
        step: Step,
        site: &Site,
        origin: Origin,
        address: u64,
        size: u64,
        stored: u64,
    ) -> bool {
        let is_cuda = self.findings.details.is_cuda;
        // Compilers of PTX widen a load to a whole aligned vector.
        let is_unused =
            |byte: &u64| is_cuda && site.unused_bytes.unbounded_shr(*byte as u32) & 1 == 1;
        let size = size - (0..size).rev().take_while(is_unused).count() as u64;
        let target = self.objects.find(origin, address, size);
        let Target { extent, name, is_local } = target;
        let problem = match () {
            () if extent.is_freed => Some(Problem::Freed),
            () if !extent.holds(address, size) => Some(Problem::OutOfBounds),
            () if address & u64::from(site.required_align(is_cuda) - 1) != 0 => {
                Some(Problem::Misaligned)
            }
            () if extent.is_read_only && site.action == Action::Write => Some(Problem::ReadOnly),
            () => None,
        };
        if let Some(problem) = problem {
            self.report(step, Fault::Access { problem, target, address, size });
            return false;
        }
        if is_local && name != Name::Unknown {
            // SAFETY: the bytes at `address` are in bounds, and as many are told at `stored`.
            let bytes_at = |start: u64| unsafe {
                slice::from_raw_parts(
                    ptr::with_exposed_provenance::<u8>(start as usize),
                    size as usize,
                )
            };
            let changes_nothing = || stored != 0 && bytes_at(stored) == bytes_at(address);
            if let Some(earlier) = self.races.access(step, site, address, size, changes_nothing) {
                self.report(
                    step,
                    Fault::Access { problem: Problem::Race(earlier), target, address, size },
                );
            }
        }
        true
    }
}

/// Is an [`abi::Check`](heddle_abi::Check).
pub(crate) unsafe extern "C" fn check(
    checker: u64,
    site_and_rank: u64,
    origin: Origin,
    address: u64,
    size: u64,
    stored: u64,
) -> u64 {
    // SAFETY: `watch` lends the checker to the running group.
    let checker = unsafe { &mut *ptr::with_exposed_provenance_mut::<Checker>(checker as usize) };
    let step = Step { site: (site_and_rank >> 32) as u32, rank: site_and_rank as u32 };
    match checker.checks.sites[step.site as usize].action {
        Action::KeepOrigin => checker.objects.keep_origin(address, stored, origin),
        Action::RecallOrigin => {
            return checker.objects.recall_origin(address, stored).map_or(0, |origin| origin.0);
        }
        _ if checker.judge(step, origin, address, size, stored) => {}
        _ => {
            checker.decoy.0.fill(0);
            return checker.decoy.0.as_mut_ptr().expose_provenance() as u64;
        }
    }
    0
}
