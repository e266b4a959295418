//! Broadcasts lanes from memory, where many lanes of one vector are each spread over a register.
//!
//! A processor broadcasts as it loads, at no cost to its arithmetic units. From a register, each
//! lane takes a shuffle and a vector of indices.

use rustc_hash::FxHashMap;

use crate::handle::{Builder, Opcode::*, Unit, Value};

/// Fewer do not repay the store.
const MIN_BROADCASTS: usize = 8;
/// A cache line, so that no store of a register spans two.
const ALIGN: u32 = 64;

pub fn broadcast_from_memory<'m>(unit: Unit<'m>, insts: &[Value<'m>]) {
    let found: Vec<_> = insts.iter().filter_map(|&inst| Some((inst, lane_of(inst)?))).collect();
    let mut counts = FxHashMap::<_, usize>::default();
    found.iter().for_each(|(inst, _)| *counts.entry(inst.operand(0)).or_default() += 1);

    let mut copies = FxHashMap::default();
    for (inst, lane) in found.into_iter().filter(|(it, _)| counts[&it.operand(0)] >= MIN_BROADCASTS)
    {
        let (vector, word) = (inst.operand(0), unit.int(32));
        let copy = *copies.entry(vector).or_insert_with(|| copy_to_stack(unit, vector));
        let (b, element) = (Builder::before(unit, inst), vector.ty().element());
        let scalar = b.load(element, b.index(element, copy, word.int(lane.into())));
        let first = b.insert(vector.ty().poison(), scalar, word.zero());
        inst.replace_uses(b.shuffle(
            first,
            vector.ty().poison(),
            (0..inst.ty().lanes()).map(|_| 0),
        ));
    }
}

/// The lane that `inst` spreads, if it is a broadcast from a vector that an instruction gives.
fn lane_of(inst: Value) -> Option<u32> {
    let vector = (inst.opcode() == Some(LLVMShuffleVector)).then(|| inst.operand(0))?;
    let picks = inst.picks();
    let suits = vector.is_instruction()
        && vector.opcode() != Some(LLVMInsertElement)
        && matches!(vector.ty().element_bits()?, 32 | 64)
        && picks.iter().all(|&pick| pick == picks[0]);
    picks[0].filter(|&lane| suits && lane < vector.ty().lanes())
}

fn copy_to_stack<'m>(unit: Unit<'m>, vector: Value<'m>) -> Value<'m> {
    let mut later = std::iter::successors(vector.next_instruction(), |it| it.next_instruction());
    let place = later.find(|it| it.opcode() != Some(LLVMPHI)).expect("a block has a terminator");
    let b = Builder::before(unit, place);
    let copy = b.variable(vector.ty(), ALIGN);
    b.store(copy, vector).with_access(ALIGN, false);
    copy
}
