//! Expands the integer intrinsics that the IR has no operation for.

use heddle_ir::{Binary, Cast, Compare, Type, Value};

use super::function::Importer;

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Signed,
    Unsigned,
}
use Sign::*;

impl Sign {
    pub fn pick<T>(self, signed: T, unsigned: T) -> T {
        if self == Signed { signed } else { unsigned }
    }
}

impl Importer<'_, '_> {
    /// `a op b`, and whether that overflowed.
    pub(super) fn checked(&mut self, sign: Sign, op: Binary, a: Value, b: Value) -> [Value; 2] {
        let result = self.b.binary(op, a, b);
        let overflowed = match (sign, op) {
            (Unsigned, Binary::Add) => self.b.compare(Compare::ULt, result, a),
            (Unsigned, Binary::Sub) => self.b.compare(Compare::ULt, a, b),
            (Signed, Binary::Add | Binary::Sub) => {
                let direction = if op == Binary::Add { Compare::SLt } else { Compare::SGt };
                let should_fall = self.b.compare_with(direction, b, 0);
                let fell = self.b.compare(Compare::SLt, result, a);
                self.b.binary(Binary::Xor, should_fall, fell)
            }
            _ => {
                let ty = self.b.ty(a);
                let wide = Type::int(2 * ty.element_bits()).with_lanes(ty.lanes());
                let extension = sign.pick(Cast::SExt, Cast::ZExt);
                let [a, b, result] =
                    [a, b, result].map(|value| self.b.cast(extension, value, wide));
                let exact = self.b.binary(op, a, b);
                self.b.compare(Compare::Ne, exact, result)
            }
        };
        [result, overflowed]
    }

    /// -1, 0 or 1.
    pub(super) fn three_way(&mut self, sign: Sign, a: Value, b: Value, ty: Type) -> Value {
        let [greater, less] = [(b, a), (a, b)].map(|(low, high)| {
            let holds = self.b.compare(sign.pick(Compare::SLt, Compare::ULt), low, high);
            self.b.cast(Cast::ZExt, holds, ty)
        });
        self.b.binary(Binary::Sub, greater, less)
    }

    pub(super) fn saturating_shift(&mut self, sign: Sign, a: Value, amount: Value) -> Value {
        let shifted = self.b.binary(Binary::Shl, a, amount);
        let restored = self.b.binary(sign.pick(Binary::AShr, Binary::LShr), shifted, amount);
        let is_exact = self.b.compare(Compare::Eq, restored, a);
        let [lowest, mut limit] = self.limits(sign, self.b.ty(a));
        if sign == Signed {
            let is_negative = self.b.compare_with(Compare::SLt, a, 0);
            limit = self.b.select(is_negative, lowest, limit);
        }
        self.b.select(is_exact, shifted, limit)
    }

    /// The lowest and the highest integer of a type, which may be wider than a literal.
    pub(super) fn limits(&mut self, sign: Sign, ty: Type) -> [Value; 2] {
        let [zero, one] = [0, 1].map(|number| self.b.int(ty, number));
        let lowest = match sign {
            Signed => self.b.binary_with(Binary::Shl, one, i64::from(ty.element_bits()) - 1),
            Unsigned => zero,
        };
        [lowest, self.b.binary(Binary::Sub, lowest, one)]
    }

    /// Moves the pointer, so that it still derives from its object.
    pub(super) fn mask_pointer(&mut self, pointer: Value, mask: Value) -> Value {
        let address = self.b.cast(Cast::PtrToInt, pointer, self.bits_type(pointer));
        let masked = self.b.binary(Binary::And, address, mask);
        let distance = self.b.binary(Binary::Sub, masked, address);
        self.b.ptr_add(pointer, distance)
    }
}
