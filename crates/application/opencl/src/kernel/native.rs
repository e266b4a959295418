//! Native kernels: functions of the application that run as commands.

use std::ffi::c_void;
use std::ptr;

use heddle_runtime::Command;
use opencl_sys::*;

use crate::edge::*;
use crate::enqueue::Events;
use crate::memory::Memory;
use crate::memory::rect::Rect;
use crate::queue::Queue;

pub struct NativeFunction(unsafe extern "C" fn(*mut c_void));

impl FromC for NativeFunction {
    type C = Option<unsafe extern "C" fn(*mut c_void)>;

    unsafe fn from_c(raw: Self::C, name: &'static str) -> ClResult<Self> {
        raw.map(Self).ok_or_else(|| refusal!(CL_INVALID_VALUE, "{name} is null"))
    }
}

/// The unit of the arguments' copy. It has the alignment of the widest OpenCL type.
#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Chunk([u8; 128]);

#[cl_entry(clEnqueueNativeKernel)]
fn enqueue_native(
    command_queue: Handle<Queue>,
    user_func: NativeFunction,
    args: HostMut,
    cb_args: usize,
    mem_list: Handles<Memory>,
    args_mem_loc: List<*const c_void>,
    events: Events,
) -> ClResult<()> {
    command_queue.device.require_cpu("native kernels")?;
    require!(
        args.is_null() == (cb_args == 0),
        CL_INVALID_VALUE,
        "only one of args and cb_args is set"
    );
    require!(
        args_mem_loc.is_null() == mem_list.is_empty(),
        CL_INVALID_VALUE,
        "only one of mem_list and args_mem_loc is set"
    );
    let mut bytes = Vec::new();
    if cb_args > 0 {
        // SAFETY: `cb_args` is its size.
        bytes.extend_from_slice(unsafe { args.bytes(cb_args) }?);
    }
    // SAFETY: there is a place for each buffer.
    let places = unsafe { args_mem_loc.optional(mem_list.len()) }.unwrap_or_default();
    for (index, (buffer, place)) in mem_list.iter().zip(places).enumerate() {
        buffer.require_buffer(&command_queue, &Rect::linear(0, 0)?, "an object of mem_list")?;
        let offset = place.addr().wrapping_sub(args.address()?.addr().get());
        let Some(slot) = bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut) else {
            refuse!(CL_INVALID_VALUE, "args_mem_loc[{index}] is not inside args");
        };
        *slot = buffer.host_address()?.as_ptr().expose_provenance().to_ne_bytes();
    }

    let function = Box::new(move || {
        let mut chunks = aligned(&bytes);
        let args = if chunks.is_empty() { ptr::null_mut() } else { chunks.as_mut_ptr().cast() };
        // SAFETY: the application wrote the function for these arguments.
        unsafe { (user_func.0)(args) }
    });
    let memories = mem_list.iter().map(|buffer| buffer.storage.clone()).collect();
    events.enqueue(command_queue, CL_COMMAND_NATIVE_KERNEL, Command::Host { function, memories })
}

fn aligned(bytes: &[u8]) -> Vec<Chunk> {
    let padded = |part: &[u8]| Chunk(std::array::from_fn(|i| part.get(i).copied().unwrap_or(0)));
    bytes.chunks(size_of::<Chunk>()).map(padded).collect()
}
