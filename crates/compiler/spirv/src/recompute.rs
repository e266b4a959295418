//! Undoes a producer's partial redundancy elimination.
//!
//! That optimization computes `row * n` on each path into a block, and merges the results. The
//! vectorizer cannot follow an index through such a merge, so it is computed once, behind it.

use heddle_ir::{Block, Flags, Function, Inst, Value, Values};
use rustc_hash::FxHashMap;

/// How many operations deep the copies are compared.
const DEPTH: u32 = 3;

/// `function` must be well formed.
pub fn recompute_merged_values(function: &mut Function) {
    let mut incoming = FxHashMap::<Block, Vec<Values>>::default();
    for edge in function.layout.iter().flat_map(|&block| function[block].terminator.edges()) {
        incoming.entry(edge.to).or_default().push(edge.args.clone());
    }
    let mut kept = FxHashMap::<Block, Vec<usize>>::default();
    for block in function.layout.clone() {
        let Some(edges) = incoming.get(&block).filter(|edges| edges.len() > 1) else { continue };
        let (params, mut insts) = (function[block].params.clone(), Vec::new());
        let kept = kept.entry(block).or_default();
        for (index, &param) in params.iter().enumerate() {
            let copies: Vec<_> = edges.iter().map(|args| args[index]).collect();
            if !is_one(&copies) && are_alike(function, &copies, DEPTH) {
                recompute(function, &copies, &mut insts);
                function.set_results(insts[insts.len() - 1], [param][..].into());
            } else {
                kept.push(index);
            }
        }
        function.set_params(block, kept.iter().map(|&index| params[index]).collect());
        function[block].insts.splice(..0, insts);
    }
    for block in function.layout.clone() {
        for edge in function[block].terminator.edges_mut() {
            if let Some(kept) = kept.get(&edge.to) {
                edge.args = kept.iter().map(|&index| edge.args[index]).collect();
            }
        }
    }
}

fn is_one(copies: &[Value]) -> bool {
    copies.iter().all(|&copy| copy == copies[0])
}

/// Operand `index` of each of the instructions that give `copies`.
fn operands(function: &Function, copies: &[Value], index: usize) -> Vec<Value> {
    copies.iter().filter_map(|&copy| Some(function.producer(copy)?.args[index])).collect()
}

/// Whether all are the same scalar index or address, made from the same values.
fn are_alike(function: &Function, copies: &[Value], depth: u32) -> bool {
    if is_one(copies) {
        return true;
    }
    let ty = function.ty(copies[0]);
    let Some(first) = function.producer(copies[0]) else { return false };
    let matches = |&copy: &Value| {
        function.ty(copy) == ty && function.producer(copy).is_some_and(|it| it.op == first.op)
    };
    let is_index = depth > 0 && first.op.is_pure() && !ty.is_float() && !ty.is_vector();
    is_index
        && copies.iter().all(matches)
        && (0..first.args.len())
            .all(|at| are_alike(function, &operands(function, copies, at), depth - 1))
}

/// A value that all `copies` use dominates each path into the block, and so the block itself.
fn recompute(function: &mut Function, copies: &[Value], insts: &mut Vec<Inst>) -> Value {
    let Some(first) = function.producer(copies[0]).filter(|_| !is_one(copies)).cloned() else {
        return copies[0];
    };
    let all_flags = copies.iter().filter_map(|&copy| Some(function.producer(copy)?.flags));
    let flags: Flags = all_flags.fold(first.flags, |all, own| all & own);
    let args: Values = (0..first.args.len())
        .map(|index| recompute(function, &operands(function, copies, index), insts))
        .collect();
    let inst = function.add_inst(first.op, &args, &[function.ty(copies[0])]);
    (function[inst].flags, function[inst].location) = (flags, first.location);
    insts.push(inst);
    function[inst].results[0]
}
