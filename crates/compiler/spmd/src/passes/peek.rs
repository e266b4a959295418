//! Has an atomic minimum, maximum, `and` or `or` first look whether it would change anything.
//!
//! Most do not, and a read leaves the cache line with all the cores that have it.
//!
//! A relaxed update that changes nothing acts as a relaxed load, unless a fence comes before it: a
//! thread that later reads the location would then see what this one wrote before the fence.

use heddle_ir::{
    Atomic, Binary, Block, Builder, Compare, Function, Hint, Inst, Nest, Op, Ordering, Values,
};

use crate::analysis::effects::Effects;
use crate::nested::insts_within;
use crate::rewrite::{Renames, emit_like, one};
use crate::team::is_exclusive;

pub fn peek(function: &mut Function, block: Block, effects: &Effects) {
    let may_fence = |inst: Inst| match &function[inst].op {
        op @ (Op::Fence(_) | Op::Call(_) | Op::CallIndirect) => effects.of_op(op).writes,
        _ => false,
    };
    if !insts_within(function, block).into_iter().any(may_fence) {
        Renames::default().rewrite(function, block, &mut update_if_changed);
    }
}

fn update_if_changed(b: &mut Builder, inst: Inst) -> Option<Values> {
    use Binary::{And, Or, SMax, SMin, UMax, UMin};
    let Op::Atomic(Atomic::Update(op @ (And | Or | SMax | SMin | UMax | UMin)), access) =
        b.function[inst].op
    else {
        return None;
    };
    let update = b.function[inst].clone();
    let (pointer, operand) = (update.args[0], update.args[1]);
    if access.ordering != Some(Ordering::Relaxed) || access.volatile || is_exclusive(b.ty(pointer))
    {
        return None;
    }
    let old = b.load(b.ty(operand), pointer, access);
    let new = b.binary(op, old, operand);
    let changes = b.compare(Compare::Ne, new, old);
    Some(b.if_else(changes, Hint::None, |b| emit_like(b, &update, &update.args), |_| one(old)))
}
