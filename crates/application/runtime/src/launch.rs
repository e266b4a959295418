//! A kernel's range, and the command that runs it.

use std::any::Any;
use std::sync::Arc;

use heddle_abi::NARROW_ID_LIMIT;
use smallvec::SmallVec;

use crate::check::Extent;
use crate::{ArgumentBlock, Memory};

/// The work-items of a launch. Unused dimensions have offset 0 and sizes 1. No size is 0, and a
/// local size divides the global one unless the kernel allows partial groups.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    /// `None` means the size that the kernel requires, or else the device's choice.
    pub local: Option<[u64; 3]>,
}

impl Grid {
    /// What [`Variant::narrow_ids`](heddle_abi::Variant::narrow_ids) says.
    pub fn has_narrow_ids(&self) -> bool {
        (0..3).all(|axis| self.offset[axis].saturating_add(self.global[axis]) <= NARROW_ID_LIMIT)
    }
}

/// A kernel's native code with a snapshot of its arguments, from [`Arguments`](crate::Arguments).
pub struct Launch {
    pub(crate) code: Arc<dyn Any + Send + Sync>,
    pub(crate) dimensions: u32,
    pub(crate) offset: [u64; 3],
    pub(crate) global: [u64; 3],
    pub(crate) local: [u64; 3],
    pub(crate) local_bytes: u64,
    pub(crate) variables: u64,
    pub(crate) block: ArgumentBlock,
    pub(crate) memories: SmallVec<[Memory; 4]>,
    /// A bit for each of the first `memories` that roams and is not written.
    pub(crate) only_read: u64,
    pub(crate) details: Option<Box<Details>>,
    /// Earlier launches say nothing about how long this one takes, so enqueuing must not run it.
    pub is_unpredictable: bool,
}

/// What checks and traces need to know of a launch.
pub struct Details {
    pub kernel: Arc<heddle_abi::Kernel>,
    /// For each argument, the memory that it leads to. Local memory counts from its own start.
    pub extents: Vec<Option<Extent>>,
    /// The program's, in the order of their addresses.
    pub variables: Arc<[(String, Extent)]>,
    pub is_cuda: bool,
}

impl Launch {
    /// Are there only under checks or a trace.
    pub fn details(&self) -> Option<&Details> {
        self.details.as_deref()
    }

    /// What the device's [`prepare`](crate::DeviceKernel::prepare) returned.
    pub fn code(&self) -> &(dyn Any + Send + Sync) {
        &*self.code
    }

    pub fn dimensions(&self) -> u32 {
        self.dimensions
    }

    pub fn offset(&self) -> [u64; 3] {
        self.offset
    }

    /// The product of the three fits in a `u64`.
    pub fn global(&self) -> [u64; 3] {
        self.global
    }

    pub fn local(&self) -> [u64; 3] {
        self.local
    }

    /// The local memory that the arguments ask for, with padding.
    pub fn local_bytes(&self) -> u64 {
        self.local_bytes
    }

    /// The address of the program's variables, or 0.
    pub fn variables(&self) -> u64 {
        self.variables
    }

    /// The argument block, not yet aligned.
    pub fn arguments(&self) -> &[u8] {
        &self.block
    }

    /// The memory that the arguments name, and the program's variables.
    pub fn memories(&self) -> &[Memory] {
        &self.memories
    }
}
