//! Queries of kernels.

use heddle_abi::{Argument, ArgumentKind, ImageAccess};
use opencl_sys::*;

use super::Kernel;
use crate::device::Device;
use crate::edge::*;
use crate::lock;

impl Kernel {
    /// The build that a query is about. Programs that name no device get the first.
    pub(super) fn queried_on(
        &self,
        device: Option<Handle<Device>>,
    ) -> ClResult<&heddle_runtime::Kernel> {
        let Some(device) = device else { return Ok(&self.builds[0]) };
        self.program.context.devices.index_of(device)?;
        self.on(&device).map_err(|refusal| refusal!(CL_INVALID_DEVICE, "{}", refusal.reason()))
    }
}

#[cl_entry(clGetKernelInfo)]
fn info(kernel: Handle<Kernel>, param_name: cl_kernel_info, out: InfoOut) -> ClResult<()> {
    let description = kernel.description();
    match param_name {
        CL_KERNEL_FUNCTION_NAME => out.put_text(&description.name),
        CL_KERNEL_NUM_ARGS => out.put(description.arguments.len() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => out.put(kernel.reference_count()),
        CL_KERNEL_CONTEXT => out.put(kernel.program.context.raw()),
        CL_KERNEL_PROGRAM => out.put(kernel.program.raw()),
        CL_KERNEL_ATTRIBUTES => out.put_text(&description.attributes),
        _ => unknown_query(param_name),
    }
}

#[cl_entry(clGetKernelWorkGroupInfo)]
fn work_group_info(
    kernel: Handle<Kernel>,
    device: Option<Handle<Device>>,
    param_name: cl_kernel_work_group_info,
    out: InfoOut,
) -> ClResult<()> {
    let build = kernel.queried_on(device)?;
    let description = build.description();
    match param_name {
        CL_KERNEL_WORK_GROUP_SIZE => out.put(build.max_group_items() as usize),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => {
            out.put_slice(&description.required_local_size.unwrap_or_default().map(|n| n as usize))
        }
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            out.put(build.preferred_multiple() as usize)
        }
        CL_KERNEL_LOCAL_MEM_SIZE => out.put(lock(&kernel.arguments).local_bytes(build)),
        // Registers are allocated at the first launch, so only these are known not to be in them.
        CL_KERNEL_PRIVATE_MEM_SIZE | CL_KERNEL_SPILL_MEM_SIZE_INTEL => {
            out.put(description.private_bytes)
        }
        CL_KERNEL_GLOBAL_WORK_SIZE => {
            refuse!(CL_INVALID_VALUE, "only a built-in kernel has a CL_KERNEL_GLOBAL_WORK_SIZE")
        }
        _ => unknown_query(param_name),
    }
}

#[cl_entry(clGetKernelArgInfo)]
fn argument_info(
    kernel: Handle<Kernel>,
    arg_index: cl_uint,
    param_name: cl_kernel_arg_info,
    out: InfoOut,
) -> ClResult<()> {
    let argument = kernel.argument(arg_index)?;
    // Binaries and linked programs always answer, since they may stem from builds that asked.
    require!(
        kernel.program.source().is_none()
            || kernel
                .executables
                .first()
                .binary()
                .options
                .iter()
                .any(|word| word == "-cl-kernel-arg-info"),
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
        "kernel's program was built without -cl-kernel-arg-info"
    );
    match param_name {
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => out.put(match argument.kind {
            ArgumentKind::GlobalPointer | ArgumentKind::Image(..) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ArgumentKind::ConstantPointer => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ArgumentKind::LocalPointer => CL_KERNEL_ARG_ADDRESS_LOCAL,
            ArgumentKind::Value | ArgumentKind::Sampler => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => out.put(match argument.kind {
            ArgumentKind::Image(_, ImageAccess::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            ArgumentKind::Image(_, ImageAccess::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            ArgumentKind::Image(_, ImageAccess::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_TYPE_NAME => out.put_text(&argument.type_name),
        CL_KERNEL_ARG_TYPE_QUALIFIER => out.put(type_qualifiers(argument)),
        CL_KERNEL_ARG_NAME => out.put_text(&argument.name),
        _ => unknown_query(param_name),
    }
}

/// The specification makes this a bit field, which is wider than `opencl_sys` declares it.
fn type_qualifiers(argument: &Argument) -> cl_bitfield {
    let bit = |is_set, bit| if is_set { cl_bitfield::from(bit) } else { 0 };
    bit(argument.is_const, CL_KERNEL_ARG_TYPE_CONST)
        | bit(argument.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT)
        | bit(argument.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE)
}
