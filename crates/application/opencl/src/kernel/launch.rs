//! Running a kernel over a range.

use heddle_runtime::{Command, Grid};
use opencl_sys::*;

use super::Kernel;
use crate::edge::*;
use crate::enqueue::Events;
use crate::lock;
use crate::queue::Queue;

#[cl_entry(clEnqueueNDRangeKernel)]
fn enqueue_range(
    command_queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    work_dim: cl_uint,
    global_work_offset: List<usize>,
    global_work_size: List<usize>,
    local_work_size: List<usize>,
    events: Events,
) -> ClResult<()> {
    require!(
        (1..=3).contains(&work_dim),
        CL_INVALID_WORK_DIMENSION,
        "work_dim is {work_dim}, but must be 1, 2 or 3"
    );
    let sides = |list: List<usize>, unused: u64| {
        // SAFETY: each of the three arrays has `work_dim` entries.
        let given = unsafe { list.optional(work_dim as usize) }?;
        Some([0, 1, 2].map(|side| given.get(side).map_or(unused, |&size| size as u64)))
    };
    let grid = Grid {
        dimensions: work_dim,
        offset: sides(global_work_offset, 0).unwrap_or_default(),
        // Since OpenCL 2.1, no size is an empty range.
        global: sides(global_work_size, 1).unwrap_or_default(),
        local: sides(local_work_size, 1),
    };
    events.enqueue(
        command_queue,
        CL_COMMAND_NDRANGE_KERNEL,
        command(&command_queue, &kernel, &grid)?,
    )
}

#[cl_entry(clEnqueueTask)]
fn enqueue_task(
    command_queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    events: Events,
) -> ClResult<()> {
    let grid = Grid { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };
    events.enqueue(command_queue, CL_COMMAND_TASK, command(&command_queue, &kernel, &grid)?)
}

#[inline]
fn command(queue: &Queue, kernel: &Kernel, grid: &Grid) -> ClResult<Command> {
    queue.context.require_same(&kernel.program.context, "kernel")?;
    let Grid { offset, global, .. } = *grid;
    if global.contains(&0) {
        return Ok(Command::Nothing);
    }
    require!(
        (0..3).all(|side| offset[side].checked_add(global[side]).is_some()),
        CL_INVALID_GLOBAL_OFFSET,
        "global_work_offset {offset:?} plus global_work_size {global:?} does not fit a size_t"
    );
    require!(
        global.into_iter().try_fold(1, u64::checked_mul).is_some(),
        CL_INVALID_GLOBAL_WORK_SIZE,
        "global_work_size {global:?} has more work-items than a size_t can count"
    );
    let required = kernel.description().required_local_size.map(|size| size.map(u64::from));
    if let Some(local) = grid.local.or(required) {
        check_group(kernel, global, local, required)?;
    }
    Ok(Command::Launch(lock(&kernel.arguments).launch(grid)?))
}

fn check_group(
    kernel: &Kernel,
    global: [u64; 3],
    local: [u64; 3],
    required: Option<[u64; 3]>,
) -> ClResult<()> {
    if let Some(required) = required {
        require!(
            local == required,
            CL_INVALID_WORK_GROUP_SIZE,
            "local_work_size is {local:?}, but the kernel requires {required:?}"
        );
    }
    let longest = kernel.program.context.device.description().max_group_items;
    require!(
        local.iter().all(|&side| side <= longest),
        CL_INVALID_WORK_ITEM_SIZE,
        "local_work_size {local:?} has a side longer than {longest}"
    );
    let (items, limit) = (local.iter().product::<u64>(), kernel.inner.max_group_items());
    require!(
        (1..=limit).contains(&items),
        CL_INVALID_WORK_GROUP_SIZE,
        "local_work_size {local:?} has {items} work-items, but must have from 1 to {limit}"
    );
    require!(
        (0..3).all(|side| global[side].is_multiple_of(local[side])),
        CL_INVALID_WORK_GROUP_SIZE,
        "local_work_size {local:?} does not divide global_work_size {global:?}"
    );
    Ok(())
}
