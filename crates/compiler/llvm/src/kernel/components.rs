//! Has a store to some components of a vector write only those.
//!
//! Clang loads the whole vector, changes it and stores it. That would undo what other work-items
//! store to the other components meanwhile.

use std::iter;

use crate::Module;
use crate::handle::{Builder, Opcode::*, Unit, Value, space};

pub fn narrow_stores(module: &Module) {
    let unit = Unit::of(module);
    let instructions = unit.defined_functions().flat_map(Value::instructions);
    for store in Vec::from_iter(instructions.filter(|&it| stores_a_changed_vector(it))) {
        let (b, vector, pointer) =
            (Builder::before(unit, store), store.operand(0), store.operand(1));
        let (element, align, is_volatile) =
            (vector.ty().element(), store.align(), store.is_volatile());
        let align = align.min(unit.natural_align(element));
        let mut changes = changed_lanes(&b, vector).into_iter();
        let Some((lane, value)) = changes.next() else { continue };
        store.set_operand(0, value);
        store.set_operand(1, b.index(element, pointer, lane));
        store.with_access(align, is_volatile);
        for (lane, value) in changes {
            b.store(b.index(element, pointer, lane), value).with_access(align, is_volatile);
        }
    }
}

fn stores_a_changed_vector(store: Value) -> bool {
    let is_change = |it: &Value| matches!(it.opcode(), Some(LLVMInsertElement | LLVMShuffleVector));
    if store.opcode() != Some(LLVMStore) || !is_change(&store.operand(0)) {
        return false;
    }
    let (old, pointer) = (store.operand(0).operand(0), store.operand(1));
    let after_load = || iter::successors(old.next_instruction(), |it| it.next_instruction());
    pointer.ty().space() != Some(space::PRIVATE)
        && old.is_instruction()
        && old.opcode() == Some(LLVMLoad)
        && (old.operand(0), old.ty()) == (pointer, store.operand(0).ty())
        && old.ty().element_bits().is_some_and(|bits| bits >= 8)
        && after_load().find(|it| !is_change(it)) == Some(store)
}

/// The index and the new value of each. A shuffle of all lanes is best left whole, and gives none.
fn changed_lanes<'m>(b: &Builder<'m>, vector: Value<'m>) -> Vec<(Value<'m>, Value<'m>)> {
    let (lanes, index) = (vector.ty().lanes(), |lane: u32| b.unit.int(64).int(lane.into()));
    if vector.opcode() == Some(LLVMInsertElement) {
        let lane = b.resize(LLVMZExt, vector.operand(2), 64);
        return vec![(b.apply("umin", &[lane, index(lanes - 1)]), vector.operand(1))];
    }
    let picks = (0..).zip(vector.picks());
    let changed = Vec::from_iter(picks.filter_map(|(lane, pick)| (pick? != lane).then_some(lane)));
    let changed = changed.iter().filter(|_| changed.len() < lanes as usize);
    changed.map(|&lane| (index(lane), b.extract(vector, index(lane)))).collect()
}
