//! Atomic updates, and fences.

use heddle_ir::{
    self as ir, Access, Atomic, Binary, Cast, Compare, Hint, Nest, Op, Ordering, Space, Unary,
    Value,
};

use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

const ORDERINGS: &[(&str, Ordering)] = &[
    ("relaxed", Ordering::Relaxed),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acq_rel", Ordering::AcquireRelease),
];

/// 2⁻¹⁰⁰. A sum with a term this large neither depends on a denormal number nor is one.
const SAFE_ADDEND: i64 = (127 - 100) << 23;
const SMALLEST_NORMAL: i64 = 1 << 23;

#[derive(Clone, Copy)]
enum Operation {
    Plain(Atomic),
    Add,
    Extreme { signed: Binary, unsigned: Binary },
    CompareExchange,
    Increment,
    Decrement,
}

/// Memory that threads update at the same time.
#[derive(Clone, Copy)]
pub struct Cell {
    pub pointer: Value,
    pub ty: ir::Type,
    pub ordering: Ordering,
}

impl Cell {
    fn access(self, ordering: Ordering) -> Access {
        Access { ordering: Some(ordering), ..Access::aligned(self.ty.bytes()) }
    }

    pub fn load(self, s: &mut Step, ordering: Ordering) -> Value {
        s.b.load(self.ty, self.pointer, self.access(ordering))
    }

    pub fn store(self, s: &mut Step, value: Value) {
        s.b.store(self.pointer, value, self.access(Ordering::Relaxed));
    }

    /// Gives the old value, as the others do.
    pub fn apply(self, s: &mut Step, op: Atomic, value: Value) -> Value {
        s.b.value(Op::Atomic(op, self.access(self.ordering)), &[self.pointer, value], s.b.ty(value))
    }

    fn exchange_if(self, s: &mut Step, expected: Value, new: Value) -> (Value, Value) {
        let op = Op::CompareExchange(self.access(self.ordering));
        let results = s.b.results(op, &[self.pointer, expected, new], &[self.ty, ir::Type::BOOL]);
        (results[0], results[1])
    }

    pub fn change(self, s: &mut Step, new: impl FnOnce(&mut Step, Value) -> Value) -> Value {
        let first = self.load(s, Ordering::Relaxed);
        s.repeat(&[first], |s, seen| {
            let new = new(s, seen[0]);
            let (old, is_done) = self.exchange_if(s, seen[0], new);
            (s.b.not(is_done), [old][..].into(), [old][..].into())
        })[0]
    }
}

/// `atom`, and `red`, which has no result.
pub fn update(s: &mut Step) -> Result<()> {
    use Operation::*;
    const BITS: &[Type] = &[B32, B64, U32, U64, S32, S64];
    let (operation, types) = s.required(&[
        ("add", (Add, &[U32, S32, U64, S64, F32, F64, F16, F16x2, BF16, BF16x2][..])),
        ("cas", (CompareExchange, &[B16, B32, B64, U32, U64, S32, S64])),
        ("exch", (Plain(Atomic::Exchange), BITS)),
        ("and", (Plain(Atomic::Update(Binary::And)), BITS)),
        ("or", (Plain(Atomic::Update(Binary::Or)), BITS)),
        ("xor", (Plain(Atomic::Update(Binary::Xor)), BITS)),
        ("min", (Extreme { signed: Binary::SMin, unsigned: Binary::UMin }, &BITS[2..])),
        ("max", (Extreme { signed: Binary::SMax, unsigned: Binary::UMax }, &BITS[2..])),
        ("inc", (Increment, &[U32])),
        ("dec", (Decrement, &[U32])),
    ])?;
    if s.vector_length() > 1 || s.peek_ty() == Some(B128) {
        return Err(s.unsupported("an atomic update of a vector or of 128 bits"));
    }
    let (ty, space, ordering) = (s.ty(types)?, s.space(), s.choice(ORDERINGS));
    s.is_block_scope();
    s.skip_cache_advice()?;
    let first = usize::from(s.opcode() == "atom");
    let (pointer, value) = (s.pointer(first, space)?, s.read(first + 1, ty)?);
    let cell = Cell {
        pointer,
        ty: ir::Type::int(ty.bits()),
        ordering: ordering.unwrap_or(Ordering::Relaxed),
    };

    let old = match (operation, ty) {
        (Plain(op), _) => cell.apply(s, op, value),
        (Add, F32) => add_single(s, cell, value),
        (Add, F64) => cell.apply(s, Atomic::Update(Binary::FAdd), value),
        (Add, _) if ty.is_float() => {
            s.flag("noftz");
            cell.change(s, |s, old| add_halves(s, ty, old, value))
        }
        (Add, _) => cell.apply(s, Atomic::Update(Binary::Add), value),
        (Extreme { signed, unsigned }, _) => {
            cell.apply(s, Atomic::Update(if ty.is_signed() { signed } else { unsigned }), value)
        }
        (CompareExchange, _) => {
            let new = s.read(first + 2, ty)?;
            cell.exchange_if(s, value, new).0
        }
        (Increment, _) => cell.change(s, |s, old| {
            let (wraps, zero) = (s.b.compare(Compare::UGe, old, value), s.b.int(cell.ty, 0));
            let next = s.b.binary_with(Binary::Add, old, 1);
            s.b.select(wraps, zero, next)
        }),
        // Below zero lies the largest number, so one minimum covers both ways to wrap.
        (Decrement, _) => cell.change(s, |s, old| {
            let next = s.b.binary_with(Binary::Add, old, -1);
            s.b.binary(Binary::UMin, next, value)
        }),
    };
    if first == 0 {
        return Ok(());
    }
    s.frame.uses.watches = true;
    s.write(0, old)
}

/// In global memory, and only there, a GPU flushes denormal terms and sums to zero.
fn add_single(s: &mut Step, cell: Cell, value: Value) -> Value {
    let is_below = |s: &mut Step, value: Value, limit: i64| {
        let size = s.b.unary(Unary::FAbs, value);
        let bits = s.b.cast(Cast::Bits, size, cell.ty);
        s.b.compare_with(Compare::ULt, bits, limit)
    };
    let flushed = |s: &mut Step, value: Value| {
        let (is_denormal, zero) = (is_below(s, value, SMALLEST_NORMAL), s.b.int(ir::Type::F32, 0));
        let zero = s.b.binary(Binary::CopySign, zero, value);
        s.b.select(is_denormal, zero, value)
    };
    let is_global = match s.b.ty(cell.pointer).space() {
        Some(Space::Generic) => s.is_in(cell.pointer, Space::Global),
        space => s.b.bool(space == Some(Space::Global)),
    };
    let is_tiny = is_below(s, value, SAFE_ADDEND);
    let may_flush = s.b.binary(Binary::And, is_global, is_tiny);
    let flushing = |s: &mut Step| {
        let old = cell.change(s, |s, old| {
            let old = s.b.cast(Cast::Bits, old, ir::Type::F32);
            let (old, value) = (flushed(s, old), flushed(s, value));
            let sum = s.b.binary(Binary::FAdd, old, value);
            let sum = flushed(s, sum);
            s.b.cast(Cast::Bits, sum, cell.ty)
        });
        [s.b.cast(Cast::Bits, old, ir::Type::F32)][..].into()
    };
    let plain = |s: &mut Step| [cell.apply(s, Atomic::Update(Binary::FAdd), value)][..].into();
    s.if_else(may_flush, Hint::Unlikely, flushing, plain)[0]
}

/// Adds the bits of 16-bit floats, or of pairs of them. An `f32` has over twice their precision, so
/// rounding twice does no harm.
fn add_halves(s: &mut Step, ty: Type, a: Value, b: Value) -> Value {
    use ir::Type as T;
    let (lanes, is_brain) = (ty.bits() / 16, matches!(ty, BF16 | BF16x2));
    let [halves, words, singles] = [T::I16, T::I32, T::F32].map(|ty| ty.with_lanes(lanes));
    let builder = &mut s.b;
    let [a, b] = [a, b].map(|bits| match is_brain {
        true => {
            let bits = builder.cast(Cast::Bits, bits, halves);
            let bits = builder.cast(Cast::ZExt, bits, words);
            let bits = builder.binary_with(Binary::Shl, bits, 16);
            builder.cast(Cast::Bits, bits, singles)
        }
        false => {
            let half = builder.cast(Cast::Bits, bits, T::F16.with_lanes(lanes));
            builder.cast(Cast::FExt, half, singles)
        }
    });
    let sum = builder.binary(Binary::FAdd, a, b);
    let rounded = if is_brain {
        let bits = builder.cast(Cast::Bits, sum, words);
        let high = builder.binary_with(Binary::LShr, bits, 16);
        let is_odd = builder.binary_with(Binary::And, high, 1);
        let nudge = builder.binary_with(Binary::Add, is_odd, 0x7fff);
        let bits = builder.binary(Binary::Add, bits, nudge);
        let high = builder.binary_with(Binary::LShr, bits, 16);
        builder.cast(Cast::Trunc, high, halves)
    } else {
        let half = builder.cast(Cast::FTrunc, sum, T::F16.with_lanes(lanes));
        builder.cast(Cast::Bits, half, halves)
    };
    let (is_nan, nan) =
        (builder.compare(Compare::UNORDERED, sum, sum), builder.int(halves, 0x7fff));
    let sum = builder.select(is_nan, nan, rounded);
    builder.cast(Cast::Bits, sum, ty.ir())
}

/// One thread runs a whole block, so within it no store needs ordering before a load.
pub fn fence(s: &mut Step) -> Result<()> {
    let is_sequential = s.flag("sc") || s.opcode() == "membar";
    let is_local = s.is_block_scope() || (s.flag("proxy") && s.flag("alias"));
    s.choice(&ORDERINGS[1..]);
    let ordering =
        if is_sequential && !is_local { Ordering::Sequential } else { Ordering::AcquireRelease };
    s.b.inst(Op::Fence(ordering), &[], &[]);
    Ok(())
}
