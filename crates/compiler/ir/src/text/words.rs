//! How types, operations and their modifiers are spelled.

use std::fmt;

use crate::{Binary, Cast, Compare, Flags, Ordering, Query, Scalar, Space, Ternary, Type, Unary};

pub(super) trait Word: Sized {
    fn word(self) -> &'static str;
    fn from_word(word: &str) -> Option<Self>;
}

macro_rules! words {
    ($type:ident: $($word:literal $variant:ident $({ $($fields:tt)* })?),* $(,)?) => {
        impl Word for $type {
            fn word(self) -> &'static str {
                match self { $(Self::$variant $({ $($fields)* })? => $word),* }
            }

            fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant $({ $($fields)* })?),)*
                    _ => None,
                }
            }
        }
    };
}

words! { Space:
    "private" Private, "global" Global, "constant" Constant, "local" Local, "generic" Generic,
}

words! { Unary:
    "abs" Abs, "count_ones" CountOnes, "leading_zeros" LeadingZeros,
    "trailing_zeros" TrailingZeros, "swap_bytes" SwapBytes, "reverse_bits" ReverseBits,
    "freeze" Freeze, "fneg" FNeg, "fabs" FAbs, "sqrt" Sqrt, "estimate_rsqrt" EstimateRsqrt,
    "floor" Floor, "ceil" Ceil,
    "round_to_zero" RoundToZero, "round_to_even" RoundToEven,
}

words! { Binary:
    "add" Add, "sub" Sub, "mul" Mul, "sdiv" SDiv, "udiv" UDiv, "srem" SRem, "urem" URem,
    "and" And, "or" Or, "xor" Xor, "shl" Shl, "lshr" LShr, "ashr" AShr,
    "smin" SMin, "smax" SMax, "umin" UMin, "umax" UMax,
    "sadd_sat" SAddSat, "uadd_sat" UAddSat, "ssub_sat" SSubSat, "usub_sat" USubSat,
    "fadd" FAdd, "fsub" FSub, "fmul" FMul, "fdiv" FDiv, "fmin" FMin, "fmax" FMax,
    "copysign" CopySign,
}

impl Binary {
    /// The operation that the text format spells so.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_word(name)
    }
}

words! { Ternary: "fma" Fma, "muladd" MulAdd, "funnel_left" FunnelLeft, "funnel_right" FunnelRight }

words! { Compare:
    "eq" Eq, "ne" Ne, "slt" SLt, "sle" SLe, "sgt" SGt, "sge" SGe,
    "ult" ULt, "ule" ULe, "ugt" UGt, "uge" UGe,
    "ffalse" Float { less: false, equal: false, greater: false, unordered: false },
    "folt" Float { less: true, equal: false, greater: false, unordered: false },
    "foeq" Float { less: false, equal: true, greater: false, unordered: false },
    "fole" Float { less: true, equal: true, greater: false, unordered: false },
    "fogt" Float { less: false, equal: false, greater: true, unordered: false },
    "fone" Float { less: true, equal: false, greater: true, unordered: false },
    "foge" Float { less: false, equal: true, greater: true, unordered: false },
    "ford" Float { less: true, equal: true, greater: true, unordered: false },
    "funo" Float { less: false, equal: false, greater: false, unordered: true },
    "fult" Float { less: true, equal: false, greater: false, unordered: true },
    "fueq" Float { less: false, equal: true, greater: false, unordered: true },
    "fule" Float { less: true, equal: true, greater: false, unordered: true },
    "fugt" Float { less: false, equal: false, greater: true, unordered: true },
    "fune" Float { less: true, equal: false, greater: true, unordered: true },
    "fuge" Float { less: false, equal: true, greater: true, unordered: true },
    "ftrue" Float { less: true, equal: true, greater: true, unordered: true },
}

words! { Cast:
    "trunc" Trunc, "zext" ZExt, "sext" SExt, "ftrunc" FTrunc, "fext" FExt,
    "ftos" FToS, "ftou" FToU, "stof" SToF, "utof" UToF, "bitcast" Bits,
    "ptrtoint" PtrToInt, "inttoptr" IntToPtr, "spacecast" Space,
}

words! { Ordering:
    "relaxed" Relaxed, "acquire" Acquire, "release" Release, "acquire_release" AcquireRelease,
    "sequential" Sequential,
}

words! { Query:
    "global_id" GlobalId, "local_id" LocalId, "group_id" GroupId, "global_size" GlobalSize,
    "local_size" LocalSize, "group_count" GroupCount, "global_offset" GlobalOffset,
    "dimensions" Dimensions,
    "launch" Launch, "sub_group_lane" SubGroupLane, "sub_group_id" SubGroupId,
}

pub(super) const DIMENSIONS: [&str; 3] = ["x", "y", "z"];

/// A set comes before its members, so that it is printed in their place.
pub(super) const FLAGS: [(&str, Flags); 13] = [
    ("nsw", Flags::NO_SIGNED_WRAP),
    ("nuw", Flags::NO_UNSIGNED_WRAP),
    ("nneg", Flags::NON_NEGATIVE),
    ("disjoint", Flags::DISJOINT),
    ("inbounds", Flags::IN_BOUNDS),
    ("fast", Flags::FAST_MATH),
    ("nnan", Flags::NO_NANS),
    ("ninf", Flags::NO_INFINITIES),
    ("nsz", Flags::NO_SIGNED_ZEROS),
    ("arcp", Flags::RECIPROCAL),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::APPROXIMATE),
    ("reassoc", Flags::REASSOCIATE),
];

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.scalar {
            Scalar::Int(bits) => write!(out, "i{bits}")?,
            Scalar::F16 | Scalar::F32 | Scalar::F64 => write!(out, "f{}", self.element_bits())?,
            Scalar::Ptr(space) => write!(out, "{}*", space.word())?,
        }
        if self.lanes == 1 { Ok(()) } else { write!(out, "x{}", self.lanes) }
    }
}

pub(super) fn type_from_word(word: &str) -> Option<Type> {
    let positive = |digits: &str| digits.parse().ok().filter(|&number: &u16| number > 0);
    let (element, lanes) = word.split_once('x').unwrap_or((word, "1"));
    let scalar = match element {
        "f16" => Scalar::F16,
        "f32" => Scalar::F32,
        "f64" => Scalar::F64,
        _ => match element.strip_suffix('*') {
            Some(space) => Scalar::Ptr(Space::from_word(space)?),
            None => Scalar::Int(positive(element.strip_prefix('i')?)?),
        },
    };
    Some(Type { scalar, lanes: positive(lanes)? })
}
