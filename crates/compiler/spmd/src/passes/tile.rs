//! Replaces a `ForItems` with loops that run its body a tile of work-items at a time.
//!
//! The *main* version runs full tiles of the interior, without masks. The *edge* version, one
//! register wide and with its guards intact, runs whatever else lies in the hull. A long
//! section may have that version alone, at the full width.

use heddle_ir::{Binary, Builder, Compare, Nest, Type, Value, Values};

use super::split_guards::{Bounds, Guards};
use crate::cost::Tiling;
use crate::rewrite::one;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Main,
    /// With the number of lanes that are on, unless it has only one.
    Edge(Option<Value>),
}

/// Whether full tiles cover the hull in every launch, so that no edge version is needed.
fn is_exact(b: &Builder, guards: &Guards, tiling: &Tiling) -> bool {
    let Bounds { start, end } = guards.hull;
    guards.interior == guards.hull
        && (0..3).all(|axis| {
            let length = b.function.as_signed(end[axis]).zip(b.function.as_signed(start[axis]));
            let side = i64::from(tiling.side(axis));
            side == 1 || length.is_some_and(|(end, start)| (end - start) % side == 0)
        })
}

/// `emit` appends a version for the tile that starts at a work-item. It is called once at most for each.
pub fn tile(
    b: &mut Builder,
    guards: &Guards,
    tiling: &Tiling,
    emit: &mut impl FnMut(&mut Builder, Version, [Value; 3]),
) {
    let [lanes, rows, planes] = tiling.axes;
    let Guards { hull, interior, .. } = *guards;
    let at = |x, y, z| {
        let mut ids = [x; 3];
        (ids[rows], ids[planes]) = (y, z);
        ids
    };
    let (width, height) = (i64::from(tiling.width), i64::from(tiling.rows));
    if is_exact(b, guards, tiling) {
        return b.count(hull.start[planes], hull.end[planes], 1, |b, z| {
            b.count(hull.start[rows], hull.end[rows], height, |b, y| {
                b.count(hull.start[lanes], hull.end[lanes], width, |b, x| {
                    emit(b, Version::Main, at(x, y, z))
                });
            });
        });
    }

    let length = b.binary(Binary::Sub, interior.end[lanes], interior.start[lanes]);
    let has_tiles = if tiling.is_edge_only {
        b.bool(false)
    } else {
        b.compare_with(Compare::SGe, length, width)
    };
    let covered = b.binary_with(Binary::And, length, -width);
    let tiles_end = b.binary(Binary::Add, interior.start[lanes], covered);
    b.count(hull.start[planes], hull.end[planes], 1, |b, z| {
        let plane_fits = fits(b, guards, planes, z, 1);
        let plane_has_tiles = b.binary(Binary::And, has_tiles, plane_fits);
        let step = |b: &mut Builder, y| {
            let rows_fit = fits(b, guards, rows, y, height);
            let is_tiled = b.binary(Binary::And, plane_has_tiles, rows_fit);
            let gap = [interior.start[lanes], tiles_end]
                .map(|it| b.select(is_tiled, it, hull.end[lanes]));
            if !tiling.is_edge_only {
                b.count(gap[0], gap[1], width, |b, x| emit(b, Version::Main, at(x, y, z)));
            }

            let (tall, single) = (b.int(Type::I32, height), b.int(Type::I32, 1));
            let taken = b.select(is_tiled, tall, single);
            let next = b.binary(Binary::Add, y, taken);
            let mut edge_row = |b: &mut Builder, y| {
                let span = [hull.start[lanes], hull.end[lanes]];
                around_gap(b, span, gap, tiling.edge_width, |b, x, count| {
                    emit(b, Version::Edge(count), at(x, y, z))
                });
            };
            if height == 1 {
                edge_row(b, y)
            } else {
                b.count(y, next, 1, edge_row)
            }
            next
        };
        step_through(b, hull.start[rows], hull.end[rows], step);
    });
}

/// Whether the `side` ids from `first` lie in the interior along `axis`, given that `first` is in the hull.
fn fits(b: &mut Builder, guards: &Guards, axis: usize, first: Value, side: i64) -> Value {
    let Guards { hull, interior, .. } = guards;
    if side == 1 && (hull.start[axis], hull.end[axis]) == (interior.start[axis], interior.end[axis])
    {
        return b.bool(true);
    }
    let end = b.binary_with(Binary::Add, first, side);
    let starts_inside = b.compare(Compare::SGe, first, interior.start[axis]);
    let ends_inside = b.compare(Compare::SLe, end, interior.end[axis]);
    b.binary(Binary::And, starts_inside, ends_inside)
}

/// Runs `body` for pieces of up to `width` that cover `span` except for `gap`, with their lengths.
fn around_gap(
    b: &mut Builder,
    [start, end]: [Value; 2],
    [gap_start, gap_end]: [Value; 2],
    width: u32,
    body: impl FnOnce(&mut Builder, Value, Option<Value>),
) {
    let skip_gap = |b: &mut Builder, x| {
        let is_at_gap = b.compare(Compare::Eq, x, gap_start);
        b.select(is_at_gap, gap_end, x)
    };
    let first = skip_gap(b, start);
    step_through(b, first, end, |b, x| {
        let is_before_gap = b.compare(Compare::SLt, x, gap_start);
        let limit = b.select(is_before_gap, gap_start, end);
        let left = b.binary(Binary::Sub, limit, x);
        let count = if width == 1 {
            b.int(Type::I32, 1)
        } else {
            b.binary_with(Binary::SMin, left, width.into())
        };
        body(b, x, (width > 1).then_some(count));
        let next = b.binary(Binary::Add, x, count);
        skip_gap(b, next)
    });
}

/// Runs `step` from `start`, and then from what it gives, while that is less than `end`.
fn step_through(
    b: &mut Builder,
    start: Value,
    end: Value,
    step: impl FnOnce(&mut Builder, Value) -> Value,
) {
    let runs = b.compare(Compare::SLt, start, end);
    b.when(runs, |b| {
        b.repeat(&[start], |b, params| {
            let next = step(b, params[0]);
            (b.compare(Compare::SLt, next, end), one(next), Values::new())
        });
    });
}
