//! Giving a kernel bare addresses.

use std::ffi::c_void;

use heddle_abi::ArgumentKind;
use heddle_runtime::Arguments;
use opencl_sys::*;

use super::Kernel;
use crate::edge::*;
use crate::lock;

#[cl_entry(clSetKernelArgSVMPointer)]
fn set_svm_pointer(kernel: Handle<Kernel>, arg_index: cl_uint, arg_value: Host) -> ClResult<()> {
    let pointer = Pointer::new(&kernel, arg_index, arg_value.number())?;
    pointer.set_in(&mut lock(&kernel.arguments));
    Ok(())
}

#[cl_entry(clSetKernelArgMemPointerINTEL)]
fn set_usm_pointer(kernel: Handle<Kernel>, arg_index: cl_uint, arg_value: Host) -> ClResult<()> {
    set_svm_pointer(kernel, arg_index, arg_value)
}

#[cl_entry(clSetKernelArgDevicePointerEXT)]
fn set_device_address(
    kernel: Handle<Kernel>,
    arg_index: cl_uint,
    arg_value: cl_mem_device_address_ext,
) -> ClResult<()> {
    require!(
        kernel.argument(arg_index)?.kind == ArgumentKind::GlobalPointer,
        CL_INVALID_ARG_INDEX,
        "argument {arg_index} is not a pointer to global memory"
    );
    Pointer::new(&kernel, arg_index, arg_value)?.set_in(&mut lock(&kernel.arguments));
    Ok(())
}

/// An address for an argument, with the allocation that it lies in. It is looked up before the
/// arguments are locked.
pub struct Pointer {
    index: usize,
    address: u64,
    within: Option<heddle_runtime::Memory>,
}

impl Pointer {
    pub fn new(kernel: &Kernel, arg_index: cl_uint, address: u64) -> ClResult<Self> {
        let kind = kernel.argument(arg_index)?.kind;
        require!(
            matches!(kind, ArgumentKind::GlobalPointer | ArgumentKind::ConstantPointer),
            CL_INVALID_ARG_VALUE,
            "argument {arg_index} is not a pointer to global or constant memory"
        );
        let within = kernel.program.context.allocations.around(address);

        Ok(Self { index: arg_index as usize, address, within })
    }

    pub fn set_in(&self, arguments: &mut Arguments) {
        arguments.set_pointer(self.index, self.address, self.within.as_ref());
    }
}

#[cl_entry(clSetKernelExecInfo)]
fn set_exec_info(
    kernel: Handle<Kernel>,
    param_name: cl_kernel_exec_info,
    param_value_size: usize,
    param_value: Host,
) -> ClResult<()> {
    if let Some(buffers) = indirect_buffers(&kernel, param_name, param_value_size, &param_value)? {
        lock(&kernel.arguments).set_indirect(&buffers);
    }
    Ok(())
}

/// Checks execution information, and gives the buffers if it is a list of them.
///
/// A kernel can always reach all memory, and the compiler sees for itself whether it follows
/// pointers. Only buffers matter, since the application may release one while a kernel uses it.
pub fn indirect_buffers(
    kernel: &Kernel,
    name: cl_kernel_exec_info,
    size: usize,
    value: &Host,
) -> ClResult<Option<Vec<heddle_runtime::Memory>>> {
    let is_whole = match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS
        | CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL
        | CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT => size.is_multiple_of(size_of::<*const c_void>()),
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
        | CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
        | CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
        | CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => size == size_of::<cl_bool>(),
        _ => refuse!(CL_INVALID_VALUE, "param_name {name:#x} is not execution information"),
    };
    require!(is_whole, CL_INVALID_VALUE, "param_value_size cannot be {size} for {name:#x}");
    // SAFETY: `param_value_size` is its size.
    let bytes = if size == 0 { &[] } else { unsafe { value.bytes(size) }? };
    if name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && bytes.iter().any(|&byte| byte != 0) {
        kernel.program.context.require_only_cpu("fine-grained system sharing")?;
    }
    let allocations = &kernel.program.context.allocations;
    let addresses = bytes.as_chunks().0.iter().map(|&address| u64::from_ne_bytes(address));
    let buffers = addresses.filter_map(|address| allocations.around(address));
    Ok((name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT).then(|| buffers.collect()))
}
