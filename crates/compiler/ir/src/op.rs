//! What instructions do. Arithmetic works lane by lane and means what it does in LLVM, except
//! where a comment here says otherwise.

use crate::{Block, Collective, FunctionId, GlobalId, Slot};

/// Each comment gives the arguments, and the results where they are not evident.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Unary(Unary),
    Binary(Binary),
    Ternary(Ternary),
    Compare(Compare),
    /// To the type of the result.
    Cast(Cast),
    /// `condition, if_true, if_false`. The condition is a scalar or has the lanes of the result.
    Select,
    /// `pointer, bytes: i64`, with equal numbers of lanes.
    PtrAdd,

    /// `scalar`, in every lane.
    Splat,
    /// One scalar for each lane.
    Build,
    /// `vector, index`. An index out of range gives an arbitrary value.
    Extract,
    /// `vector, scalar, index`.
    Insert,
    /// `a, b`, vectors of one type. Picks at least two lanes from their concatenation.
    Shuffle(Box<[u16]>),
    /// `vector` of integers, folded to a scalar by an associative and commutative operation.
    Reduce(Binary),

    SlotAddress(Slot),
    GlobalAddress(GlobalId),
    FunctionAddress(FunctionId),

    /// `pointer`.
    Load(Access),
    /// `pointer, value`.
    Store(Access),
    /// `pointer, mask`. Lanes that are off touch no memory and get arbitrary values.
    MaskedLoad(Access),
    /// `pointer, value, mask`.
    MaskedStore(Access),
    /// `pointers, mask`.
    Gather(Access),
    /// `pointers, value, mask`. Lanes store in rising order.
    Scatter(Access),
    /// `pointer, value` gives the old value.
    Atomic(Atomic, Access),
    /// `pointer, expected, new` gives the old value and whether it was replaced.
    CompareExchange(Access),
    /// Orders this thread's accesses as other threads see them.
    Fence(Ordering),
    /// `to, from, bytes: i64`. The two may overlap. The alignment holds for both.
    MemCopy(Access),
    /// `to, byte: i8, bytes: i64`.
    MemSet(Access),
    /// `pointer`, which need not be valid.
    Prefetch,

    Call(FunctionId),
    /// `function, arguments...`.
    CallIndirect,

    /// Gives an `i64` for one of the three dimensions.
    Query(Query, u8),
    /// Waits for every work-item of the group that has not returned.
    Barrier,
    Collective(Collective),
    /// `format, values` gives an `i32`; see `heddle_abi::Print`.
    Print,

    /// `condition`. Both blocks have no parameters and end in `Yield` of the results.
    If {
        then: Block,
        otherwise: Block,
        hint: Hint,
    },
    /// The first values of the body's parameters. The body ends in `Repeat`.
    Loop(Block),
    /// Three starts and three exclusive ends, all `i32`. Runs the body, whose parameters are the
    /// three coordinates, once for each point of the box, in any order or in lock step. The body
    /// ends in an empty `Yield`.
    ForItems(Block),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Wraps for the most negative value.
    Abs,
    CountOnes,
    /// Defined for zero.
    LeadingZeros,
    /// Defined for zero.
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    Freeze,
    FNeg,
    FAbs,
    Sqrt,
    /// `1 / sqrt(x)` to 14 bits, for `f32`. Only AVX-512 has it.
    EstimateRsqrt,
    Floor,
    Ceil,
    RoundToZero,
    RoundToEven,
}

/// Integer division never traps: where it has no answer, its result is arbitrary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
    SAddSat,
    UAddSat,
    SSubSat,
    USubSat,
    FAdd,
    FSub,
    FMul,
    FDiv,
    /// Gives the other operand if one is a NaN.
    FMin,
    /// Gives the other operand if one is a NaN.
    FMax,
    CopySign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ternary {
    Fma,
    /// Fused exactly when the target has the instruction, so that width never changes a result.
    MulAdd,
    FunnelLeft,
    FunnelRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    SLt,
    SLe,
    SGt,
    SGe,
    ULt,
    ULe,
    UGt,
    UGe,
    /// True for each of the four relations that is set.
    Float {
        less: bool,
        equal: bool,
        greater: bool,
        unordered: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    FTrunc,
    FExt,
    FToS,
    FToU,
    SToF,
    UToF,
    /// Between types of one size that are not pointers. Lane 0 has the lowest bits.
    Bits,
    PtrToInt,
    IntToPtr,
    /// Between pointers into different spaces.
    Space,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Exchange,
    /// Stores `old op value`.
    Update(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
    /// The same in every dimension, as are those that follow.
    Dimensions,
    /// The address of the `heddle_abi::Launch`.
    Launch,
    /// The work-item's place in its sub-group.
    SubGroupLane,
    SubGroupId,
}

/// Which way a condition is expected to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Hint {
    #[default]
    None,
    Likely,
    Unlikely,
}

impl Hint {
    /// The hint for a branch whose sides are taken in this proportion.
    pub fn from_weights(taken: u64, not_taken: u64) -> Self {
        const LOPSIDED: u64 = 16;
        match (taken > not_taken * LOPSIDED, not_taken > taken * LOPSIDED) {
            (true, _) => Self::Likely,
            (_, true) => Self::Unlikely,
            _ => Self::None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: u32,
    pub volatile: bool,
    /// Set for every atomic access.
    pub ordering: Option<Ordering>,
    /// Accesses of two different classes never overlap.
    pub class: Option<AliasClass>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AliasClass(pub u32);

impl Access {
    pub const fn aligned(align: u32) -> Self {
        Self { align, volatile: false, ordering: None, class: None }
    }

    /// Whether the access may be split, merged or repeated.
    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering.is_none()
    }
}

/// Promises about an instruction's operands. Breaking one makes the result poison, as in LLVM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const NO_SIGNED_WRAP: Self = Self(1);
    pub const NO_UNSIGNED_WRAP: Self = Self(1 << 1);
    /// The operand of a `ZExt` or `UToF` is not negative.
    pub const NON_NEGATIVE: Self = Self(1 << 2);
    /// The operands of an `Or` share no bit.
    pub const DISJOINT: Self = Self(1 << 3);
    /// A `PtrAdd` stays inside its object.
    pub const IN_BOUNDS: Self = Self(1 << 4);
    pub const NO_NANS: Self = Self(1 << 5);
    pub const NO_INFINITIES: Self = Self(1 << 6);
    pub const NO_SIGNED_ZEROS: Self = Self(1 << 7);
    pub const RECIPROCAL: Self = Self(1 << 8);
    pub const CONTRACT: Self = Self(1 << 9);
    pub const APPROXIMATE: Self = Self(1 << 10);
    pub const REASSOCIATE: Self = Self(1 << 11);
    pub const NO_WRAP: Self = Self(Self::NO_SIGNED_WRAP.0 | Self::NO_UNSIGNED_WRAP.0);
    pub const FAST_MATH: Self = Self(0x7f << 5);

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Flags {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Op {
    /// Whether the results depend on the arguments and the work-item alone, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Unary(_)
                | Binary(_)
                | Ternary(_)
                | Compare(_)
                | Cast(_)
                | Select
                | PtrAdd
                | Splat
                | Build
                | Extract
                | Insert
                | Shuffle(_)
                | Reduce(_)
                | SlotAddress(_)
                | GlobalAddress(_)
                | FunctionAddress(_)
                | Query(..)
        )
    }

    /// Whether this only reads memory, and may be dropped if its result is unused.
    pub fn is_plain_read(&self) -> bool {
        matches!(self, Self::Load(a) | Self::MaskedLoad(a) | Self::Gather(a) if a.is_plain())
    }

    pub fn access(&self) -> Option<Access> {
        use Op::*;
        match *self {
            Load(a)
            | Store(a)
            | MaskedLoad(a)
            | MaskedStore(a)
            | Gather(a)
            | Scatter(a)
            | Atomic(_, a)
            | CompareExchange(a)
            | MemCopy(a)
            | MemSet(a) => Some(a),
            _ => None,
        }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        use Op::*;
        match self {
            Load(a)
            | Store(a)
            | MaskedLoad(a)
            | MaskedStore(a)
            | Gather(a)
            | Scatter(a)
            | Atomic(_, a)
            | CompareExchange(a)
            | MemCopy(a)
            | MemSet(a) => Some(a),
            _ => None,
        }
    }

    /// The nested blocks, in order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        let blocks = match *self {
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Loop(body) | Self::ForItems(body) => [Some(body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// The same operation over other nested blocks.
    pub fn map_blocks(&self, mut map: impl FnMut(Block) -> Block) -> Self {
        match *self {
            Self::If { then, otherwise, hint } => {
                Self::If { then: map(then), otherwise: map(otherwise), hint }
            }
            Self::Loop(body) => Self::Loop(map(body)),
            Self::ForItems(body) => Self::ForItems(map(body)),
            _ => self.clone(),
        }
    }
}

impl Compare {
    pub const UNORDERED: Self = Self::float("?");

    /// The comparison of floats that holds for each of `signs`: `<`, `=`, `>`, and `?` for unordered.
    pub const fn float(signs: &str) -> Self {
        let [mut less, mut equal, mut greater, mut unordered] = [false; 4];
        let mut signs = signs.as_bytes();
        while let [sign, rest @ ..] = signs {
            match sign {
                b'<' => less = true,
                b'=' => equal = true,
                b'>' => greater = true,
                b'?' => unordered = true,
                _ => panic!("not the sign of a relation"),
            }
            signs = rest;
        }
        Self::Float { less, equal, greater, unordered }
    }

    /// The comparison that is true exactly when this one is false.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::SLt => Self::SGe,
            Self::SLe => Self::SGt,
            Self::SGt => Self::SLe,
            Self::SGe => Self::SLt,
            Self::ULt => Self::UGe,
            Self::ULe => Self::UGt,
            Self::UGt => Self::ULe,
            Self::UGe => Self::ULt,
            Self::Float { less, equal, greater, unordered } => {
                Self::Float { less: !less, equal: !equal, greater: !greater, unordered: !unordered }
            }
        }
    }

    /// The same comparison with its operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::SLt => Self::SGt,
            Self::SLe => Self::SGe,
            Self::SGt => Self::SLt,
            Self::SGe => Self::SLe,
            Self::ULt => Self::UGt,
            Self::ULe => Self::UGe,
            Self::UGt => Self::ULt,
            Self::UGe => Self::ULe,
            Self::Float { less, equal, greater, unordered } => {
                Self::Float { less: greater, equal, greater: less, unordered }
            }
        }
    }
}
