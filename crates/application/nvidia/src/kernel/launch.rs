//! Starts a kernel's range as one or more of CUDA's grids.

use std::array;

use heddle_abi::GpuLaunch;
use heddle_runtime::{Error, Issued, Launch, Part, UnevenCode};

use super::burst::Burst;
use super::code::Code;
use super::grid::Grid;
use super::print::PrintBuffer;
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

pub(crate) fn issue(stream: &Open, burst: &mut Burst, launch: &Launch) -> Result<Issued, Error> {
    if !prints(launch) {
        for_each_grid(launch, 0, |grid| burst.add(stream, grid))?;
        return Ok(if burst.is_holding() { Issued::Held } else { Issued::InFlight });
    }
    burst.end(stream)?;
    let printed = PrintBuffer::new(stream)?;
    let started = for_each_grid(launch, printed.address(), |grid| grid.start(stream));
    printed.write_out(stream).and(started).map(|()| Issued::Ended)
}

fn for_each_grid(
    launch: &Launch,
    print_buffer: u64,
    mut visit: impl FnMut(Grid) -> Result<(), Error>,
) -> Result<(), Error> {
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
        print_buffer,
    };
    let mut visit_part = |(part, code): (Part, &Code)| {
        for_each_piece(part, |piece| {
            let first_item = array::from_fn(|axis| offset[axis] + piece.first[axis] * local[axis]);
            let header = GpuLaunch { first_item, first_group: piece.first, ..whole };
            visit(Grid::new(launch, code, piece, header)?)
        })
    };
    match launch.code().downcast_ref() {
        Some(code) => {
            visit_part((Part { first: [0; 3], count: whole.group_count, local_size: local }, code))
        }
        None => uneven_parts(launch).try_for_each(visit_part),
    }
}

/// Visits pieces of `part` that are no larger than a grid may be.
fn for_each_piece(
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
