//! Turns a kernel for one work-item into native-shaped code for a range of work-groups.
//!
//! There are two lowerings. `vectorize` runs many work-items at once, one a lane. `serial` runs one
//! at a time and handles any kernel, so it takes those that `obstacle` turns away.

#![forbid(unsafe_code)]

mod analysis;
mod check;
mod collective;
mod cost;
#[cfg(test)]
mod file_tests;
mod frame;
mod interval;
mod nested;
mod obstacle;
mod passes;
mod realign;
mod rewrite;
mod scalar;
mod serial;
mod team;
mod vectorize;
mod widen;

use heddle_abi::{ArgumentKind, Checks, Kernel, Lowering, Needs, Rivals, Target, Variant};
use heddle_ir::{FunctionId, Location, Module, Value};

use analysis::effects::{Effects, has_shared_atomics};
use analysis::waiting::may_poll;
use passes::fuse_fences::fuse_fences;
use vectorize::{Vectorized, vectorize};

/// The kernel to lower, and what may be assumed about its launches.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// A graph of blocks with one parameter for each of the description's arguments.
    pub kernel: FunctionId,
    pub description: &'a Kernel,
    pub variant: &'a Variant,
    pub target: Target,
    /// Whether an offset from one buffer may lead into another.
    pub crosses_objects: bool,
}

impl Job<'_> {
    /// Of the values that stand for the kernel's `arguments`, those that may overlap each other.
    fn overlapping(&self, arguments: &[Value]) -> Vec<Value> {
        let may_overlap = |kind| {
            matches!(kind, ArgumentKind::GlobalPointer | ArgumentKind::ConstantPointer)
                && !self.variant.disjoint_buffers
        };
        let pairs = self.description.arguments.iter().zip(arguments);
        pairs.filter_map(|(argument, &value)| may_overlap(argument.kind).then_some(value)).collect()
    }
}

pub struct Lowered {
    pub module: Module,
    /// A function of the type [`heddle_abi::Entry`].
    pub entry: FunctionId,
    /// A function that LLVM is to inline into the entry. It counts only with `has_scalar_loops`.
    pub inlined: Option<FunctionId>,
    pub needs: Needs,
    /// Whether most of the time goes to loops of one work-item, which LLVM's own passes improve.
    pub has_scalar_loops: bool,
    pub remarks: Vec<Remark>,
    pub checks: Option<Checks>,
    pub rivals: Rivals,
}

/// A choice that affects speed, and its reason, for the kernel's author.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub location: Location,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "the function `{0}` has a barrier or a sub-group operation but cannot be inlined, as it is recursive"
    )]
    BarrierInCallee(String),
}

pub fn lower(module: Module, job: &Job) -> Result<Lowered, Error> {
    let (may_poll, may_contend) = (may_poll(&module, job.kernel), has_shared_atomics(&module));
    let mut lowered = best_lowering(module, job)?;
    for function in lowered.module.functions.values_mut() {
        function.layout.clone().into_iter().for_each(|block| fuse_fences(function, block));
    }
    lowered.needs = Needs { may_poll, may_contend, ..lowered.needs };
    Ok(lowered)
}

fn best_lowering(mut module: Module, job: &Job) -> Result<Lowered, Error> {
    let is_checked = job.variant.lowering == Lowering::Checked;
    let checks = is_checked.then(|| check::insert_checks(&mut module, job));
    realign::realign_variables(&mut module);
    if is_checked || job.variant.lowering == Lowering::Serial {
        return Ok(Lowered { checks, ..serial::lower(module, job)? });
    }
    let effects = Effects::of_module(&module);
    let kernel = obstacle::nest_kernel(&module, job, &effects);
    match kernel.and_then(|kernel| vectorize(&kernel, &module, job, &effects)) {
        Ok(Vectorized { entry, needs, has_scalar_loops, remarks, rivals }) => {
            module.functions[job.kernel] = entry;
            Ok(Lowered {
                module,
                entry: job.kernel,
                inlined: None,
                needs,
                has_scalar_loops,
                remarks,
                checks: None,
                rivals,
            })
        }
        Err(remark) => Ok(Lowered { remarks: vec![remark], ..serial::lower(module, job)? }),
    }
}
