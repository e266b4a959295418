//! The cost model: every choice between forms that are equally right is made here.

mod estimate;

use heddle_abi::{Lowering, Target};
use heddle_ir::{Block, Function, Op, Type};

use crate::analysis::dependence::Dependence;
use crate::analysis::stride::Shapes;
use crate::nested::insts_within;
use crate::passes::jam_rows::can_jam;
use estimate::Estimate;

/// A pure arm with more operations than this is skipped when no lane wants it.
pub const MAX_UNSKIPPED_OPS: usize = 12;
/// A divergent loop up to this size gets a second copy without masks.
pub const MAX_PEELED_OPS: usize = 120;
/// A larger loop does enough work in each round to hide the latency of memory.
pub const MAX_INTERCHANGED_OPS: usize = 80;
/// Hardware prefetchers follow a loop that steps no further than this.
pub const NEAR_BYTES: u64 = 512;
/// Up to this stride, in elements, loading whole registers and shuffling beats a load for each lane.
pub const MAX_SHUFFLED_STRIDE: i64 = 4;
/// Code for one tile is kept below this many operations, for the sake of build time.
const MAX_TILE_OPS: f64 = 8000.0;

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

/// The shape of the tiles that a section runs in.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// The axis along the lanes, the one across the rows, and the remaining one.
    pub axes: [usize; 3],
    pub width: u32,
    pub rows: u32,
    pub edge_width: u32,
    /// The estimated operations for one work-item.
    pub cost: f64,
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
    /// The work-items of a team along each axis, or a guess at them.
    pub extents: [u32; 3],
}

pub fn choose_tiling(
    function: &Function,
    body: Block,
    dependence: &Dependence,
    constraints: &Constraints,
) -> Tiling {
    let Constraints { target, lowering, extents } = *constraints;
    let lanes = target.vector_bytes() / 4;
    let estimate = |axis, width| {
        let shapes = Shapes::new(function, body, dependence, (axis, width));
        Estimate::new(function, body, dependence, &shapes, (target, width))
    };
    let longest_first = |axis: usize| {
        let others = [(axis + 1) % 3, (axis + 2) % 3];
        let [low, high] = [others[0].min(others[1]), others[0].max(others[1])];
        if extents[low] == 1 { [axis, high, low] } else { [axis, low, high] }
    };
    let scalar =
        Tiling { axes: [0, 1, 2], width: 1, rows: 1, edge_width: 1, cost: estimate(0, 1).cycles };
    if lowering == Lowering::Width(1) {
        return scalar;
    }

    let candidate = |axis: usize| {
        let width = lanes.min(extents[axis].next_power_of_two()).max(2);
        let estimate = estimate(axis, width);
        let used = f64::from(extents[axis]) / f64::from(extents[axis].next_multiple_of(width));
        // Programs lay their data out along the first axis unless they show otherwise.
        let doubt = if axis == 0 { 1.0 } else { 1.2 };
        (axis, estimate.cycles * doubt / (f64::from(width) * used), estimate)
    };
    let candidates = (0..3)
        .filter(|&axis| axis == 0 || (extents[axis] > 1 && dependence.is_read(axis)))
        .map(candidate);
    let (axis, cost, estimate) =
        candidates.min_by(|a, b| a.1.total_cmp(&b.1)).expect("axis 0 is a candidate");
    let axes = longest_first(axis);
    let register = if estimate.is_mostly_wide { lanes / 2 } else { lanes };
    let rows = rows_to_jam(function, body, dependence, axes, constraints, &estimate);
    let width = match lowering {
        Lowering::Width(width) => width,
        _ if scalar.cost <= cost => return scalar,
        _ => {
            let most = 1 << extents[axis].max(register).ilog2();
            let width = (register * registers_per_value(&estimate, rows, target)).min(64);
            width.min(most).min(extents[axis].next_power_of_two())
        }
    };
    Tiling { axes, width, rows, edge_width: width.min(register), cost }
}

/// More registers for each value give the processor independent work while it waits for results.
fn registers_per_value(estimate: &Estimate, rows: u32, target: Target) -> u32 {
    let hot = &estimate.hottest;
    let wanted = (hot.latency / (hot.cycles * f64::from(rows))).max(2.0);
    let fits = |count: u32| {
        let copies = f64::from(count * rows);
        // A spill costs less than a stall, so latency justifies more of them.
        let room = f64::from(target.vector_registers()) * if wanted > 2.0 { 2.0 } else { 1.0 };
        let live = if rows > 1 { hot.carried.max(1) } else { hot.live };
        f64::from(count) < 2.0 * wanted
            && f64::from(live) * copies <= room
            && estimate.size * copies <= MAX_TILE_OPS
    };
    [4, 2].into_iter().find(|&count| fits(count)).unwrap_or(1)
}

/// Rows pay where they share loads, as both operands of a matrix product do.
fn rows_to_jam(
    function: &Function,
    body: Block,
    dependence: &Dependence,
    [lanes, rows, _]: [usize; 3],
    constraints: &Constraints,
    estimate: &Estimate,
) -> u32 {
    let hot = insts_within(function, estimate.hottest.block);
    let loads = hot.iter().filter(|&&inst| matches!(function[inst].op, Op::Load(_)));
    let vectors: Vec<_> = loads
        .map(|&inst| function[inst].args[0])
        .filter(|&it| dependence.varies_along(it, lanes))
        .collect();
    let shared = vectors.iter().filter(|&&pointer| !dependence.varies_along(pointer, rows)).count();
    if shared == 0
        || !dependence.is_read(rows)
        || 2 * shared < vectors.len()
        || !can_jam(function, body, dependence, rows)
    {
        return 1;
    }
    let fits = |&count: &u32| {
        count <= constraints.extents[rows]
            && 2 * count * estimate.hottest.carried.max(1) < constraints.target.vector_registers()
            && estimate.size * f64::from(count) <= MAX_TILE_OPS / 4.0
    };
    [4, 2].into_iter().find(fits).unwrap_or(1)
}
