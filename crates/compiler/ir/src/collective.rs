//! What the work-items of a sub-group, its *lanes*, do together.

use crate::{Binary, Scalar, Type, integer};

/// The last argument of each is `members: i64`, which says who takes part:
///
/// - [`Self::WHOEVER_IS_HERE`]: the lanes that come to the instruction together.
/// - [`Self::EVERY_LANE`]: all lanes that have not returned, which must come to this instruction.
/// - Otherwise a bit for each lane. The instruction waits until those of them that have not
///   returned are at one of its kind with the same members, wherever that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collective {
    /// `value, lane: i32, members` gives that lane's value, counting modulo the sub-group's size.
    /// A lane that takes no part gives an arbitrary value.
    Shuffle,
    /// `vote, members` gives an `i64` with a bit for each lane that votes true.
    Ballot,
    /// `value, members`, folded over each aligned cluster of this many lanes. The order is fixed:
    /// the second half of a cluster is folded onto the first until one lane is left. All lanes of
    /// a cluster give the same `members`.
    Reduce(Binary, u8),
    /// `value, members`, folded over the lanes before this one. All lanes give the same `members`.
    Scan(Binary),
    /// `members`. Orders their accesses to memory.
    Barrier,
}

impl Collective {
    pub const WHOEVER_IS_HERE: i64 = 0;
    pub const EVERY_LANE: i64 = -1;
    /// A cluster that holds a sub-group of any size.
    pub const WHOLE: u8 = 64;
}

impl Binary {
    /// The bits of the operand that changes nothing, if the operation can fold values of `ty`.
    pub fn identity(self, ty: Type) -> Option<u128> {
        use Binary::*;
        let sign = 1_u128.checked_shl(ty.element_bits() - 1)?;
        let (one, infinity) = match ty.scalar {
            Scalar::F16 => (0x3c00, 0x7c00),
            Scalar::F32 => (1_f32.to_bits().into(), f32::INFINITY.to_bits().into()),
            _ => (1_f64.to_bits().into(), f64::INFINITY.to_bits().into()),
        };
        match self {
            FAdd if ty.is_float() => Some(0),
            FMul if ty.is_float() => Some(one),
            FMin if ty.is_float() => Some(infinity),
            FMax if ty.is_float() => Some(sign | infinity),
            _ if !ty.is_int() => None,
            Add | Or | Xor | UMax => Some(0),
            Mul => Some(1),
            And | UMin => Some(integer::truncate(u128::MAX, ty.element_bits())),
            SMax => Some(sign),
            SMin => Some(sign - 1),
            _ => None,
        }
    }
}
