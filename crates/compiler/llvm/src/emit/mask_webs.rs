//! Chooses how wide the lanes of each mask are.
//!
//! Masks that flow into one another form a web. They share the lane width that most of the
//! comparisons and uses on its border have, so that only the others convert.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::handle::{Opcode::*, Value};

/// The lane widths that a mask can have; the first is the default.
const WIDTHS: [u32; 4] = [32, 64, 16, 8];

pub fn is_mask(value: Value) -> bool {
    let ty = value.ty();
    ty.is_vector() && ty.element_bits() == Some(1) && ty.lanes() > 1
}

/// Whether `inst` makes a mask out of masks.
pub fn is_logic(inst: Value) -> bool {
    let is_logical = matches!(
        inst.opcode(),
        Some(LLVMPHI | LLVMAnd | LLVMOr | LLVMXor | LLVMSelect | LLVMFreeze)
            | Some(LLVMShuffleVector | LLVMInsertElement)
    );
    let has_one_lane = |operand: Value| operand.ty().is_vector() && operand.ty().lanes() == 1;
    is_logical && is_mask(inst) && !inst.operands().any(has_one_lane)
}

/// The lane width of the data that `inst` compares, or applies a mask to.
pub fn data_width(inst: Value) -> Option<u32> {
    let data = match inst.opcode()? {
        LLVMICmp | LLVMFCmp | LLVMTrunc => inst.operand(0),
        LLVMCall if !inst.ty().is_vector() => inst.operand(0),
        _ => inst,
    };
    data.ty().element_bits().filter(|bits| data.ty().is_vector() && WIDTHS.contains(bits))
}

/// The lane width for each mask that an instruction gives.
pub fn choose_widths<'m>(insts: &[Value<'m>]) -> FxHashMap<Value<'m>, u32> {
    let mut neighbours = FxHashMap::<Value, Vec<Value>>::default();
    let mut votes = FxHashMap::<Value, Vec<u32>>::default();
    for &inst in insts {
        let masks = inst.operands().filter(|&operand| operand.is_instruction() && is_mask(operand));
        if is_logic(inst) {
            for mask in masks {
                neighbours.entry(inst).or_default().push(mask);
                neighbours.entry(mask).or_default().push(inst);
            }
        } else {
            for mask in masks.chain(is_mask(inst).then_some(inst)) {
                votes.entry(mask).or_default().extend(data_width(inst));
            }
        }
    }
    let (mut widths, mut seen) = (FxHashMap::default(), FxHashSet::default());
    for &first in insts.iter().filter(|&&inst| is_mask(inst)) {
        let (mut web, mut unvisited) = (Vec::new(), vec![first]);
        while let Some(mask) = unvisited.pop() {
            if seen.insert(mask) {
                web.push(mask);
                unvisited.extend(neighbours.remove(&mask).unwrap_or_default());
            }
        }
        let cast: Vec<u32> = web.iter().filter_map(|mask| votes.remove(mask)).flatten().collect();
        let support = |&width: &u32| Reverse(cast.iter().filter(|&&vote| vote == width).count());
        let width = WIDTHS.into_iter().min_by_key(support).unwrap_or(WIDTHS[0]);
        widths.extend(web.into_iter().map(|mask| (mask, width)));
    }
    widths
}
