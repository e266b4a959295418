//! Transfers between the GPU and ordinary memory, which the GPU cannot reach.
//!
//! They go in pieces through a ring of pinned slots. The host's cores copy one piece while the GPU
//! moves another.

use std::collections::VecDeque;
use std::{array, ptr};

use heddle_runtime::{Command, Error, HostPointer, Place, Region, Side, Size};

use crate::driver::call;
use crate::stream::{Event, Open};
use crate::transfer::copy_box;

const SLOT_BYTES: usize = 8 << 20;
const SLOTS: usize = 3;

/// The address of a ring. It is never freed.
pub(crate) struct Staging(usize);

/// A part of a box, and the slot that it passes through.
#[derive(Clone, Copy)]
struct Piece {
    origin: Size,
    size: Size,
    slot: Side,
}

impl Staging {
    /// Lends `transfer` the pieces of a box. It leaves nothing in flight, unless it fails.
    fn with_pieces(
        stream: &Open,
        size: Size,
        transfer: impl FnOnce(&mut dyn Iterator<Item = Piece>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let allocate = || {
            let mut address = 0;
            // SAFETY: the place is writable.
            unsafe { call!(stream, cuMemHostAlloc(&mut address, SLOTS * SLOT_BYTES, 0)) }
                .map(|()| Self(address as usize))
        };
        let ring = stream.context.staging.take().map_or_else(allocate, Ok)?;
        let slots = (0..SLOTS).cycle().map(|slot| ring.0 + slot * SLOT_BYTES);
        let piece = |((origin, size), address): ((Size, Size), usize)| {
            let slot = Side { address, row_pitch: size[0], slice_pitch: size[0] * size[1] };
            Piece { origin, size, slot }
        };
        transfer(&mut cut(size, SLOT_BYTES).zip(slots).map(piece))?;
        stream.context.staging.put(ring);
        Ok(())
    }
}

/// The origins and sizes of boxes of at most `room` bytes that cover one.
fn cut(size: Size, room: usize) -> impl Iterator<Item = (Size, Size)> {
    let bytes = size[0].min(room);
    let rows = size[1].min(room / bytes);
    let step = [bytes, rows, room / (bytes * rows)];
    let starts = move |axis: usize| (0..size[axis]).step_by(step[axis]);
    let origins =
        starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
    origins.map(move |origin| {
        (origin, array::from_fn(|axis| step[axis].min(size[axis] - origin[axis])))
    })
}

/// # Safety
/// Both sides hold the box: `from` on the host, and `to` on the GPU.
pub(crate) unsafe fn write(stream: &Open, from: Side, to: Side, size: Size) -> Result<(), Error> {
    Staging::with_pieces(stream, size, |pieces| {
        let mut sent = VecDeque::<Event>::new();
        for Piece { origin, size, slot } in pieces {
            let is_full = sent.len() == SLOTS;
            sent.pop_front_if(|_| is_full).iter().try_for_each(Event::wait)?;
            // SAFETY: the piece is part of the box, and the GPU is done with its slot.
            unsafe {
                stream.gpu.host.stage(on_host(from.moved(origin)), on_host(slot), size)?;
                copy_box(stream, slot, to.moved(origin), size)?;
            }
            sent.push_back(stream.mark(false)?);
        }
        stream.wait()
    })
}

/// # Safety
/// Both sides hold the box: `from` on the GPU, and `to` on the host.
pub(crate) unsafe fn read(stream: &Open, from: Side, to: Side, size: Size) -> Result<(), Error> {
    Staging::with_pieces(stream, size, |pieces| {
        let (mut asked, mut pieces) = (VecDeque::new(), pieces.peekable());
        loop {
            while asked.len() < SLOTS
                && let Some(piece) = pieces.next()
            {
                // SAFETY: the piece is part of the box, and the host is done with its slot.
                unsafe { copy_box(stream, from.moved(piece.origin), piece.slot, piece.size) }?;
                // The last piece ends with the stream, so a small read needs no event.
                asked.push_back((piece, pieces.peek().map(|_| stream.mark(false)).transpose()?));
            }
            let Some((Piece { origin, size, slot }, end)) = asked.pop_front() else {
                return Ok(());
            };
            end.map_or_else(|| stream.wait(), |end| end.wait())?;
            // SAFETY: the piece is part of the box, and has arrived in its slot.
            let (from, to) = unsafe { (on_host(slot), on_host(to.moved(origin))) };
            stream.gpu.host.execute(&Command::Copy { from, to, size })?;
        }
    })
}

/// # Safety
/// The side holds the box on the host, for as long as the region is in use.
unsafe fn on_host(Side { address, row_pitch, slice_pitch }: Side) -> Region {
    // SAFETY: the caller's promise.
    let place = Place::Host(unsafe { HostPointer::new(ptr::with_exposed_provenance_mut(address)) });
    Region { place, offset: 0, row_pitch, slice_pitch }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_fit_their_room_and_cover_each_byte_once() {
        for (size, room) in
            (0..7 * 7 * 7).map(|n| [1 + n % 7, 1 + n / 7 % 7, 1 + n / 49]).zip((1..60).cycle())
        {
            let mut hits = vec![0; size.iter().product()];
            for ([x, y, z], [bytes, rows, slices]) in cut(size, room) {
                assert!(bytes * rows * slices <= room);
                for n in 0..bytes * rows * slices {
                    let [x, y, z] = [x + n % bytes, y + n / bytes % rows, z + n / bytes / rows];
                    hits[(z * size[1] + y) * size[0] + x] += 1;
                }
            }
            assert!(hits.iter().all(|&hits| hits == 1));
        }
    }
}
