//! How many rows of work-items a tile runs at once.

use heddle_ir::{Block, Function, Inst, Op};

use super::estimate::Estimate;
use super::{CACHE_LINE, Constraints, Form, MAX_TILE_OPS};
use crate::analysis::dependence::Dependence;
use crate::analysis::stride::{Shape, Shapes};
use crate::nested::insts_within;
use crate::passes::jam_rows::can_jam;
use crate::team::is_exclusive;

/// The most operations that the rows of a transposing section may come to.
const MAX_CROSSING_OPS: u32 = 500;
/// A loop that waits less than this many times as long as it works gains too little from rows.
const MIN_SLACK: f64 = 1.5;

/// Rows pay where an access of a buffer runs across the lanes, as in a transposition: together they use whole
/// cache lines, and their accesses combine.
pub fn rows_that_cross(
    function: &Function,
    body: Block,
    dependence: &Dependence,
    [lanes, rows, _]: [usize; 3],
    constraints: &Constraints,
    estimate: &Estimate,
) -> u32 {
    if estimate.hottest != body || constraints.form != Form::Split || constraints.extents[rows] < 4
    {
        return 1;
    }
    let [along, across] =
        [lanes, rows].map(|axis| Shapes::new(function, body, dependence, (axis, 2)));
    let crossing_bytes = |inst: Inst| {
        let data = &function[inst];
        let (Op::Load(_) | Op::Store(_)) = data.op else { return None };
        let bytes = function.ty(*data.args.get(1).or(data.results.first())?).bytes();
        let is_far = match along.of(data.args[0]) {
            Shape::Strided(stride, _) => stride.unsigned_abs() >= CACHE_LINE.into(),
            shape => shape == Shape::Computed,
        };
        let is_far = is_far && !is_exclusive(function.ty(data.args[0]));
        (is_far && across.stride(data.args[0])?.unsigned_abs() == bytes.into()).then_some(bytes)
    };
    let bytes = insts_within(function, body).into_iter().filter_map(crossing_bytes).min();
    let Some(bytes) = bytes.filter(|_| can_jam(function, body, dependence, rows)) else { return 1 };
    let size = insts_within(function, body).len() as u32;
    let fits = |&count: &u32| {
        count <= constraints.extents[rows].min(CACHE_LINE / bytes)
            && size * count <= MAX_CROSSING_OPS
    };
    [16, 8, 4].into_iter().find(fits).unwrap_or(1)
}

/// Rows pay where they share loads, as both operands of a matrix product do.
pub fn rows_that_share(
    function: &Function,
    body: Block,
    dependence: &Dependence,
    [lanes, rows, _]: [usize; 3],
    constraints: &Constraints,
    estimate: &Estimate,
) -> u32 {
    let hot = insts_within(function, estimate.hottest);
    let loads = hot.iter().filter(|&&inst| matches!(function[inst].op, Op::Load(_)));
    let vectors: Vec<_> = loads
        .map(|&inst| function[inst].args[0])
        .filter(|&it| dependence.varies_along(it, lanes))
        .collect();
    let shared = vectors.iter().filter(|&&pointer| !dependence.varies_along(pointer, rows)).count();
    let is_repeated = estimate.hottest != body || shared >= 8;
    if !is_repeated
        || shared == 0
        || !dependence.is_read(rows)
        || 2 * shared < vectors.len()
        || !can_jam(function, body, dependence, rows)
    {
        return 1;
    }
    rows_that_fit(constraints.extents[rows], constraints, estimate)
}

/// Rows pay where a loop waits for its own results, and the team is too narrow for more lanes.
pub fn rows_that_overlap(
    function: &Function,
    body: Block,
    dependence: &Dependence,
    ([lanes, rows, _], width): ([usize; 3], u32),
    constraints: &Constraints,
    estimate: &Estimate,
) -> u32 {
    let is_starved = width >= constraints.extents[lanes] && estimate.slack >= MIN_SLACK;
    if !is_starved || !dependence.is_read(rows) || !can_jam(function, body, dependence, rows) {
        return 1;
    }
    rows_that_fit(constraints.extents[rows], constraints, estimate)
}

/// The most rows, of `extent`, whose loop variables all find registers.
fn rows_that_fit(extent: u32, constraints: &Constraints, estimate: &Estimate) -> u32 {
    let fits = |&count: &u32| {
        count <= extent
            && 2 * count * estimate.carried.max(1) < constraints.target.vector_registers()
            && estimate.size * f64::from(count) <= MAX_TILE_OPS / 4.0
    };
    [4, 2].into_iter().find(fits).unwrap_or(1)
}
