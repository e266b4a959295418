//! What the work-items of a sub-group do together.
//!
//! Code in which they may part holds nothing but collectives, and a barrier follows it. Which
//! work-items are together then does not depend on how a compiler arranges the blocks.

use heddle_abi::DEFAULT_SUB_GROUP_SIZE;
use heddle_ir::{Binary, Collective, Query};

use super::launch::Grid;
use super::loops::Header;
use super::{Generator, Shape};
use crate::syntax::{Expr, Operator, Stmt, Ty};

impl Generator {
    /// Needs convergent code.
    pub(super) fn sub_group_statement(&mut self, items: &Grid) {
        let lane = Expr::query(Query::SubGroupLane, 0).to(Ty::UINT);
        let sub_group = Expr::query(Query::SubGroupId, 0).to(Ty::UINT);
        let condition = match self.random.u8(..4) {
            0 => sub_group.clone().equals(self.random.i64(0..2)),
            1 => lane.clone().less(self.random.i64(1..12)),
            2 => lane.clone().equals(0),
            _ => self.condition(Shape::Varying, 0),
        };
        match self.random.u8(..8) {
            0..2 => return self.fold(Collective::EVERY_LANE),
            2..4 => return self.shuffle(items, lane, sub_group),
            4..6 => self.when(condition, |this| this.fold(Collective::WHOEVER_IS_HERE)),
            6 => {
                let arms = [(); 2].map(|()| self.nested(|it| it.fold(Collective::WHOEVER_IS_HERE)));
                let [then, otherwise] = arms;
                self.push(Stmt::If(condition, then, otherwise));
            }
            _ => {
                let start = self.literal(0).expr;
                let end = ((lane + sub_group) % 3).to(start.ty);
                let advance = |i: Expr| (i.clone().less(end), i + 1);
                let header = Header { start, advance, most_trips: 2, is_convergent: false };
                self.for_loop(header, |this, _| this.fold(Collective::WHOEVER_IS_HERE));
            }
        }
        self.push(Stmt::SubGroupBarrier);
    }

    /// A reduction, a scan or a ballot.
    fn fold(&mut self, members: i64) {
        let ty = self.pick(&[Ty::UINT, Ty::UINT, Ty::ULONG, Ty::INT, Ty::LONG]);
        let op = match ty.is_signed() {
            true => self.pick(&[Binary::SMin, Binary::SMax]),
            false => self.pick(&[Binary::Add, Binary::Add, Binary::UMin, Binary::UMax]),
        };
        let shape = self.any_shape();
        let value = self.value(ty, shape, 1);
        match self.random.u8(..5) {
            0 => {
                let vote = self.condition(shape, 0);
                self.collect(
                    Collective::Ballot,
                    Ty::ULONG,
                    vec![vote],
                    Collective::WHOEVER_IS_HERE,
                );
            }
            1 => {
                let reduce = Collective::Reduce(op, 1 << self.random.u8(..5));
                self.collect(reduce, ty, vec![value], Collective::WHOEVER_IS_HERE);
            }
            2 => self.collect(Collective::Scan(op), ty, vec![value], members),
            _ => self.collect(Collective::Reduce(op, Collective::WHOLE), ty, vec![value], members),
        }
    }

    fn shuffle(&mut self, items: &Grid, lane: Expr, sub_group: Expr) {
        let capacity = i64::from(DEFAULT_SUB_GROUP_SIZE);
        let remaining = items.count.expr.clone().to(Ty::UINT) - sub_group * capacity;
        let wanted = match self.random.u8(..4) {
            0 => lane.binary(Binary::Xor, self.random.i64(1..capacity)),
            1 => lane + self.random.i64(1..capacity),
            2 => self.value(Ty::UINT, Shape::Uniform, 1),
            _ => self.value(Ty::UINT, Shape::Varying, 1),
        };
        let source = wanted % remaining.binary(Binary::UMin, capacity);
        let ty = self.scalar_type();
        let value = self.value(ty, Shape::Varying, 1);
        self.collect(Collective::Shuffle, ty, vec![value, source], Collective::WHOEVER_IS_HERE);
        self.push(Stmt::SubGroupBarrier);
    }

    fn collect(&mut self, collective: Collective, ty: Ty, mut args: Vec<Expr>, members: i64) {
        args.push(Expr::constant(Ty::LONG, members));
        let result = self.declare("shared", Expr::new(Operator::Collective(collective), ty, args));
        self.accumulate(result.into());
    }
}
