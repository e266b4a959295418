//! Subscripts: expressions whose range is known, in the forms that a vectorizer reasons about.

use heddle_ir::{Binary, Compare};

use super::{Generator, Shape};
use crate::case::Input;
use crate::syntax::{Expr, Number, Ty};

/// Keeps buffers small.
const MAX_INDEX: i64 = 6000;

/// A value from 0 to `max`.
#[derive(Clone)]
pub struct Index {
    pub expr: Expr,
    pub max: i64,
    pub is_uniform: bool,
}

impl Index {
    pub fn plus(&self, other: &Self) -> Self {
        self.with(other, &self.expr + &other.expr, self.max + other.max)
    }

    pub fn times(&self, other: &Self) -> Self {
        self.with(other, &self.expr * &other.expr, self.max * other.max)
    }

    /// An index computed from this one and `other`.
    pub fn with(&self, other: &Self, expr: Expr, max: i64) -> Self {
        Self { expr, max, is_uniform: self.is_uniform && other.is_uniform }
    }

    /// An index computed from this one and uniform values.
    pub fn derive(&self, expr: Expr, max: i64) -> Self {
        self.with(self, expr, max)
    }
}

impl Generator {
    pub(super) fn literal(&self, value: i64) -> Index {
        Index { expr: Expr::constant(self.index_ty, value), max: value, is_uniform: true }
    }

    /// `value`, as a literal or as an argument.
    pub(super) fn number(&mut self, value: i64) -> Index {
        if self.chance(50) { self.literal(value) } else { self.argument(value) }
    }

    pub(super) fn number_in(&mut self, range: std::ops::RangeInclusive<i64>) -> Index {
        let value = self.random.i64(range);
        self.number(value)
    }

    pub(super) fn argument(&mut self, value: i64) -> Index {
        let ty = if self.chance(80) { self.index_ty } else { Ty::INT };
        let expr = Expr::from(self.parameter("n", ty, Input::Number(value))).to(self.index_ty);
        Index { expr, max: value, is_uniform: true }
    }

    /// An id, a size, a counter or an earlier index. Those of inner scopes are preferred.
    pub(super) fn plain_index(&mut self, shape: Shape) -> Index {
        let wants_varying = shape == Shape::Varying && self.chance(60);
        let fits = |index: &&Index| match shape {
            Shape::Uniform => index.is_uniform,
            Shape::Varying => !wants_varying || !index.is_uniform,
        };
        let options: Vec<_> = self.scope.indices.iter().filter(fits).cloned().collect();
        let first = if self.chance(40) { options.len().saturating_sub(2) } else { 0 };
        self.pick(&options[first..])
    }

    pub(super) fn index(&mut self, shape: Shape, depth: u32) -> Index {
        if depth == 0 || self.chance(25) {
            return self.plain_index(shape);
        }
        let a = self.index(shape, depth - 1);
        let index = match self.random.u8(..20) {
            0..3 => a.plus(&self.number_in(1..=9)),
            3..5 => a.plus(&self.index(shape, depth - 1)),
            5..7 => a.times(&self.number_in(0..=5)).plus(&self.plain_index(shape)),
            7..9 => {
                let stride = self.pick(&[2, 2, 3, 4, 4, 5, 8]);
                let field = self.random.i64(0..stride);
                a.times(&self.literal(stride)).plus(&self.literal(field))
            }
            9 if self.chance(30) => a.derive((&a.expr ^ -1) + self.number(a.max + 1).expr, a.max),
            9 => a.derive(self.number(a.max).expr - &a.expr, a.max),
            10..13 => self.scramble_bits(&a),
            13..17 => self.fold_back(&a),
            17 => self.wrap_around(&a),
            18 => {
                let (condition, b) = (self.condition(shape, 0), self.plain_index(shape));
                let expr = condition.choose(a.expr, b.expr);
                Index { expr, max: a.max.max(b.max), is_uniform: shape == Shape::Uniform }
            }
            _ => {
                let (value, max) = (self.value(Ty::UINT, shape, 1), self.pick(&[1, 3, 15, 63]));
                Index {
                    expr: (value & max).to(self.index_ty),
                    max,
                    is_uniform: shape == Shape::Uniform,
                }
            }
        };
        self.confine(index, MAX_INDEX)
    }

    pub(super) fn index_below(&mut self, shape: Shape, limit: i64) -> Index {
        let index = self.index(shape, 1);
        self.confine(index, limit)
    }

    pub(super) fn confine(&mut self, a: Index, limit: i64) -> Index {
        match self.random.u8(..4) {
            _ if a.max < limit => a,
            0 => a.derive(a.expr.clone().binary(Binary::UMin, limit - 1), limit - 1),
            1 => {
                let mask = (1 << limit.ilog2()) - 1;
                a.derive(&a.expr & mask, mask)
            }
            _ => a.derive(&a.expr % self.number(limit).expr, limit - 1),
        }
    }

    fn scramble_bits(&mut self, a: &Index) -> Index {
        let operand = self.pick(&[1, 1, 2, 3, 4, 7, 8, 16, 31, 32, 63, 64, 45]);
        let (other, shift) = (self.number(operand).expr, self.random.i64(1..=6));
        let (expr, max) = match self.random.u8(..7) {
            0 | 1 => (&a.expr ^ other, ones_over(a.max | operand)),
            2 => (&a.expr | other, ones_over(a.max | operand)),
            3 => (&a.expr & !operand, a.max),
            4 => (&a.expr & other, operand),
            5 => (&a.expr >> shift, a.max >> shift),
            _ => (&a.expr << (shift / 2), a.max << (shift / 2)),
        };
        a.derive(expr, max)
    }

    /// Indices that are consecutive for the most part.
    fn fold_back(&mut self, a: &Index) -> Index {
        let ty = self.index_ty;
        let (step, size) = (self.number_in(1..=4), self.number_in(1..=a.max + 1));
        let (expr, max) = match self.random.u8(..7) {
            0 | 1 => {
                let shifted = a.expr.clone().to(Ty::INT) - step.expr.clone().to(Ty::INT);
                let last = size.expr.to(Ty::INT) - 1;
                let floored = match self.chance(30) {
                    true => a
                        .expr
                        .clone()
                        .to(Ty::UINT)
                        .binary(Binary::USubSat, step.expr.to(Ty::UINT))
                        .to(Ty::INT),
                    false => shifted.binary(Binary::UMax, 0),
                };
                let clamped = floored.binary(Binary::UMin, last);
                (clamped.to(ty), size.max - 1)
            }
            2 => (&a.expr / size.expr, a.max / size.max),
            3 => (&a.expr % size.expr, size.max - 1),
            4 => ((&a.expr + step.expr) % size.expr, size.max - 1),
            5 => {
                let (before, after) = (&step.expr - &a.expr, &a.expr - &step.expr);
                (a.expr.clone().less(step.expr).choose(before, after), a.max.max(step.max))
            }
            _ => {
                let wrapped = &a.expr - &size.expr;
                (a.expr.clone().less(size.expr).choose(a.expr.clone(), wrapped), a.max)
            }
        };
        a.derive(expr, max)
    }

    /// Indices that pass through a type too narrow for them.
    fn wrap_around(&mut self, a: &Index) -> Index {
        let (ty, before) = (self.index_ty, self.random.i64(1..=a.max.min(100) + 1));
        let low = |ty| a.expr.clone().to(ty) - before;
        match self.random.u8(..4) {
            0 => a.derive(low(Ty::UCHAR).to(ty), 255),
            1 => a.derive((low(Ty::of(Number::Signed(8))).to(Ty::INT) + 128).to(ty), 255),
            2 => a.derive((low(Ty::UINT) + self.number(before).expr.to(Ty::UINT)).to(ty), a.max),
            _ => {
                let wide = low(Ty::UINT).to(Ty::ULONG);
                let is_low = wide.clone().compare(Compare::ULe, a.max);
                a.derive(is_low.choose(wide, 0).to(ty), a.max)
            }
        }
    }

    /// Puts neighbouring ids 1024 elements apart, and so in one set of the cache.
    pub(super) fn transpose(&mut self, id: &Index) -> Index {
        let (row, column) = (id.derive(&id.expr & 15, 15), id.derive(&id.expr >> 4, id.max >> 4));
        row.times(&self.number(1024)).plus(&column)
    }

    /// Maps the ids below `count` to different indices.
    pub(super) fn permute(&mut self, id: &Index, count: &Index) -> Index {
        let last = count.max - 1;
        match self.random.u8(..10) {
            0 => id.derive(&count.expr - 1 - &id.expr, last),
            1 => {
                let flip = self.number_in(1..=9);
                id.derive(&id.expr ^ flip.expr, ones_over(last | flip.max))
            }
            2 => id.derive((&id.expr + self.number_in(1..=9).expr) % &count.expr, last),
            3 if count.max % 7 != 0 => id.derive(&id.expr * 7 % &count.expr, last),
            _ => id.clone(),
        }
    }
}

fn ones_over(value: i64) -> i64 {
    (value as u64 + 1).next_power_of_two() as i64 - 1
}
