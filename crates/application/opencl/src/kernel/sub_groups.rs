//! How a kernel's work-groups divide into sub-groups.  The launch has no say in their size.

use opencl_sys::*;

use super::Kernel;
use crate::device::Device;
use crate::edge::*;

pub(crate) use self::clGetKernelSubGroupInfo as clGetKernelSubGroupInfoKHR;

#[cl_entry(clGetKernelSubGroupInfo)]
fn info(
    kernel: Handle<Kernel>,
    device: Option<Handle<Device>>,
    param_name: cl_kernel_sub_group_info,
    input_value_size: usize,
    input_value: Host,
    out: InfoOut,
) -> ClResult<()> {
    let build = kernel.queried_on(device)?;
    let description = build.description();
    let size = build.sub_group_size() as usize;
    let max_items = build.max_group_items() as usize;
    // The product of the input's sizes, of which there may be up to `most`.
    let input = |most: usize| {
        require!(
            (1..=most).any(|count| input_value_size == count * size_of::<usize>()),
            CL_INVALID_VALUE,
            "input_value_size is {input_value_size}, but the query takes 1 to {most} of size_t"
        );
        // SAFETY: `input_value` has `input_value_size` bytes.
        let (sizes, _) = unsafe { input_value.bytes(input_value_size) }?.as_chunks();
        Ok(sizes.iter().copied().map(usize::from_ne_bytes).fold(1, usize::saturating_mul))
    };
    match param_name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => input(3).and_then(|_| out.put(size)),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => out.put(input(3)?.div_ceil(size)),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let items = input(1)?.saturating_mul(size);
            let row = [items, 1, 1];
            let required = description.required_local_size.map(|size| size.map(|n| n as usize));
            let fits = (1..=max_items).contains(&items) && required.is_none_or(|only| only == row);
            let dimensions = (out.capacity() / size_of::<usize>()).clamp(1, 3);
            out.put_slice(&(if fits { row } else { [0; 3] })[..dimensions])
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => out.put(max_items.div_ceil(size)),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => {
            out.put(description.required_sub_groups.unwrap_or(0) as usize)
        }
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => {
            out.put(description.required_sub_group_size.unwrap_or(0) as usize)
        }
        _ => unknown_query(param_name),
    }
}
