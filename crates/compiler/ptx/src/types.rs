//! PTX's types and state spaces.

use std::fmt;

use heddle_ir as ir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Pred,
    B8,
    B16,
    B32,
    B64,
    B128,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    U16x2,
    S16x2,
    F16,
    F16x2,
    BF16,
    BF16x2,
    TF32,
    F32,
    F64,
}

impl Type {
    const NAMES: [(&str, Self); 23] = [
        ("b32", Self::B32),
        ("b64", Self::B64),
        ("f32", Self::F32),
        ("s32", Self::S32),
        ("s64", Self::S64),
        ("u32", Self::U32),
        ("u64", Self::U64),
        ("f64", Self::F64),
        ("pred", Self::Pred),
        ("b8", Self::B8),
        ("b16", Self::B16),
        ("b128", Self::B128),
        ("u8", Self::U8),
        ("u16", Self::U16),
        ("s8", Self::S8),
        ("s16", Self::S16),
        ("u16x2", Self::U16x2),
        ("s16x2", Self::S16x2),
        ("f16", Self::F16),
        ("f16x2", Self::F16x2),
        ("bf16", Self::BF16),
        ("bf16x2", Self::BF16x2),
        ("tf32", Self::TF32),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub fn bits(self) -> u32 {
        use Type::*;
        match self {
            Pred => 1,
            B8 | U8 | S8 => 8,
            B16 | U16 | S16 | F16 | BF16 => 16,
            B32 | U32 | S32 | U16x2 | S16x2 | F16x2 | BF16x2 | TF32 | F32 => 32,
            B64 | U64 | S64 | F64 => 64,
            B128 => 128,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64 | Self::S16x2)
    }

    pub fn is_float(self) -> bool {
        use Type::*;
        matches!(self, F16 | F16x2 | BF16 | BF16x2 | TF32 | F32 | F64)
    }

    /// Packed types and the narrow floats are held as their bits.
    pub fn ir(self) -> ir::Type {
        match self {
            Self::F32 => ir::Type::F32,
            Self::F64 => ir::Type::F64,
            _ => ir::Type::int(self.bits()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut names = Self::NAMES.iter().filter(|entry| entry.1 == *self);
        names.try_for_each(|(name, _)| write!(f, ".{name}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateSpace {
    Reg,
    Param,
    Local,
    Shared,
    Const,
    Global,
}

impl StateSpace {
    /// As instructions spell them. Every block is a cluster of its own.
    pub const ADDRESSABLE: &[(&str, Self)] = &[
        ("global", Self::Global),
        ("shared", Self::Shared),
        ("param", Self::Param),
        ("local", Self::Local),
        ("const", Self::Const),
        ("shared::cta", Self::Shared),
        ("shared::cluster", Self::Shared),
        ("param::entry", Self::Param),
        ("param::func", Self::Param),
    ];

    pub fn named(name: &str) -> Option<Self> {
        let mut spaces = Self::ADDRESSABLE.iter().chain(&[("reg", Self::Reg)]);
        spaces.find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The host may write to constant memory, so it is global memory like any other.
    pub fn ir(self) -> ir::Space {
        match self {
            Self::Reg | Self::Param | Self::Local => ir::Space::Private,
            Self::Shared => ir::Space::Local,
            Self::Const | Self::Global => ir::Space::Global,
        }
    }
}
