//! Copies of strided boxes of bytes that have at least one side on the GPU.

use std::ptr;

use heddle_runtime::{Error, Issued, Place, Region, Side, Size, join_rows};

use crate::driver::call;
use crate::driver::sys::{CUDA_MEMCPY2D, CUmemorytype};
use crate::staging;
use crate::stream::Open;

/// The driver takes a write of up to this size with the command, and waits for nothing.
pub(crate) const INLINE_BYTES: usize = 64 << 10;
const MAX_PITCH: usize = i32::MAX as usize;

pub(crate) fn is_on_host(region: &Region) -> bool {
    match &region.place {
        Place::Memory(memory) => memory.is_on_host(),
        Place::Host(_) => true,
    }
}

pub(crate) fn needs_no_wait(from: &Region, to: &Region, size: Size) -> bool {
    !is_on_host(to) && (!is_on_host(from) || matches!(size, [..=INLINE_BYTES, 1, 1]))
}

/// Where the stream's GPU finds a region. The driver tells the host's addresses from its own.
pub(crate) fn side(stream: &Open, region: &Region) -> Result<Side, Error> {
    let base = match &region.place {
        Place::Memory(memory) => memory.address_on(stream.gpu)? as usize,
        Place::Host(pointer) => pointer.get().expose_provenance(),
    };
    Ok(region.side_at(base))
}

pub(crate) fn copy(stream: &Open, from: &Region, to: &Region, size: Size) -> Result<Issued, Error> {
    let (is_direct, is_read) = (needs_no_wait(from, to, size), is_on_host(to));
    let mut sides = [side(stream, from)?, side(stream, to)?];
    let size = join_rows(size, &mut sides);
    let [from, to] = sides;
    if size.contains(&0) || from == to {
        return Ok(Issued::InFlight);
    }
    // SAFETY: the runtime has checked that both regions hold the box, and keeps them alive.
    unsafe {
        match (is_direct, is_read) {
            (true, _) => copy_box(stream, from, to, size).map(|()| Issued::InFlight),
            (false, true) => staging::read(stream, from, to, size).map(|()| Issued::Ended),
            (false, false) => staging::write(stream, from, to, size).map(|()| Issued::Ended),
        }
    }
}

/// # Safety
/// Both sides hold the box until the stream has passed it.
pub(crate) unsafe fn copy_box(
    stream: &Open,
    from: Side,
    to: Side,
    size: Size,
) -> Result<(), Error> {
    let mut sides = [from, to];
    let [bytes, rows, slices] = join_rows(size, &mut sides);
    let has_planes =
        rows > 1 && sides.iter().all(|side| (bytes..=MAX_PITCH).contains(&side.row_pitch));
    let step = if has_planes { rows } else { 1 };
    for (slice, row) in
        (0..slices).flat_map(|slice| (0..rows).step_by(step).map(move |row| (slice, row)))
    {
        let [from, to] = sides.map(|side| side.moved([0, row, slice]));
        // SAFETY: the caller's promise.
        unsafe {
            if has_planes {
                call!(stream, cuMemcpy2DAsync_v2(&plane(from, to, bytes, rows), stream.handle))?;
            } else {
                call!(
                    stream,
                    cuMemcpyAsync(to.address as u64, from.address as u64, bytes, stream.handle)
                )?;
            }
        }
    }
    Ok(())
}

fn plane(from: Side, to: Side, bytes: usize, rows: usize) -> CUDA_MEMCPY2D {
    CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
        srcHost: ptr::null(),
        srcDevice: from.address as u64,
        srcArray: ptr::null_mut(),
        srcPitch: from.row_pitch,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
        dstHost: ptr::null_mut(),
        dstDevice: to.address as u64,
        dstArray: ptr::null_mut(),
        dstPitch: to.row_pitch,
        WidthInBytes: bytes,
        Height: rows,
    }
}
