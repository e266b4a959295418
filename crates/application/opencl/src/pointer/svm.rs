//! Shared virtual memory. The host can always reach an allocation, so mapping one moves nothing.

use std::ffi::c_void;

use heddle_runtime::Command;
use opencl_sys::*;

use super::{Maker, allocate, fits, transfer};
use crate::context::Context;
use crate::device::Device;
use crate::edge::*;
use crate::enqueue::Events;
use crate::memory::flags::{self, Flags};
use crate::memory::transfer::Pattern;
use crate::queue::Queue;

pub fn capabilities(device: &Device) -> cl_device_svm_capabilities {
    let fine =
        CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS;
    match (device.description().can_share_memory, device.is_gpu()) {
        (false, _) => 0,
        (true, true) => CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
        (true, false) => CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | fine,
    }
}

/// A count and an array of addresses.
pub struct Pointers(Vec<u64>);

impl FromC for Pointers {
    type C = (cl_uint, *mut *mut c_void);

    unsafe fn from_c((count, list): Self::C, name: &'static str) -> ClResult<Self> {
        // SAFETY: the array has `count` entries.
        let pointers = unsafe { List::new(list, name).counted(count, CL_INVALID_VALUE) }?;
        Ok(Self(pointers.iter().map(|pointer| pointer.expose_provenance() as u64).collect()))
    }

    unsafe fn show((count, list): Self::C, name: &'static str, shown: &mut Shown) {
        // SAFETY: the array, if there is one, has `count` entries.
        unsafe { show_list(shown, name, list, count as usize) }
    }
}

// These two calls have no error code, so `cl_entry` cannot write them.

#[allow(non_snake_case)]
pub unsafe extern "C" fn clSVMAlloc(
    context: cl_context,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> *mut c_void {
    let show = |shown: &mut Shown| {
        shown.add_plain("context", &context);
        shown.add("flags", flags);
        shown.add("size", size);
        shown.add("alignment", alignment);
    };

    // SAFETY: the application passes null or a handle.
    let call = Call { name: "clSVMAlloc", context: || unsafe { Handle::checked(context) }, show };
    call.pointer(Out::default(), || {
        // SAFETY: as above.
        let context = unsafe { Handle::from_c(context, "context") }?;
        check_flags(&context, flags)?;
        allocate(
            context,
            Maker::Svm { is_read_only: flags & CL_MEM_READ_ONLY != 0 },
            size,
            alignment,
        )
    })
}

#[allow(non_snake_case)]
pub unsafe extern "C" fn clSVMFree(context: cl_context, svm_pointer: *mut c_void) {
    let show = |shown: &mut Shown| {
        shown.add_plain("context", &context);
        shown.add_plain("svm_pointer", &svm_pointer);
    };

    // SAFETY: the application passes null or a handle.
    let call = Call { name: "clSVMFree", context: || unsafe { Handle::checked(context) }, show };
    call.code(|| {
        // SAFETY: as above.
        let context = unsafe { Handle::<Context>::from_c(context, "context") }?.share();
        let is_freed = svm_pointer.is_null() || free(&context, svm_pointer.addr() as u64);
        require!(is_freed, CL_INVALID_VALUE, "svm_pointer did not come from clSVMAlloc");
        Ok(())
    });
}

fn check_flags(context: &Context, bits: cl_svm_mem_flags) -> ClResult<()> {
    let sharing = bits & !flags::KERNEL_ACCESS;
    require!(
        sharing == 0 || sharing & !CL_MEM_SVM_ATOMICS == CL_MEM_SVM_FINE_GRAIN_BUFFER,
        CL_INVALID_VALUE,
        "flags {bits:#x} is not a valid set of SVM flags"
    );
    if sharing != 0 {
        context.require_only_cpu("fine-grained sharing")?;
    }
    Flags::new(bits & flags::KERNEL_ACCESS).map(drop)
}

fn free(context: &Context, address: u64) -> bool {
    context.allocations.remove(address, |maker| matches!(maker, Maker::Svm { .. })).is_some()
}

#[cl_entry(clEnqueueSVMFree)]
fn enqueue_free(
    command_queue: Handle<Queue>,
    svm_pointers: Pointers,
    pfn_free_func: Optional<Callback<OnFree>>,
    events: Events,
) -> ClResult<()> {
    let (queue, Pointers(mut addresses)) = (command_queue.share(), svm_pointers);
    let function = Box::new(move || match pfn_free_func.0 {
        Some(callback) => callback.call(queue.raw(), &mut addresses),
        None => addresses.into_iter().for_each(|address| _ = free(&queue.context, address)),
    });
    let command = Command::Host { function, memories: Vec::new() };
    events.enqueue(command_queue, CL_COMMAND_SVM_FREE, command)
}

#[cl_entry(clEnqueueSVMMemcpy)]
fn copy(
    command_queue: Handle<Queue>,
    blocking_copy: bool,
    dst_ptr: HostMut,
    src_ptr: Host,
    size: usize,
    events: Events,
) -> ClResult<()> {
    let command = transfer::copy(&command_queue, &dst_ptr, &src_ptr, size)?;
    events.blocking(blocking_copy).enqueue(command_queue, CL_COMMAND_SVM_MEMCPY, command)
}

#[cl_entry(clEnqueueSVMMemFill)]
fn fill(
    command_queue: Handle<Queue>,
    svm_ptr: HostMut,
    pattern: Pattern,
    size: usize,
    events: Events,
) -> ClResult<()> {
    let command = transfer::fill(&command_queue, &svm_ptr, pattern, size)?;
    events.enqueue(command_queue, CL_COMMAND_SVM_MEMFILL, command)
}

#[cl_entry(clEnqueueSVMMap)]
fn map(
    command_queue: Handle<Queue>,
    blocking_map: bool,
    map_flags: cl_map_flags,
    svm_ptr: HostMut,
    size: usize,
    events: Events,
) -> ClResult<()> {
    svm_ptr.address()?;
    require!(size > 0, CL_INVALID_VALUE, "size is 0");
    flags::check_map_flags(map_flags)?;
    events.blocking(blocking_map).enqueue(command_queue, CL_COMMAND_SVM_MAP, Command::Nothing)
}

#[cl_entry(clEnqueueSVMUnmap)]
fn unmap(command_queue: Handle<Queue>, svm_ptr: HostMut, events: Events) -> ClResult<()> {
    svm_ptr.address()?;
    events.enqueue(command_queue, CL_COMMAND_SVM_UNMAP, Command::Nothing)
}

#[cl_entry(clEnqueueSVMMigrateMem)]
fn migrate(
    command_queue: Handle<Queue>,
    num_svm_pointers: cl_uint,
    svm_pointers: List<*const c_void>,
    sizes: List<usize>,
    flags: cl_mem_migration_flags,
    events: Events,
) -> ClResult<()> {
    require!(num_svm_pointers > 0, CL_INVALID_VALUE, "num_svm_pointers is 0");
    let count = num_svm_pointers as usize;
    // SAFETY: both arrays have that many entries.
    let (pointers, sizes) = unsafe { (svm_pointers.first(count)?, sizes.optional(count)) };
    for (index, (pointer, &size)) in pointers.iter().zip(sizes.unwrap_or_default()).enumerate() {
        let address = pointer.addr() as u64;
        let allocation = command_queue.context.allocations.shared_around(address);
        require!(
            size == 0 || allocation.is_some_and(|allocation| fits(&allocation, address, size)),
            CL_INVALID_VALUE,
            "{size} bytes from svm_pointers[{index}] do not lie in one allocation"
        );
    }
    flags::check_migration_flags(flags)?;
    events.enqueue(command_queue, CL_COMMAND_SVM_MIGRATE_MEM, Command::Nothing)
}
