//! Finds the loops that watch memory, and yet have no work-item of their group to wait for.
//!
//! That follows from the one way in which the group writes that memory between two barriers.

use heddle_ir::{Atomic, Binary, Function, Inst, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effects;
use super::probing::probes;
use super::regions::Regions;
use super::tickets::draws_tickets;
use super::waiting::watched;
use crate::nested::{LoopParts, insts_within};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Writing {
    /// Exchanges that expect this value.
    Claims(Value),
    /// Atomic additions of this value.
    Steps(Value),
    Other,
}

/// Of the kernel's parameters, only those of `overlapping` may overlap each other.
pub fn unhindered_loops(
    kernel: &mut Function,
    overlapping: &[Value],
    effects: &Effects,
) -> FxHashSet<Inst> {
    let regions = Regions::new(kernel, kernel.entry(), overlapping);
    let outermost = kernel[kernel.entry()].insts.split(|&it| kernel[it].op == Op::Barrier);
    let mut found = FxHashSet::default();
    for mut insts in Vec::from_iter(outermost.map(<[Inst]>::to_vec)) {
        let nested = Vec::from_iter(insts.iter().flat_map(|&it| kernel[it].op.blocks()));
        insts.extend(nested.into_iter().flat_map(|block| insts_within(kernel, block)));
        let Some(writings) = writings(kernel, &insts, &regions, effects) else { continue };
        insts.retain(|&inst| matches!(kernel[inst].op, Op::Loop(_)));
        found.extend(insts.into_iter().filter(|&inst| {
            let watched = watched(kernel, &LoopParts::of(kernel, inst));
            let region = watched.first().map(|&first| regions.of(kernel[first].args[0]));
            match region.and_then(|region| writings.get(&region)) {
                Some(&Writing::Claims(empty)) => probes(kernel, inst, &watched, empty),
                Some(Writing::Steps(_)) => draws_tickets(kernel, inst, &watched),
                Some(Writing::Other) | None => false,
            }
        }));
    }
    found
}

/// How `insts` write each region. There is no answer if they may write anywhere.
fn writings(
    kernel: &Function,
    insts: &[Inst],
    regions: &Regions,
    effects: &Effects,
) -> Option<FxHashMap<Value, Writing>> {
    let mut writings = FxHashMap::default();
    for data in insts.iter().map(|&inst| &kernel[inst]) {
        let writing = match data.op {
            Op::Load(_) | Op::Barrier | Op::Fence(_) | Op::Collective(_) | Op::Print => continue,
            _ if !effects.of_op(&data.op).writes => continue,
            _ if data.op.access().is_none() || !regions.is_known(data.args[0]) => return None,
            Op::CompareExchange(_) => Writing::Claims(data.args[1]),
            Op::Atomic(Atomic::Update(Binary::Add), _) => Writing::Steps(data.args[1]),
            _ => Writing::Other,
        };
        let known = writings.entry(regions.of(data.args[0])).or_insert(writing);
        if *known != writing {
            *known = Writing::Other;
        }
    }
    Some(writings)
}
