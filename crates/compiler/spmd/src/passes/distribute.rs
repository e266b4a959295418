//! Splits a loop that carries more sums than there are registers into loops that carry a few each.
//!
//! Kernels for GPUs keep a whole block of a matrix product in each work-item. If such a loop only
//! reads, it can run several times, each time for some of its results.

use heddle_ir::{Block, Builder, Definition, Function, Inst, Op, Value, Values};
use rustc_hash::FxHashSet;

use crate::analysis::dependence::Dependence;
use crate::analysis::effects::Effects;
use crate::cost::MAX_DISTRIBUTED_OPS;
use crate::nested::{LoopParts, any_within, defines, inputs, insts_within};
use crate::rewrite::Renames;

/// The loops in `block` that carry more than twice `share` varying values, and may run in parts.
pub fn find_crowded_loops(
    function: &Function,
    block: Block,
    share: usize,
    (dependence, effects): (&Dependence, &Effects),
) -> Vec<Inst> {
    let is_crowded = |&inst: &Inst| {
        let Op::Loop(body) = function[inst].op else { return false };
        let parts = LoopParts::of(function, inst);
        let is_other_loop = |it: Inst| it != inst && matches!(function[it].op, Op::Loop(_));
        parts.params.iter().filter(|&&it| !dependence.is_uniform(it)).count() > 2 * share
            && dependence.is_uniform(parts.again)
            && insts_within(function, body).len() <= MAX_DISTRIBUTED_OPS
            && !effects.of_inst(function, inst).writes
            && !any_within(function, inst, &is_other_loop)
    };
    insts_within(function, block).into_iter().filter(is_crowded).collect()
}

/// Replaces each of `loops` by copies that are each used for about `share` of its varying values.
/// What a copy is not used for is left to `simplify`.
pub fn distribute(
    function: &mut Function,
    block: Block,
    loops: &[Inst],
    share: usize,
    dependence: &Dependence,
) {
    Renames::default().rewrite(function, block, &mut |b: &mut Builder, inst| {
        let parts = loops.contains(&inst).then(|| LoopParts::of(b.function, inst))?;
        let mut results: Values = parts.results.clone();
        for band in bands(b.function, &parts, share, dependence)? {
            let mut copy = Renames::default();
            copy.copy(b, inst);
            band.into_iter().for_each(|index| results[index] = copy.get(parts.results[index]));
        }
        Some(results)
    });
}

/// The indices of the results for each copy. Results that need the same values go together.
/// `None` if some result needs more than a share by itself.
fn bands(
    function: &Function,
    parts: &LoopParts,
    share: usize,
    dependence: &Dependence,
) -> Option<Vec<Vec<usize>>> {
    let is_varying = |value: &&Value| !dependence.is_uniform(**value);
    let carried = |needs: &FxHashSet<Value>| {
        parts.params.iter().filter(is_varying).filter(|it| needs.contains(it)).count()
    };
    let inner = defines(function, parts.body);
    let chain = |(index, &exit): (usize, &Value)| {
        let needs = needed_for(function, parts, &inner, exit);
        (carried(&needs) <= share).then_some((index, needs))
    };
    let mut chains = parts.exits.iter().enumerate().map(chain).collect::<Option<Vec<_>>>()?;
    let size = chains.len().div_ceil(chains.len().div_ceil(share).max(1));
    let mut bands = Vec::new();
    while !chains.is_empty() {
        let (mut band, mut needs) = (Vec::new(), FxHashSet::default());
        while carried(&needs) < size {
            let added = |at: &usize| chains[*at].1.difference(&needs).filter(is_varying).count();
            let Some(nearest) = (0..chains.len()).min_by_key(added) else { break };
            let (index, more) = chains.remove(nearest);
            band.push(index);
            needs.extend(more);
        }
        bands.push(band);
    }
    Some(bands)
}

/// Those of a loop's `inner` values that `value` follows from, in this round or an earlier one.
fn needed_for(
    function: &Function,
    parts: &LoopParts,
    inner: &FxHashSet<Value>,
    value: Value,
) -> FxHashSet<Value> {
    let (mut needs, mut unvisited) = (FxHashSet::default(), vec![value]);
    while let Some(value) = unvisited.pop() {
        if !inner.contains(&value) || !needs.insert(value) {
            continue;
        }
        match function.definition(value) {
            Definition::Result(inst, _) => unvisited.extend(inputs(function, inst)),
            Definition::Param(_, index) => unvisited.push(parts.next[index as usize]),
            _ => {}
        }
    }
    needs
}
