//! A program's block of variables. Its pages are fresh, so zeros cost nothing until they are touched.

use std::ptr::NonNull;
use std::slice;

use heddle_abi::{VARIABLES_ALIGN, Variables};
use heddle_runtime::Allocation;

use crate::arch::HUGE_PAGE;
use crate::mapping::Mapping;

const _: () = assert!(VARIABLES_ALIGN <= HUGE_PAGE as u64);

struct Block(Mapping);

pub(crate) fn load(variables: &Variables) -> Option<Box<dyn Allocation>> {
    let size = usize::try_from(variables.size).ok()?;
    let block = Block(Mapping::huge(size)?);
    // SAFETY: the mapping is new, writable and at least this long.
    let bytes = unsafe { slice::from_raw_parts_mut(block.0.start(), size) };
    variables.write_first_values(bytes, block.address());
    Some(Box::new(block))
}

impl Allocation for Block {
    fn address(&self) -> u64 {
        self.0.start().expose_provenance() as u64
    }

    fn host_pointer(&self) -> Option<NonNull<u8>> {
        NonNull::new(self.0.start())
    }
}
