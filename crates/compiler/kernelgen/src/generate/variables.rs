//! Variables, and the ways in which values travel through them.

use super::index::Index;
use super::loops::Header;
use super::{Generator, Shape, Variable};
use crate::syntax::{Expr, Operator, Stmt, Ty, Var};

impl Generator {
    /// Declares something, and goes on to statements that may use it.
    pub(super) fn declare_variable(&mut self) {
        let shape = self.any_shape();
        match self.random.u8(..12) {
            0..3 => {
                let mut index = self.index(shape, 2);
                index.expr = self.declare("at", index.expr).into();
                self.scope.indices.push(index);
            }
            10 | 11 => self.index_from_paths(),
            3 => return self.keep_flag(),
            4 => return self.set_on_one_side(),
            5 | 6 if self.scope.depth < 2 => return self.exchange_in_loop(),
            _ => {
                let ty = self.value_type();
                let var = self.declare_value(ty, shape);
                self.scope.variables.push(Variable { var, is_uniform: shape == Shape::Uniform });
            }
        }
        self.statement();
    }

    fn declare_value(&mut self, ty: Ty, shape: Shape) -> Var {
        let value = self.value(ty, shape, 2);
        self.declare("v", value)
    }

    /// An index that a branch or a loop moves on, for some work-items or for all.
    fn index_from_paths(&mut self) {
        let (first, step) = (self.index(Shape::Varying, 1), self.number_in(1..=9));
        let at = self.declare("at", first.expr.clone());
        let advance = Stmt::Assign(at, Expr::from(at) + step.expr);
        if self.chance(50) {
            let shape = self.any_shape();
            let condition = self.index_test(shape);
            self.when(condition, |this| this.push(advance));
        } else {
            let id = self.plain_index(Shape::Varying).expr;
            let (start, end) = (self.literal(0).expr, (id >> self.random.i64(2..6)) & 3);
            let test_and_step = |i: Expr| (i.clone().less(end), i + 1);
            let header =
                Header { start, advance: test_and_step, most_trips: 3, is_convergent: false };
            self.for_loop(header, |this, _| this.push(advance));
        }
        let index = Index { expr: at.into(), max: first.max + 3 * step.max, is_uniform: false };
        self.scope.indices.push(index);
        self.read_neighbours();
    }

    /// A truth value that is set in one place, perhaps again in a loop, and tested later.
    fn keep_flag(&mut self) {
        let shape = self.any_shape();
        let first = self.condition(shape, 0);
        let flag = self.declare("flag", first);
        if self.scope.depth < 2 && self.chance(50) {
            self.counted_loop(|this| {
                this.when(flag.into(), Self::assignment);
                this.statement();
                let condition = this.condition(shape, 0);
                let next = this.pick(&[condition.clone().or(flag.into()), condition]);
                this.push(Stmt::Assign(flag, next));
            });
        } else {
            self.statement();
        }
        self.when(flag.into(), Self::assignment);
    }

    /// A variable that has a value only in the work-items that later read it.
    fn set_on_one_side(&mut self) {
        let (ty, shape) = (self.value_type(), self.any_shape());
        let condition = self.condition(Shape::Varying, 0);
        let flag = self.declare("flag", condition);
        let var = self.declare("v", Expr::new(Operator::Undefined, ty, []));
        self.when(flag.into(), |this| {
            let value = this.value(ty, shape, 1);
            this.push(Stmt::Assign(var, value));
        });
        self.statement();
        self.when(flag.into(), |this| this.accumulate(var.into()));
    }

    /// Two variables that change places on each trip, or of which one trails the other.
    fn exchange_in_loop(&mut self) {
        let ty = self.scalar_type();
        let [a, b] = [(); 2].map(|()| {
            let shape = self.any_shape();
            self.declare_value(ty, shape)
        });
        self.counted_loop(|this| {
            let old = this.declare("old", a.into());
            let shape = this.any_shape();
            let new = if this.chance(60) { b.into() } else { this.value(ty, shape, 1) };
            this.push(Stmt::Assign(a, new));
            this.statement();
            let seen = this.pick(&[a, b, old]);
            this.accumulate(seen.into());
            this.push(Stmt::Assign(b, old.into()));
        });
        self.accumulate(b.into());
        if self.chance(50) {
            self.accumulate(a.into());
        }
    }

    pub(super) fn assignment(&mut self) {
        let Variable { var, is_uniform } = self.pick(&self.scope.variables.clone());
        let shape = if is_uniform { Shape::Uniform } else { self.any_shape() };
        let may_overwrite = match is_uniform {
            true => self.scope.is_convergent || self.ids.grouped.is_none(),
            false => self.scope.depth > 0 && self.chance(20),
        };
        if may_overwrite {
            let value = self.value(var.ty, shape, 1);
            self.push(Stmt::Assign(var, value));
        } else if var.ty.lanes > 1 && !is_uniform && self.chance(30) {
            let value = self.value(Ty::of(var.ty.number), shape, 1);
            let lane = self.random.u32(..var.ty.lanes);
            self.push(Stmt::SetLane(var, lane, value));
        } else {
            let value = self.value(var.ty, Shape::Varying, 2);
            self.accumulate(value);
        }
    }
}
