//! Folds what passes produce by the dozen: constant operands and identities. LLVM does the rest.

use crate::{Binary, Cast, Function, Op, Type, Value, integer};

/// An existing value or a constant that equals `op` over `args`.
pub fn fold(function: &mut Function, op: &Op, args: &[Value], ty: Type) -> Option<Value> {
    let is_too_wide = |value: &Value| function.ty(*value).element_bits() > 128;
    if ty.element_bits() > 128 || args.iter().any(is_too_wide) {
        return None;
    }
    match (op, args) {
        (&Op::Binary(op), &[a, b]) if ty.is_int() => binary(function, op, a, b),
        (&Op::Compare(op), &[a, b]) => {
            let width = function.ty(a).element_bits();
            let holds = integer::compare(op, function.as_bits(a)?, function.as_bits(b)?, width)?;
            Some(function.constant(ty, holds.into()))
        }
        (&Op::Cast(op), &[value]) => cast(function, op, value, ty),
        (Op::Select, &[condition, a, b]) => select(function, condition, a, b),
        (Op::PtrAdd, &[pointer, bytes]) => (function.as_bits(bytes)? == 0).then_some(pointer),
        (Op::Splat, &[scalar]) => retype_literal(function, scalar, ty),
        (Op::Build, [first, rest @ ..]) if rest.iter().all(|lane| lane == first) => {
            retype_literal(function, *first, ty)
        }
        (Op::Extract, &[vector, index]) => match function.producer(vector) {
            Some(inst) if inst.op == Op::Splat => Some(inst.args[0]),
            Some(inst) if inst.op == Op::Build => {
                inst.args.get(function.as_bits(index)? as usize).copied()
            }
            _ => retype_literal(function, vector, ty),
        },
        _ => None,
    }
}

/// The same literal with another number of lanes.
fn retype_literal(function: &mut Function, value: Value, ty: Type) -> Option<Value> {
    match function.as_bits(value) {
        Some(bits) => Some(function.constant(ty, bits)),
        None => function.is_undefined(value).then(|| function.undefined(ty)),
    }
}

fn binary(function: &mut Function, op: Binary, a: Value, b: Value) -> Option<Value> {
    use Binary::*;
    let ty = function.ty(a);
    let ones = integer::truncate(u128::MAX, ty.element_bits());
    match (op, function.as_bits(a), function.as_bits(b)) {
        (_, Some(a), Some(b)) => {
            Some(function.constant(ty, integer::binary(op, a, b, ty.element_bits())?))
        }
        (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul | UDiv, _, Some(1)) => {
            Some(a)
        }
        (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) => Some(b),
        (Mul | And, Some(0), _) => Some(a),
        (Mul | And, _, Some(0)) => Some(b),
        (And, _, Some(bits)) | (Or, Some(bits), _) if bits == ones => Some(a),
        (And, Some(bits), _) | (Or, _, Some(bits)) if bits == ones => Some(b),
        (And | Or | SMin | SMax | UMin | UMax, ..) if a == b => Some(a),
        (Sub | Xor, ..) if a == b => Some(function.constant(ty, 0)),
        _ => None,
    }
}

fn cast(function: &mut Function, op: Cast, value: Value, ty: Type) -> Option<Value> {
    let from = function.ty(value);
    if from == ty {
        return Some(value);
    }
    if let Some(inner) = function.producer(value)
        && let (Cast::Trunc, Op::Cast(Cast::ZExt | Cast::SExt)) | (Cast::Bits, Op::Cast(Cast::Bits)) =
            (op, &inner.op)
        && function.ty(inner.args[0]) == ty
    {
        return Some(inner.args[0]);
    }
    let bits = function.as_bits(value)?;
    match op {
        Cast::Trunc | Cast::ZExt => Some(function.constant(ty, bits)),
        Cast::Bits if from.lanes == ty.lanes => Some(function.constant(ty, bits)),
        Cast::SExt => {
            Some(function.constant(ty, integer::signed(bits, from.element_bits()) as u128))
        }
        _ => None,
    }
}

fn select(function: &Function, condition: Value, a: Value, b: Value) -> Option<Value> {
    let is_condition = function.ty(condition) == function.ty(a);
    match (function.as_bits(condition), function.as_bits(a), function.as_bits(b)) {
        (Some(0), ..) => Some(b),
        (Some(_), ..) => Some(a),
        (_, Some(1), Some(0)) if is_condition => Some(condition),
        _ if a == b || function.is_undefined(b) => Some(a),
        _ => function.is_undefined(a).then_some(b),
    }
}
