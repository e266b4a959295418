//! Finds the loops that draw numbers from a shared counter until one reaches a limit.
//!
//! Each round of such a loop brings its end nearer, so it has no other work-item to wait for.

use heddle_ir::{Atomic, Binary, Cast, Compare, Function, Inst, InstData, Op, Value};

use super::effects::Effects;
use super::regions::Regions;
use super::supposing::ends_supposing;
use super::waiting::watched;
use crate::nested::{LoopParts, inputs, insts_within};

pub fn draws_tickets(
    kernel: &mut Function,
    inst: Inst,
    regions: &Regions,
    effects: &Effects,
) -> bool {
    let parts = LoopParts::of(kernel, inst);
    let [draw] = watched(kernel, &parts)[..] else { return false };
    let (counter, ticket) = (kernel[draw].args[0], kernel[draw].results[0]);
    let inner = insts_within(kernel, parts.body);
    // A loop that hands its ticket back is waiting at a semaphore.
    let may_change_counter = |data: &InstData| match data.op {
        Op::Load(_) | Op::Collective(_) | Op::Print => false,
        _ if !effects.of_op(&data.op).writes => false,
        _ if data.op.access().is_none() => true,
        _ => may_be_in_region_of(regions, data.args[0], counter),
    };
    if !counts_up(kernel, &kernel[draw], regions)
        || !regions.is_known(counter)
        || inner.iter().any(|&it| it != draw && may_change_counter(&kernel[it]))
    {
        return false;
    }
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

/// An argument may be zero. But if all that work-items can do is add it, none has a change to wait for.
fn counts_up(kernel: &Function, draw: &InstData, regions: &Regions) -> bool {
    let (Op::Atomic(Atomic::Update(Binary::Add), _), &[counter, step]) = (&draw.op, &draw.args[..])
    else {
        return false;
    };
    let is_other_use = |data: &InstData| {
        data.op.access().is_some_and(|access| !access.is_plain())
            && may_be_in_region_of(regions, data.args[0], counter)
            && (data.op != draw.op || data.args[1] != step)
    };
    match kernel.as_signed(step) {
        Some(step) => step > 0,
        None => {
            kernel.params().contains(&step)
                && !kernel.all_insts().iter().any(|&it| is_other_use(&kernel[it]))
        }
    }
}

fn may_be_in_region_of(regions: &Regions, pointer: Value, counter: Value) -> bool {
    !regions.is_known(pointer) || regions.of(pointer) == regions.of(counter)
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
