//! Unrolls a loop in which each work-item walks along its own row of memory.
//!
//! Several rounds' accesses then lie side by side, and can be combined into one access a
//! work-item and a transposition.

use heddle_ir::{Binary, Block, Builder, Compare, Function, Hint, Inst, Nest, Op, Value};

use super::lead_in::{lead_in, not_started};
use crate::analysis::address::Address;
use crate::analysis::stride::Shapes;
use crate::cost::rounds_to_unroll;
use crate::nested::{LoopParts, defines, insts_within};
use crate::rewrite::Renames;

pub fn unroll(function: &mut Function, block: Block, shapes: &Shapes) {
    Renames::default().rewrite(function, block, &mut |b, inst| {
        let (counter, rounds) = plan(b.function, inst, shapes)?;
        let parts = LoopParts::of(b.function, inst);
        let unrolled = |b: &mut Builder| {
            b.repeat(&parts.first, |b, mut variables| {
                let mut renames = Renames::default();
                for _ in 0..rounds {
                    renames.set_all(&parts.params, &variables);
                    renames.copy_insts(b, parts.body);
                    variables = renames.get_all(&parts.next);
                }
                let has_room = counter.has_room(b, &variables, rounds);
                (
                    b.and_then(renames.get(parts.again), has_room),
                    variables,
                    renames.get_all(&parts.state()),
                )
            })
        };
        let has_room = counter.has_room(b, &parts.first, rounds);
        let state = b.if_else(has_room, Hint::None, unrolled, |b| not_started(b, &parts));
        Some(lead_in(b, inst, &state))
    });
}

/// Whether each round of the loop moves `pointer` on by exactly `bytes`.
pub fn row_walk(function: &Function, parts: &LoopParts, pointer: Value, bytes: u32) -> bool {
    let base = Address::of(function, pointer, true).base;
    let terms = base.terms.iter().map(|term| (term.value, term.factor)).chain([(base.root, 1)]);
    let advance =
        terms.filter_map(|(value, factor)| step_of(function, parts, value)?.checked_mul(factor));
    advance.eq([i64::from(bytes)])
}

/// The constant that a loop's variable grows by in each round.
pub fn step_of(function: &Function, parts: &LoopParts, variable: Value) -> Option<i64> {
    let index = parts.params.iter().position(|&param| param == variable)?;
    let next = function.producer(parts.next[index])?;
    let is_sum =
        matches!(next.op, Op::PtrAdd | Op::Binary(Binary::Add)) && next.args[0] == variable;
    function.as_signed(*next.args.get(1).filter(|_| is_sum)?)
}

fn plan(function: &Function, inst: Inst, shapes: &Shapes) -> Option<(Counter, u32)> {
    let Op::Loop(body) = function[inst].op else { return None };
    let parts = LoopParts::of(function, inst);
    let counter = Counter::of(function, &parts).filter(|_| shapes.is_uniform(parts.again))?;
    let walked = function[body].insts.iter().filter_map(|&inst| {
        let data = &function[inst];
        let (Op::Load(_) | Op::Store(_)) = data.op else { return None };
        let bytes = function.ty(*data.args.get(1).or(data.results.first())?).bytes();
        let is_apart =
            shapes.stride(data.args[0]).is_none_or(|stride| stride.unsigned_abs() > bytes.into());
        (is_apart && row_walk(function, &parts, data.args[0], bytes)).then_some(bytes)
    });
    Some((counter, rounds_to_unroll(walked.min()?, insts_within(function, body).len())?))
}

/// A loop that goes round again while `variable + lead` is below `limit`.
struct Counter {
    variable: usize,
    lead: i64,
    step: i64,
    below: Compare,
    limit: Value,
}

impl Counter {
    fn of(function: &Function, parts: &LoopParts) -> Option<Self> {
        let mut test = function.producer(parts.again)?;
        let is_negated =
            test.op == Op::Binary(Binary::Xor) && function.as_bits(test.args[1]) == Some(1);
        if is_negated {
            test = function.producer(test.args[0])?;
        }
        let Op::Compare(compare) = test.op else { return None };
        let compare = if is_negated { compare.negated() } else { compare };
        let inner = defines(function, parts.body);
        let side = usize::from(!inner.contains(&test.args[0]));
        let (tested, limit) = (test.args[side], test.args[1 - side]);
        let variable = (parts.params.iter().zip(&parts.next))
            .position(|(&now, &next)| tested == now || tested == next)?;
        let step = step_of(function, parts, parts.params[variable])
            .filter(|step| (1..1024).contains(step))?;
        let below = match if side == 0 { compare } else { compare.swapped() } {
            Compare::SLt | Compare::SLe => Compare::SLt,
            Compare::ULt | Compare::ULe | Compare::Ne => Compare::ULt,
            _ => return None,
        };
        let lead = if tested == parts.next[variable] { step } else { 0 };
        let is_counted = !inner.contains(&limit)
            && function.ty(limit).is_int()
            && function.ty(limit).bits() >= 32;
        is_counted.then_some(Self { variable, lead, step, below, limit })
    }

    /// Whether at least `rounds` are still to come, starting from these `variables`.
    fn has_room(&self, b: &mut Builder, variables: &[Value], rounds: u32) -> Value {
        let tested = b.binary_with(Binary::Add, variables[self.variable], self.lead);
        let (is_below, distance) =
            (b.compare(self.below, tested, self.limit), b.binary(Binary::Sub, self.limit, tested));
        let is_far = b.compare_with(Compare::UGt, distance, i64::from(rounds - 2) * self.step);
        b.binary(Binary::And, is_below, is_far)
    }
}
