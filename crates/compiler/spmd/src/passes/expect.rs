//! Marks as rare the arms that handle huge, infinite or NaN arguments.
//!
//! Heddle's own library says so itself. The math that arrives inlined in PTX does not.

use heddle_ir::{Block, Compare, Function, Hint, Op, Type, Value};

use crate::nested::insts_within;

/// Reducing an angle takes a slower path from some bound in this range. Larger finite bounds are
/// mostly a program's own mark for "not found".
const HUGE: std::ops::RangeInclusive<f64> = 65536.0..=4294967296.0;

pub fn expect(function: &mut Function, block: Block) {
    for inst in insts_within(function, block) {
        if let Op::If { then, otherwise, hint: Hint::None } = function[inst].op
            && let Some(holds) = for_ordinary_numbers(function, function[inst].args[0])
        {
            let hint = if holds { Hint::Likely } else { Hint::Unlikely };
            function[inst].op = Op::If { then, otherwise, hint };
        }
    }
}

/// The outcome of `condition`, if it is the same for all numbers of an ordinary size.
fn for_ordinary_numbers(function: &Function, condition: Value) -> Option<bool> {
    let test = function.producer(condition)?;
    let Op::Compare(Compare::Float { less, equal, greater, .. }) = test.op else { return None };
    if less == equal && equal == greater {
        return Some(less);
    }
    let bits = function.as_bits(test.args[1])?;
    let bound = match function.ty(test.args[1]) {
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F64 => f64::from_bits(bits as u64),
        _ => return None,
    };
    (HUGE.contains(&bound) || bound == f64::INFINITY).then_some(less)
}
