//! Cuts a box of work into numbered units, and turns a run of units back into a few boxes.
//!
//! The box is tiled by *cells* of the granule's size, numbered with x fastest. A unit is a fixed
//! number of cells: whole rows if there are enough to go round, since long rows run fastest.

use std::ops::Range;

use heddle_abi::GroupRange;

/// With this many rows for each thread, rows are never cut.
const PLENTY_OF_ROWS: u64 = 32;

pub(crate) struct Tiling {
    extent: [u64; 3],
    granule: [u64; 3],
    /// The cells in one step along each axis, and then in the whole box.
    strides: [u64; 4],
    cells_per_unit: u64,
}

impl Tiling {
    /// No size is 0, and the product of `extent` fits in a `u64`.
    pub(crate) fn new(extent: [u64; 3], granule: [u64; 3], threads: usize) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| extent[axis].div_ceil(granule[axis]));
        let strides = [1, x, x * y, x * y * z];
        let wanted = if y * z >= PLENTY_OF_ROWS * threads as u64 { x } else { 1 };
        let cells_per_unit = wanted.max(strides[3].div_ceil(u32::MAX.into()));
        Self { extent, granule, strides, cells_per_unit }
    }

    pub(crate) fn units(&self) -> u32 {
        self.strides[3].div_ceil(self.cells_per_unit) as u32
    }

    /// Visits at most five boxes, which together are exactly these units.
    pub(crate) fn for_each_box(&self, units: Range<u32>, mut visit: impl FnMut(&GroupRange)) {
        let strides = self.strides;
        let cell = |unit| u64::from(unit).saturating_mul(self.cells_per_unit).min(strides[3]);
        let (mut next, end) = (cell(units.start), cell(units.end));
        while next < end {
            let fits = |&axis: &usize| next % strides[axis] == 0 && end - next >= strides[axis];
            let axis = [2, 1].into_iter().find(fits).unwrap_or(0);
            let room = strides[axis + 1] - next % strides[axis + 1];
            let steps = (end - next).min(room) / strides[axis];
            let mut range = GroupRange { start: [0; 3], end: self.extent };
            for outer in axis..3 {
                let start = next % strides[outer + 1] / strides[outer];
                let end = start + if outer == axis { steps } else { 1 };
                range.start[outer] = start * self.granule[outer];
                range.end[outer] = end.saturating_mul(self.granule[outer]).min(self.extent[outer]);
            }
            visit(&range);
            next += steps * strides[axis];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_division_into_runs_covers_each_point_once_in_whole_granules() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let extent = [40, 24, 9].map(|limit| random.u64(1..limit));
            let granule = [9, 4, 3].map(|limit| random.u64(1..limit));
            let tiling = Tiling::new(extent, granule, random.usize(1..4));
            let mut visits = vec![0; extent.iter().product::<u64>() as usize];
            let mut next = 0;
            while next < tiling.units() {
                let (end, mut boxes) = (random.u32(next + 1..=tiling.units()), 0);
                tiling.for_each_box(next..end, |GroupRange { start, end }| {
                    boxes += 1;
                    assert!((0..3).all(|i| start[i] < end[i] && start[i] % granule[i] == 0));
                    for z in start[2]..end[2] {
                        for y in start[1]..end[1] {
                            let row = (z * extent[1] + y) * extent[0];
                            (start[0]..end[0]).for_each(|x| visits[(row + x) as usize] += 1);
                        }
                    }
                });
                assert!(boxes <= 5);
                next = end;
            }
            assert!(visits.iter().all(|&count| count == 1), "{extent:?} by {granule:?}");
        }
    }

    #[test]
    fn a_box_with_more_cells_than_units_is_covered() {
        for extent in [[u64::MAX, 1, 1], [1 << 40, 3, 5], [3, 1 << 30, 1 << 30]] {
            let tiling = Tiling::new(extent, [1; 3], 2);
            let mut points = 0;
            for units in [0..12345, 12345..tiling.units()] {
                tiling.for_each_box(units, |range| {
                    points += (0..3).map(|i| range.end[i] - range.start[i]).product::<u64>();
                });
            }
            assert_eq!(points, extent.iter().product::<u64>());
        }
    }
}
