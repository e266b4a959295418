//! Recognizes a loop that draws numbers from a shared counter until one reaches a limit.
//!
//! Where others can only draw too, they can do nothing for it that its own next round would not.

use heddle_ir::{Cast, Compare, Function, Inst, Op, Value};

use super::supposing::ends_supposing;
use crate::nested::{LoopParts, inputs, insts_within};

/// Whether the loop `inst` watches only its own addition to a counter, and ends when that is high.
pub fn draws_tickets(kernel: &mut Function, inst: Inst, watched: &[Inst]) -> bool {
    let &[draw] = watched else { return false };
    let (Op::Atomic(..), &[_, step]) = (&kernel[draw].op, &kernel[draw].args[..]) else {
        return false;
    };
    // A step that differs between work-items could be zero in those that wait.
    if !kernel.is_literal(step) && !kernel.params().contains(&step) {
        return false;
    }
    let (parts, ticket) = (LoopParts::of(kernel, inst), kernel[draw].results[0]);
    let inner = insts_within(kernel, parts.body);
    let limits = inputs(kernel, inst);
    let is_limit = |value: Value| kernel.is_literal(value) || limits.contains(&value);
    let known = inner.iter().map(|&it| &kernel[it]).filter_map(|data| {
        let Op::Compare(compare) = data.op else { return None };
        let side = data.args.iter().position(|&arg| unextended(kernel, arg) == ticket)?;
        let holds = holds_if_first_is_greater(compare)? == (side == 0);
        is_limit(data.args[1 - side]).then_some((data.results[0], holds.into()))
    });
    let known = Vec::from_iter(known);
    ends_supposing(kernel, &parts, &known)
}

fn unextended(function: &Function, value: Value) -> Value {
    let extension = function
        .producer(value)
        .filter(|data| matches!(data.op, Op::Cast(Cast::ZExt | Cast::SExt)));
    extension.map_or(value, |data| data.args[0])
}

fn holds_if_first_is_greater(compare: Compare) -> Option<bool> {
    use Compare::*;
    match compare {
        SGt | SGe | UGt | UGe => Some(true),
        SLt | SLe | ULt | ULe => Some(false),
        Eq | Ne | Float { .. } => None,
    }
}
