//! Counts a work-item's rounds of the loops that may spin, so that it need not pause in each.
//!
//! Most such loops, as over the slots of a hash table, end in a few rounds with no help.

use heddle_ir::{
    Access, Binary, Block, Builder, Compare, Edge, Function, Hint, Inst, Op, Terminator, Type,
    Value, Values,
};

use super::pauses::add_graph_block;
use crate::analysis::waiting::may_count_on_lock_step;
use crate::frame::Layout;
use crate::rewrite::prepend;

/// A power of two.
const ROUNDS_TO_A_PAUSE: i64 = 32;
const ACCESS: Access = Access::aligned(4);

/// Where the count lies.
#[derive(Clone, Copy)]
pub struct Rounds {
    record: Value,
    offset: i64,
}

impl Rounds {
    /// There is none if the kernel may count on its work-items to take each round together.
    pub fn start(function: &mut Function, record: Value, layout: &mut Layout) -> Option<Self> {
        let meets = |&inst: &Inst| matches!(function[inst].op, Op::Collective(_) | Op::Fence(_));
        if may_count_on_lock_step(function) || function.all_insts().iter().any(meets) {
            return None;
        }
        let rounds = Self { record, offset: layout.reserve(4, 4) as i64 };
        prepend(function, function.entry(), |b| {
            let (count, zero) = (rounds.address(b), b.int(Type::I32, 0));
            b.store(count, zero, ACCESS);
            count
        });
        Some(rounds)
    }

    /// Ends `block` with a jump to the `next_round`, or at times to the new block that this gives.
    pub fn go_on_unless_due(
        self,
        function: &mut Function,
        block: Block,
        next_round: Edge,
    ) -> Block {
        let due = add_graph_block(function);
        let b = &mut Builder::new(function, block);
        let address = self.address(b);
        let before = b.load(Type::I32, address, ACCESS);
        let count = b.binary_with(Binary::Add, before, 1);
        b.store(address, count, ACCESS);
        let rest = b.binary_with(Binary::And, count, ROUNDS_TO_A_PAUSE - 1);
        let condition = b.compare_with(Compare::Eq, rest, 0);
        let then = Edge { to: due, args: Values::new() };
        b.terminate(Terminator::Branch {
            condition,
            then,
            otherwise: next_round,
            hint: Hint::Unlikely,
        });
        due
    }

    fn address(self, b: &mut Builder) -> Value {
        b.ptr_offset(self.record, self.offset)
    }
}
