//! Finds the box of work-items for which a section's guards all go the expected way.
//!
//! A guard is a branch on comparisons between an id and uniform values, such as `i < n`. Inside the
//! *interior* their outcome is known, so the code there needs no masks. If the section does nothing
//! when its guards fail, work-items outside the *hull* need not run at all.

use heddle_ir::{
    Binary, Block, Builder, Cast, Compare, Definition, Function, Hint, Inst, Op, Type, Unary,
    Value, Values,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cut_sections::section_ids;
use crate::analysis::address::commutes_with;
use crate::analysis::dependence::{Dependence, LANE_AXIS};
use crate::analysis::effects::Effects;
use crate::nested::{Arms, has_collectives, insts_within};
use crate::rewrite::Renames;

/// A box of work-items, as `i32` starts and exclusive ends. An end may lie before its start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    pub start: [Value; 3],
    pub end: [Value; 3],
}

pub struct Guards {
    /// Lies within `hull`, unless it is empty.
    pub interior: Bounds,
    pub hull: Bounds,
    /// The outcome of each comparison throughout the interior.
    known: Vec<(Value, bool)>,
}

impl Guards {
    /// A copy of the section's body that takes the outcome of its guards for granted.
    pub fn copy_for_interior(&self, b: &mut Builder, body: Block) -> Block {
        let (mut copies, mut outcomes) = (Renames::default(), Renames::default());
        let interior = copies.copy_block(b, body);
        for &(term, outcome) in &self.known {
            outcomes.set(copies.get(term), b.bool(outcome));
        }
        outcomes.rewrite(b.function, interior, &mut |_, _| None);
        interior
    }
}

/// Bounds the work that a section of thousands of guards can cause.
const MAX_GUARDS: usize = 16;
const MAX_DEPTH: u32 = 12;

/// Appends the code that computes the bounds, for the section `body` over `whole`.
pub fn split_guards(
    b: &mut Builder,
    body: Block,
    whole: Bounds,
    dependence: &Dependence,
    effects: &Effects,
) -> Guards {
    let insts = insts_within(b.function, body);
    let mut finder = Finder {
        ids: section_ids(b.function, body),
        size: insts.len(),
        keeps_sub_groups: has_collectives(b.function, body),
        inside: insts.into_iter().collect(),
        hoisted: FxHashMap::default(),
        guards: Guards { interior: whole, hull: whole, known: Vec::new() },
        b,
        body,
        whole,
        dependence,
        effects,
    };
    finder.visit(body, true, MAX_DEPTH);
    finder.guards
}

/// `factor * id + offset`, in the wrapping arithmetic of the offset's type.
struct Linear {
    axis: usize,
    factor: i64,
    offset: Value,
}

/// The values from `low` up to `high` inclusive, wrapping around, if the set is not `empty`.
struct Interval {
    low: Value,
    high: Value,
    empty: Value,
}

struct Finder<'a, 'f> {
    b: &'a mut Builder<'f>,
    body: Block,
    ids: [Value; 3],
    whole: Bounds,
    size: usize,
    /// Whether the lanes of a sub-group must run together, whatever their guards say.
    keeps_sub_groups: bool,
    dependence: &'a Dependence,
    effects: &'a Effects,
    inside: FxHashSet<Inst>,
    hoisted: FxHashMap<Value, Option<Value>>,
    guards: Guards,
}

impl Finder<'_, '_> {
    /// `is_all_work` says that a work-item which does not run `block` does nothing at all.
    fn visit(&mut self, block: Block, is_all_work: bool, depth: u32) {
        let function = &*self.b.function;
        let insts = function[block].insts.clone();
        let writers: Vec<_> =
            insts.iter().filter(|&&it| self.effects.of_inst(function, it).writes).collect();
        for &inst in &insts {
            if depth == 0 || !matches!(self.b.function[inst].op, Op::If { .. }) {
                continue;
            }
            let function = &*self.b.function;
            let arms = Arms::of(function, inst);
            let sizes = arms.blocks.map(|arm| insts_within(function, arm).len());
            let arm = match arms.hint {
                Hint::None => usize::from(sizes[1] > sizes[0]),
                hint => usize::from(hint == Hint::Unlikely),
            };
            let is_idle = |&it: &Inst| !self.effects.of_inst(function, it).writes;
            let bounds_work = is_all_work
                && writers == [&inst]
                && arms.hint == Hint::None
                && function[arms.blocks[1 - arm]].insts.iter().all(is_idle);
            let is_main = bounds_work || 2 * sizes[arm] >= self.size;
            let mut terms = Vec::new();
            conjuncts(function, arms.condition, arm == 0, &mut terms);
            for (term, outcome) in terms {
                self.assume(term, outcome, is_main, bounds_work);
            }
            self.visit(arms.blocks[arm], bounds_work, depth - 1);
        }
    }

    fn assume(
        &mut self,
        term: Value,
        outcome: bool,
        is_main: bool,
        bounds_work: bool,
    ) -> Option<()> {
        let inst =
            self.b.function.producer(term).filter(|_| self.guards.known.len() < MAX_GUARDS)?;
        let Op::Compare(mut compare) = inst.op else { return None };
        let (mut varying, mut limit) = (inst.args[0], inst.args[1]);
        if self.dependence.is_uniform(varying) {
            (varying, limit, compare) = (limit, varying, compare.swapped());
        }
        let compare = if outcome { compare } else { compare.negated() };
        // Side work for the first few work-items says nothing about where the others are going.
        let is_narrow = compare == Compare::Eq || (!is_main && self.b.function.is_literal(limit));
        if (is_narrow && !bounds_work) || !matches!(self.b.ty(limit), Type::I32 | Type::I64) {
            return None;
        }
        let linear = self.linear(varying, None, self.b.ty(limit), MAX_DEPTH)?;
        if self.keeps_sub_groups && linear.axis == LANE_AXIS {
            return None;
        }
        let limit = self.hoist(limit, MAX_DEPTH)?;
        let interval = interval(self.b, compare, limit);
        self.narrow_to(linear, interval, bounds_work);
        self.guards.known.push((term, outcome));
        Some(())
    }

    /// Intersects the boxes with the first run of ids that `linear` maps into `interval`.
    fn narrow_to(&mut self, mut linear: Linear, mut interval: Interval, bounds_work: bool) {
        use Binary::*;
        let (b, axis) = (&mut *self.b, linear.axis);
        let ty = b.ty(linear.offset);
        if linear.factor < 0 {
            (linear.factor, linear.offset) = (-linear.factor, b.not(linear.offset));
            (interval.low, interval.high) = (b.not(interval.high), b.not(interval.low));
        }
        let (first, factor) = (self.whole.start[axis], linear.factor);
        let length = b.binary(Sub, self.whole.end[axis], first);
        let [first_id, length] = [first, length].map(|value| b.cast(Cast::ZExt, value, ty));
        let scaled = b.binary_with(Mul, first_id, factor);
        let at_first = b.binary(Add, scaled, linear.offset);
        // From here on, the interval is `0..=span`, and ids count from the box's first.
        let (position, span) =
            (b.binary(Sub, at_first, interval.low), b.binary(Sub, interval.high, interval.low));
        // How many ids, at most `limit`, move a value by no more than `distance`.
        let ids_within = |b: &mut Builder, distance, limit| {
            let steps = b.binary_with(UDiv, distance, factor);
            let is_fewer = b.compare(Compare::ULt, steps, limit);
            let count = b.binary_with(Add, steps, 1);
            b.select(is_fewer, count, limit)
        };
        let zero = b.int(ty, 0);
        let (starts_inside, to_wrap) = (b.compare(Compare::ULe, position, span), b.not(position));
        let before_wrap = ids_within(b, to_wrap, length);
        let skipped = b.select(starts_inside, zero, before_wrap);
        let (moved, remaining) =
            (b.binary_with(Mul, skipped, factor), b.binary(Sub, length, skipped));
        let position = b.binary(Add, position, moved);
        let (room, is_past) =
            (b.binary(Sub, span, position), b.compare(Compare::UGt, position, span));
        let (count, misses) =
            (ids_within(b, room, remaining), b.binary(Or, is_past, interval.empty));
        let count = b.select(misses, zero, count);

        let [skipped, count] = [skipped, count].map(|value| b.cast(Cast::Trunc, value, Type::I32));
        let start = b.binary(Add, first, skipped);
        let end = b.binary(Add, start, count);
        intersect(b, &mut self.guards.interior, axis, start, end);
        if bounds_work {
            let to_wrap = b.not(position);
            let before_wrap = ids_within(b, to_wrap, remaining);
            let comes_round = b.compare(Compare::ULt, before_wrap, remaining);
            let end = b.select(comes_round, self.whole.end[axis], end);
            intersect(b, &mut self.guards.hull, axis, start, end);
        }
    }

    /// `value` as a function of one id, after `extension` to `ty`, or truncation if there is none.
    fn linear(
        &mut self,
        value: Value,
        extension: Option<Cast>,
        ty: Type,
        depth: u32,
    ) -> Option<Linear> {
        if let Some(axis) = self.ids.iter().position(|&id| id == value) {
            return Some(Linear { axis, factor: 1, offset: self.b.int(ty, 0) });
        }
        let inst = self.b.function.producer(value).filter(|_| depth > 0)?.clone();

        let op = match inst.op {
            Op::Cast(cast @ (Cast::SExt | Cast::ZExt))
                if self.b.ty(inst.args[0]) == Type::I32 && extension.is_none() =>
            {
                return self.linear(inst.args[0], (ty == Type::I64).then_some(cast), ty, depth - 1);
            }
            Op::Cast(Cast::Trunc) if extension.is_none() => {
                return self.linear(inst.args[0], None, ty, depth - 1);
            }
            Op::Binary(op) if commutes_with(extension, inst.flags) => op,
            _ => return None,
        };
        let side = usize::from(self.dependence.is_uniform(inst.args[0]));
        let Linear { axis, factor, offset } =
            self.linear(inst.args[side], extension, ty, depth - 1)?;
        let other = self.hoist(inst.args[1 - side], depth)?;
        let other = self.b.resize(extension.unwrap_or(Cast::ZExt), other, ty);
        let constant = self.b.function.as_signed(other).filter(|it| it.unsigned_abs() < 1 << 15);
        let factor = match (op, side) {
            (Binary::Add, _) | (Binary::Sub, 0) => factor,
            (Binary::Sub, _) => -factor,
            (Binary::Mul, _) => factor * constant?,
            (Binary::Shl, 0) => factor << constant.filter(|bits| (0..15).contains(bits))?,
            _ => return None,
        };
        let [left, right] = if side == 0 { [offset, other] } else { [other, offset] };
        let offset = self.b.binary(op, left, right);
        (1..1 << 16).contains(&factor.abs()).then_some(Linear { axis, factor, offset })
    }

    /// A uniform value, computed ahead of the section. There it may be garbage, but not poison.
    fn hoist(&mut self, value: Value, depth: u32) -> Option<Value> {
        if let Some(&known) = self.hoisted.get(&value) {
            return known;
        }
        let hoisted = match self.b.function.definition(value) {
            Definition::Constant(_) => Some(value),
            Definition::Result(inst, _) if self.inside.contains(&inst) => {
                let data = self.b.function[inst].clone();
                let args = data.args.iter().map(|&arg| self.hoist(arg, depth.checked_sub(1)?));
                let args = args.collect::<Option<Values>>();
                args.filter(|_| data.op.is_pure() && self.dependence.is_uniform(value)).map(
                    |args| {
                        let copy = self.b.value(data.op, &args, self.b.ty(value));
                        self.b.unary(Unary::Freeze, copy)
                    },
                )
            }
            Definition::Param(block, _) if block == self.body => None,
            _ => Some(self.b.unary(Unary::Freeze, value)),
        };
        self.hoisted.insert(value, hoisted);
        hoisted
    }
}

/// The conditions, each with its outcome, that together make `condition` come out as `outcome`.
fn conjuncts(function: &Function, condition: Value, outcome: bool, terms: &mut Vec<(Value, bool)>) {
    let Some(inst) = function.producer(condition).filter(|_| terms.len() < MAX_GUARDS) else {
        return;
    };
    let constant = |index: usize| function.as_bits(inst.args[index]).map(|bit| bit == 1);
    let parts: &[(usize, bool)] = match inst.op {
        Op::Binary(Binary::And) if outcome => &[(0, true), (1, true)],
        Op::Binary(Binary::Or) if !outcome => &[(0, false), (1, false)],
        Op::Binary(Binary::Xor) if constant(1) == Some(true) => &[(0, !outcome)],
        Op::Select if constant(2) == Some(!outcome) => &[(0, true), (1, outcome)],
        Op::Select if constant(1) == Some(!outcome) => &[(0, false), (2, outcome)],
        _ => return terms.push((condition, outcome)),
    };
    for &(index, outcome) in parts {
        conjuncts(function, inst.args[index], outcome, terms);
    }
}

/// The values `x` for which `x compare limit` holds.
fn interval(b: &mut Builder, compare: Compare, limit: Value) -> Interval {
    use Compare::*;
    let ty = b.ty(limit);
    let lowest = if matches!(compare, SLt | SLe | SGt | SGe) { -1 << (ty.bits() - 1) } else { 0 };
    let (lowest, highest) = (b.int(ty, lowest), b.int(ty, !lowest));
    let (below, above) =
        (b.binary_with(Binary::Add, limit, -1), b.binary_with(Binary::Add, limit, 1));
    let never = b.bool(false);
    let (low, high, empty) = match compare {
        SLt | ULt => (lowest, below, b.compare(Eq, limit, lowest)),
        SLe | ULe => (lowest, limit, never),
        SGt | UGt => (above, highest, b.compare(Eq, limit, highest)),
        SGe | UGe => (limit, highest, never),
        Eq => (limit, limit, never),
        Ne | Float { .. } => (above, below, never),
    };
    Interval { low, high, empty }
}

fn intersect(b: &mut Builder, bounds: &mut Bounds, axis: usize, start: Value, end: Value) {
    bounds.start[axis] = b.binary(Binary::SMax, bounds.start[axis], start);
    bounds.end[axis] = b.binary(Binary::SMin, bounds.end[axis], end);
}
