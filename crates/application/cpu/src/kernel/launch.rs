//! Runs a launch, on as many threads as its remembered cost repays.

use std::cell::RefCell;
use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use heddle_abi::{self as abi, GroupRange, Span};
use heddle_runtime::{Error, Launch, Part, UnevenCode, now, print};

use super::code::Code;
use super::contest::Heat;
use super::native::Native;
use super::workspace;
use crate::arch::KernelCall;
use crate::check::{self, Checker, Findings, Surroundings};
use crate::grid::Tiling;
use crate::services::{self, Record};
use crate::spread::{BRIEF_NS, Workers};

/// A launch that should be brief starts with this fraction of one thread's share, and each further
/// step is this many times as long.
const PROBE_FACTOR: u32 = 4;
/// A launch that starts alone, for fear of contention, looks at the clock this often for each thread.
const PACE_CHECKS: u32 = 16;
/// Fewer groups cannot be shared fairly between two entrants.
const MIN_HEAT_GROUPS: u64 = 16;

pub(crate) fn is_brief(launch: &Launch) -> bool {
    let items = launch.global().iter().product();
    let code =
        launch.code().downcast_ref::<Code>().filter(|code| !code.entrants.first().needs.may_poll);
    code.and_then(|code| code.cost.estimate_ns(items)).is_some_and(|ns| ns <= BRIEF_NS)
}

pub(crate) fn run(launch: &Launch, workers: &Workers) -> Result<(), Error> {
    let (global, local) = (launch.global(), launch.local());
    if let Some(code) = launch.code().downcast_ref() {
        return run_part(launch, code, Part::whole(global, local), workers);
    }
    let uneven: &UnevenCode<Code> =
        launch.code().downcast_ref().expect("a launch runs on the device that prepared it");
    uneven.parts(global, local).try_for_each(|(part, code)| run_part(launch, code, part, workers))
}

fn run_part(launch: &Launch, code: &Code, part: Part, workers: &Workers) -> Result<(), Error> {
    let record = Record::default();
    let estimate_ns = code.cost.estimate_ns(part.items());
    let is_contested = code.entrants.is_open()
        && estimate_ns.is_none_or(|ns| ns > BRIEF_NS)
        && part.count.iter().product::<u64>() >= MIN_HEAT_GROUPS;
    let heat = is_contested.then(|| code.entrants.next_heat(launch.arguments())).flatten();
    let run = Run::new(launch, code, heat.as_ref(), part, workers.threads(), &record);
    let start = is_contested.then(now);
    let spent_ns = run.all(workers, estimate_ns);
    if let Some(start) = start {
        code.entrants.ran(now() - start, heat.as_ref());
    }
    if code.prints {
        print::flush();
    }
    run.findings.as_ref().inspect(|findings| findings.publish());
    record.conclude()?;
    let spent_ns = spent_ns.ok_or(Error::OutOfMemory { bytes: run.scratch_bytes })?;
    code.cost.record(part.items(), spent_ns);
    Ok(())
}

/// What one thread has done of a launch, from its start.
#[derive(Default)]
struct Progress {
    units: u32,
    spent_ns: u64,
}

struct Run<'a> {
    launch: &'a Launch,
    code: &'a Code,
    heat: Option<&'a Heat>,
    /// The champion, and the challenger of a heat or else the champion again.
    runners: [&'a Native; 2],
    part: Part,
    shape: abi::Launch,
    tiling: Tiling,
    scratch_bytes: usize,
    record: &'a Record,
    findings: Option<Findings<'a>>,
}

impl<'a> Run<'a> {
    fn new(
        launch: &'a Launch,
        code: &'a Code,
        heat: Option<&'a Heat>,
        part: Part,
        threads: usize,
        record: &'a Record,
    ) -> Self {
        let (global_size, local_size) = (launch.global(), part.local_size);
        let shape = abi::Launch {
            dimensions: launch.dimensions().into(),
            global_offset: part.global_offset(launch.offset(), launch.local()),
            global_size,
            local_size,
            group_count: [0, 1, 2].map(|axis| global_size[axis].div_ceil(launch.local()[axis])),
            print: print::serve,
            serve: services::serve,
            host: record.address(),
            variables: launch.variables(),
            enqueued_offset: launch.offset(),
            enqueued_local_size: launch.local(),
            thread_memory: Span::default(),
            local_memory: Span::default(),
            check: check::check,
            checker: 0,
        };
        let runners = code.entrants.runners(launch.arguments(), heat);
        let [first, second] = runners.map(|native| &native.needs);
        let granule =
            [0, 1, 2].map(|axis| first.granule[axis].max(second.granule[axis]).max(1).into());
        let tiling = Tiling::new(part.count, granule, threads);
        let items = local_size.iter().product();
        let scratch_bytes = first.scratch_bytes(items).max(second.scratch_bytes(items)) as usize;
        let findings = code.checks.as_ref().map(|checks| Findings::new(checks, launch, local_size));
        Self { launch, code, heat, runners, part, shape, tiling, scratch_bytes, record, findings }
    }

    /// Returns the time that all threads spent, or `None` if none had the memory to run.
    fn all(&self, workers: &Workers, estimate_ns: Option<f32>) -> Option<u64> {
        let units = self.tiling.units();
        let threads = workers.threads() as u32;
        if estimate_ns.is_some_and(|ns| ns <= BRIEF_NS) {
            return self.finish_together(workers, self.probe(units, threads)?);
        }
        // Groups that wait for each other are never this many, so it is safe to run them in turn.
        let step = units / (PACE_CHECKS * threads);
        if !self.runners[0].needs.may_contend || threads == 1 || step == 0 {
            return self.spread(workers, 0..units, estimate_ns);
        }
        let (contention, items) = (&self.code.contention, self.part.items() as f32);
        let Some(item_ns) = contention.pace_alone() else {
            let start = now();
            let spent_ns = self.spread(workers, 0..units, estimate_ns)?;
            contention.ran_together((now() - start) as f32 / items);
            return Some(spent_ns);
        };
        let unit_ns = item_ns * items / units as f32;
        let progress =
            self.alone(iter::repeat(step), |done| (done as f32 + step as f32) * unit_ns)?;
        contention.ran_alone(progress.units == units);
        self.finish_together(workers, progress)
    }

    fn finish_together(&self, workers: &Workers, progress: Progress) -> Option<u64> {
        let rest = progress.units..self.tiling.units();
        Some(
            progress.spent_ns + if rest.is_empty() { 0 } else { self.spread(workers, rest, None)? },
        )
    }

    /// Runs alone for as long as the launch proves brief: its cost may depend on its data.
    fn probe(&self, units: u32, threads: u32) -> Option<Progress> {
        if units == 1 || threads == 1 {
            return self.on_this_thread(|run_box| {
                let start = now();
                run_box(0, &GroupRange { start: [0; 3], end: self.part.count });
                Progress { units, spent_ns: now() - start }
            });
        }
        let first = units.div_ceil(PROBE_FACTOR * threads);
        let steps = iter::successors(Some(first), |step| Some(step.saturating_mul(PROBE_FACTOR)));
        self.alone(steps, |_| BRIEF_NS)
    }

    /// Runs `steps` of units on this thread, until the units done have taken more than `allowed_ns`.
    fn alone(
        &self,
        steps: impl Iterator<Item = u32>,
        allowed_ns: impl Fn(u32) -> f32,
    ) -> Option<Progress> {
        self.on_this_thread(|run_box| {
            let (start, units, mut progress) = (now(), self.tiling.units(), Progress::default());
            for step in steps {
                let end = progress.units.saturating_add(step).min(units);
                self.tiling.for_each_box(progress.units..end, |range| run_box(0, range));
                progress = Progress { units: end, spent_ns: now() - start };
                if end == units || progress.spent_ns as f32 > allowed_ns(end) {
                    break;
                }
            }
            progress
        })
    }

    fn spread(
        &self,
        workers: &Workers,
        units: Range<u32>,
        estimate_ns: Option<f32>,
    ) -> Option<u64> {
        let spent_ns = AtomicU64::new(0);
        let expected_ns = estimate_ns.unwrap_or(0.0) / workers.threads() as f32;
        let complete = workers.spread(units, estimate_ns, &|claims| {
            // A thread without a workspace leaves its share to the others.
            self.on_this_thread(|run_box| {
                let start = now();
                let run =
                    |runner, units| self.tiling.for_each_box(units, |range| run_box(runner, range));
                match self.heat {
                    Some(heat) => heat.share(claims, (self.tiling.units(), expected_ns), run),
                    None => claims.for_each(|units| run(0, units)),
                }
                spent_ns.fetch_add(now() - start, Relaxed);
            });
        });
        complete.then(|| spent_ns.into_inner())
    }

    /// Gives `work` a function that has one of the runners run a box of groups.
    fn on_this_thread<R>(&self, work: impl FnOnce(&dyn Fn(usize, &GroupRange)) -> R) -> Option<R> {
        let local_bytes = self.launch.local_bytes() as usize;
        workspace::with(self.launch.arguments(), local_bytes, self.scratch_bytes, |parts| {
            let (thread_memory, local_memory) = (parts.thread_memory, parts.local_memory);
            let shape = abi::Launch { thread_memory, local_memory, ..self.shape };
            let run = |native: &Native, launch: &abi::Launch, range: &GroupRange| {
                let call = KernelCall {
                    entry: native.entry,
                    launch,
                    arguments: parts.arguments,
                    local: parts.local,
                    scratch: parts.scratch,
                    stack_top: parts.stack_top,
                    flush_denormals: native.needs.flush_denormals,
                };
                if !self.record.has_failed() {
                    // SAFETY: the workspace has the sizes that this code needs, the code was made
                    // for facts that hold for this launch, and the launch keeps the code and its
                    // buffers alive.
                    unsafe { call.run(range) }
                }
            };
            let Some(findings) = &self.findings else {
                return work(&|runner, range| {
                    run(self.runners[runner], &shape, &self.part.place(range))
                });
            };
            let (arguments, local) = (parts.arguments.addr() as u64, local_memory.start);
            let surroundings =
                Surroundings { thread_memory, arguments, local, image: self.runners[0].span() };
            let checker = RefCell::new(Checker::new(self.launch, findings, surroundings));
            work(&|_, range| {
                checker.borrow_mut().watch(&self.part.place(range), |checker, group| {
                    run(self.runners[0], &abi::Launch { checker, ..shape }, group);
                });
            })
        })
    }
}
