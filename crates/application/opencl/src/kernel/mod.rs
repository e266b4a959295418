//! Kernels.

pub mod arguments;
pub mod info;
pub mod launch;
pub mod native;

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use heddle_abi as abi;
use heddle_runtime::{self as runtime, Arguments};
use opencl_sys::*;

use crate::context::Context;
use crate::edge::*;
use crate::lock;
use crate::program::Program;

pub struct Kernel {
    inner: runtime::Kernel,
    arguments: Mutex<Arguments>,
    /// Holding it keeps the program from being built again.
    executable: Arc<runtime::Program>,
    program: Shared<Program>,
}

impl Kind for Kernel {
    const TAG: [u8; 4] = *b"kern";
    const NOUN: &str = "a kernel";
    const INVALID: cl_int = CL_INVALID_KERNEL;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this.get().program.context.handle())
    }
}

reference_counted!(kernel: Kernel, clRetainKernel, clReleaseKernel);

impl Kernel {
    fn new(
        program: Handle<Program>,
        executable: &Arc<runtime::Program>,
        arguments: Arguments,
    ) -> Shared<Self> {
        Shared::new(Self {
            inner: arguments.kernel().clone(),
            arguments: Mutex::new(arguments),
            executable: Arc::clone(executable),
            program: program.share(),
        })
    }

    #[inline]
    fn description(&self) -> &abi::Kernel {
        self.inner.description()
    }

    #[inline]
    fn argument(&self, arg_index: cl_uint) -> ClResult<&abi::Argument> {
        let abi::Kernel { name, arguments, .. } = self.description();
        arguments.get(arg_index as usize).ok_or_else(|| {
            let count = arguments.len();
            refusal!(CL_INVALID_ARG_INDEX, "arg_index is {arg_index}, but {name} takes {count}")
        })
    }
}

#[cl_entry(clCreateKernel)]
fn create(program: Handle<Program>, kernel_name: Option<&CStr>) -> ClResult<Shared<Kernel>> {
    let executable = program.executable()?;
    let Some(name) = kernel_name else { refuse!(CL_INVALID_VALUE, "kernel_name is null") };
    let is_named =
        |kernel: &&runtime::Kernel| kernel.description().name.as_bytes() == name.to_bytes();
    let Some(kernel) = executable.kernels().iter().find(is_named) else {
        refuse!(CL_INVALID_KERNEL_NAME, "program has no kernel with the kernel_name {name:?}");
    };
    Ok(Kernel::new(program, &executable, Arguments::new(kernel)))
}

#[cl_entry(clCreateKernelsInProgram)]
fn create_all(program: Handle<Program>, kernels: ListOut<cl_kernel>) -> ClResult<()> {
    let executable = program.executable()?;
    let count = executable.kernels().len();
    require!(
        kernels.capacity().is_none_or(|capacity| capacity >= count),
        CL_INVALID_VALUE,
        "num_kernels is less than the program's {count}"
    );
    let create = |kernel| Kernel::new(program, &executable, Arguments::new(kernel)).hand_over();
    kernels.put(executable.kernels().iter().map(create));
    Ok(())
}

#[cl_entry(clCloneKernel)]
fn clone(source_kernel: Handle<Kernel>) -> ClResult<Shared<Kernel>> {
    let arguments = lock(&source_kernel.arguments).clone();
    Ok(Kernel::new(source_kernel.program.handle(), &source_kernel.executable, arguments))
}
