//! Copies of one, two and three dimensions.
//!
//! Whether a call waits for its copy follows from the kinds of memory. Programs rely on that:
//!
//! | | Without a stream | With a stream |
//! | --- | --- | --- |
//! | Device to device | Returns | Returns |
//! | To or from pinned or managed memory | Waits | Returns |
//! | From pageable memory | Waits | Returns, but has read the source |
//! | To pageable memory, or host to host | Waits | Waits |

use std::ptr;
use std::sync::Arc;

use heddle_runtime::{Command, HostPointer, Memory, Place, Region, execute_now};

use super::Allocation;
use crate::context::{Context, ContextHandle};
use crate::edge::sys::CUmemorytype::*;
use crate::edge::sys::{CUDA_MEMCPY2D, CUDA_MEMCPY3D};
use crate::edge::*;
use crate::stream::{DefaultStream, Stream, StreamName, wait_for};

/// For a longer copy from pageable memory, a call waits for its stream and makes no second copy.
const MAX_STAGED_BYTES: usize = 4 << 20;

/// The bytes in a row, the rows in a slice, and the slices.
pub(super) type Size = [usize; 3];

#[derive(Clone, Copy)]
pub(super) enum Call {
    Synchronous(DefaultStream),
    Asynchronous(StreamName),
}

impl Call {
    pub(super) fn stream(self) -> CuResult<Arc<Stream>> {
        let (Self::Synchronous(DefaultStream(stream)) | Self::Asynchronous(stream)) = self;
        stream.get()
    }
}

/// One end of a copy, as the application gives it.
#[derive(Clone, Copy)]
struct End {
    address: u64,
    /// Whether the application's own memory is refused.
    is_on_device: bool,
    origin: Size,
    /// With 0 for either, rows or slices follow each other without a gap.
    row_pitch: usize,
    rows_per_slice: usize,
}

impl End {
    fn anywhere(address: u64) -> Self {
        Self { address, is_on_device: false, origin: [0; 3], row_pitch: 0, rows_per_slice: 0 }
    }

    fn on_device(address: u64) -> Self {
        Self { is_on_device: true, ..Self::anywhere(address) }
    }

    fn of_kind(kind: u32, [on_host, on_device]: [u64; 2]) -> CuResult<Self> {
        Ok(by_number!(kind, {
            CU_MEMORYTYPE_HOST => Self::anywhere(on_host),
            CU_MEMORYTYPE_DEVICE => Self::on_device(on_device),
            CU_MEMORYTYPE_UNIFIED => Self::anywhere(on_device),
            CU_MEMORYTYPE_ARRAY => refuse!(CUDA_ERROR_NOT_SUPPORTED, "Heddle has no arrays"),
        } else refuse!(CUDA_ERROR_INVALID_VALUE, "{kind} is no kind of memory")))
    }

    /// The region of a box that is not empty, and its allocation unless the memory is pageable.
    fn locate(self, size: Size) -> CuResult<(Region, Option<Arc<Allocation>>)> {
        let Self { address, origin: [x, y, z], .. } = self;
        require!(address != 0, "an end of the copy is null");
        let (right, bottom) = (x.saturating_add(size[0]), y.saturating_add(size[1]));
        let row_pitch = if self.row_pitch == 0 { right } else { self.row_pitch };
        let rows = if self.rows_per_slice == 0 { bottom } else { self.rows_per_slice };
        require!(right <= row_pitch, "a row ends at byte {right}, and the pitch is {row_pitch}");
        require!(bottom <= rows, "a slice ends at row {bottom}, and the height is {rows}");
        let slice_pitch = row_pitch.saturating_mul(rows);
        let start = address.saturating_add(distance([x, y, z], row_pitch, slice_pitch) as u64);
        let bytes = span(size, row_pitch, slice_pitch);
        require!(start.saturating_add(bytes as u64) <= i64::MAX as u64, "the box is too large");

        let allocation = match self.is_on_device {
            true => Some(Allocation::holding(start, 0)?.0),
            false => Allocation::around(start),
        };
        let (place, offset) = match &allocation {
            Some(it) => (Place::Memory(it.memory.clone()), it.offset_of(start, bytes)?),
            None => {
                let pointer = ptr::with_exposed_provenance_mut(start as usize);
                // SAFETY: the application vouches for its memory during the call, and a command
                // that uses pageable memory ends before its call does.
                (Place::Host(unsafe { HostPointer::new(pointer) }), 0)
            }
        };
        Ok((Region { place, offset, row_pitch, slice_pitch }, allocation))
    }
}

/// From the first byte of a box that is not empty to just past its last.
pub(super) fn span([bytes, rows, slices]: Size, row_pitch: usize, slice_pitch: usize) -> usize {
    distance([bytes, rows - 1, slices - 1], row_pitch, slice_pitch)
}

fn distance([x, y, z]: Size, row_pitch: usize, slice_pitch: usize) -> usize {
    x.saturating_add(y.saturating_mul(row_pitch)).saturating_add(z.saturating_mul(slice_pitch))
}

fn copy_bytes(call: Call, to: End, from: End, bytes: usize) -> CuResult<()> {
    copy(call, [bytes, 1, 1], || Ok([from, to]))
}

/// The ends of an empty copy are not looked at.
fn copy(call: Call, size: Size, ends: impl FnOnce() -> CuResult<[End; 2]>) -> CuResult<()> {
    let stream = call.stream()?;
    if size.contains(&0) {
        return Ok(());
    }
    let [from, to] = ends()?;
    let ((mut from, source), (to, target)) = (from.locate(size)?, to.locate(size)?);
    let waits = match (call, source, target) {
        (Call::Synchronous(_), Some(source), Some(target)) => {
            !(source.is_out_of_sight() && target.is_out_of_sight())
        }
        (Call::Synchronous(_), ..) | (_, _, None) => true,
        (_, Some(source), Some(target)) => source.is_on_host() && target.is_on_host(),
        (_, None, Some(target)) => {
            let is_short = size.iter().product::<usize>() <= MAX_STAGED_BYTES;
            let stages = is_short && !target.is_on_host() && !stream.is_clear();
            if stages {
                from = snapshot(stream.context, from, size)?;
            }
            !stages
        }
    };
    let command = Command::Copy { from, to, size };
    if waits { stream.perform(command) } else { stream.enqueue(command) }
}

fn snapshot(context: &Context, from: Region, size: Size) -> CuResult<Region> {
    let (row_pitch, slice_pitch) = (size[0], size[0] * size[1]);
    let place = Place::Memory(Memory::allocate(context.device, slice_pitch * size[2])?);
    let to = Region { place, offset: 0, row_pitch, slice_pitch };
    execute_now(context.device, Command::Copy { from, to: to.clone(), size })?;
    Ok(to)
}

#[cu_entry(cuMemcpy, cuMemcpy_ptds)]
fn any(to: u64, from: u64, bytes: usize, stream: DefaultStream) -> CuResult<()> {
    copy_bytes(Call::Synchronous(stream), End::anywhere(to), End::anywhere(from), bytes)
}

#[cu_entry(cuMemcpyAsync, cuMemcpyAsync_ptsz)]
fn any_in(to: u64, from: u64, bytes: usize, stream: StreamName) -> CuResult<()> {
    copy_bytes(Call::Asynchronous(stream), End::anywhere(to), End::anywhere(from), bytes)
}

#[cu_entry(cuMemcpyHtoD_v2, cuMemcpyHtoD_v2_ptds)]
fn upload(to: u64, from: u64, bytes: usize, stream: DefaultStream) -> CuResult<()> {
    copy_bytes(Call::Synchronous(stream), End::on_device(to), End::anywhere(from), bytes)
}

#[cu_entry(cuMemcpyHtoDAsync_v2, cuMemcpyHtoDAsync_v2_ptsz)]
fn upload_in(to: u64, from: u64, bytes: usize, stream: StreamName) -> CuResult<()> {
    copy_bytes(Call::Asynchronous(stream), End::on_device(to), End::anywhere(from), bytes)
}

#[cu_entry(cuMemcpyDtoH_v2, cuMemcpyDtoH_v2_ptds)]
fn download(to: u64, from: u64, bytes: usize, stream: DefaultStream) -> CuResult<()> {
    copy_bytes(Call::Synchronous(stream), End::anywhere(to), End::on_device(from), bytes)
}

#[cu_entry(cuMemcpyDtoHAsync_v2, cuMemcpyDtoHAsync_v2_ptsz)]
fn download_in(to: u64, from: u64, bytes: usize, stream: StreamName) -> CuResult<()> {
    copy_bytes(Call::Asynchronous(stream), End::anywhere(to), End::on_device(from), bytes)
}

#[cu_entry(cuMemcpyDtoD_v2, cuMemcpyDtoD_v2_ptds)]
fn within(to: u64, from: u64, bytes: usize, stream: DefaultStream) -> CuResult<()> {
    copy_bytes(Call::Synchronous(stream), End::on_device(to), End::on_device(from), bytes)
}

#[cu_entry(cuMemcpyDtoDAsync_v2, cuMemcpyDtoDAsync_v2_ptsz)]
fn within_in(to: u64, from: u64, bytes: usize, stream: StreamName) -> CuResult<()> {
    copy_bytes(Call::Asynchronous(stream), End::on_device(to), End::on_device(from), bytes)
}

/// Comes after the earlier work of both contexts, and before their later work.
#[cu_entry(cuMemcpyPeer, cuMemcpyPeer_ptds)]
fn between_contexts(
    to: u64,
    target: ContextHandle,
    from: u64,
    source: ContextHandle,
    bytes: usize,
    stream: DefaultStream,
) -> CuResult<()> {
    let (current, ends) = (Context::current()?, [Context::named(source)?, Context::named(target)?]);
    if ends == [current; 2] {
        return within(to, from, bytes, stream);
    }
    ends.iter().try_for_each(|context| context.usable()?.synchronize())?;
    within(to, from, bytes, stream)?;
    wait_for(&stream.0.get()?.unfinished())
}

#[cu_entry(cuMemcpyPeerAsync, cuMemcpyPeerAsync_ptsz)]
fn between_contexts_in(
    to: u64,
    target: ContextHandle,
    from: u64,
    source: ContextHandle,
    bytes: usize,
    stream: StreamName,
) -> CuResult<()> {
    Context::named(source).and(Context::named(target))?;
    within_in(to, from, bytes, stream)
}

#[cu_entry(cuMemcpy2D_v2, cuMemcpy2D_v2_ptds, cuMemcpy2DUnaligned_v2, cuMemcpy2DUnaligned_v2_ptds)]
fn rows(copy: In<CUDA_MEMCPY2D>, stream: DefaultStream) -> CuResult<()> {
    copy_rows(Call::Synchronous(stream), copy)
}

#[cu_entry(cuMemcpy2DAsync_v2, cuMemcpy2DAsync_v2_ptsz)]
fn rows_in(copy: In<CUDA_MEMCPY2D>, stream: StreamName) -> CuResult<()> {
    copy_rows(Call::Asynchronous(stream), copy)
}

fn copy_rows(call: Call, description: In<CUDA_MEMCPY2D>) -> CuResult<()> {
    let description = call.stream().and(description.copy())?;
    macro_rules! get {
        ($($name:ident),+) => { [$(field!(description, CUDA_MEMCPY2D.$name as _)),+] };
    }
    let end = |[kind]: [u32; 1], addresses, [x, y, row_pitch]: [usize; 3]| {
        End::of_kind(kind, addresses).map(|end| End { origin: [x, y, 0], row_pitch, ..end })
    };
    let [bytes, rows] = get!(WidthInBytes, Height);
    copy(call, [bytes, rows, 1], || {
        Ok([
            end(get!(srcMemoryType), get!(srcHost, srcDevice), get!(srcXInBytes, srcY, srcPitch))?,
            end(get!(dstMemoryType), get!(dstHost, dstDevice), get!(dstXInBytes, dstY, dstPitch))?,
        ])
    })
}

// A `CUDA_MEMCPY3D_PEER` has the same fields, with contexts in the reserved ones.

#[cu_entry(cuMemcpy3D_v2, cuMemcpy3D_v2_ptds, cuMemcpy3DPeer, cuMemcpy3DPeer_ptds)]
fn slices(copy: In<CUDA_MEMCPY3D>, stream: DefaultStream) -> CuResult<()> {
    copy_slices(Call::Synchronous(stream), copy)
}

#[cu_entry(
    cuMemcpy3DAsync_v2,
    cuMemcpy3DAsync_v2_ptsz,
    cuMemcpy3DPeerAsync,
    cuMemcpy3DPeerAsync_ptsz
)]
fn slices_in(copy: In<CUDA_MEMCPY3D>, stream: StreamName) -> CuResult<()> {
    copy_slices(Call::Asynchronous(stream), copy)
}

fn copy_slices(call: Call, description: In<CUDA_MEMCPY3D>) -> CuResult<()> {
    let description = call.stream().and(description.copy())?;
    macro_rules! get {
        ($($name:ident),+) => { [$(field!(description, CUDA_MEMCPY3D.$name as _)),+] };
    }
    let end = |[kind]: [u32; 1], addresses, [x, y, z, row_pitch, rows_per_slice]: [usize; 5]| {
        let origin = [x, y, z];
        End::of_kind(kind, addresses).map(|end| End { origin, row_pitch, rows_per_slice, ..end })
    };
    copy(call, get!(WidthInBytes, Height, Depth), || {
        let from = get!(srcXInBytes, srcY, srcZ, srcPitch, srcHeight);
        let to = get!(dstXInBytes, dstY, dstZ, dstPitch, dstHeight);
        Ok([
            end(get!(srcMemoryType), get!(srcHost, srcDevice), from)?,
            end(get!(dstMemoryType), get!(dstHost, dstDevice), to)?,
        ])
    })
}
