//! What keeps a kernel from running in lock step.

use heddle_ir::{
    Definition, Function, FunctionId, Inst, InstData, Location, Module, Op, Space, Terminator,
};
use rustc_hash::FxHashSet;

use crate::Remark;
use crate::analysis::effects::Effects;
use crate::nested::{LoopParts, insts_within};
use crate::passes::free_barriers::has_barrier;
use crate::passes::simplify::simplify;
use crate::passes::structure::structure;

/// Gives the kernel as one block of nested instructions, or says why it must run serially.
pub fn nest_kernel(
    module: &Module,
    kernel: FunctionId,
    effects: &Effects,
) -> Result<Function, Remark> {
    let refuse = |location: Location, reason: &str| Remark {
        location,
        text: format!("the kernel runs one work-item at a time, because {reason}"),
    };
    for (id, function) in &module.functions {
        for inst in function.all_insts() {
            let needs_item = match function[inst].op {
                Op::Query(..) | Op::Barrier | Op::Print => id != kernel,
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
    match function.all_insts().into_iter().find(|&inst| may_wait(&function, inst)) {
        Some(inst) => {
            Err(refuse(function[inst].location, "this loop may wait for another work-item"))
        }
        None => Ok(function),
    }
}

/// Whether `inst` is a loop that could spin on a lock. In lock step, the lane that holds the lock
/// would wait for the others to leave the loop before it could release it.
fn may_wait(function: &Function, inst: Inst) -> bool {
    if !matches!(function[inst].op, Op::Loop(_)) || has_barrier(function, inst) {
        return false;
    }
    let parts = LoopParts::of(function, inst);
    let inner: FxHashSet<Inst> = insts_within(function, parts.body).into_iter().collect();
    let mut watchers = Vec::new();
    let (mut pending, mut seen) = (vec![parts.again], FxHashSet::default());
    while let Some(value) = pending.pop() {
        match function.definition(value) {
            _ if !seen.insert(value) => {}
            Definition::Result(inst, index) if inner.contains(&inst) => {
                let data = &function[inst];
                pending.extend(&data.args);
                for block in data.op.blocks() {
                    match &function[block].terminator {
                        Terminator::Yield(values) => pending.push(values[index as usize]),
                        repeat => pending.extend(repeat.operands()),
                    }
                }
                watchers.extend(data.op.access().filter(|access| !access.is_plain()).map(|_| data));
            }
            Definition::Param(block, index) if block == parts.body => {
                pending.push(parts.next[index as usize])
            }
            _ => {}
        }
    }
    // A retry that expects what it has just seen is lock-free: some lane succeeds in every round.
    let is_retry = |data: &&InstData| {
        matches!(data.op, Op::CompareExchange(_))
            && match function.definition(data.args[1]) {
                Definition::Result(inst, _) => inner.contains(&inst),
                definition => {
                    matches!(definition, Definition::Param(block, _) if block == parts.body)
                }
            }
    };
    let (retries, others): (Vec<_>, Vec<_>) = watchers.into_iter().partition(is_retry);
    others.iter().any(|other| !retries.iter().any(|retry| retry.args[0] == other.args[0]))
}
