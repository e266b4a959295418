//! Starts a kernel's range as one or more of CUDA's grids.

use std::{array, ptr};

use heddle_abi::GpuLaunch;
use heddle_runtime::{Error, Issued, Launch, Part, UnevenCode};
use smallvec::SmallVec;

use super::code::Code;
use super::print::PrintBuffer;
use crate::driver::call;
use crate::stream::Open;

/// The most blocks of a grid, along each axis.
pub(super) const MAX_GRID: [u64; 3] = [(1 << 31) - 1, 65535, 65535];

/// Visits each box of equal groups, with its code.
fn for_each_part(
    launch: &Launch,
    mut visit: impl FnMut(Part, &Code) -> Result<(), Error>,
) -> Result<(), Error> {
    let (global, local) = (launch.global(), launch.local());
    if let Some(code) = launch.code().downcast_ref::<Code>() {
        return visit(Part { first: [0; 3], count: group_count(launch), local_size: local }, code);
    }
    let code = launch.code().downcast_ref::<UnevenCode<Code>>().expect("the code is a GPU's");
    code.parts(global, local).try_for_each(|(part, code)| visit(part, code))
}

fn group_count(launch: &Launch) -> [u64; 3] {
    array::from_fn(|axis| launch.global()[axis].div_ceil(launch.local()[axis]))
}

pub(crate) fn prints(launch: &Launch) -> bool {
    let mut prints = false;
    _ = for_each_part(launch, |_, code| {
        prints |= code.prints;
        Ok(())
    });
    prints
}

pub(crate) fn issue(stream: &Open, launch: &Launch) -> Result<Issued, Error> {
    let printed = prints(launch).then(|| PrintBuffer::new(stream)).transpose()?;
    let print_buffer = printed.as_ref().map_or(0, PrintBuffer::address);
    let started = for_each_part(launch, |part, code| {
        let starts = |axis: usize| (0..part.count[axis]).step_by(MAX_GRID[axis] as usize);
        let origins =
            starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
        origins.into_iter().try_for_each(|origin| {
            let first = array::from_fn(|axis| part.first[axis] + origin[axis]);
            let count =
                array::from_fn(|axis| (part.count[axis] - origin[axis]).min(MAX_GRID[axis]));
            start_grid(stream, launch, code, Part { first, count, ..part }, print_buffer)
        })
    });
    match printed {
        Some(buffer) => buffer.write_out(stream).and(started).map(|()| Issued::Ended),
        None => started.map(|()| Issued::InFlight),
    }
}

fn start_grid(
    stream: &Open,
    launch: &Launch,
    code: &Code,
    grid: Part,
    print_buffer: u64,
) -> Result<(), Error> {
    let shared_bytes = code.dynamic_bytes + launch.local_bytes();
    if shared_bytes > code.dynamic_limit {
        let (name, excess) = (&code.name, shared_bytes - code.dynamic_limit);
        return Err(Error::OutOfResources(format!(
            "with its padding, kernel {name} needs {excess} more bytes of local memory than the GPU has"
        )));
    }
    let header = GpuLaunch {
        dimensions: launch.dimensions().into(),
        global_offset: launch.offset(),
        global_size: launch.global(),
        group_count: group_count(launch),
        enqueued_local_size: launch.local(),
        first_item: array::from_fn(|axis| {
            launch.offset()[axis] + grid.first[axis] * launch.local()[axis]
        }),
        first_group: grid.first,
        variables: launch.variables(),
        print_buffer,
    };
    let block = if launch.arguments().is_empty() { &[0] } else { launch.arguments() };
    let mut parameters =
        SmallVec::<[_; 16]>::from_slice(&[ptr::from_ref(&header).cast(), block.as_ptr()]);
    parameters.extend(code.buffers.iter().map(|&offset| block[offset..].as_ptr()));
    let ([x, y, z], [width, height, depth]) =
        (grid.count.map(|n| n as u32), grid.local_size.map(|n| n as u32));
    // SAFETY: these are the parameters that `Ptx` describes, and the launch holds the code and the memory.
    unsafe {
        call!(
            stream,
            cuLaunchKernel(
                code.function,
                x,
                y,
                z,
                width,
                height,
                depth,
                shared_bytes as u32,
                stream.handle,
                parameters.as_ptr(),
                ptr::null()
            )
        )
    }
}
