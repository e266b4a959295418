//! Finds the loops that look for an empty slot and claim it, as in a hash table.
//!
//! Such a loop goes round only after it has found its slot taken. If no work-item of the
//! group can free or change a taken slot meanwhile, the loop has none of them to wait for.

use heddle_ir::{Function, Inst, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effects;
use super::regions::Regions;
use super::supposing::ends_supposing;
use super::waiting::watched;
use crate::nested::{LoopParts, insts_within};

/// The constant that stands in an empty slot.
type Mark = (Type, u128);

pub fn probing_loops(
    kernel: &mut Function,
    regions: &Regions,
    effects: &Effects,
) -> FxHashSet<Inst> {
    let mut found = FxHashSet::default();
    let outermost = kernel[kernel.entry()].insts.split(|&it| kernel[it].op == Op::Barrier);
    for between_barriers in Vec::from_iter(outermost.map(<[Inst]>::to_vec)) {
        let nested = between_barriers.iter().flat_map(|&it| kernel[it].op.blocks());
        let mut insts = Vec::from_iter(nested.flat_map(|block| insts_within(kernel, block)));
        insts.extend(between_barriers);
        let Some(marks) = empty_marks(kernel, &insts, regions, effects) else { continue };
        let mark_of = |slot: Value| *marks.get(&regions.of(slot))?;
        insts.retain(|&inst| matches!(kernel[inst].op, Op::Loop(_)));
        found.extend(insts.into_iter().filter(|&inst| probes(kernel, inst, mark_of)));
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
) -> Option<FxHashMap<Value, Option<Mark>>> {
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

/// Whether `inst` is a loop that watches one slot in each round, and ends if that is empty.
fn probes(kernel: &mut Function, inst: Inst, mark_of: impl Fn(Value) -> Option<Mark>) -> bool {
    let parts = LoopParts::of(kernel, inst);
    let slots = Vec::from_iter(watched(kernel, &parts).into_iter().map(|it| kernel[it].args[0]));
    let Some(&slot) = slots.first() else { return false };
    let Some((ty, empty)) = mark_of(slot).filter(|_| slots.iter().all(|&it| it == slot)) else {
        return false;
    };
    let mut known = Vec::new();
    for data in insts_within(kernel, parts.body).into_iter().map(|it| &kernel[it]) {
        if matches!(data.op, Op::Load(_) | Op::CompareExchange(_)) && data.args[0] == slot {
            if kernel.ty(data.results[0]) != ty {
                return false;
            }
            // An exchange also gives whether it has succeeded.
            known.extend(data.results.iter().copied().zip([empty, 1]));
        }
    }
    ends_supposing(kernel, &parts, &known)
}
