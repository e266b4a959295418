//! What keeps a kernel from running in lock step.

use heddle_ir::{Block, Function, Location, Module, Op, Space};

use crate::analysis::dependence::Dependence;
use crate::analysis::effects::Effects;
use crate::analysis::meetings::find_meeting_across_paths;
use crate::analysis::unhindered::unhindered_loops;
use crate::analysis::waiting::may_wait;
use crate::passes::simplify::simplify;
use crate::passes::structure::structure;
use crate::{Job, Remark};

/// Gives the kernel as one block of nested instructions, or says why it must run serially.
pub fn nest_kernel(module: &Module, job: &Job, effects: &Effects) -> Result<Function, Remark> {
    let kernel = job.kernel;
    for (id, function) in &module.functions {
        for inst in function.all_insts() {
            let needs_item = match function[inst].op {
                Op::Query(..) | Op::Barrier | Op::Collective(_) | Op::Print => id != kernel,
                Op::GlobalAddress(global) => {
                    id != kernel && module.globals[global].space == Space::Local
                }
                Op::Call(callee) | Op::FunctionAddress(callee) => callee == kernel,
                _ => false,
            };
            if needs_item {
                return Err(refuse(
                    function[inst].location,
                    "a function that is not inlined needs its work-item",
                ));
            }
        }
    }
    let mut function = module.functions[kernel].clone();
    if !structure(&mut function) {
        return Err(refuse(Location::default(), "one of its loops has two entries"));
    }
    let body = function.entry();
    simplify(&mut function, body, effects);
    let mut waiting = function.all_insts();
    waiting.retain(|&inst| may_wait(&function, inst));
    if !waiting.is_empty() && !job.crosses_objects {
        let overlapping = job.overlapping(function.params());
        let unhindered = unhindered_loops(&mut function, &overlapping, effects);
        waiting.retain(|inst| !unhindered.contains(inst));
    }
    match waiting.first().copied() {
        Some(inst) => {
            Err(refuse(function[inst].location, "this loop may wait for another work-item"))
        }
        None => Ok(function),
    }
}

/// Lock step runs one path after the other, so work-items on two paths can never meet.
pub fn check_meetings(
    function: &Function,
    body: Block,
    dependence: &Dependence,
) -> Result<(), Remark> {
    let reason = "work-items may wait here for others that have taken another path";
    let found = find_meeting_across_paths(function, body, dependence);
    found.map_or(Ok(()), |inst| Err(refuse(function[inst].location, reason)))
}

fn refuse(location: Location, reason: &str) -> Remark {
    Remark { location, text: format!("the kernel runs one work-item at a time, because {reason}") }
}
