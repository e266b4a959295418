//! The variables that last as long as a loaded program, and that all its kernels share.

use serde::{Deserialize, Serialize};

use crate::Bytes;

/// The alignment of the block, and so the greatest that a variable may have.
pub const VARIABLES_ALIGN: u64 = 1 << 16;

/// One block of memory, which starts as zeros wherever nothing here says otherwise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variables {
    /// 0 if the program has no variables.
    pub size: u64,
    pub list: Vec<Variable>,
    /// The offset of a `u64` word, and the offset whose address is added to that word.
    pub addresses: Vec<(u64, u64)>,
}

impl Variables {
    /// `block` holds zeros, and kernels will see it at `address`.
    pub fn write_first_values(&self, block: &mut [u8], address: u64) {
        for variable in &self.list {
            block[variable.offset as usize..][..variable.bytes.len()]
                .copy_from_slice(&variable.bytes);
        }
        for &(at, target) in &self.addresses {
            let word = block[at as usize..].first_chunk_mut().expect("a word is inside the block");
            *word = u64::from_ne_bytes(*word).wrapping_add(address + target).to_ne_bytes();
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    /// The first bytes of its first value.
    pub bytes: Bytes,
}
