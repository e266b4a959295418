//! The cost model: every choice between forms that are equally right is made here.

mod estimate;
mod rivals;
mod rows;

use std::collections::BTreeMap;

use heddle_abi::{Extent, Lowering, Target};
use heddle_ir::{Binary, Block, Function, Op, Type};

use crate::analysis::dependence::{Dependence, LANE_AXIS};
use crate::analysis::stride::Shapes;
use crate::nested::{holds_collective, insts_within};
use crate::team::Team;
use estimate::Estimate;
pub use rivals::{Costs, rivals};
use rows::{rows_that_cross, rows_that_overlap, rows_that_share};

/// A pure arm with more operations than this is skipped when no lane wants it.
pub const MAX_UNSKIPPED_OPS: usize = 12;
/// A divergent loop up to this size gets a second copy without masks.
pub const MAX_PEELED_OPS: usize = 120;
/// A larger loop does enough work in each round to hide the latency of memory.
pub const MAX_INTERCHANGED_OPS: usize = 80;
/// Bounds the work of splitting a loop, which copies it for each part.
pub const MAX_DISTRIBUTED_OPS: usize = 1200;
/// A smaller team does not touch enough memory in a round to gain from an interchange.
pub const MIN_INTERCHANGED_ITEMS: u32 = 64;
/// Hardware prefetchers follow a loop that steps no further than this.
pub const NEAR_BYTES: u64 = 512;
/// Up to this stride, in elements, loading whole registers and shuffling beats a load for each lane.
pub const MAX_SHUFFLED_STRIDE: i64 = 4;
pub const CACHE_LINE: u32 = 64;
/// Lines this far apart share a set of the first-level cache, which holds this many.
pub const CACHE_WAY_BYTES: i64 = 4096;
pub const CACHE_WAYS: u32 = 8;
/// How many groups ahead memory is prefetched, and for how many accesses of a section.
pub const GROUPS_AHEAD: i64 = 2;
pub const MAX_PREFETCHES: usize = 6;
/// Beside this many operations, those for a guard or a mask do not count.
const LONG_SECTION_OPS: f64 = 600.0;
const LONG_SCALAR_SECTION_OPS: f64 = LONG_SECTION_OPS / 8.0;
/// One work-item of a light section takes at most this many cycles.
const LIGHT_SECTION_CYCLES: f64 = 40.0;
/// Code of this many operations for one tile must be three times as fast to be worth its build time.
const MAX_TILE_OPS: f64 = 16000.0;

/// Larger code is not worth the build time of LLVM's passes for scalar loops.
const MAX_LOOP_PASS_OPS: usize = 3000;

/// Whether code of `size` operations, with sections of these `tilings`, is mostly scalar.
pub fn favours_loop_passes<'a>(tilings: impl Iterator<Item = &'a Tiling>, size: usize) -> bool {
    let scalar_lead: f64 = tilings.map(|it| if it.width == 1 { it.cost } else { -it.cost }).sum();
    scalar_lead > 0.0 && size <= MAX_LOOP_PASS_OPS
}

/// Whether the target's gather or scatter beats one access for each lane.
pub fn prefers_gather_instruction(
    target: Target,
    ty: Type,
    is_load: bool,
    is_masked: bool,
    is_in_registers: bool,
) -> bool {
    let has_instruction =
        ty.bits() >= 32 && (target == Target::Avx512 || (target == Target::Avx2 && is_load));
    has_instruction && (is_masked || (is_in_registers && target == Target::Avx512))
}

/// Whether a group of this size takes too little of each row for the processor to prefetch it.
pub fn wants_prefetch(size: [u32; 3]) -> bool {
    size[0] <= 32 && size[1] * size[2] >= 4
}

/// How many sums a loop can carry at two registers each, with room for its operands.
pub fn sums_that_fit(target: Target) -> usize {
    (target.vector_registers() as usize - 4) / 2
}

/// The rounds of a loop of `size` operations to run as one, where it walks rows of `bytes` elements.
pub fn rounds_to_unroll(bytes: u32, size: usize) -> Option<u32> {
    let rounds = (16 / bytes).min(8);
    (rounds > 1 && size * rounds as usize <= 400).then_some(rounds)
}

/// What becomes of the kernel's own short vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Each component gets a register of work-items.
    Split,
    /// They stay whole, with several work-items' side by side in a register.
    Packed,
    /// They stay whole, and work-items run one at a time.
    Scalar,
}

/// The shape of the tiles that a section runs in.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// The axis along the lanes, the one across the rows, and the remaining one.
    pub axes: [usize; 3],
    pub width: u32,
    pub rows: u32,
    pub edge_width: u32,
    /// Whether masks cost so little here that a second version is not worth its build time.
    pub is_edge_only: bool,
    /// Whether every tile, at the edge too, is one whole sub-group.
    pub is_sub_group: bool,
    /// Whether the section does so little arithmetic that gathers would lose to scalar code.
    pub is_light: bool,
    pub form: Form,
    /// The estimated operations for one work-item.
    pub cost: f64,
    /// The same for all widths that were considered.
    pub costs: Costs,
}

impl Tiling {
    pub fn side(&self, axis: usize) -> u32 {
        [self.width, self.rows, 1][self.axes.iter().position(|&it| it == axis).unwrap_or(2)]
    }
}

/// What a section's tiles must fit.
#[derive(Clone, Copy)]
pub struct Constraints {
    pub target: Target,
    pub lowering: Lowering,
    pub form: Form,
    /// The work-items of a team along each axis, or a guess at them.
    pub extents: [u32; 3],
}

/// The work-items of `team` along each axis, or what is likely for a launch of these `extents`.
pub fn team_extents(team: &Team, extents: [Extent; 3]) -> [u32; 3] {
    [0, 1, 2].map(|axis| match (team.size[axis], extents[axis]) {
        (Some(size), _) => size,
        (None, Extent::One) => 1,
        (None, Extent::Short) => 8,
        (None, Extent::Long) if team.group.is_some() => [128, 4, 4][axis],
        (None, Extent::Long) => 1024,
    })
}

/// `is_trimmed` says along which axes guards trim the team, which leaves partial tiles.
pub fn choose_tiling(
    function: &Function,
    body: Block,
    dependence: &Dependence,
    constraints: &Constraints,
    is_trimmed: [bool; 3],
) -> Tiling {
    let Constraints { target, lowering, form, extents } = *constraints;
    let estimate = |axis, width| {
        let shapes = Shapes::new(function, body, dependence, (axis, width));
        Estimate::new(function, body, dependence, &shapes, (target, form, width))
    };
    if holds_collective(function, body) {
        let width = extents[LANE_AXIS];
        let Estimate { cycles, size, .. } = estimate(LANE_AXIS, width);
        return Tiling {
            axes: [LANE_AXIS, 1, 2],
            width,
            rows: 1,
            edge_width: width,
            is_edge_only: size > LONG_SECTION_OPS,
            is_sub_group: true,
            is_light: false,
            form,
            cost: cycles / f64::from(width),
            costs: Costs::new([]),
        };
    }
    let Estimate { cycles: cost, size, .. } = estimate(0, 1);
    let scalar = Tiling {
        axes: axes_from(extents.iter().position(|&it| it > 1).unwrap_or(0), extents),
        width: 1,
        rows: 1,
        edge_width: 1,
        is_edge_only: size > LONG_SCALAR_SECTION_OPS,
        is_sub_group: false,
        is_light: false,
        form,
        cost,
        costs: Costs::new([(1, cost)]),
    };
    if form == Form::Scalar {
        return scalar;
    }

    let register = (8 * target.vector_bytes() / typical_bits(function, body, dependence)).max(1);
    let candidate = |(axis, width): (usize, u32)| {
        let estimate = estimate(axis, width);
        let wasted = if is_trimmed[axis] {
            2 * width
        } else {
            extents[axis].next_multiple_of(width) - extents[axis]
        };
        let used = f64::from(extents[axis]) / f64::from(extents[axis] + wasted);
        // Programs lay their data out along the first axis unless they show otherwise.
        let doubt = if axis == 0 { 1.0 } else { 1.2 };
        let length = estimate.size / MAX_TILE_OPS;
        let bulk = 1.0 + length + length.powi(2) + 0.007 * f64::from(width / register).powi(2);
        (axis, width, estimate.cycles * doubt * bulk / (f64::from(width) * used), estimate)
    };
    let widths = |axis: usize| {
        // Half of AVX-512's register is as quick as any, and keeps fewer rows of memory open.
        let least = if target == Target::Avx512 { register / 2 } else { register };
        let fitting = [least, register, 2 * register, 4 * register, 8 * register]
            .map(|width| width.min(extents[axis].next_power_of_two()).clamp(2, 64));
        let mut widths =
            if let Lowering::Width(width) = lowering { vec![width] } else { fitting.to_vec() };
        widths.dedup();
        widths.into_iter().map(move |width| (axis, width))
    };
    let axes = (0..3).filter(|&axis| axis == 0 || (extents[axis] > 1 && dependence.is_read(axis)));
    let candidates: Vec<_> = axes.flat_map(widths).map(candidate).collect();
    let costs = Costs::new(candidates.iter().map(|it| (it.1, it.2)));
    let scalar = Tiling { costs, ..scalar };
    let best = candidates.into_iter().min_by(|a, b| a.2.total_cmp(&b.2));
    let (axis, mut width, cost, estimate) = best.expect("axis 0 is a candidate");
    if lowering == Lowering::Best && scalar.cost <= cost {
        return scalar;
    }
    let axes = axes_from(axis, extents);
    let sharing = rows_that_share(function, body, dependence, axes, constraints, &estimate);
    let crossing = rows_that_cross(function, body, dependence, axes, constraints, &estimate);
    let rows = sharing.max(crossing);
    if lowering == Lowering::Best && rows > 1 {
        // The rows now supply the independent work. Lanes that cross them may all meet in one set.
        width = width.min(if rows == sharing { 2 * register } else { register.min(CACHE_WAYS) });
    }
    let rows = match rows {
        1 => rows_that_overlap(function, body, dependence, (axes, width), constraints, &estimate),
        rows => rows,
    };
    let is_edge_only = rows == 1 && estimate.size > LONG_SECTION_OPS.max(40.0 * estimate.accesses);
    let edge_width = if is_edge_only { width } else { width.min(register) };
    let is_light = scalar.cost <= LIGHT_SECTION_CYCLES;
    Tiling { axes, width, rows, edge_width, is_edge_only, is_light, cost, ..scalar }
}

/// The axis of the lanes, then the lowest other one that has any extent.
fn axes_from(lanes: usize, extents: [u32; 3]) -> [usize; 3] {
    let mut axes = [0, 1, 2];
    axes.sort_by_key(|&axis| (axis != lanes, extents[axis] == 1));
    axes
}

/// The size of the values that most of a section's arithmetic works on.
fn typical_bits(function: &Function, body: Block, dependence: &Dependence) -> u32 {
    let mut votes = BTreeMap::from([(32, 0)]);
    for inst in insts_within(function, body) {
        let data = &function[inst];
        if let Op::Binary(_) | Op::Ternary(_) | Op::Load(_) = data.op
            && !dependence.is_uniform(data.results[0])
        {
            let ty = function.ty(data.results[0]);
            // Sums and multiples of 64 bits are mostly addresses, which stay scalar.
            let is_address = ty == Type::I64
                && matches!(data.op, Op::Binary(Binary::Add | Binary::Mul | Binary::Shl));
            *votes.entry(ty.bits().max(32)).or_default() += if is_address { 0 } else { ty.lanes() };
        }
    }
    votes
        .into_iter()
        .rev()
        .max_by_key(|&(_, votes)| votes)
        .map_or(32, |(bits, _)| bits.next_power_of_two())
}
