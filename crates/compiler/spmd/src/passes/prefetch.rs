//! Prefetches what a later work-group will touch.
//!
//! A two-dimensional group uses a short piece of many rows, a pattern that the processor's own
//! prefetchers do not follow.

use heddle_ir::{Binary, Block, Builder, Function, Op, Space, Value, Values};
use rustc_hash::FxHashMap;

use crate::analysis::address::{Address, Base};
use crate::analysis::stride::{Certainty, Shape, Shapes};
use crate::cost::{CACHE_LINE, GROUPS_AHEAD, MAX_PREFETCHES};

/// Bounds the search for the group's id in an address.
const MAX_DEPTH: u32 = 16;

/// `group` is the id that rises from each group to the next one that the thread runs.
pub fn prefetch(function: &mut Function, body: Block, shapes: &Shapes, group: Value) {
    let mut lines: Vec<(Base, i64)> = Vec::new();
    let mut pointers = Vec::new();
    for &inst in &function[body].insts {
        if let (Op::Load(_) | Op::Store(_), &[pointer, ..]) =
            (&function[inst].op, &function[inst].args[..])
            && function.ty(pointer).space() == Some(Space::Global)
            && matches!(shapes.of(pointer), Shape::Strided(1..=16, certainty) if certainty != Certainty::Usually)
        {
            let Address { base, offset } = Address::of(function, pointer, true);
            if !lines
                .iter()
                .any(|line| line.0 == base && line.1.abs_diff(offset) < CACHE_LINE.into())
            {
                lines.push((base, offset));
                pointers.push(pointer);
            }
        }
    }
    let b = &mut Builder::new(function, body);
    let mut later =
        FxHashMap::from_iter([(group, b.binary_with(Binary::Add, group, GROUPS_AHEAD))]);
    for pointer in pointers.into_iter().take(MAX_PREFETCHES) {
        let ahead = in_later_group(b, pointer, &mut later, MAX_DEPTH);
        if ahead != pointer {
            b.inst(Op::Prefetch, &[ahead], &[]);
        }
    }
}

/// The likely counterpart of `value` in a later group. Whatever is loaded is taken to stay the same.
fn in_later_group(
    b: &mut Builder,
    value: Value,
    later: &mut FxHashMap<Value, Value>,
    depth: u32,
) -> Value {
    if let Some(&known) = later.get(&value) {
        return known;
    }
    let Some(inst) = b.function.producer(value).filter(|it| it.op.is_pure() && depth > 0).cloned()
    else {
        return value;
    };
    let args: Values =
        inst.args.iter().map(|&arg| in_later_group(b, arg, later, depth - 1)).collect();
    let counterpart = if args == inst.args { value } else { b.value(inst.op, &args, b.ty(value)) };
    later.insert(value, counterpart);
    counterpart
}
