//! Bounds the work that a module can ask for.
//!
//! A few words can name an array of millions of elements, or a long string, again and again. Each
//! step whose cost the instruction's own length does not bound pays here first.

use std::cell::Cell;

use crate::error::{Result, error};

const BASE: u64 = 1 << 24;
const FOR_EACH_WORD: u64 = 256;
/// What an instruction of the IR costs, where a byte or a copied value costs one.
const INSTRUCTION: u64 = 16;

pub struct Budget(Cell<u64>);

impl Budget {
    pub fn for_words(words: usize) -> Self {
        Self(Cell::new(BASE + FOR_EACH_WORD * words as u64))
    }

    pub fn spend(&self, cost: u64) -> Result<()> {
        let left = self.0.get().checked_sub(cost);
        self.0.set(left.ok_or_else(|| error!("the module expands to too much code or data"))?);
        Ok(())
    }

    pub fn spend_instructions(&self, count: u64) -> Result<()> {
        self.spend(count.saturating_mul(INSTRUCTION))
    }
}
