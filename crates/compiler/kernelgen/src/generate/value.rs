//! Expressions of any type, and conditions. None is undefined for any input.

use heddle_ir::{Binary, Compare, Query, Unary};

use super::index::Index;
use super::{Generator, Shape};
use crate::case::Input;
use crate::syntax::{Expr, Number, Operator, Ty};

const COMPARISONS: [Compare; 8] = {
    use Compare::*;
    [ULt, ULt, ULt, ULe, UGt, UGe, Eq, Ne]
};

impl Generator {
    pub(super) fn integer_type(&mut self) -> Ty {
        let bits = self.pick(&[8, 16, 32, 32, 32, 64]);
        Ty::of(if self.chance(40) { Number::Signed(bits) } else { Number::Unsigned(bits) })
    }

    pub(super) fn scalar_type(&mut self) -> Ty {
        let bits = self.pick(&[16, 32, 32, 32, 32, 32, 32, 64, 64]);
        if self.chance(30) { Ty::of(Number::Float(bits)) } else { self.integer_type() }
    }

    pub(super) fn value_type(&mut self) -> Ty {
        let lanes = if self.chance(20) { self.pick(&[2, 2, 3, 4, 4, 4, 8, 16]) } else { 1 };
        self.scalar_type().with_lanes(lanes)
    }

    pub(super) fn value(&mut self, ty: Ty, shape: Shape, depth: u32) -> Expr {
        if depth == 0 {
            return self.leaf(ty, shape);
        }
        let depth = depth - 1;
        match self.random.u8(..20) {
            0..2 => self.leaf(ty, shape),
            2..8 => {
                let loaded = self.load(ty, shape);
                self.convert(loaded, ty)
            }
            8 => {
                let [a, b] = self.values(ty, shape, depth);
                self.condition(shape, depth).choose(a, b)
            }
            9 => {
                let other = self.value_type();
                let value = self.value(other, shape, depth);
                self.convert(value, ty)
            }
            10 if ty.lanes == 1 => self.condition(shape, depth).to(Ty::INT).to(ty),
            10..13 if ty.lanes > 1 => self.vector(ty, shape, depth),
            _ if ty.is_float() => self.float_arithmetic(ty, shape, depth),
            _ => self.integer_arithmetic(ty, shape, depth),
        }
    }

    fn values<const N: usize>(&mut self, ty: Ty, shape: Shape, depth: u32) -> [Expr; N] {
        std::array::from_fn(|_| self.value(ty, shape, depth))
    }

    fn leaf(&mut self, ty: Ty, shape: Shape) -> Expr {
        let visible =
            self.scope.variables.iter().filter(|it| it.is_uniform || shape == Shape::Varying);
        let variables: Vec<_> = visible.map(|it| it.var).collect();
        let leaf = match self.random.u8(..20) {
            0..8 if !variables.is_empty() => self.pick(&variables).into(),
            0..14 => self.plain_index(shape).expr,
            14 if shape == Shape::Varying => Expr::query(Query::GlobalId, self.random.usize(..3)),
            14 => {
                let query = self.pick(&[Query::GlobalSize, Query::GlobalOffset, Query::Dimensions]);
                Expr::query(query, self.random.usize(..3))
            }
            15..17 if ty.lanes != 3 && ty.number != Number::Float(16) => {
                let value = self.constant(ty);
                self.parameter("k", ty, Input::Number(value)).into()
            }
            _ => Expr::constant(ty, self.constant(ty)),
        };
        self.convert(leaf, ty)
    }

    fn constant(&mut self, ty: Ty) -> i64 {
        match self.random.u8(..8) {
            0 if !ty.is_float() => self.random.i64(..) >> (64 - ty.bits()),
            1 if !ty.is_float() => (1_i64 << (ty.bits() - 1)).wrapping_sub(self.random.i64(0..20)),
            _ => self.random.i64(-6..20),
        }
    }

    /// Converts between any two types of numbers.
    pub(super) fn convert(&mut self, mut value: Expr, ty: Ty) -> Expr {
        let lanes = value.ty.lanes;
        if lanes > 1 && lanes != ty.lanes {
            value = self.swizzle(value, ty.lanes);
        }
        let converted = ty.with_lanes(value.ty.lanes);
        if value.ty.is_float() && !ty.is_float() {
            let low = if ty.is_signed() { -400 } else { 0 };
            value = match value.op {
                // The conversion is poison in the work-items that do not choose it.
                Operator::Variable(_) if value.ty.lanes == 1 => {
                    let fits =
                        value.clone().compare(Compare::UGe, low).and(value.clone().less(400));
                    fits.choose(value.to(converted), 7)
                }
                _ => value.binary(Binary::UMax, low).binary(Binary::UMin, 400),
            };
        }
        match value.to(converted) {
            value if converted == ty => value,
            scalar => Expr::new(Operator::Build, ty, [scalar]),
        }
    }

    fn swizzle(&mut self, vector: Expr, lanes: u32) -> Expr {
        let picks = (0..lanes).map(|_| self.random.u32(..vector.ty.lanes)).collect();
        Expr::new(Operator::Swizzle(picks), vector.ty.with_lanes(lanes), [vector])
    }

    fn vector(&mut self, ty: Ty, shape: Shape, depth: u32) -> Expr {
        match self.random.u8(..4) {
            0 if ty.lanes <= 4 => {
                let lanes = (0..ty.lanes).map(|_| self.value(ty.with_lanes(1), shape, depth));
                Expr::new(Operator::Build, ty, lanes.collect::<Vec<_>>())
            }
            1 => {
                let ([a, b], [c, d]) = (self.values(ty, shape, depth), self.values(ty, shape, 0));
                a.compare(self.pick(&COMPARISONS), b).choose(c, d)
            }
            _ => {
                let vector = self.value(ty, shape, depth);
                self.swizzle(vector, ty.lanes)
            }
        }
    }

    fn float_arithmetic(&mut self, ty: Ty, shape: Shape, depth: u32) -> Expr {
        let [a, b] = self.values(ty, shape, depth);
        match self.random.u8(..10) {
            0 => a.apply(Operator::Unary(Unary::FAbs)).apply(Operator::Unary(Unary::Sqrt)),
            1 => a.apply(Operator::Unary(self.pick(&[
                Unary::FNeg,
                Unary::Floor,
                Unary::RoundToEven,
            ]))),
            2 if ty.bits() > 16 => Expr::new(Operator::Fma, ty, [a, b, self.leaf(ty, shape)]),
            3 => a / b,
            _ => a.binary(self.pick(&[Binary::Add, Binary::Sub, Binary::Mul]), b),
        }
    }

    fn integer_arithmetic(&mut self, ty: Ty, shape: Shape, depth: u32) -> Expr {
        use Binary::*;
        let [a, b] = self.values(ty, shape, depth);
        let bits = i64::from(ty.bits());
        match self.random.u8(..20) {
            0..4 => self.divide(a, b),
            4 | 5 => a.binary(self.pick(&[Shl, LShr]), self.random.i64(0..bits)),
            6 => a.binary(self.pick(&[Shl, LShr]), b & (bits - 1)),
            7 => Expr::new(Operator::Rotate, ty, [a, b]),
            8 if ty.is_signed() => a.apply(Operator::Unary(Unary::Abs)),
            8 => a.apply(Operator::Unary(self.pick(&[Unary::CountOnes, Unary::LeadingZeros]))),
            9 if ty.lanes == 1 => a.to(Ty::UINT).apply(Operator::Scramble).to(ty),
            10 if ty.lanes != 3 && (2..=16).contains(&ty.bytes()) && bits > 8 => {
                let bytes = Expr::new(Operator::Reinterpret, Ty::UCHAR.with_lanes(ty.bytes()), [a]);
                Expr::new(Operator::Reinterpret, ty, [self.swizzle(bytes, ty.bytes())])
            }
            11..13 => a.binary(self.pick(&[UMin, UMax, UAddSat, USubSat]), b),
            _ => a.wrapping(self.pick(&[Add, Add, Sub, Mul, Mul, And, Or, Xor]), b),
        }
    }

    fn divide(&mut self, a: Expr, b: Expr) -> Expr {
        let (ty, op) = (a.ty, self.pick(&[Binary::UDiv, Binary::URem]));
        let highest = i64::MAX >> (64 - ty.bits());
        let divisor = self.pick(&[1, 2, 3, 5, 7, 10, 16, 100, -2, -7, highest, !highest]);
        match self.random.u8(..4) {
            0 => a.binary(op, divisor),
            1 if ty.lanes != 3 => {
                a.binary(op, Expr::from(self.parameter("k", ty, Input::Number(divisor))))
            }
            // The work-items that skip the division would trap in it.
            2 if ty.lanes == 1 => b.clone().compare(Compare::UGt, 0).choose(a.binary(op, b), 1),
            _ => a.binary(op, b & highest | 1),
        }
    }

    pub(super) fn condition(&mut self, shape: Shape, depth: u32) -> Expr {
        match self.random.u8(..12) {
            0..3 if depth > 0 => {
                let [a, b] = [(); 2].map(|()| self.condition(shape, depth - 1));
                match self.random.u8(..5) {
                    0 => a.and(b).apply(Operator::Not),
                    1 | 2 => a.or(b),
                    _ => a.and(b),
                }
            }
            0..6 => self.index_test(shape),
            6 => (self.value(Ty::UINT, shape, depth) & self.pick(&[1, 2, 3])).equals(0),
            _ => {
                let ty = self.scalar_type();
                let (a, b) = (self.value(ty, shape, depth), self.leaf(ty, shape));
                a.compare(self.pick(&COMPARISONS), b)
            }
        }
    }

    /// Compares `factor * id + offset` with a value that it passes. Either side may lie where its
    /// type, or a narrower one, wraps.
    pub(super) fn linear_test(&mut self, id: &Index) -> Expr {
        let ty = self.pick(&[Ty::INT, Ty::UINT, Ty::LONG, Ty::ULONG]);
        let factor = self.pick(&[1, 1, 1, -1, 2, 3, -2, 4, 1000]);
        let [wraps_at, meets_at] = [(); 2].map(|()| factor * self.random.i64(0..=id.max + 1));
        let edge = self.pick(&[0, 0, 0, 1 << 31, 1 << 32, i64::MIN]);
        let offset = edge.wrapping_sub(wraps_at);
        let limit = offset.wrapping_add(meets_at + self.random.i64(-1..=1));
        let (is_exact, op) = (edge == 0 && self.chance(70), self.pick(&COMPARISONS));
        let compared =
            if self.chance(20) { self.pick(&[Ty::LONG, Ty::ULONG, Ty::INT]) } else { ty };
        let [offset, limit] =
            [(ty, offset), (compared, limit)].map(|(ty, value)| match self.chance(70) {
                true => self.parameter("n", ty, Input::Number(value)).into(),
                false => Expr::constant(ty, value),
            });
        let scaled = id.expr.clone().to(ty) * factor;
        let sum = if is_exact { scaled + offset } else { scaled.wrapping(Binary::Add, offset) };
        sum.to(compared).compare(op, limit)
    }

    /// Compares an id, or something like one, with a bound that mostly falls within its range.
    pub(super) fn index_test(&mut self, shape: Shape) -> Expr {
        let depth = self.chance(35).into();
        let (index, op) = (self.index(shape, depth), self.pick(&COMPARISONS));
        let bound = self.number_in(0..=index.max + 1).expr;
        match self.random.u8(..12) {
            0 => index.expr.compare(op, self.plain_index(shape).expr),
            1 => bound.compare(op, index.expr),
            2 => {
                let ty = self.pick(&[Ty::UINT, Ty::UINT, Ty::UCHAR, Ty::INT]);
                (index.expr.to(ty) - self.random.i64(1..9)).compare(op, bound.to(ty))
            }
            3 => {
                let ty = self.index_ty;
                let highest = i64::MAX >> (64 - ty.bits());
                let extreme = self.pick(&[-1, highest, !highest, 1 << 31, 1 << 32]);
                index.expr.compare(op, Expr::from(self.parameter("n", ty, Input::Number(extreme))))
            }
            4 if shape == Shape::Varying => {
                let range = self.case.range;
                let within = range.global_offset[0] + self.random.u64(..=range.global_size()[0]);
                let ty = self.pick(&[Ty::INT, Ty::UINT, Ty::ULONG]);
                let bound = self.parameter("n", ty, Input::Number(within as i64));
                Expr::query(Query::GlobalId, 0).to(ty).compare(op, Expr::from(bound))
            }
            5 => self.linear_test(&index),
            _ => index.expr.compare(op, bound),
        }
    }
}
