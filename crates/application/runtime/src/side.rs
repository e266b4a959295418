//! Strided boxes of bytes, by address, as devices copy and fill them.

use std::ptr;

use crate::Region;

/// The bytes in a row, the rows in a slice, and the slices. It also serves as a place in a box.
pub type Size = [usize; 3];

/// One end of a transfer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Side {
    pub address: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Region {
    /// `base` is where a device finds the region's place.
    pub fn side_at(&self, base: usize) -> Side {
        let Self { offset, row_pitch, slice_pitch, .. } = *self;
        Side { address: base.wrapping_add(offset), row_pitch, slice_pitch }
    }
}

impl Side {
    /// For a box of one row.
    pub fn linear(address: usize) -> Self {
        Self { address, row_pitch: 0, slice_pitch: 0 }
    }

    #[inline]
    pub fn moved(self, [byte, row, slice]: Size) -> Self {
        Self {
            address: self.address + byte + row * self.row_pitch + slice * self.slice_pitch,
            ..self
        }
    }

    #[inline]
    pub fn at(self, place: Size) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.moved(place).address)
    }
}

/// Makes one long row of rows that follow each other on every side, and then likewise of slices.
#[inline]
pub fn join_rows(mut size: Size, sides: &mut [Side]) -> Size {
    for _ in 0..2 {
        let [bytes, rows, slices] = size;
        if rows == 1 || sides.iter().all(|side| side.row_pitch == bytes) {
            size = [bytes * rows, slices, 1];
            sides.iter_mut().for_each(|side| side.row_pitch = side.slice_pitch);
        }
    }
    size
}
