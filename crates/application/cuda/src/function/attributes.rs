//! What a function or a library's kernel says of itself, and what the application can change.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use super::{Entry, Function};
use crate::device::{
    CAPABILITY, MAX_SHARED_BYTES, UNIT_REGISTERS, UNIT_THREADS, USUAL_SHARED_BYTES,
};
use crate::edge::sys::CUfunction_attribute::*;
use crate::edge::*;

const UNSET: i32 = i32::MIN;
/// The carve-out of a function that has no wish.
const ANY_SHARE: i32 = -1;

pub struct Tuning {
    /// A function has the values of its library's kernel, until it is given its own.
    inherited: Option<Arc<Tuning>>,
    max_dynamic_bytes: AtomicI32,
    carve_out: AtomicI32,
}

impl Tuning {
    pub fn new(inherited: Option<Arc<Self>>) -> Self {
        Self { inherited, max_dynamic_bytes: UNSET.into(), carve_out: UNSET.into() }
    }

    #[inline]
    fn chosen(&self, field: fn(&Self) -> &AtomicI32) -> Option<i32> {
        let own = Some(field(self).load(Relaxed)).filter(|&value| value != UNSET);
        own.or_else(|| self.inherited.as_ref()?.chosen(field))
    }

    #[inline]
    pub(super) fn max_dynamic_bytes(&self, entry: &Entry) -> u32 {
        let usual = USUAL_SHARED_BYTES.saturating_sub(entry.static_shared_bytes());
        self.chosen(|it| &it.max_dynamic_bytes).map_or(usual, i32::cast_unsigned)
    }

    pub fn attribute(&self, entry: &Entry, attribute: u32) -> CuResult<i32> {
        require!(
            attribute < CU_FUNC_ATTRIBUTE_MAX as u32,
            "a function has no attribute {attribute}"
        );
        let value = by_number!(attribute, {
            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => entry.max_block_threads(),
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => entry.static_shared_bytes(),
            CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => entry.description().private_bytes as u32,
            // With this many, registers never limit occupancy.
            CU_FUNC_ATTRIBUTE_NUM_REGS => UNIT_REGISTERS / UNIT_THREADS,
            CU_FUNC_ATTRIBUTE_PTX_VERSION
                | CU_FUNC_ATTRIBUTE_BINARY_VERSION => 10 * CAPABILITY[0] + CAPABILITY[1],
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => self.max_dynamic_bytes(entry),
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT =>
                return Ok(self.chosen(|it| &it.carve_out).unwrap_or(ANY_SHARE)),
            // Constants live with the other variables, and there are no clusters.
        } else 0);
        Ok(value.cast_signed())
    }

    pub fn set_attribute(&self, entry: &Entry, attribute: u32, value: i32) -> CuResult<()> {
        let room = MAX_SHARED_BYTES.saturating_sub(entry.static_shared_bytes()).cast_signed();
        let (field, range) = by_number!(attribute, {
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => (&self.max_dynamic_bytes, 0..=room),
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT =>
                (&self.carve_out, ANY_SHARE..=100),
        } else refuse!(CUDA_ERROR_INVALID_VALUE, "attribute {attribute} cannot be set"));
        require!(range.contains(&value), "the value is {value}, and must be in {range:?}");
        field.store(value, Relaxed);
        Ok(())
    }
}

#[cu_entry(cuFuncGetAttribute)]
fn attribute(value: Out<i32>, attribute: u32, function: Handle<Function>) -> CuResult<()> {
    let function = Function::usable(function)?;
    value.put(function.tuning.attribute(&function.entry, attribute)?)
}

#[cu_entry(cuFuncSetAttribute)]
fn set_attribute(function: Handle<Function>, attribute: u32, value: i32) -> CuResult<()> {
    let function = Function::usable(function)?;
    function.tuning.set_attribute(&function.entry, attribute, value)
}
