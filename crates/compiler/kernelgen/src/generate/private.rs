//! Private arrays: filled, copied, chosen between, and handed to a function.

use heddle_ir::Space;

use super::memory::Region;
use super::{Generator, Shape};
use crate::syntax::{Expr, Operator, Stmt, Ty};

impl Generator {
    pub(super) fn declare_private_array(&mut self) {
        let ty = Ty { lanes: self.pick(&[1, 1, 1, 1, 2, 4]), ..self.scalar_type() };
        let length = if self.chance(10) { self.random.i64(30..80) } else { self.random.i64(2..=8) };
        let mut array = self.filled_array(ty, length);
        self.scope.regions.push(array.clone());
        if self.chance(20) {
            let (other, shape) = (self.filled_array(ty, length), self.any_shape());
            let chosen = self.condition(shape, 0).choose(array.start, other.start);
            array.start = self.declare("p", chosen).into();
            self.scope.regions.push(array.clone());
        }
        self.store_private(&array);
        if self.chance(15) {
            let next = array.start.clone().offset(self.literal(1).expr);
            let [to, from] =
                self.pick(&[[&next, &array.start], [&array.start, &next]]).map(Expr::clone);
            self.push(Stmt::Copy { to, from, bytes: (length as u32 - 1) * ty.bytes() });
        }
        let element = self.element(&array, Shape::Varying);
        let may_escape = !ty.is_float() && element.ty.bits() >= 32;
        match may_escape && self.chance(25) {
            true => {
                self.accumulate(Expr::new(Operator::Peek, Ty::UINT, [element.viewing(Ty::UINT)]))
            }
            false => self.accumulate(element.load()),
        }
    }

    fn filled_array(&mut self, ty: Ty, length: i64) -> Region {
        let array = self.new_array("array", ty.pointer(Space::Private), length);
        let (to, bytes) = (array.start.clone(), length as u32 * ty.bytes());
        match self.random.u8(..if length > 8 { 2 } else { 4 }) {
            0 => {
                let first = self.index(Shape::Varying, 1);
                let input = self.new_buffer("in", ty.pointer(Space::Global), first.max + length);
                self.push(Stmt::Copy { to, from: Expr::from(input).offset(first.expr), bytes });
            }
            1 => self.push(Stmt::Clear { to, bytes }),
            _ => self.count_to(&self.literal(length), |this, index| {
                let value = this.value(ty, Shape::Varying, 1);
                this.push(Stmt::Store(to.offset(index.expr), value));
            }),
        }
        array
    }

    pub(super) fn store_private(&mut self, array: &Region) {
        let shape = self.any_shape();
        let pointer = self.element(array, shape);
        let value = self.value(pointer.ty.pointee(), Shape::Varying, 1);
        self.push(Stmt::Store(pointer, value));
    }
}
