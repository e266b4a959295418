//! Undoes LLVM's disguises of index arithmetic, so that the analyses see sums and extensions.

use heddle_ir::{Binary, Block, Builder, Cast, Flags, Function, Inst, Op, Type, Value};

use crate::rewrite::{Renames, one};
use crate::team::is_exclusive;

const MAX_DEPTH: u32 = 4;

pub fn canonicalize(function: &mut Function, block: Block) {
    Renames::default().rewrite(function, block, &mut |b, inst| replace(b, inst).map(one));
}

fn replace(b: &mut Builder, inst: Inst) -> Option<Value> {
    let data = b.function[inst].clone();
    let ty = b.ty(*data.results.first().or(data.args.first())?);
    match (data.op, &data.args[..]) {
        (Op::Binary(Binary::Or), args) if data.flags.contains(Flags::DISJOINT) => {
            Some(b.flagged(Op::Binary(Binary::Add), args, ty, Flags::NO_WRAP))
        }
        // LLVM's form of the last index of an aligned run.
        (Op::Binary(Binary::Or), &[value, ones])
            if let Some(ones @ (1 | 3 | 7 | 15)) = b.function.as_signed(ones)
                && ty.bits() >= 32 =>
        {
            let first = b.binary_with(Binary::And, value, !ones);
            let args = [first, b.int(ty, ones)];
            Some(b.flagged(Op::Binary(Binary::Add), &args, ty, Flags::NO_WRAP))
        }
        // LLVM's form of `max(x - radius, 0)`.
        (Op::Binary(Binary::USubSat), &[value, amount]) if matches!(ty, Type::I32 | Type::I64) => {
            let clamped = b.binary(Binary::UMax, value, amount);
            Some(b.flagged(
                Op::Binary(Binary::Sub),
                &[clamped, amount],
                ty,
                Flags::NO_UNSIGNED_WRAP,
            ))
        }
        (Op::Binary(Binary::And), &[value, mask])
            if ty == Type::I64 && b.function.as_signed(mask) == Some(u32::MAX.into()) =>
        {
            let low = low_half(b, value, MAX_DEPTH);
            Some(b.cast(Cast::ZExt, low, ty))
        }
        (Op::Binary(Binary::AShr), &[value, amount]) if ty == Type::I64 => {
            let amount = b.function.as_signed(amount).filter(|amount| *amount <= 32)?;
            let high = high_half(b, value, MAX_DEPTH)?;
            let extended = b.cast(Cast::SExt, high, ty);
            Some(b.binary_with(Binary::Shl, extended, 32 - amount))
        }
        (Op::Cast(Cast::Trunc), &[value]) if ty == Type::I32 && b.ty(value) == Type::I64 => {
            Some(low_half(b, value, MAX_DEPTH))
        }
        // One thread runs a whole group, so nothing can change its memory behind its back.
        (Op::Load(_) | Op::Store(_), &[pointer, ..]) if is_exclusive(b.ty(pointer)) => {
            let access = b.function[inst].op.access_mut()?;
            (access.volatile, access.ordering) = (false, None);
            None
        }
        _ => None,
    }
}

/// The low 32 bits of an `i64`, computed in 32 bits where that takes no more operations.
fn low_half(b: &mut Builder, value: Value, depth: u32) -> Value {
    if let Some(inst) = b.function.producer(value).filter(|_| depth > 0).cloned()
        && let Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl)) = inst.op
        && (op != Binary::Shl || b.function.as_bits(inst.args[1]).is_some_and(|bits| bits < 32))
        && is_built_from_halves(b.function, value, depth)
    {
        let [left, right] = [0, 1].map(|index| low_half(b, inst.args[index], depth - 1));
        return b.binary(op, left, right);
    }
    b.cast(Cast::Trunc, value, Type::I32)
}

/// Whether some leaf of this arithmetic was extended from 32 bits, as ids and indices are.
fn is_built_from_halves(function: &Function, value: Value, depth: u32) -> bool {
    function.producer(value).is_some_and(|inst| match inst.op {
        Op::Cast(Cast::ZExt | Cast::SExt) => true,
        Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl) if depth > 0 => {
            inst.args.iter().any(|&arg| is_built_from_halves(function, arg, depth - 1))
        }
        _ => false,
    })
}

/// The high 32 bits of an `i64` whose low 32 bits are known to be zero.
fn high_half(b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
    if let Some(constant) = b.function.as_signed(value) {
        return (constant as u32 == 0).then(|| b.int(Type::I32, constant >> 32));
    }
    let inst = b.function.producer(value).filter(|_| depth > 0)?.clone();
    let Op::Binary(op) = inst.op else { return None };
    let (left, right) = match op {
        Binary::Shl => {
            let amount = b.function.as_signed(inst.args[1]).filter(|it| (32..64).contains(it))?;
            (low_half(b, inst.args[0], depth), b.int(Type::I32, amount - 32))
        }
        Binary::Add | Binary::Sub => {
            (high_half(b, inst.args[0], depth - 1)?, high_half(b, inst.args[1], depth - 1)?)
        }
        Binary::Mul => {
            let mut orders = [(0, 1), (1, 0)].into_iter();
            orders.find_map(|(high, low)| {
                let high = high_half(b, inst.args[high], depth - 1)?;
                Some((low_half(b, inst.args[low], depth), high))
            })?
        }
        _ => return None,
    };
    Some(b.binary(op, left, right))
}
