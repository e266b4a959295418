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
use crate::analysis::dependence::Dependence;
use crate::analysis::effects::Effects;
use crate::interval::{Interval, Run, first_run, interval};
use crate::nested::{Arms, holds_collective, insts_within};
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
/// A greater literal is the size of the data, rather than a part of a group.
const MOST_SIDE_ITEMS: i64 = 256;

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
        steps: 0,
        keeps_sub_groups: holds_collective(b.function, body),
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

/// The sum of each id times its factor and of `offset`, in the wrapping arithmetic of its type.
struct Linear {
    factors: [i64; 3],
    offset: Value,
}

struct Finder<'a, 'f> {
    b: &'a mut Builder<'f>,
    body: Block,
    ids: [Value; 3],
    whole: Bounds,
    size: usize,
    /// How many more values [`Self::linear`] may visit for this guard.
    steps: u32,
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
        let is_few = self.b.function.as_signed(limit).is_some_and(|it| it <= MOST_SIDE_ITEMS);
        let is_narrow = compare == Compare::Eq || (!is_main && is_few);
        if (is_narrow && !bounds_work) || !matches!(self.b.ty(limit), Type::I32 | Type::I64) {
            return None;
        }
        self.steps = 2 * MAX_DEPTH;
        let linear = self.linear(varying, None, self.b.ty(limit), MAX_DEPTH)?;

        let limit = self.hoist(limit, MAX_DEPTH)?;
        let interval = interval(self.b, compare, limit);
        self.narrow_to(linear, interval, bounds_work)?;
        self.guards.known.push((term, outcome));
        Some(())
    }

    /// Intersects the boxes with the first run of work-items that `linear` maps into `interval`.
    fn narrow_to(&mut self, linear: Linear, interval: Interval, bounds_work: bool) -> Option<()> {
        let (b, Bounds { start: first, end: last }) = (&mut *self.b, self.whole);
        let (axis, factor, row) = match linear.factors {
            [factor, 0, 0] if !self.keeps_sub_groups => (0, factor, 1),
            [0, factor, 0] => (1, factor, 1),
            [0, 0, factor] => (2, factor, 1),
            // A multiple of the rank in a plane, whose rows are then taken whole.
            [factor, down, 0] if b.function.as_signed(first[0]) == Some(0) => {
                let row = b.function.as_signed(last[0]).filter(|&row| down == factor * row)?;
                (1, factor, row)
            }
            _ => return None,
        };
        let span = [first, last].map(|corner| b.binary_with(Binary::Mul, corner[axis], row));
        let Run { start, end, comes_round } = first_run(b, span, (factor, linear.offset), interval);
        let mut row_of = |rank, rounding| {
            let rank = b.binary_with(Binary::Add, rank, rounding);
            b.binary_with(Binary::UDiv, rank, row)
        };
        let (inner, outer) =
            ([row_of(start, row - 1), row_of(end, 0)], [row_of(start, 0), row_of(end, row - 1)]);
        intersect(b, &mut self.guards.interior, axis, inner[0], inner[1]);
        if bounds_work {
            let end = b.select(comes_round, last[axis], outer[1]);
            intersect(b, &mut self.guards.hull, axis, outer[0], end);
        }
        Some(())
    }

    /// `value` as a function of the ids, after `extension` to `ty`, or truncation if there is none.
    fn linear(
        &mut self,
        value: Value,
        extension: Option<Cast>,
        ty: Type,
        depth: u32,
    ) -> Option<Linear> {
        self.steps = self.steps.checked_sub(1)?;
        if let Some(axis) = self.ids.iter().position(|&id| id == value) {
            let factors = [0, 1, 2].map(|it| i64::from(it == axis));
            return Some(Linear { factors, offset: self.b.int(ty, 0) });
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
        let [left, right] = [0, 1].map(|side| inst.args[side]).map(|arg| {
            if !self.dependence.is_uniform(arg) {
                return self.linear(arg, extension, ty, depth - 1);
            }
            let value = self.hoist(arg, depth)?;
            let offset = self.b.resize(extension.unwrap_or(Cast::ZExt), value, ty);
            Some(Linear { factors: [0; 3], offset })
        });
        let (left, right) = (left?, right?);
        let constant = |of: &Linear| {
            let number = self.b.function.as_signed(of.offset).filter(|_| of.factors == [0; 3]);
            number.filter(|it| it.unsigned_abs() < 1 << 15)
        };
        let factor = |axis: usize| {
            let (a, b) = (left.factors[axis], right.factors[axis]);
            let factor = match op {
                Binary::Add => a + b,
                Binary::Sub => a - b,
                Binary::Mul => (a + b) * constant(&right).or(constant(&left))?,
                Binary::Shl => a << constant(&right).filter(|bits| (0..15).contains(bits))?,
                _ => return None,
            };
            (factor.abs() < 1 << 16).then_some(factor)
        };
        let factors = [factor(0)?, factor(1)?, factor(2)?];
        let offset = self.b.binary(op, left.offset, right.offset);
        (factors != [0; 3]).then_some(Linear { factors, offset })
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

fn intersect(b: &mut Builder, bounds: &mut Bounds, axis: usize, start: Value, end: Value) {
    bounds.start[axis] = b.binary(Binary::SMax, bounds.start[axis], start);
    bounds.end[axis] = b.binary(Binary::SMin, bounds.end[axis], end);
}
