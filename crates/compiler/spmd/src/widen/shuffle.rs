//! Shuffles between lanes that lie side by side in memory and lanes that share a register.

use heddle_ir::{Builder, Value, Values};

/// Vectors of one type, laid end to end.
pub fn concatenate(b: &mut Builder, parts: &[Value]) -> Value {
    if !b.ty(parts[0]).is_vector() {
        return b.build(parts);
    }
    let total = b.ty(parts[0]).lanes() * parts.len() as u32;
    let mut parts = parts.to_vec();
    while parts.len() > 1 {
        let lanes = b.ty(parts[0]).lanes();
        let join = |pair: &[Value]| {
            let second =
                pair.get(1).copied().unwrap_or_else(|| b.function.undefined(b.ty(pair[0])));
            b.shuffle(pair[0], second, 0..2 * lanes)
        };
        parts = parts.chunks(2).map(join).collect();
    }
    pick(b, parts[0], 0..total)
}

pub fn pick(b: &mut Builder, vector: Value, lanes: impl IntoIterator<Item = u32>) -> Value {
    let nothing = b.function.undefined(b.ty(vector));
    b.shuffle(vector, nothing, lanes)
}

/// Transposes each square that `rows` form side by side. Every shuffle stays within a square, so
/// with squares of 128 bits each is one instruction.
pub fn transpose(b: &mut Builder, rows: &[Value]) -> Values {
    let (side, width) = (rows.len() as u32, b.ty(rows[0]).lanes());
    let mut rows = Values::from_slice(rows);
    for _ in 0..side.ilog2() {
        let (upper, lower) = rows.split_at(rows.len() / 2);
        let zip = |b: &mut Builder, left, right, half: u32| {
            let source = |lane: u32| {
                lane / side * side + half * side / 2 + lane % side / 2 + lane % 2 * width
            };
            b.shuffle(left, right, (0..width).map(source))
        };
        rows = (upper.iter().zip(lower))
            .flat_map(|(&left, &right)| [0, 1].map(|half| zip(b, left, right, half)))
            .collect();
    }
    rows
}
