//! Solves a comparison of `factor * id + offset` for the id, in wrapping arithmetic.

use heddle_ir::{Binary, Builder, Cast, Compare, Type, Value};

/// The values from `low` up to `high` inclusive, wrapping around, if the set is not `empty`.
pub struct Interval {
    low: Value,
    high: Value,
    empty: Value,
}

/// Consecutive `i32` ids, with an exclusive end.
pub struct Run {
    pub start: Value,
    pub end: Value,
    /// Whether later ids may wrap around into the interval again.
    pub comes_round: Value,
}

/// The values `x` for which `x compare limit` holds.
pub fn interval(b: &mut Builder, compare: Compare, limit: Value) -> Interval {
    use Compare::*;
    let ty = b.ty(limit);
    let lowest = if matches!(compare, SLt | SLe | SGt | SGe) { -1 << (ty.bits() - 1) } else { 0 };
    let (lowest, highest) = (b.int(ty, lowest), b.int(ty, !lowest));
    let (below, above) =
        (b.binary_with(Binary::Add, limit, -1), b.binary_with(Binary::Add, limit, 1));
    let never = b.bool(false);
    let (low, high, empty) = match compare {
        SLt | ULt => (lowest, below, b.compare(Eq, limit, lowest)),
        SLe | ULe => (lowest, limit, never),
        SGt | UGt => (above, highest, b.compare(Eq, limit, highest)),
        SGe | UGe => (limit, highest, never),
        Eq => (limit, limit, never),
        Ne | Float { .. } => (above, below, never),
    };
    Interval { low, high, empty }
}

/// The first run of ids, from `first` up to `last`, that map into `interval`.
pub fn first_run(
    b: &mut Builder,
    [first, last]: [Value; 2],
    (mut factor, mut offset): (i64, Value),
    mut interval: Interval,
) -> Run {
    use Binary::*;
    let ty = b.ty(offset);
    if factor < 0 {
        (factor, offset) = (-factor, b.not(offset));
        (interval.low, interval.high) = (b.not(interval.high), b.not(interval.low));
    }
    let length = b.binary(Sub, last, first);
    let [first_id, length] = [first, length].map(|value| b.cast(Cast::ZExt, value, ty));
    let scaled = b.binary_with(Mul, first_id, factor);
    let at_first = b.binary(Add, scaled, offset);
    // From here on, the interval is `0..=span`, and ids count from the first.
    let (position, span) =
        (b.binary(Sub, at_first, interval.low), b.binary(Sub, interval.high, interval.low));
    // How many ids, at most `limit`, move a value by no more than `distance`.
    let ids_within = |b: &mut Builder, distance, limit| {
        let steps = b.binary_with(UDiv, distance, factor);
        let is_fewer = b.compare(Compare::ULt, steps, limit);
        let count = b.binary_with(Add, steps, 1);
        b.select(is_fewer, count, limit)
    };
    let zero = b.int(ty, 0);
    let (starts_inside, to_wrap) = (b.compare(Compare::ULe, position, span), b.not(position));
    let before_wrap = ids_within(b, to_wrap, length);
    let skipped = b.select(starts_inside, zero, before_wrap);
    let (moved, remaining) = (b.binary_with(Mul, skipped, factor), b.binary(Sub, length, skipped));
    let position = b.binary(Add, position, moved);
    let (room, is_past) = (b.binary(Sub, span, position), b.compare(Compare::UGt, position, span));
    let (count, misses) = (ids_within(b, room, remaining), b.binary(Or, is_past, interval.empty));
    let count = b.select(misses, zero, count);

    let [skipped, count] = [skipped, count].map(|value| b.cast(Cast::Trunc, value, Type::I32));
    let start = b.binary(Add, first, skipped);
    let end = b.binary(Add, start, count);
    let to_wrap = b.not(position);
    let before_wrap = ids_within(b, to_wrap, remaining);
    Run { start, end, comes_round: b.compare(Compare::ULt, before_wrap, remaining) }
}
