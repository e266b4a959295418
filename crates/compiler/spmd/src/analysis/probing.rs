//! Finds the loops that look for an empty slot and claim it, as in a hash table.
//!
//! Such a loop goes round only after an exchange has found its slot taken. If no work-item of the
//! group can free or change a taken slot meanwhile, the loop has none of them to wait for.

use heddle_ir::{Function, Inst, InstData, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effects;
use super::regions::Regions;
use super::waiting::implies_failure;
use crate::nested::{LoopParts, insts_within};

/// Of the kernel's parameters, only those of `overlapping` may overlap each other.
pub fn probing_loops(
    kernel: &Function,
    overlapping: &[Value],
    effects: &Effects,
) -> FxHashSet<Inst> {
    let regions = Regions::new(kernel, kernel.entry(), overlapping);
    let mut found = FxHashSet::default();
    for between_barriers in kernel[kernel.entry()].insts.split(|&it| kernel[it].op == Op::Barrier) {
        let nested = between_barriers.iter().flat_map(|&it| kernel[it].op.blocks());
        let mut insts = Vec::from_iter(nested.flat_map(|block| insts_within(kernel, block)));
        insts.extend(between_barriers);
        let Some(marks) = empty_marks(kernel, &insts, &regions, effects) else { continue };
        let is_claim = |data: &InstData| {
            matches!(data.op, Op::CompareExchange(_)) && marks[&regions.of(data.args[0])].is_some()
        };
        found.extend(insts.into_iter().filter(|&inst| probes(kernel, inst, is_claim)));
    }
    found
}

/// For each region that `insts` write, the constant that they expect there if they write it only by
/// exchanges. There is no answer if they may write anywhere.
fn empty_marks(
    kernel: &Function,
    insts: &[Inst],
    regions: &Regions,
    effects: &Effects,
) -> Option<FxHashMap<Value, Option<(Type, u128)>>> {
    let mut marks = FxHashMap::default();
    for data in insts.iter().map(|&inst| &kernel[inst]) {
        let mark = match data.op {
            Op::Load(_) | Op::Barrier | Op::Fence(_) | Op::Collective(_) | Op::Print => continue,
            _ if !effects.of_op(&data.op).writes => continue,
            _ if data.op.access().is_none() || !regions.is_known(data.args[0]) => return None,
            Op::CompareExchange(_) => {
                kernel.as_bits(data.args[1]).map(|bits| (kernel.ty(data.args[1]), bits))
            }
            _ => None,
        };
        let known = marks.entry(regions.of(data.args[0])).or_insert(mark);
        *known = known.filter(|_| *known == mark);
    }
    Some(marks)
}

/// Whether `inst` is a loop that watches nothing but one claim, and ends when that succeeds.
fn probes(kernel: &Function, inst: Inst, is_claim: impl Fn(&InstData) -> bool) -> bool {
    let Op::Loop(body) = kernel[inst].op else { return false };
    let watches = |data: &&InstData| {
        matches!(data.op, Op::Fence(_)) || data.op.access().is_some_and(|it| !it.is_plain())
    };
    let watched = insts_within(kernel, body).into_iter().map(|it| &kernel[it]).filter(watches);
    let again = LoopParts::of(kernel, inst).again;
    matches!(Vec::from_iter(watched)[..], [claim] if is_claim(claim) && implies_failure(kernel, again, claim))
}
