//! Exchanges a strided loop with the loop over work-items, so that memory is walked in order.
//!
//! On a GPU, neighbouring work-items take neighbouring elements and then all jump far ahead. A
//! barrier in each round makes a whole team do the same here. That runs for as long as every
//! work-item stays in the loop; the original loop then finishes whatever is left.

use heddle_ir::{Binary, Block, Builder, Definition, Function, Hint, Inst, Nest, Op, Space, Value};
use rustc_hash::FxHashSet;

use super::free_barriers::any_in_team;
use super::lead_in::{lead_in, not_started};
use crate::analysis::address::Address;
use crate::analysis::dependence::Dependence;
use crate::analysis::stride::Shapes;
use crate::cost::{MAX_INTERCHANGED_OPS, NEAR_BYTES};
use crate::nested::{Arms, LoopParts, defines, has_barrier, insts_within};
use crate::rewrite::Renames;
use crate::team::Scratch;

/// A loop of the kernel's outermost block, perhaps with an `If` around it.
pub struct StridedLoop {
    pub inst: Inst,
    /// The `If`, and the index of the arm that holds the loop.
    guard: Option<(Inst, usize)>,
    /// The addresses that jump ahead in each round.
    pub far_pointers: Vec<Value>,
}

pub fn find_strided_loops(
    function: &Function,
    body: Block,
    dependence: &Dependence,
    shapes: &Shapes,
) -> Vec<StridedLoop> {
    let mut candidates = Vec::new();
    for &outer in function[body].insts.iter().filter(|&&inst| !has_barrier(function, inst)) {
        match function[outer].op {
            Op::Loop(_) => candidates.push((outer, None)),
            Op::If { then, otherwise, .. } => {
                let first_loop = |(arm, block): (usize, Block)| {
                    let inst =
                        *function[block].insts.iter().find(|&&it| !function[it].op.is_pure())?;
                    matches!(function[inst].op, Op::Loop(_)).then_some((inst, Some((outer, arm))))
                };
                candidates.extend([then, otherwise].into_iter().enumerate().find_map(first_loop));
            }
            _ => {}
        }
    }
    let describe = |(inst, guard)| StridedLoop {
        inst,
        guard,
        far_pointers: far_pointers(function, inst, shapes),
    };
    let gains = |it: &StridedLoop| {
        !it.far_pointers.is_empty() && !follows_own_data(function, it, dependence)
    };
    candidates.into_iter().map(describe).filter(gains).collect()
}

/// Whether a far address comes from data that differs within the team, such as the start of a row's
/// segment. Across a barrier each work-item would keep its own copy, and so need a gather.
fn follows_own_data(function: &Function, found: &StridedLoop, dependence: &Dependence) -> bool {
    let parts = LoopParts::of(function, found.inst);
    let (mut pending, mut seen) = (found.far_pointers.clone(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        match function.definition(value) {
            _ if dependence.is_uniform(value) || !seen.insert(value) => {}
            Definition::Param(body, index) if body == parts.body => {
                pending.push(parts.first[index as usize])
            }
            Definition::Result(inst, _) if function[inst].op.is_pure() => {
                pending.extend(&function[inst].args)
            }
            Definition::Result(inst, _) if matches!(function[inst].op, Op::Load(_)) => return true,
            _ => {}
        }
    }
    false
}

fn far_pointers(function: &Function, inst: Inst, shapes: &Shapes) -> Vec<Value> {
    let parts = LoopParts::of(function, inst);
    let (insts, inner) = (insts_within(function, parts.body), defines(function, parts.body));
    if insts.len() > MAX_INTERCHANGED_OPS
        || insts.iter().any(|&it| matches!(function[it].op, Op::Loop(_)))
    {
        return Vec::new();
    }
    let jumps = |value: Value, factor: i64| {
        let Some(index) = parts.params.iter().position(|&param| param == value) else {
            return inner.contains(&value) && shapes.is_uniform(value);
        };
        let next = function.producer(parts.next[index]);
        let step = next.filter(|next| matches!(next.op, Op::PtrAdd | Op::Binary(Binary::Add)));
        step.is_some_and(|step| {
            let amount = step.args.iter().find_map(|&arg| function.as_signed(arg));
            amount.is_none_or(|amount| amount.saturating_mul(factor).unsigned_abs() > NEAR_BYTES)
        })
    };
    let is_far = |&pointer: &Value| {
        let base = Address::of(function, pointer, true).base;
        function.ty(pointer).space() == Some(Space::Global)
            && shapes.stride(pointer).is_some_and(|stride| (1..=16).contains(&stride))
            && (jumps(base.root, 1) || base.terms.iter().any(|term| jumps(term.value, term.factor)))
    };
    let accesses =
        insts.iter().filter(|&&it| matches!(function[it].op, Op::Load(_) | Op::Store(_)));
    accesses.map(|&it| function[it].args[0]).filter(is_far).collect()
}

pub fn interchange(
    function: &mut Function,
    body: Block,
    found: &StridedLoop,
    scratch: &mut Scratch,
) {
    let parts = LoopParts::of(function, found.inst);
    let outer = found.guard.map_or(found.inst, |(guard, _)| guard);
    let after = cut_before(function, body, outer);
    let b = &mut Builder { location: function[found.inst].location, function, block: body };

    let mut skips = b.bool(false);
    if let Some((guard, arm)) = found.guard {
        let arms = Arms::of(b.function, guard);
        let home = arms.blocks[arm];
        let rest = cut_before(b.function, home, found.inst);
        let prelude = std::mem::replace(&mut b.function[home].insts, rest);
        b.function[body].insts.extend(prelude);
        let condition = if arm == 0 { b.not(arms.condition) } else { arms.condition };
        skips = any_in_team(b, scratch, Hint::Unlikely, |_, _| condition);
    }

    let together = |b: &mut Builder| {
        b.repeat(&parts.first, |b, params| {
            let mut renames = Renames::default();
            renames.set_all(&parts.params, &params);
            let some_leave = any_in_team(b, scratch, Hint::Unlikely, |b, _| {
                renames.copy_insts(b, parts.body);
                b.not(renames.get(parts.again))
            });
            (b.not(some_leave), renames.get_all(&parts.next), renames.get_all(&parts.state()))
        })
    };
    let state = b.if_else(skips, Hint::None, |b| not_started(b, &parts), together);
    b.function[body].insts.extend(after);

    let finish =
        &mut |b: &mut Builder, inst| (inst == found.inst).then(|| lead_in(b, inst, &state));
    Renames::default().rewrite(function, body, finish);
}

/// Removes `inst` and what follows it from `block`, and gives them.
fn cut_before(function: &mut Function, block: Block, inst: Inst) -> Vec<Inst> {
    let position = function[block].insts.iter().position(|&it| it == inst);
    function[block].insts.split_off(position.expect("the block holds the instruction"))
}
