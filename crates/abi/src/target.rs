//! The instruction sets that native code is generated for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Target {
    /// x86-64-v2.
    Sse42,
    /// x86-64-v3.
    Avx2,
    /// x86-64-v4.
    Avx512,
}

impl Target {
    pub const ALL: [Self; 3] = [Self::Sse42, Self::Avx2, Self::Avx512];
    /// What [`Self::named`] takes, for an error message.
    pub const NAMES: &str = "sse4.2, avx2 or avx512";

    pub fn name(self) -> &'static str {
        match self {
            Self::Sse42 => "sse4.2",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.name() == name)
    }

    pub fn vector_bytes(self) -> u32 {
        match self {
            Self::Sse42 => 16,
            Self::Avx2 => 32,
            Self::Avx512 => 64,
        }
    }

    /// Whether any instruction can leave lanes alone at no cost, as a register of bits says.
    pub fn has_mask_registers(self) -> bool {
        self == Self::Avx512
    }

    pub fn vector_registers(self) -> u32 {
        match self {
            Self::Sse42 | Self::Avx2 => 16,
            Self::Avx512 => 32,
        }
    }
}
