//! Running a kernel over a range.

use heddle_runtime::{self as runtime, Arguments, Command, Grid};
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
    let grid = grid(work_dim, global_work_offset, global_work_size, local_work_size)?;
    let command = command(&command_queue, &kernel, &lock(&kernel.arguments), &grid)?;
    events.enqueue(command_queue, CL_COMMAND_NDRANGE_KERNEL, command)
}

#[cl_entry(clEnqueueTask)]
fn enqueue_task(
    command_queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    events: Events,
) -> ClResult<()> {
    let grid = Grid { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };
    let command = command(&command_queue, &kernel, &lock(&kernel.arguments), &grid)?;
    events.enqueue(command_queue, CL_COMMAND_TASK, command)
}

#[cl_entry(clGetKernelSuggestedLocalWorkSize)]
fn suggest_local_size(
    command_queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    work_dim: cl_uint,
    global_work_offset: List<usize>,
    global_work_size: List<usize>,
    suggested_local_work_size: Out<usize>,
) -> ClResult<()> {
    let grid = grid(work_dim, global_work_offset, global_work_size, List::null())?;
    let build = build_for(&command_queue, &kernel)?;
    require!(!grid.global.contains(&0), CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is empty");
    check_range(&grid)?;
    require!(
        suggested_local_work_size.is_wanted(),
        CL_INVALID_VALUE,
        "suggested_local_work_size is null"
    );
    if let Some(index) = lock(&kernel.arguments).first_unset() {
        return Err(runtime::Error::ArgumentNotSet(index).into());
    }
    let local = build.default_local_size(grid.global);
    for (side, &size) in local[..work_dim as usize].iter().enumerate() {
        // SAFETY: the array has `work_dim` entries.
        unsafe { suggested_local_work_size.entry(side) }.set(size as usize);
    }
    Ok(())
}

/// The range that `work_dim` and the three arrays after it describe. It may be empty.
#[inline]
pub fn grid(
    work_dim: cl_uint,
    offset: List<usize>,
    global: List<usize>,
    local: List<usize>,
) -> ClResult<Grid> {
    require!(
        (1..=3).contains(&work_dim),
        CL_INVALID_WORK_DIMENSION,
        "work_dim is {work_dim}, but must be 1, 2 or 3"
    );
    Ok(Grid {
        dimensions: work_dim,
        offset: sides(offset, work_dim, 0).unwrap_or_default(),
        // Since OpenCL 2.1, no size is an empty range.
        global: sides(global, work_dim, 1).unwrap_or_default(),
        local: sides(local, work_dim, 1),
    })
}

/// One of the arrays of a range, filled up with `unused`.
#[inline]
pub fn sides(list: List<usize>, work_dim: cl_uint, unused: u64) -> Option<[u64; 3]> {
    // SAFETY: each array of a range has `work_dim` entries.
    let given = unsafe { list.optional(work_dim as usize) }?;
    Some([0, 1, 2].map(|side| given.get(side).map_or(unused, |&size| size as u64)))
}

#[inline]
pub fn command(
    queue: &Queue,
    kernel: &Kernel,
    arguments: &Arguments,
    grid: &Grid,
) -> ClResult<Command> {
    let build = build_for(queue, kernel)?;
    if grid.global.contains(&0) {
        return Ok(Command::Nothing);
    }
    check_range(grid)?;
    let required = build.description().required_local_size.map(|size| size.map(u64::from));
    let grid =
        &Grid { local: grid.local.or(required).or_else(|| sub_groups_in_a_row(build)), ..*grid };
    if let Some(local) = grid.local {
        check_group(queue, build, grid.global, local, required)?;
    }
    Ok(Command::Launch(arguments.launch(build, grid)?))
}

/// A local size with the number of sub-groups that the kernel requires, if it does.
#[inline]
fn sub_groups_in_a_row(kernel: &runtime::Kernel) -> Option<[u64; 3]> {
    let count = u64::from(kernel.description().required_sub_groups?);
    Some([count * u64::from(kernel.sub_group_size()), 1, 1])
}

#[inline]
fn build_for<'a>(queue: &Queue, kernel: &'a Kernel) -> ClResult<&'a runtime::Kernel> {
    queue.context.require_same(&kernel.program.context, "kernel")?;
    kernel.on(&queue.device)
}

#[inline]
fn check_range(grid: &Grid) -> ClResult<()> {
    let Grid { offset, global, .. } = *grid;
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
    Ok(())
}

fn check_group(
    queue: &Queue,
    kernel: &runtime::Kernel,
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
    let longest = queue.device.description().max_group_sides;
    require!(
        (0..3).all(|side| local[side] <= longest[side]),
        CL_INVALID_WORK_ITEM_SIZE,
        "local_work_size {local:?} has a side longer than in {longest:?}"
    );
    let (items, limit) = (local.iter().product::<u64>(), kernel.max_group_items());
    require!(
        (1..=limit).contains(&items),
        CL_INVALID_WORK_GROUP_SIZE,
        "local_work_size {local:?} has {items} work-items, but must have from 1 to {limit}"
    );
    if let Some(count) = kernel.description().required_sub_groups {
        require!(
            items.div_ceil(kernel.sub_group_size().into()) == u64::from(count),
            CL_INVALID_WORK_GROUP_SIZE,
            "local_work_size {local:?} does not have the {count} sub-groups that the kernel requires"
        );
    }
    require!(
        kernel.description().allows_partial_groups
            || (0..3).all(|side| global[side].is_multiple_of(local[side])),
        CL_INVALID_WORK_GROUP_SIZE,
        "local_work_size {local:?} does not divide global_work_size {global:?}, as it must \
         before -cl-std=CL2.0 and with -cl-uniform-work-group-size"
    );
    Ok(())
}
