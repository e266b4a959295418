//! Boxes of bytes within linear memory. Every transfer, of a buffer or an image, is between two.

use opencl_sys::*;

use crate::edge::*;

/// Its rows do not overlap and come in the order of their addresses, and its end fits a `usize`.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub offset: usize,
    /// Bytes in a row, rows in a slice, and slices.
    pub size: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Rect {
    /// A single row, which may be empty.
    #[inline]
    pub fn linear(offset: usize, size: usize) -> ClResult<Self> {
        require!(
            offset.checked_add(size).is_some(),
            CL_INVALID_VALUE,
            "size {size} at offset {offset} passes the end of the address space"
        );
        Ok(Self { offset, size: [size, 1, 1], row_pitch: size, slice_pitch: size })
    }

    /// A pitch of 0 means no padding. `side` starts the names of the pitch arguments.
    pub fn new(
        origin: [usize; 3],
        size: [usize; 3],
        [row_pitch, slice_pitch]: Pitches,
        side: &str,
    ) -> ClResult<Self> {
        require!(!size.contains(&0), CL_INVALID_VALUE, "region {size:?} has a side of 0");
        let pitch = |given: usize, least: usize, name: &str| {
            require!(
                given == 0 || given >= least,
                CL_INVALID_VALUE,
                "{side}{name} is {given}, but the region needs {least}"
            );
            Ok(given.max(least))
        };
        let row_pitch = pitch(row_pitch, size[0], "row_pitch")?;
        let slice_pitch = pitch(slice_pitch, row_pitch.saturating_mul(size[1]), "slice_pitch")?;
        let place = |[x, y, z]: [usize; 3]| {
            slice_pitch.checked_mul(z)?.checked_add(row_pitch.checked_mul(y)?)?.checked_add(x)
        };
        let span = place([size[0], size[1] - 1, size[2] - 1]);
        match (place(origin), span) {
            (Some(offset), Some(span)) if offset.checked_add(span).is_some() => {
                Ok(Self { offset, size, row_pitch, slice_pitch })
            }
            _ => refuse!(
                CL_INVALID_VALUE,
                "region {size:?} at {origin:?} passes the end of the address space"
            ),
        }
    }

    /// The offset just past the last byte.
    #[inline]
    pub fn end(&self) -> usize {
        let [bytes, rows, slices] = self.size;
        self.offset + (slices - 1) * self.slice_pitch + (rows - 1) * self.row_pitch + bytes
    }

    /// Whether the two have a byte in common. It takes at most one step for each row.
    pub fn overlaps(&self, other: &Self) -> bool {
        if self.end() <= other.offset || other.end() <= self.offset {
            return false;
        }
        let mut other_rows = other.row_starts().peekable();
        self.row_starts().any(|start| {
            while other_rows.next_if(|other_start| other_start + other.size[0] <= start).is_some() {
            }
            other_rows.peek().is_some_and(|&other_start| other_start < start + self.size[0])
        })
    }

    pub fn row_starts(&self) -> impl Iterator<Item = usize> {
        (0..self.size[2]).flat_map(move |slice| {
            let first = self.offset + slice * self.slice_pitch;
            (0..self.size[1]).map(move |row| first + row * self.row_pitch)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn overlap_is_exact() {
        let mut rects = Vec::new();
        for x in 0..7 {
            for size in [[1, 1, 1], [2, 2, 2], [3, 1, 3], [1, 3, 1]] {
                for pitches in [[0, 0], [4, 12], [5, 20]] {
                    rects.push(Rect::new([x, x % 2, 0], size, pitches, "").unwrap());
                }
            }
        }
        let bytes = |rect: &Rect| -> BTreeSet<_> {
            rect.row_starts().flat_map(|start| start..start + rect.size[0]).collect()
        };
        for a in &rects {
            for b in &rects {
                assert_eq!(a.overlaps(b), !bytes(a).is_disjoint(&bytes(b)), "{a:?} and {b:?}");
            }
        }
    }
}
