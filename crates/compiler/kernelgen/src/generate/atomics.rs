//! Atomics whose outcome does not depend on the order of work-items.

use heddle_ir::{Binary, Space};

use super::launch::Grid;
use super::loops::Header;
use super::memory::Region;
use super::{Generator, Shape};
use crate::syntax::{AtomicOp, Expr, Operator, Stmt, Ty};

impl Generator {
    pub(super) fn atomic_statement(&mut self) {
        match self.random.u8(..24) {
            0 => self.hold_lock(),
            1..4 => self.add_by_retrying(),
            4..8 => self.take_ticket(),
            8..12 => self.update_own_cell(),
            _ => {
                let (ty, length) =
                    (self.pick(&[Ty::INT, Ty::UINT, Ty::UINT, Ty::ULONG]), self.pick(&[1, 4, 37]));
                let start = self.new_written_buffer(ty, length).into();
                self.update_bin(&Region { start, length });
            }
        }
    }

    pub(super) fn local_histogram(&mut self, items: &Grid, groups: &Grid) -> Region {
        let ty = self.pick(&[Ty::INT, Ty::UINT]);
        let bins = self.fill_together(ty, items, groups);
        match self.chance(40).then(|| self.condition(Shape::Varying, 0)) {
            Some(condition) => self.when(condition, |this| this.update_bin(&bins)),
            None => self.update_bin(&bins),
        }
        self.push(Stmt::Barrier);
        bins
    }

    fn commuting_op(&mut self, ty: Ty) -> AtomicOp {
        use Binary::*;
        let (least, greatest) = if ty.is_signed() { (SMin, SMax) } else { (UMin, UMax) };
        AtomicOp::Update(self.pick(&[Add, Add, Add, Sub, And, Or, Xor, least, greatest]))
    }

    /// The one place that updates `bins`.
    fn update_bin(&mut self, bins: &Region) {
        let (ty, shape) = (bins.start.ty.pointee(), self.any_shape());
        let pointer = self.element(bins, shape);
        let value =
            if self.chance(30) { Expr::constant(ty, 1) } else { self.value(ty, Shape::Varying, 1) };
        let op = self.commuting_op(ty);
        self.push(Stmt::Atomic { op, operands: vec![pointer, value], result: None });
    }

    /// Who gets which ticket is open, but each is given out once.
    fn take_ticket(&mut self) {
        let [counter, checksum] = [(); 2].map(|()| self.new_written_buffer(Ty::UINT, 1).into());
        let ticket = self.new_var("ticket", Ty::UINT);
        let op = AtomicOp::Update(Binary::Add);
        let operands = vec![counter, Expr::constant(Ty::UINT, self.random.i64(1..4))];
        self.push(Stmt::Atomic { op, operands, result: Some(ticket) });
        let hash = if self.chance(30) {
            Expr::from(ticket).apply(Operator::Scramble)
        } else {
            Expr::from(ticket) * Expr::from(ticket)
        };
        self.push(Stmt::Atomic { op, operands: vec![checksum, hash], result: None });
    }

    /// Compares and exchanges until that succeeds. `attempt` gives the expected and the new value
    /// from the one that was seen last.
    fn retry(&mut self, place: Expr, attempt: impl FnOnce(&Expr) -> [Expr; 2]) {
        let advance = |seen| (Expr::constant(Ty::BOOL, 1), seen);
        let start = Expr::constant(Ty::UINT, 0);
        let header = Header { start, advance, most_trips: 2, is_convergent: false };
        self.for_loop(header, |this, seen| {
            let &(counter, _) = this.scope.loops.last().expect("this is a loop's body");
            let ([expected, new], old) = (attempt(&seen), this.new_var("old", Ty::UINT));
            let (op, operands) = (AtomicOp::CompareExchange, vec![place, expected.clone(), new]);
            this.push(Stmt::Atomic { op, operands, result: Some(old) });
            this.when(expected.equals(Expr::from(old)), |this| this.push(Stmt::Break(counter)));
            this.push(Stmt::Assign(counter, old.into()));
        });
    }

    fn add_by_retrying(&mut self) {
        let (start, shape) = (self.new_written_buffer(Ty::UINT, 3).into(), self.any_shape());
        let place = self.element(&Region { start, length: 3 }, shape);
        let amount = self.value(Ty::UINT, Shape::Varying, 1);
        self.retry(place, |seen| [seen.clone(), seen + amount]);
    }

    /// Work-items in lock step would wait here for ever.
    fn hold_lock(&mut self) {
        let lock = self.new_written_buffer(Ty::UINT, 1);
        self.buffer(lock).0.bytes.fill(0);
        self.retry(lock.into(), |seen| [seen & !1, seen | 1]);
        let operands = vec![lock.into(), Expr::constant(Ty::UINT, 0)];
        self.push(Stmt::Atomic { op: AtomicOp::Exchange, operands, result: None });
    }

    fn update_own_cell(&mut self) {
        let cell = match self.ids.grouped.clone() {
            Some((items, _)) if self.chance(50) => {
                let tile = self.new_array("tile", Ty::UINT.pointer(Space::Local), items.count.max);
                let cell = tile.start.offset(items.id.expr);
                self.push(Stmt::Store(cell.clone(), Expr::constant(Ty::UINT, 3)));
                cell
            }
            _ => {
                let cells = self.new_output(Ty::UINT);
                self.cell(&cells)
            }
        };
        let mut operands = vec![cell.clone(), self.value(Ty::UINT, Shape::Varying, 1)];
        let commuting = self.commuting_op(Ty::UINT);
        let op = self.pick(&[AtomicOp::Exchange, AtomicOp::CompareExchange, commuting]);
        if op == AtomicOp::CompareExchange {
            operands.insert(1, self.plain_index(Shape::Varying).expr.to(Ty::UINT) & 7);
        }
        let old = self.new_var("old", Ty::UINT);
        self.push(Stmt::Atomic { op, operands, result: Some(old) });
        self.accumulate(cell.load() * 5 + Expr::from(old));
    }
}
