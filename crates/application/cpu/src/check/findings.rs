//! The faults of one launch, folded by their place and kind, and their wording.

use std::array;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Mutex;

use heddle_abi::{Action, ArgumentKind, Checks, Object};
use heddle_runtime::check::Severity;
use heddle_runtime::locks::lock;
use heddle_runtime::{Details, Launch, check};
use rustc_hash::FxBuildHasher;

use super::objects::{Name, Target};

/// A work-item of the running group at a site.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub(super) site: u32,
    pub(super) rank: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    Access {
        problem: Problem,
        target: Target,
        address: u64,
        size: u64,
    },
    /// The work-item of this rank has ended without reaching the barrier.
    MissedBarrier(u32),
    /// Likewise, unless it returned early and the compiler has merged its last steps with later code.
    MaybeMissedBarrier(u32),
    OtherBarrier(Step),
}

#[derive(Clone, Copy)]
pub(super) enum Problem {
    OutOfBounds,
    Misaligned,
    Freed,
    ReadOnly,
    /// With this earlier access.
    Race(Step),
}

struct Finding {
    group: [u64; 3],
    step: Step,
    fault: Fault,
    count: u64,
}

pub(crate) struct Findings<'a> {
    pub(super) checks: &'a Checks,
    pub(super) details: &'a Details,
    /// Of the groups that run now, which may be partial.
    pub(super) local_size: [u64; 3],
    launch: &'a Launch,
    /// By file, line and title.
    found: Mutex<BTreeMap<(u32, u32, &'static str), Finding>>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(checks: &'a Checks, launch: &'a Launch, local_size: [u64; 3]) -> Self {
        let details = launch.details().expect("a launch has its details under checks");
        Self { checks, details, local_size, launch, found: Mutex::default() }
    }

    /// Keeps the case of the first group, so that a report does not depend on the threads.
    pub(super) fn add(&self, group: [u64; 3], step: Step, fault: Fault) {
        let site = self.checks.sites[step.site as usize];
        let writes = site.action == Action::Write;
        let title = match fault {
            Fault::MissedBarrier(_) | Fault::OtherBarrier(_) => "divergent barrier",
            Fault::MaybeMissedBarrier(_) => "possibly divergent barrier",
            Fault::Access { problem, .. } => match problem {
                Problem::OutOfBounds if writes => "out-of-bounds write",
                Problem::OutOfBounds => "out-of-bounds read",
                Problem::Misaligned if writes => "misaligned write",
                Problem::Misaligned => "misaligned read",
                Problem::Freed if writes => "write to freed memory",
                Problem::Freed => "read of freed memory",
                Problem::ReadOnly => "write to read-only memory",
                Problem::Race(_) => "data race",
            },
        };
        let mut found = lock(&self.found);
        let kept = found.entry((site.file, site.line, title)).or_insert(Finding {
            group,
            step,
            fault,
            count: 0,
        });
        if group.iter().rev().lt(kept.group.iter().rev()) {
            (kept.group, kept.step, kept.fault) = (group, step, fault);
        }
        kept.count += 1;
    }

    pub(crate) fn publish(&self) {
        for (&(_, _, title), finding) in &*lock(&self.found) {
            let heading = format!(
                "{}: {title} in kernel {}",
                self.place(finding.step),
                self.details.kernel.name
            );
            let mut lines = self.describe(finding);
            if finding.count > 1 {
                lines.push(format!("{} times in this launch", finding.count));
            }
            let is_sure = !matches!(finding.fault, Fault::MaybeMissedBarrier(_));
            check::report(
                if is_sure { Severity::Error } else { Severity::Warning },
                // Different programs often share a kernel's name, and all are called `<source>`.
                FxBuildHasher.hash_one(&self.checks.sites),
                &heading,
                &lines.iter().flat_map(|line| ["    ", line, "\n"]).collect::<String>(),
            );
        }
    }

    fn describe(&self, &Finding { group, step, fault, .. }: &Finding) -> Vec<String> {
        let who = |rank| self.work_item(group, rank);
        let verb = |step: Step| {
            if self.checks.sites[step.site as usize].action == Action::Write {
                "writes"
            } else {
                "reads"
            }
        };
        let waits = format!("{} waits here", who(step.rank));
        match fault {
            Fault::MissedBarrier(rank) => vec![waits, format!("{} never comes", who(rank))],
            Fault::MaybeMissedBarrier(rank) => {
                vec![
                    waits,
                    format!("{} never comes, which is right if it returns early", who(rank)),
                ]
            }
            Fault::OtherBarrier(other) if self.place(other) == self.place(step) => {
                let place = "another barrier of this line, such as a copy in an unrolled loop";
                vec![waits, format!("{} waits at {place}", who(other.rank))]
            }
            Fault::OtherBarrier(other) => {
                vec![waits, format!("{} waits at {}", who(other.rank), self.place(other))]
            }
            Fault::Access { problem, target, address, size } => {
                let access = format!(
                    "{} {} {} {}",
                    who(step.rank),
                    verb(step),
                    bytes(size),
                    self.within(target, address)
                );
                let remark = match problem {
                    Problem::Misaligned => Some(format!(
                        "the address must be a multiple of {}",
                        self.checks.sites[step.site as usize].required_align(self.details.is_cuda)
                    )),
                    Problem::Race(other) => Some(format!(
                        "{} {} there at {}, with no barrier in between",
                        who(other.rank),
                        verb(other),
                        self.place(other)
                    )),
                    _ => None,
                };
                [access].into_iter().chain(remark).collect()
            }
        }
    }

    fn place(&self, step: Step) -> String {
        let site = self.checks.sites[step.site as usize];
        match self.checks.files.get(site.file as usize).filter(|_| site.line != 0) {
            Some(file) => format!("{file}:{}", site.line),
            None => "an unknown line".into(),
        }
    }

    fn work_item(&self, group: [u64; 3], rank: u32) -> String {
        let (rank, [width, height, _]) = (u64::from(rank), self.local_size);
        let local = [rank % width, rank / width % height, rank / width / height];
        let show = |ids: [u64; 3]| {
            Vec::from_iter(ids[..self.launch.dimensions() as usize].iter().map(u64::to_string))
                .join(", ")
        };
        let global = array::from_fn(|axis| {
            self.launch.offset()[axis] + group[axis] * self.launch.local()[axis] + local[axis]
        });
        match self.details.is_cuda {
            true => format!("thread ({}) of block ({})", show(local), show(group)),
            false => format!("work-item ({})", show(global)),
        }
    }

    fn within(&self, Target { extent, name, .. }: Target, address: u64) -> String {
        let what = match name {
            Name::Unknown if extent.size == 0 => {
                return format!("at {address:#x}, which is in no allocation");
            }
            Name::Unknown => return format!("at {address:#x}"),
            Name::Allocation => format!("the allocation at {:#x}", extent.start),
            Name::Variable(index) => variable(&self.details.variables[index].0),
            Name::Object(index) => match &self.checks.objects[index] {
                Object::Private { .. } => "a private variable".into(),
                Object::ProgramVariable => "a variable".into(),
                Object::Variable { name, .. } => variable(name),
                Object::Argument => match &self.details.kernel.arguments[index] {
                    argument
                        if argument.kind == ArgumentKind::LocalPointer && self.details.is_cuda =>
                    {
                        "shared memory".into()
                    }
                    argument => format!("argument {index} ({})", argument.name),
                },
            },
        };
        format!(
            "at offset {} of {what}, which has {}",
            address.wrapping_sub(extent.start) as i64,
            bytes(extent.size)
        )
    }
}

/// Clang puts a function's name before that of its variable.
fn variable(name: &str) -> String {
    format!("the variable {}", name.split_once('.').map_or(name, |it| it.1))
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
