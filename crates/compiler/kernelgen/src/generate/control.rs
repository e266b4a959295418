//! Statements in general: assignments, stores, branches, guards and jumps.

use heddle_ir::{Binary, Compare, Query, Space};

use super::{Generator, Shape};
use crate::case::Input;
use crate::syntax::{Expr, Operator, Stmt, Ty};

const MAX_DEPTH: u32 = 4;
/// No loop starts where a work-item may already come this often.
const MAX_TRIPS: i64 = 12;

impl Generator {
    /// One statement, or a few.
    pub(super) fn statements(&mut self) {
        self.statement();
        while self.budget > 0 && self.chance(50) {
            self.statement();
        }
    }

    pub(super) fn statement(&mut self) {
        self.budget -= 1;
        let may_nest = self.budget >= 0 && self.scope.depth < MAX_DEPTH;
        let may_loop = may_nest && self.scope.trips < MAX_TRIPS;
        let jump_chance = if self.scope.loops.is_empty() { 4 } else { 25 };
        match self.random.u8(..36) {
            _ if self.chance(jump_chance) => self.conditional_jump(),
            _ if self.scope.is_convergent && may_loop && self.chance(25) => self.group_statement(),
            0 if may_nest => self.store_on_several_paths(),
            1..6 if may_nest => self.branch(),
            6..8 if may_nest => self.guarded(Self::statements),
            8..16 if may_loop => self.any_loop(),
            16..18 if may_loop => self.declare_private_array(),
            18..20 => self.atomic_statement(),
            20..25 if may_nest => self.declare_variable(),
            25..29 => self.store(),
            29..32 => self.read_neighbours(),
            _ => self.assignment(),
        }
    }

    pub(super) fn any_shape(&mut self) -> Shape {
        if self.chance(35) { Shape::Uniform } else { Shape::Varying }
    }

    fn store(&mut self) {
        let mut arrays = self.scope.regions.clone();
        arrays.retain(|region| region.start.ty.space == Some(Space::Private));
        if !arrays.is_empty() && self.chance(60) {
            let array = self.pick(&arrays);
            return self.store_private(&array);
        }
        let (ty, shape) = (self.value_type(), self.any_shape());
        let value = self.value(ty, shape, 2);
        match self.random.u8(..8) {
            0 => self.store_from_one_item(value),
            1..4 => {
                let cells = self.pick(&self.outputs.clone());
                self.store_cell(&cells, value);
            }
            _ => {
                let cells = self.new_output(ty);
                self.store_cell(&cells, value);
            }
        }
    }

    /// Branches whose arms store to the same few cells, and may read them in between.
    fn store_on_several_paths(&mut self) {
        let ty = self.scalar_type();
        let outputs = [self.new_output(ty), self.pick(&self.outputs.clone())];
        let cells = [0, 0, 0, 1].map(|output| self.cell(&outputs[output]));
        self.store_among(&cells, 2);
    }

    fn store_among(&mut self, cells: &[Expr], depth: u32) {
        for _ in 0..self.random.u8(1..4) {
            let cell = self.pick(cells);
            match self.random.u8(..8) {
                0..4 if depth > 0 => {
                    let shape = self.any_shape();
                    let condition = self.condition(shape, 1);
                    let [then, otherwise] = [100, 70].map(|percent| {
                        self.nested(|this| {
                            this.scope.is_convergent = false;
                            if this.chance(percent) {
                                this.store_among(cells, depth - 1);
                            }
                        })
                    });
                    self.push(Stmt::If(condition, then, otherwise));
                }
                4 => self.accumulate(cell.load()),
                _ => {
                    let shape = self.any_shape();
                    let value = self.value(cell.ty.pointee(), shape, 0);
                    self.push(Stmt::Store(cell, value));
                }
            }
        }
    }

    /// A store to a uniform address, by one work-item of the group or of the launch.
    pub(super) fn store_from_one_item(&mut self, value: Expr) {
        let (grid, place) = match self.ids.grouped.clone() {
            Some((items, groups)) => (items, groups.id),
            None => (self.ids.global(), self.literal(0)),
        };
        let is_chosen = match self.chance(60) {
            true => {
                let tests = grid.axes.into_iter().map(|(id, _)| id.expr.equals(0));
                tests.reduce(Expr::and).expect("a grid has a dimension")
            }
            false => grid.id.expr.equals(self.number_in(0..=grid.id.max).expr),
        };
        let ty = Ty::of(value.ty.number);
        let (out, value) = (self.new_written_buffer(ty, place.max + 1), self.convert(value, ty));
        let place = Expr::from(out).offset(place.expr);
        self.when(is_chosen, |this| {
            this.push(Stmt::Store(place.clone(), value));
            if this.chance(40) {
                this.statement();
                let more = this.value(ty, Shape::Uniform, 1);
                this.push(Stmt::Store(
                    place.clone(),
                    place.clone().load().wrapping(Binary::Add, more),
                ));
                this.accumulate(place.load());
            }
        });
    }

    /// A condition of that shape. A uniform one may be so only at run time.
    pub(super) fn branch_condition(&mut self, shape: Shape) -> Expr {
        if shape == Shape::Varying || self.ids.grouped.is_none() || self.chance(70) {
            return self.condition(shape, 1);
        }
        let query = |query| Expr::query(query, 0);
        let position = query(Query::GlobalId) - query(Query::GlobalOffset);
        let bound = self.pick(&[0, 1, 1, 2]);
        let bound = Expr::from(self.parameter("n", Ty::ULONG, Input::Number(bound)));
        let condition = match self.random.u8(..3) {
            0 => query(Query::LocalId).less(bound * 1000),
            1 => position.less(bound * query(Query::LocalSize)),
            _ => ((position / query(Query::LocalSize)) & 1).equals(bound),
        };
        condition.apply(Operator::Uniform)
    }

    fn branch(&mut self) {
        let shape = if self.scope.is_convergent && self.chance(50) {
            Shape::Uniform
        } else {
            self.any_shape()
        };
        let condition = self.branch_condition(shape);
        let mut arm = |percent| {
            self.nested(|this| {
                this.scope.is_convergent &= shape == Shape::Uniform;
                if this.chance(percent) {
                    this.statements();
                }
            })
        };
        let (then, otherwise) = (arm(100), arm(45));
        self.push(Stmt::If(condition, then, otherwise));
    }

    /// Runs `fill` for the work-items whose ids lie in a box, as kernels do to keep in bounds.
    pub(super) fn guarded(&mut self, fill: impl FnOnce(&mut Self)) {
        let grid = match self.ids.grouped.clone() {
            Some((items, _)) if self.chance(50) => items,
            _ => self.ids.global(),
        };
        let (mut tests, mut known) = (Vec::new(), Vec::new());
        let is_flat = self.chance(20);
        let ids = grid.axes.into_iter().map(|axis| axis.0);
        for id in if is_flat { vec![grid.id] } else { ids.collect() } {
            let end = self.random.i64((id.max - 9).max(id.max / 3).max(1)..=id.max + 2);
            if id.max > 1 && self.chance(25) {
                tests.push(id.expr.clone().compare(Compare::UGe, self.number(1).expr));
                known.push(id.derive(&id.expr - 1, id.max));
            }
            if self.chance(20) {
                tests.push(self.linear_test(&id));
            } else if tests.is_empty() || self.chance(75) {
                let (end, step) = (self.argument(end).expr, self.pick(&[0, 0, 0, 1]));
                let last = if step == 0 { id.expr.clone() } else { &id.expr + step };
                known.push(id.derive(last.clone(), id.max + step));
                tests.push(last.less(end));
            }
        }
        if self.chance(10) {
            tests.push(self.index_test(Shape::Varying));
        }
        let inside = tests.into_iter().reduce(Expr::and).expect("the first id has a test");
        let returns = self.scope.may_return && self.scope.depth == 0 && self.chance(40);
        let has_else = !self.scope.variables.is_empty() && self.chance(35);
        let otherwise = self.nested(|this| {
            this.scope.is_convergent = false;
            if has_else {
                this.store();
            }
        });
        let fill = |this: &mut Self| {
            this.scope.is_convergent = false;
            this.scope.indices.extend(known);
            fill(this);
        };
        let then = self.nested(fill);
        if returns {
            self.push(Stmt::If(
                negate(inside),
                [otherwise, vec![Stmt::Return]].concat(),
                Vec::new(),
            ));
            self.case.body.extend(then);
        } else {
            self.push(Stmt::If(inside, then, otherwise));
        }
    }

    /// `if (condition) jump;`, to a place that cannot part a group which has a barrier ahead.
    fn conditional_jump(&mut self) {
        let shape = self.any_shape();
        let is_joint = self.scope.is_convergent && shape == Shape::Uniform;
        let loops =
            self.scope.loops.iter().filter(|&&(_, is_convergent)| is_joint || !is_convergent);
        let mut jumps: Vec<_> = loops
            .flat_map(|&(it, _)| [Stmt::Break(it), Stmt::Break(it), Stmt::Continue(it)])
            .collect();
        if is_joint || self.scope.may_return {
            jumps.push(Stmt::Return);
        }
        if jumps.is_empty() {
            return self.assignment();
        }
        let (jump, mut condition) = (self.pick(&jumps), self.branch_condition(shape));
        if jump == Stmt::Return {
            // Returning too often would hide the rest of the kernel.
            let index = self.plain_index(shape).expr;
            condition = condition.and(index.binary(Binary::URem, 3).equals(1));
        }
        let then = self.nested(|this| {
            this.scope.is_convergent = is_joint;
            match this.random.u8(..3) {
                0 => this.assignment(),
                1 if jump == Stmt::Return => this.store(),
                _ => {}
            }
            this.push(jump);
        });
        self.push(Stmt::If(condition, then, Vec::new()));
    }
}

/// The opposite of a conjunction, written as a disjunction.
fn negate(condition: Expr) -> Expr {
    match (&condition.op, &condition.args[..]) {
        (Operator::And, [a, b]) => negate(a.clone()).or(negate(b.clone())),
        (&Operator::Compare(op), _) => Expr { op: Operator::Compare(op.negated()), ..condition },
        _ => condition.apply(Operator::Not),
    }
}
