//! Turns a kernel for one work-item into native-shaped code for a range of work-groups.
//!
//! There are two lowerings. [`serial`] runs one work-item at a time and handles any kernel.

#![forbid(unsafe_code)]

mod frame;
mod rewrite;
mod serial;

use heddle_abi::{Kernel, Needs, Target, Variant};
use heddle_ir::{FunctionId, Location, Module};

/// The kernel to lower, and what may be assumed about its launches.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// A graph of blocks with one parameter for each of the description's arguments.
    pub kernel: FunctionId,
    pub description: &'a Kernel,
    pub variant: &'a Variant,
    pub target: Target,
}

pub struct Lowered {
    pub module: Module,
    /// A function of the type [`heddle_abi::Entry`].
    pub entry: FunctionId,
    pub needs: Needs,
    pub remarks: Vec<Remark>,
}

/// A choice that affects speed, and its reason, for the kernel's author.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub location: Location,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the function `{0}` has a barrier but cannot be inlined, as it is recursive")]
    BarrierInCallee(String),
}

pub fn lower(module: Module, job: &Job) -> Result<Lowered, Error> {
    serial::lower(module, job)
}
