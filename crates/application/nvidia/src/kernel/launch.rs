//! Starts a kernel's range as one or more of CUDA's grids.

use std::{array, ptr};

use heddle_abi::GpuLaunch;
use heddle_runtime::{Error, Issued, Launch, Part, UnevenCode};
use smallvec::SmallVec;

use super::code::Code;
use super::print::PrintBuffer;
use crate::driver::call;
use crate::driver::sys::CUlaunchConfig;
use crate::stream::Open;

/// The most blocks of a grid, along each axis.
pub(super) const MAX_GRID: [u64; 3] = [(1 << 31) - 1, 65535, 65535];

fn uneven_parts(launch: &Launch) -> impl Iterator<Item = (Part, &Code)> {
    let code = launch.code().downcast_ref::<UnevenCode<Code>>().expect("the code is a GPU's");
    code.parts(launch.global(), launch.local())
}

pub(crate) fn prints(launch: &Launch) -> bool {
    match launch.code().downcast_ref::<Code>() {
        Some(code) => code.prints,
        None => uneven_parts(launch).any(|(_, code)| code.prints),
    }
}

pub(crate) fn issue(stream: &Open, launch: &Launch) -> Result<Issued, Error> {
    let printed = prints(launch).then(|| PrintBuffer::new(stream)).transpose()?;
    let (offset, global, local) = (launch.offset(), launch.global(), launch.local());
    let whole = GpuLaunch {
        dimensions: launch.dimensions().into(),
        global_offset: offset,
        global_size: global,
        group_count: array::from_fn(|axis| global[axis].div_ceil(local[axis])),
        enqueued_local_size: local,
        first_item: offset,
        first_group: [0; 3],
        variables: launch.variables(),
        print_buffer: printed.as_ref().map_or(0, PrintBuffer::address),
    };
    let start = |(part, code): (Part, &Code)| {
        for_each_grid(part, |grid| {
            let first_item = array::from_fn(|axis| offset[axis] + grid.first[axis] * local[axis]);
            start_grid(
                stream,
                launch,
                code,
                grid,
                &GpuLaunch { first_item, first_group: grid.first, ..whole },
            )
        })
    };
    let started = match launch.code().downcast_ref() {
        Some(code) => {
            start((Part { first: [0; 3], count: whole.group_count, local_size: local }, code))
        }
        None => uneven_parts(launch).try_for_each(start),
    };
    match printed {
        Some(buffer) => buffer.write_out(stream).and(started).map(|()| Issued::Ended),
        None => started.map(|()| Issued::InFlight),
    }
}

fn for_each_grid(
    part: Part,
    mut visit: impl FnMut(Part) -> Result<(), Error>,
) -> Result<(), Error> {
    if (0..3).all(|axis| part.count[axis] <= MAX_GRID[axis]) {
        return visit(part);
    }
    let starts = |axis: usize| (0..part.count[axis]).step_by(MAX_GRID[axis] as usize);
    let mut origins =
        starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
    origins.try_for_each(|origin| {
        let first = array::from_fn(|axis| part.first[axis] + origin[axis]);
        let count = array::from_fn(|axis| (part.count[axis] - origin[axis]).min(MAX_GRID[axis]));
        visit(Part { first, count, ..part })
    })
}

fn start_grid(
    stream: &Open,
    launch: &Launch,
    code: &Code,
    grid: Part,
    header: &GpuLaunch,
) -> Result<(), Error> {
    let shared_bytes = code.dynamic_bytes + launch.local_bytes();
    if shared_bytes > code.dynamic_limit {
        let (name, excess) = (&code.name, shared_bytes - code.dynamic_limit);
        return Err(Error::OutOfResources(format!(
            "with its padding, kernel {name} needs {excess} more bytes of local memory than the GPU has"
        )));
    }
    let block = if launch.arguments().is_empty() { &[0] } else { launch.arguments() };
    let mut parameters =
        SmallVec::<[_; 16]>::from_slice(&[ptr::from_ref(header).cast(), block.as_ptr()]);
    parameters.extend(code.buffers.iter().map(|&offset| block[offset..].as_ptr()));
    let ([x, y, z], [width, height, depth]) =
        (grid.count.map(|n| n as u32), grid.local_size.map(|n| n as u32));
    let shape = CUlaunchConfig {
        gridDimX: x,
        gridDimY: y,
        gridDimZ: z,
        blockDimX: width,
        blockDimY: height,
        blockDimZ: depth,
        sharedMemBytes: shared_bytes as u32,
        hStream: stream.handle.as_pointer(),
        attrs: ptr::null_mut(),
        numAttrs: 0,
    };
    // SAFETY: these are the parameters that `Ptx` describes, and the launch holds the code and the memory.
    unsafe {
        call!(stream, cuLaunchKernelEx(&shape, code.function, parameters.as_ptr(), ptr::null()))
    }
}
