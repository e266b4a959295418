//! Kernels.

pub mod arguments;
pub mod info;
pub mod launch;
pub mod native;
pub mod pointers;
pub mod sub_groups;

use std::ffi::CStr;
use std::ptr;
use std::sync::Mutex;

use heddle_abi as abi;
use heddle_runtime::{self as runtime, Arguments};
use opencl_sys::*;

use crate::context::Context;
use crate::device::Device;
use crate::edge::*;
use crate::lock;
use crate::program::{Executables, Program};

pub struct Kernel {
    /// One from each of the executables. All take the same arguments.
    builds: Box<[runtime::Kernel]>,
    pub arguments: Mutex<Arguments>,
    executables: Executables,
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
    /// `first` is the kernel in the first of `executables`.
    fn new(
        program: Handle<Program>,
        executables: &Executables,
        first: &runtime::Kernel,
    ) -> ClResult<Shared<Self>> {
        let name = &first.description().name;
        let shape = |kernel: &runtime::Kernel| {
            let arguments = kernel.description().arguments.iter();
            Vec::from_iter(
                arguments.map(|argument| (argument.kind, argument.offset, argument.size)),
            )
        };
        let mut builds = vec![first.clone()];
        for (_, executable) in &executables.built[1..] {
            match named(executable, name.as_bytes()) {
                Some(other) if shape(other) == shape(first) => builds.push(other.clone()),
                _ => refuse!(CL_INVALID_KERNEL_DEFINITION, "{name} is not the same on all devices"),
            }
        }
        Ok(Shared::new(Self {
            builds: builds.into(),
            arguments: Mutex::new(Arguments::new(first)),
            executables: executables.clone(),
            program: program.share(),
        }))
    }

    /// The build for `device`, or else for the nearest device that it is a part of.
    #[inline]
    pub fn on(&self, device: &Device) -> ClResult<&runtime::Kernel> {
        let built = &self.executables.built;
        let find =
            |device: &Device| built.iter().position(|(own, _)| ptr::eq::<Device>(&**own, device));
        match device.lineage().find_map(find) {
            Some(index) => Ok(&self.builds[index]),
            None => refuse!(
                CL_INVALID_PROGRAM_EXECUTABLE,
                "kernel's program is not built for the device"
            ),
        }
    }

    #[inline]
    fn description(&self) -> &abi::Kernel {
        self.builds[0].description()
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

fn named<'a>(executable: &'a runtime::Program, name: &[u8]) -> Option<&'a runtime::Kernel> {
    executable.kernels().iter().find(|kernel| kernel.description().name.as_bytes() == name)
}

#[cl_entry(clCreateKernel)]
fn create(program: Handle<Program>, kernel_name: Option<&CStr>) -> ClResult<Shared<Kernel>> {
    let executables = program.executables()?;
    let Some(name) = kernel_name else { refuse!(CL_INVALID_VALUE, "kernel_name is null") };
    let Some(kernel) = named(executables.first(), name.to_bytes()) else {
        refuse!(CL_INVALID_KERNEL_NAME, "program has no kernel with the kernel_name {name:?}");
    };
    Kernel::new(program, &executables, kernel)
}

/// A kernel that is not the same on all devices is left out.
#[cl_entry(clCreateKernelsInProgram)]
fn create_all(program: Handle<Program>, kernels: ListOut<cl_kernel>) -> ClResult<()> {
    let executables = program.executables()?;
    let create = |kernel| Kernel::new(program, &executables, kernel).ok();
    let created = Vec::from_iter(executables.first().kernels().iter().filter_map(create));
    let count = created.len();
    require!(
        kernels.capacity().is_none_or(|capacity| capacity >= count),
        CL_INVALID_VALUE,
        "num_kernels is less than the program's {count}"
    );
    kernels.put(created.into_iter().map(Shared::hand_over));
    Ok(())
}

#[cl_entry(clCloneKernel)]
fn clone(source_kernel: Handle<Kernel>) -> ClResult<Shared<Kernel>> {
    let Kernel { builds, arguments, executables, program } = source_kernel.get();
    Ok(Shared::new(Kernel {
        builds: builds.clone(),
        arguments: Mutex::new(lock(arguments).clone()),
        executables: executables.clone(),
        program: program.clone(),
    }))
}
