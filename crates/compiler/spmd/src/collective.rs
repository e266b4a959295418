//! Collectives over a vector that holds a whole sub-group. Both lowerings use these, so that they
//! round alike.

use heddle_ir::{Binary, Builder, Cast, Collective, Compare, Type, Value};

/// `vector`, with the identity of `op` outside `lanes`.
pub fn neutral_where_off(b: &mut Builder, op: Binary, vector: Value, lanes: Value) -> Value {
    let neutral = neutral(b, op, b.ty(vector));
    b.select(lanes, vector, neutral)
}

/// All lanes, folded to a scalar.
pub fn reduce(b: &mut Builder, op: Binary, mut vector: Value) -> Value {
    while let half @ 2.. = b.ty(vector).lanes() / 2 {
        let [first, second] = [0..half, half..2 * half].map(|it| b.shuffle(vector, vector, it));
        vector = b.binary(op, first, second);
    }
    let [first, second] = [0, 1].map(|lane| b.extract(vector, lane));
    b.binary(op, first, second)
}

/// In each lane, the fold of its cluster.
pub fn reduce_clusters(b: &mut Builder, op: Binary, vector: Value, cluster: u32) -> Value {
    let lanes = b.ty(vector).lanes();
    (0..cluster.ilog2()).rev().fold(vector, |vector, step| {
        let partners = b.shuffle(vector, vector, (0..lanes).map(|lane| lane ^ (1 << step)));
        b.binary(op, vector, partners)
    })
}

/// In each lane, the fold of the lanes before it.
pub fn scan(b: &mut Builder, op: Binary, vector: Value) -> Value {
    let (lanes, neutral) = (b.ty(vector).lanes(), neutral(b, op, b.ty(vector)));
    let delayed =
        |b: &mut Builder, vector, by: u32| b.shuffle(neutral, vector, lanes - by..2 * lanes - by);
    (0..lanes.ilog2()).fold(delayed(b, vector, 1), |before, step| {
        let earlier = delayed(b, before, 1 << step);
        b.binary(op, before, earlier)
    })
}

/// An integer with a bit for each of `lanes`.
pub fn to_bits(b: &mut Builder, lanes: Value, ty: Type) -> Value {
    let bits = b.cast(Cast::Bits, lanes, Type::int(b.ty(lanes).lanes()));
    b.cast(Cast::ZExt, bits, ty)
}

/// The first `count` bits of an `i64`, as lanes.
pub fn to_lanes(b: &mut Builder, bits: Value, count: u32) -> Value {
    let bits = b.cast(Cast::Trunc, bits, Type::int(count));
    b.cast(Cast::Bits, bits, Type::BOOL.with_lanes(count))
}

/// A bit for each lane that `members` lets take part.
pub fn admitted(b: &mut Builder, members: Value) -> Value {
    let is_open = b.compare_with(Compare::Eq, members, Collective::WHOEVER_IS_HERE);
    let all = b.int(b.ty(members), -1);
    b.select(is_open, all, members)
}

fn neutral(b: &mut Builder, op: Binary, ty: Type) -> Value {
    b.function.constant(ty, op.identity(ty).expect("the operation folds"))
}
