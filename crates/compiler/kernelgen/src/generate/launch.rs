//! The NDRange, and the ids that a kernel derives from it.

use fastrand::Rng;
use heddle_abi::{MAX_GROUP_ITEMS, NARROW_ID_LIMIT};
use heddle_ir::Query;
use heddle_ir::interpret::NdRange;

use super::Generator;
use super::index::Index;
use crate::syntax::{Expr, Ty};

const MAX_ITEMS: u64 = 300;

pub fn is_large(range: &NdRange) -> bool {
    range.global_size().iter().product::<u64>() > MAX_ITEMS
}

/// One long row, a plane with two long sides, or groups as large as they may be.
fn large_range(random: &mut Rng) -> NdRange {
    let (width, height) = (random.u64(2..=64), random.u64(2..=64));
    let (dimensions, local_size, groups) = match random.u8(..6) {
        0 => (1, [MAX_GROUP_ITEMS - random.u64(..2), 1, 1], 1),
        1 => (2, [width, height, 1], 1),
        2..4 => (2, [width.min(20), height.min(20), 1], 2),
        _ => (1, [width, 1, 1], random.u64(2000..5000) / width),
    };
    NdRange { dimensions, global_offset: [0; 3], local_size, group_count: [groups, 1, 1] }
}

pub fn range(random: &mut Rng) -> NdRange {
    if random.u8(..25) == 0 {
        return large_range(random);
    }
    loop {
        let dimensions = [1, 1, 1, 2, 2, 3][random.usize(..6)];
        let mut range =
            NdRange { dimensions, global_offset: [0; 3], local_size: [1; 3], group_count: [1; 3] };
        let long_axis = if random.u8(..4) == 0 { random.usize(..dimensions as usize) } else { 0 };
        let has_offset = random.u8(..3) == 0;
        for axis in 0..dimensions as usize {
            let (widest, most_groups) =
                if axis == long_axis { (128 / dimensions, 5) } else { (5, 3) };
            range.local_size[axis] = match random.u8(..5) {
                0 | 1 => 1 << random.u32(..=widest.ilog2()),
                2 => random.u64(1..=widest.min(12)),
                _ => random.u64(1..=widest),
            };
            range.group_count[axis] = random.u64(1..=most_groups);
            let size = range.global_size()[axis];
            let straddle = random.u64(..=size);
            range.global_offset[axis] = match random.u8(..8) {
                _ if !has_offset => 0,
                0 => NARROW_ID_LIMIT - size,
                1 => (1 << 31) - straddle,
                2 => (1 << 32) - straddle,
                3 => (1 << 40) + straddle,
                _ => random.u64(..if axis == 0 { 20 } else { 3 }),
            };
        }
        if !is_large(&range) {
            return range;
        }
    }
}

/// The work-items of the launch or of a group, or the groups.
#[derive(Clone)]
pub struct Grid {
    /// For each dimension, the coordinate and a uniform number above it.
    pub axes: Vec<(Index, Index)>,
    /// Different for each member.
    pub id: Index,
    /// Uniform, and above every `id`.
    pub count: Index,
}

#[derive(Default)]
pub struct Ids {
    global: Option<Grid>,
    /// The work-items of a group, and the groups, if the kernel looks at them.
    pub grouped: Option<(Grid, Grid)>,
}

impl Ids {
    pub fn global(&self) -> Grid {
        self.global.clone().expect("a kernel starts with its ids")
    }
}

impl Generator {
    pub(super) fn declare_ids(&mut self, sees_groups: bool) {
        let range = self.case.range;
        let used = 0..range.dimensions as usize;
        let axes = used.clone().map(|axis| self.global_axis(axis, sees_groups)).collect();
        self.ids.global = Some(self.grid("id", axes));
        if !sees_groups {
            return;
        }
        let mut grid = |stems: [&'static str; 4], id, size, sizes: [u64; 3]| {
            let axes = used.clone().map(|axis| {
                let (count, is_uniform) = (sizes[axis] as i64, id == Query::GroupId);
                let expr =
                    self.declare(stems[axis], Expr::query(id, axis).to(self.index_ty)).into();
                (Index { expr, max: count - 1, is_uniform }, self.extent(size, axis, count))
            });
            let axes = axes.collect();
            self.grid(stems[3], axes)
        };
        let items =
            grid(["lx", "ly", "lz", "lid"], Query::LocalId, Query::LocalSize, range.local_size);
        let groups =
            grid(["gx", "gy", "gz", "group"], Query::GroupId, Query::GroupCount, range.group_count);
        self.ids.grouped = Some((items, groups));
    }

    fn global_axis(&mut self, axis: usize, sees_groups: bool) -> (Index, Index) {
        let (ty, range) = (self.index_ty, self.case.range);
        let (offset, size) = (range.global_offset[axis] as i64, range.global_size()[axis] as i64);
        let query = |query| Expr::query(query, axis);
        let (id, first) = (query(Query::GlobalId), query(Query::GlobalOffset));
        let keeps_offset = offset == 0 && self.chance(75) || offset < 20 && self.chance(40);
        let value = match self.random.u8(..3) {
            _ if keeps_offset => id,
            0 if sees_groups => {
                query(Query::GroupId).to(ty) * query(Query::LocalSize).to(ty)
                    + query(Query::LocalId).to(ty)
            }
            1 => id.to(Ty::UINT) - first.to(Ty::UINT),
            _ => id - first,
        };
        let end = if keeps_offset { offset + size } else { size };
        let expr = self.declare(["x", "y", "z"][axis], value.to(ty)).into();
        let extent = match end == size && self.chance(70) {
            true => self.extent(Query::GlobalSize, axis, size),
            false => self.number(end + i64::from(axis == 0 && offset == 0)),
        };
        (Index { expr, max: end - 1, is_uniform: false }, extent)
    }

    /// A size, asked for or written as the constant that it is.
    fn extent(&mut self, query: Query, axis: usize, size: i64) -> Index {
        if self.chance(20) {
            return self.number(size);
        }
        Index { expr: Expr::query(query, axis).to(self.index_ty), max: size, is_uniform: true }
    }

    fn grid(&mut self, stem: &'static str, axes: Vec<(Index, Index)>) -> Grid {
        let (mut id, mut count) = flatten(axes.iter().rev());
        if axes.len() > 1 {
            id.expr = self.declare(stem, id.expr).into();
            count.expr = self.declare("count", count.expr).into();
        }
        self.scope.indices.extend(axes.iter().map(|axis| axis.0.clone()));
        self.scope.indices.extend([id.clone(), id.clone(), axes[0].1.clone()]);
        Grid { axes, id, count }
    }
}

/// The linear id and the count of a grid, with the last of `axes` varying fastest.
pub fn flatten<'a>(axes: impl Iterator<Item = &'a (Index, Index)>) -> (Index, Index) {
    let join = |(id, count): (Index, Index), (inner, extent): (Index, Index)| {
        (id.times(&extent).plus(&inner), count.times(&extent))
    };
    axes.cloned().reduce(join).expect("a grid has a dimension")
}
