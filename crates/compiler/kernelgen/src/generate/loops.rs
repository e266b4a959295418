//! Loops of the kinds that kernels have.

use heddle_ir::{Binary, Compare};

use super::index::Index;
use super::{Generator, Shape};
use crate::syntax::{Expr, Loop, Stmt, Ty};

/// How a loop counts.
pub struct Header<F> {
    pub start: Expr,
    /// Gives the condition and the next value from the counter.
    pub advance: F,
    pub most_trips: i64,
    /// Whether the work-items of a group stay in step, so that the body may have barriers.
    pub is_convergent: bool,
}

impl Generator {
    pub(super) fn for_loop(
        &mut self,
        header: Header<impl FnOnce(Expr) -> (Expr, Expr)>,
        fill: impl FnOnce(&mut Self, Expr),
    ) {
        let counter = self.new_var("i", header.start.ty);
        let (condition, next) = (header.advance)(counter.into());
        let body = self.nested(|this| {
            this.scope.is_convergent &= header.is_convergent;
            this.scope.trips *= header.most_trips.max(1);
            this.scope.loops.push((counter, this.scope.is_convergent));
            fill(this, counter.into());
        });
        let (start, is_rotated) = (header.start, self.chance(80));
        self.push(Stmt::For(Box::new(Loop { counter, start, condition, next, body, is_rotated })));
    }

    /// `for (i = 0; i < end; i++)`, with no barrier in it.
    pub(super) fn count_to(&mut self, end: &Index, fill: impl FnOnce(&mut Self, Index)) {
        self.stride(&self.literal(0), end, &self.literal(1), fill);
    }

    /// `for (i = start; i < end; i += step)` for a step that is known, with no barrier in it.
    pub(super) fn stride(
        &mut self,
        start: &Index,
        end: &Index,
        step: &Index,
        fill: impl FnOnce(&mut Self, Index),
    ) {
        let header = Header {
            start: start.expr.clone(),
            advance: |i: Expr| (i.clone().less(&end.expr), i + &step.expr),
            most_trips: end.max / step.max + 1,
            is_convergent: false,
        };
        self.for_loop(header, |this, counter| {
            let index = start.derive(counter, (end.max - 1).max(0));
            this.scope.indices.extend([index.clone(), index.clone()]);
            fill(this, index);
        });
    }

    pub(super) fn any_loop(&mut self) {
        match self.random.u8(..16) {
            0..3 => self.strided_loop(),
            3..5 => self.pointer_loop(),
            5..7 => self.product_loop(),
            7 if self.scope.depth < 2 && self.chance(40) => self.block_product_loop(),
            8 => self.ring_loop(),
            9 => self.search_loop(),
            _ => self.counted_loop(Self::statements),
        }
    }

    pub(super) fn counted_loop(&mut self, fill: impl FnOnce(&mut Self)) {
        let is_convergent = self.scope.is_convergent && self.chance(65);
        let shape = if is_convergent || self.chance(45) { Shape::Uniform } else { Shape::Varying };
        let bound = if shape == Shape::Uniform && self.chance(70) {
            let trips = self.pick(&[0, 1, 2, 2, 3, 3, 4, 5]);
            self.number(trips)
        } else {
            self.index_below(shape, 6)
        };
        let first = if self.chance(20) { self.index_below(shape, 3) } else { self.literal(0) };
        let extra = self.chance(20).then(|| self.branch_condition(shape));
        let (form, end, ty) = (self.random.u8(..10), bound.expr.clone(), self.index_ty);
        let (start, max) = match form {
            0 | 1 => (end.clone(), bound.max),
            2 => (Expr::constant(ty, 1), bound.max),
            3 => (Expr::constant(Ty::UCHAR, 254), 255),
            4 => (Expr::constant(ty, 0), bound.max),
            _ => (first.expr.clone(), bound.max),
        };
        let advance = |i: Expr| {
            let test = |op, bound: Expr| i.clone().compare(op, bound);
            let (condition, next) = match form {
                0 => (i.clone().compare(Compare::UGt, 0), &i - 1),
                1 => (i.clone().compare(Compare::UGt, 0), &i >> 1),
                2 => (test(Compare::ULe, end), &i << 1),
                3 => (test(Compare::Ne, end.to(Ty::UCHAR) - 2), &i + 1),
                4 => (test(Compare::Ne, end), &i + 1),
                5 => (test(Compare::ULe, end), &i + 2),
                _ => (test(Compare::ULt, end), &i + 1),
            };
            (extra.into_iter().fold(condition, Expr::and), next)
        };
        let header = Header { start, advance, most_trips: bound.max, is_convergent };
        self.for_loop(header, |this, counter| {
            let is_uniform = shape == Shape::Uniform;
            let index = Index { expr: counter.to(ty), max, is_uniform };
            this.scope.indices.extend([index.clone(), index]);
            fill(this);
        });
    }

    /// Shares out the elements of a buffer among the launch, or those of a row among the group.
    fn strided_loop(&mut self) {
        let (grid, row) = match self.ids.grouped.clone() {
            Some((items, groups)) if self.chance(50) => (items, Some(groups.id)),
            _ => (self.ids.global(), None),
        };
        let total = self.random.i64(grid.count.max / 2..=grid.count.max * 4);
        let total = self.argument(total);
        let (start, end, step) = match self.chance(80) {
            true => (grid.id, total.clone(), grid.count),
            false => {
                let chunk = self.number_in(1..=4);
                let start = grid.id.times(&chunk);
                let end = start.plus(&chunk).expr.binary(Binary::UMin, &total.expr);
                (start.clone(), start.derive(end, total.max), self.literal(1))
            }
        };
        let ty = self.scalar_type();
        let trips = self.scope.trips;
        self.stride(&start, &end, &step, |this, index| {
            this.scope.trips = trips * 4;
            let index = row.map_or(index.clone(), |row| row.times(&total).plus(&index));
            let input = this.input(ty);
            let loaded = this.read_input(input, index.clone());
            if this.chance(35) {
                this.statement();
            }
            if this.chance(30) {
                return this.accumulate(loaded);
            }
            let place = Expr::from(this.new_written_buffer(ty, index.max + 1)).offset(index.expr);
            let other = if this.chance(30) {
                place.clone().load()
            } else {
                this.value(ty, Shape::Varying, 1)
            };
            let value = this.convert(loaded, ty).wrapping(Binary::Add, other);
            this.push(Stmt::Store(place, value));
        });
    }

    /// Walks a pointer through an input, beside a counter or in its place.
    fn pointer_loop(&mut self) {
        let (ty, shape) = (self.scalar_type(), self.any_shape());
        let (input, first) = (self.input(ty), self.index(Shape::Varying, 1));
        let trips = if shape == Shape::Uniform {
            self.number_in(1..=5)
        } else {
            self.index_below(shape, 6)
        };
        let step = match self.random.u8(..4) {
            0 => self.ids.global().count,
            1 => self.index_below(Shape::Varying, 4),
            _ => self.number_in(1..=3),
        };
        self.reserve(input, first.max + trips.max * step.max + 1);
        let start = Expr::from(input).offset(first.expr);
        let visit = |this: &mut Self, pointer: Expr| {
            this.accumulate(pointer.load());
            if this.chance(40) {
                this.statement();
            }
        };
        if self.chance(35) {
            let end = self.declare("end", start.clone().offset(trips.times(&step).expr));
            let op = self.pick(&[Compare::Ne, Compare::ULt]);
            let advance = |p: Expr| (p.clone().compare(op, Expr::from(end)), p.offset(step.expr));
            let header = Header { start, advance, most_trips: trips.max, is_convergent: false };
            return self.for_loop(header, visit);
        }
        let pointer = self.declare("p", start);
        self.count_to(&trips, |this, _| {
            visit(this, pointer.into());
            let bump = |this: &mut Self| {
                this.push(Stmt::Assign(pointer, Expr::from(pointer).offset(step.expr)));
            };
            match this.chance(20).then(|| this.condition(Shape::Varying, 0)) {
                Some(condition) => this.when(condition, bump),
                None => bump(this),
            }
        });
        if self.chance(40) {
            self.accumulate(Expr::from(pointer).load());
        }
    }

    /// Sums a work-item's row of an input, from some element on and round to the one before.
    fn ring_loop(&mut self) {
        let ty = self.scalar_type();
        let length = self.pick(&[8, 64]);
        let (input, length) = (self.input(ty), self.literal(length));
        let [row, first] = [(); 2].map(|()| self.index(Shape::Varying, 1));
        self.count_to(&length, |this, i| {
            let column = i.derive(i.plus(&first).expr & (length.max - 1), length.max - 1);
            let loaded = this.read_input(input, row.times(&length).plus(&column));
            this.accumulate(loaded);
        });
    }

    /// Finds the place of the least element of a row, and reads it again in each round.
    fn search_loop(&mut self) {
        let ty = self.integer_type();
        let (input, length) = (self.input(ty), self.number_in(1..=12));
        let row = self.index(Shape::Varying, 1).times(&length);
        let first = self.index_below(Shape::Varying, length.max);
        let best = self.declare("best", first.expr.clone());
        self.count_to(&length, |this, i| {
            let places = [i.clone(), first.derive(best.into(), length.max - 1)];
            let [new, old] = places.map(|place| this.read_input(input, row.plus(&place)));
            this.push(Stmt::Assign(best, new.less(old).choose(i.expr, Expr::from(best))));
        });
        self.accumulate(best.into());
    }

    /// A loop with more sums than there are registers, of which some may feed others.
    fn block_product_loop(&mut self) {
        let ty = Ty::of(self.scope.variables[0].var.ty.number);
        let sums: Vec<_> = (0..self.random.u8(13..32))
            .map(|_| {
                let first = self.value(ty, Shape::Varying, 0);
                self.declare("part", first)
            })
            .collect();
        let depth = self.number_in(1..=4);
        self.count_to(&depth, |this, _| {
            let factors =
                [Shape::Varying, Shape::Varying, Shape::Varying, Shape::Uniform].map(|shape| {
                    let factor = this.value(ty, shape, 1);
                    this.declare("factor", factor)
                });
            for &sum in &sums {
                let left = if this.chance(5) { this.pick(&sums) } else { this.pick(&factors) };
                let product = Expr::from(left).wrapping(Binary::Mul, this.pick(&factors).into());
                this.push(Stmt::Assign(sum, Expr::from(sum).wrapping(Binary::Add, product)));
            }
        });
        sums.into_iter().for_each(|sum| self.accumulate(sum.into()));
    }

    /// The inner loop of a product of matrices, either of which may be transposed.
    fn product_loop(&mut self) {
        let (ty, axes) = (Ty::of(self.scope.variables[0].var.ty.number), self.ids.global().axes);
        let depth = self.number_in(1..=9);
        self.count_to(&depth, |this, k| {
            let [a, b] = [&axes[axes.len().min(2) - 1], &axes[0]].map(|(id, extent)| {
                let index = match this.random.u8(..5) {
                    0 => k.clone(),
                    1 | 2 => id.times(&depth).plus(&k),
                    _ => k.times(extent).plus(id),
                };
                let input = this.input(ty);
                let loaded = this.read_input(input, index);
                this.convert(loaded, ty)
            });
            this.accumulate(a.wrapping(Binary::Mul, b));
        });
    }
}
