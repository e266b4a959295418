//! Builds expressions. Each operation takes the sign, or the floating-point form, of its type.

use std::ops;

use heddle_ir::{Binary, Compare, Query};

use crate::syntax::{Expr, Operator, Ty, Var};

impl From<Var> for Expr {
    fn from(var: Var) -> Self {
        Self::new(Operator::Variable(var), var.ty, [])
    }
}

impl Expr {
    pub fn new(op: Operator, ty: Ty, args: impl Into<Vec<Self>>) -> Self {
        Self { op, ty, args: args.into() }
    }

    pub fn constant(ty: Ty, value: i64) -> Self {
        Self::new(Operator::Constant(value), ty, [])
    }

    pub fn query(query: Query, axis: usize) -> Self {
        Self::new(Operator::Query(query, axis as u8), Ty::ULONG, [])
    }

    /// This expression and all within it.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.args.iter().flat_map(Self::all)).collect()
    }

    /// Applies an operator that keeps the type.
    pub fn apply(self, op: Operator) -> Self {
        Self::new(op, self.ty, [self])
    }

    /// Takes the unsigned form of `op`.
    pub fn binary(self, op: Binary, other: impl Operand) -> Self {
        use Binary::*;
        let (signed, float) = match op {
            Add => (Add, FAdd),
            Sub => (Sub, FSub),
            Mul => (Mul, FMul),
            UDiv => (SDiv, FDiv),
            UMin => (SMin, FMin),
            UMax => (SMax, FMax),
            URem => (SRem, op),
            LShr => (AShr, op),
            UAddSat => (SAddSat, op),
            USubSat => (SSubSat, op),
            _ => (op, op),
        };
        let ty = self.ty;
        let op = match () {
            () if ty.is_float() => float,
            () if ty.is_signed() => signed,
            () => op,
        };
        Self::new(Operator::Binary(op), ty, [self, other.beside(ty)])
    }

    /// Like [`Self::binary`], but defined where it overflows.
    pub fn wrapping(self, op: Binary, other: Self) -> Self {
        let ty = self.ty;
        if !ty.must_not_wrap() || !matches!(op, Binary::Add | Binary::Sub | Binary::Mul) {
            return self.binary(op, other);
        }
        self.to(ty.unsigned()).binary(op, other.to(ty.unsigned())).to(ty)
    }

    /// Takes the unsigned form of `op`.
    pub fn compare(self, op: Compare, other: impl Operand) -> Self {
        let (signed, [less, equal, greater]) = match op {
            Compare::ULt => (Compare::SLt, [true, false, false]),
            Compare::ULe => (Compare::SLe, [true, true, false]),
            Compare::UGt => (Compare::SGt, [false, false, true]),
            Compare::UGe => (Compare::SGe, [false, true, true]),
            Compare::Ne => (op, [true, false, true]),
            _ => (op, [false, true, false]),
        };
        let ty = self.ty;
        let op = match () {
            () if ty.space.is_some() => op,
            () if ty.is_float() => {
                Compare::Float { less, equal, greater, unordered: op == Compare::Ne }
            }
            () if ty.is_signed() => signed,
            () => op,
        };
        let lanes = if ty.space.is_some() { 1 } else { ty.lanes };
        Self::new(Operator::Compare(op), Ty::BOOL.with_lanes(lanes), [self, other.beside(ty)])
    }

    pub fn less(self, other: impl Operand) -> Self {
        self.compare(Compare::ULt, other)
    }

    pub fn equals(self, other: impl Operand) -> Self {
        self.compare(Compare::Eq, other)
    }

    pub fn and(self, other: Self) -> Self {
        Self::new(Operator::And, Ty::BOOL, [self, other])
    }

    pub fn or(self, other: Self) -> Self {
        Self::new(Operator::Or, Ty::BOOL, [self, other])
    }

    pub fn choose(self, if_true: Self, if_false: impl Operand) -> Self {
        let ty = if_true.ty;
        Self::new(Operator::Choose, ty, [self, if_true, if_false.beside(ty)])
    }

    /// Converts to a type with the same lanes, or casts a pointer.
    pub fn to(self, ty: Ty) -> Self {
        if self.ty == ty { self } else { Self::new(Operator::Convert, ty, [self]) }
    }

    /// The pointer cast to one to `pointee`.
    pub fn viewing(self, pointee: Ty) -> Self {
        let space = self.ty.space;
        self.to(Ty { space, ..pointee })
    }

    pub fn offset(self, index: Self) -> Self {
        Self::new(Operator::Offset, self.ty, [self, index])
    }

    pub fn load(self) -> Self {
        Self::new(Operator::Load, self.ty.pointee(), [self])
    }

    /// `self[index]`.
    pub fn at(self, index: Self) -> Self {
        self.offset(index).load()
    }
}

/// An expression, or a number that takes the type of the other operand.
pub trait Operand {
    fn beside(self, ty: Ty) -> Expr;
}

impl Operand for Expr {
    fn beside(self, _: Ty) -> Expr {
        self
    }
}

impl Operand for &Expr {
    fn beside(self, _: Ty) -> Expr {
        self.clone()
    }
}

impl Operand for i64 {
    fn beside(self, ty: Ty) -> Expr {
        Expr::constant(ty, self)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<T: Operand> ops::$name<T> for Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                self.binary(Binary::$op, other)
            }
        }

        impl<T: Operand> ops::$name<T> for &Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                self.clone().binary(Binary::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div UDiv, Rem rem URem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr LShr
}
