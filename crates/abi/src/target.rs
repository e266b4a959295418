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
