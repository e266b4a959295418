//! Makes a kernel return at each pause and carry on from there in a later call.
//!
//! The function gains two parameters, the work-item's record and the state to start from, and
//! returns the next state. State 0 is the start. Private variables live in the record, and so
//! does every value that may be used after a pause.

use heddle_ir::{
    Access, Block, Builder, Cast, Cfg, Compare, Edge, Function, Hint, Op, Terminator, Type, Value,
    Values,
};
use rustc_hash::FxHashMap;

use super::pauses::{ENDED, add_graph_block, least_state, split_at_pauses};
use super::rounds::Rounds;
use crate::frame::{Layout, POINTER, address_in, stored_type};
use crate::nested::definitions;
use crate::rewrite::{Renames, one, rewrite};
use crate::scalar::emit_scalar;

pub struct Resumable {
    pub record_bytes: u64,
    pub pauses: bool,
}

impl Resumable {
    /// Without `may_pause`, the function must have no barrier or collective, and its loops just spin.
    pub fn make(function: &mut Function, may_pause: bool) -> Self {
        let record = function.add_param(function.entry(), POINTER);
        let state = function.add_param(function.entry(), Type::I32);
        let mut layout = Layout::default();
        move_slots(function, record, &mut layout);

        function.returns = vec![Type::I32];
        let ended = function.constant(Type::I32, ENDED as u128);
        for block in function.layout.clone() {
            // Code that claims to be unreachable ends its work-item, rather than the process.
            if function[block].terminator.edges().next().is_none() {
                function[block].terminator = Terminator::Return(one(ended));
            }
        }
        let mut resume_points = Vec::new();
        if may_pause {
            let rounds = Rounds::start(function, record, &mut layout);
            resume_points = split_at_pauses(function, rounds);
        }
        if !resume_points.is_empty() {
            dispatch(function, state, &resume_points);
            unlock_own_atomics(function);
            demote(function, record, &mut layout);
        }
        Self { record_bytes: layout.padded_size(), pauses: !resume_points.is_empty() }
    }
}

fn move_slots(function: &mut Function, record: Value, layout: &mut Layout) {
    let slots = std::mem::take(&mut function.slots);
    let offsets: FxHashMap<_, _> =
        slots.iter().map(|(slot, data)| (slot, layout.reserve(data.size, data.align))).collect();
    rewrite(function, |b, inst| {
        let Op::SlotAddress(slot) = b.function[inst].op else { return None };
        Some(one(address_in(b, record, offsets[&slot], b.ty(b.function[inst].results[0]))))
    });
}

/// Other work-items of the group run only in pauses, so an update of their memory needs no lock.
fn unlock_own_atomics(function: &mut Function) {
    rewrite(function, |b, inst| {
        let data = b.function[inst].clone();
        matches!(data.op, Op::Atomic(..) | Op::CompareExchange(_))
            .then(|| emit_scalar(b, &data, &data.args))
    });
}

/// Puts a binary search on `state` before the function's code.
fn dispatch(function: &mut Function, state: Value, resume_points: &[Block]) {
    fn search(function: &mut Function, state: Value, targets: &[Block], first: usize) -> Edge {
        if let &[to] = targets {
            return Edge { to, args: Values::new() };
        }
        let (low, high) = targets.split_at(targets.len() / 2);
        let then = search(function, state, low, first);
        let otherwise = search(function, state, high, first + low.len());
        let to = add_graph_block(function);
        let mut b = Builder::new(function, to);
        let condition = b.compare_with(Compare::ULt, state, least_state(first + low.len()));
        b.terminate(Terminator::Branch { condition, then, otherwise, hint: Hint::None });
        Edge { to, args: Values::new() }
    }
    let (entry, start) = (function.entry(), add_graph_block(function));
    function[start].insts = std::mem::take(&mut function[entry].insts);
    function[start].terminator = std::mem::take(&mut function[entry].terminator);
    let edge = search(function, state, &[&[start], resume_points].concat(), 0);
    function[entry].terminator = Terminator::Jump(edge);
}

/// Stores a value where it is made, and loads it in each block that a call can reach without making it.
fn demote(function: &mut Function, record: Value, layout: &mut Layout) {
    let cfg = Cfg::new(function);
    let made_in: FxHashMap<Value, Block> = (function.layout.iter())
        .flat_map(|&block| definitions(function, block).map(move |value| (value, block)))
        .collect();
    let mut homes = FxHashMap::default();
    for block in function.layout.clone() {
        let mut b = Builder::new(function, block);
        let insts = std::mem::take(&mut b.function[block].insts);
        let mut loaded = Renames::default();
        let mut reload = |b: &mut Builder, value: &mut Value| {
            let is_lost = |&maker: &Block| maker != block && !cfg.dominates(maker, block);
            if made_in.get(value).is_some_and(is_lost) && !loaded.has(*value) {
                let ty = b.ty(*value);
                let bytes = stored_type(ty).bytes().into();
                let home = *homes.entry(*value).or_insert_with(|| layout.reserve(bytes, 8));
                let address = b.ptr_offset(record, home as i64);
                let stored = b.load(stored_type(ty), address, Access::aligned(8));
                loaded.set(*value, b.cast(Cast::Trunc, stored, ty));
            }
            *value = loaded.get(*value);
        };
        for inst in insts {
            let mut args = b.function[inst].args.clone();
            args.iter_mut().for_each(|value| reload(&mut b, value));
            b.function[inst].args = args;
            b.function[block].insts.push(inst);
        }
        let mut terminator = std::mem::take(&mut b.function[block].terminator);
        terminator.operands_mut().for_each(|value| reload(&mut b, value));
        b.terminate(terminator);
    }
    for block in function.layout.clone() {
        let defined = Vec::from_iter(definitions(function, block));
        let mut b = Builder::new(function, block);
        for (value, &home) in defined.into_iter().filter_map(|it| Some((it, homes.get(&it)?))) {
            let address = b.ptr_offset(record, home as i64);
            let stored = b.cast(Cast::ZExt, value, stored_type(b.ty(value)));
            b.store(address, stored, Access::aligned(8));
        }
    }
}
