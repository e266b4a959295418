//! Copies and fills of strided boxes of bytes.

use std::ptr;

use heddle_abi::GroupRange;
use heddle_runtime::{Error, Pattern, Place, Region, Side, Size, join_rows};
use smallvec::SmallVec;

use crate::arch::{self, CACHE_LINE};
use crate::grid::Tiling;
use crate::spread::{BRIEF_NS, Workers};

/// Rough speeds of one core, which only decide how many threads to use.
const BYTES_PER_NS: f32 = 24.0;
const ROW_NS: f32 = 4.0;
/// Threads divide a row at multiples of this many cache lines, or of as many patterns.
const LINES_PER_CELL: usize = 256;

pub(crate) fn is_brief(size: Size) -> bool {
    estimate_ns(size) <= BRIEF_NS
}

fn estimate_ns([bytes, rows, slices]: Size) -> f32 {
    (bytes as f32 / BYTES_PER_NS + ROW_NS) * rows as f32 * slices as f32
}

pub(crate) struct Engine<'a> {
    pub(crate) workers: &'a Workers,
    /// How much of the cache a transfer may fill.
    pub(crate) cache_bytes: usize,
}

impl Engine<'_> {
    pub(crate) fn copy(&self, from: &Region, to: &Region, size: Size) -> Result<(), Error> {
        let mut sides = [side(from)?, side(to)?];
        let size = join_rows(size, &mut sides);
        let [from, to] = sides;
        if from == to {
            return Ok(());
        }
        let streaming = self.overflows_cache(size, 2);
        self.for_each_row(size, CACHE_LINE, streaming, |at, bytes| {
            // SAFETY: the runtime has checked that both regions hold the box.
            unsafe { copy(from.at(at), to.at(at), bytes, streaming) }
        });
        Ok(())
    }

    pub(crate) fn fill(&self, to: &Region, size: Size, pattern: &[u8]) -> Result<(), Error> {
        let mut sides = [side(to)?];
        let whole_patterns = size[0].is_multiple_of(pattern.len());
        let size = if whole_patterns { join_rows(size, &mut sides) } else { size };
        let [to] = sides;
        let streaming = self.overflows_cache(size, 1);
        let block = repeat(pattern, size[0]);
        self.for_each_row(size, pattern.len() * CACHE_LINE, streaming, |at, bytes| {
            for done in (0..bytes).step_by(block.len()) {
                let bytes = block.len().min(bytes - done);
                // SAFETY: the runtime has checked that the region holds the box.
                unsafe { copy(block.as_ptr(), to.at(at).add(done), bytes, streaming) }
            }
        });
        Ok(())
    }

    /// Bytes that cannot all stay in the cache are better written past it, without being read first.
    fn overflows_cache(&self, size: Size, sides: usize) -> bool {
        size[0] >= 4 * CACHE_LINE && size.iter().product::<usize>() * sides > self.cache_bytes
    }

    /// Visits runs of bytes that cover the box, and start at multiples of `step` in their row.
    fn for_each_row(
        &self,
        size: Size,
        step: usize,
        streaming: bool,
        visit: impl Fn(Size, usize) + Sync,
    ) {
        if size.contains(&0) {
            return;
        }
        let visit_box = |range: &GroupRange| {
            let [start, end] = [range.start, range.end].map(|corner| corner.map(|n| n as usize));
            for slice in start[2]..end[2] {
                for row in start[1]..end[1] {
                    visit([start[0], row, slice], end[0] - start[0]);
                }
            }
            if streaming {
                arch::end_streaming();
            }
        };
        let extent = size.map(|n| n as u64);
        if is_brief(size) {
            return visit_box(&GroupRange { start: [0; 3], end: extent });
        }
        let cell = (LINES_PER_CELL * CACHE_LINE).next_multiple_of(step) as u64;
        let tiling = Tiling::new(extent, [cell, 1, 1], self.workers.threads());
        self.workers.spread(0..tiling.units(), Some(estimate_ns(size)), &|claims| {
            claims.for_each(|units| tiling.for_each_box(units, visit_box));
        });
    }
}

fn side(region: &Region) -> Result<Side, Error> {
    let base = match &region.place {
        Place::Memory(memory) => memory.host_pointer()?.as_ptr(),
        Place::Host(pointer) => pointer.get(),
    };
    Ok(region.side_at(base.expose_provenance()))
}

/// Enough copies of `pattern` for a row, or else for a good number of whole cache lines.
fn repeat(pattern: &[u8], row_bytes: usize) -> SmallVec<[u8; Pattern::MAX_BYTES]> {
    let bytes = arch::PAGE.next_multiple_of(pattern.len() * CACHE_LINE).min(row_bytes);
    if bytes <= Pattern::MAX_BYTES {
        pattern.iter().copied().cycle().take(bytes).collect()
    } else {
        pattern.repeat(bytes.div_ceil(pattern.len())).into()
    }
}

/// # Safety
/// Both ranges are valid, and streaming is ended before the target is read.
unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize, streaming: bool) {
    // SAFETY: the caller's promise.
    unsafe { if streaming { arch::stream(from, to, bytes) } else { ptr::copy(from, to, bytes) } }
}
