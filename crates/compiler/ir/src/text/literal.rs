//! How literals are spelled, and which places imply their types. Printer and parser share both.

use half::f16;

use crate::{Block, Function, Inst, Op, Scalar, Terminator, Type, Value, integer};

pub(super) fn is_literal(word: &str) -> bool {
    matches!(word, "undef" | "true" | "false")
        || word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

pub(super) fn spell(bits: u128, ty: Type) -> String {
    let single = |number: f32| number.is_finite().then(|| format!("{number:?}"));
    let double = |number: f64| number.is_finite().then(|| format!("{number:?}"));
    let decimal = match ty.scalar {
        Scalar::Int(1) => Some((bits != 0).to_string()),
        Scalar::Int(129..) | Scalar::Ptr(_) => (bits == 0).then(|| "0".into()),
        Scalar::Int(width) => Some(integer::signed(bits, width.into()).to_string()),
        Scalar::F16 => single(f16::from_bits(bits as u16).into()),
        Scalar::F32 => single(f32::from_bits(bits as u32)),
        Scalar::F64 => double(f64::from_bits(bits as u64)),
    };
    decimal.unwrap_or_else(|| format!("{bits:#x}"))
}

/// `None` if `word` is not a value of `ty`.
pub(super) fn read(word: &str, ty: Type) -> Option<u128> {
    let width = ty.element_bits();
    let fits = |&bits: &u128| integer::truncate(bits, width) == bits;
    if let Some(digits) = word.strip_prefix("0x") {
        return u128::from_str_radix(digits, 16).ok().filter(fits);
    }
    match ty.scalar {
        Scalar::Int(1) if let Ok(truth) = word.parse::<bool>() => Some(truth.into()),
        Scalar::Int(..=128) if word.starts_with('-') => {
            let number: i128 = word.parse().ok()?;
            (integer::signed(number as u128, width) == number).then_some(number as u128)
        }
        Scalar::Int(_) | Scalar::Ptr(_) => word.parse().ok().filter(fits),
        Scalar::F16 => Some(f16::from_f32(word.parse().ok()?).to_bits().into()),
        Scalar::F32 => Some(word.parse::<f32>().ok()?.to_bits().into()),
        Scalar::F64 => Some(word.parse::<f64>().ok()?.to_bits().into()),
    }
}

/// The type of a bare literal as argument `index`. It depends on no other literal.
pub(super) fn implied_by_inst(function: &Function, inst: Inst, index: usize) -> Option<Type> {
    let data = &function[inst];
    let result = data.results.first().map(|&result| function.ty(result));
    let named = |index: usize| {
        data.args.get(index).filter(|&&arg| !function.is_literal(arg)).map(|&arg| function.ty(arg))
    };
    let mask = |of: Type| Type::BOOL.with_lanes(of.lanes());
    match (&data.op, index) {
        (Op::Unary(_) | Op::Binary(_) | Op::Ternary(_), _)
        | (Op::Select | Op::Atomic(..) | Op::CompareExchange(_), 1..)
        | (Op::PtrAdd | Op::Insert, 0) => result,
        (Op::Compare(_) | Op::Shuffle(_), 0 | 1) => named(1 - index),
        (Op::Select | Op::If { .. }, 0) => Some(Type::BOOL),
        (Op::PtrAdd, 1) => Some(Type::I64.with_lanes(result?.lanes())),
        (Op::Splat | Op::Build, _) | (Op::Insert, 1) => result.map(Type::element),
        (Op::Extract, 1) | (Op::Insert, 2) | (Op::ForItems(_), _) => Some(Type::I32),
        (Op::MaskedLoad(_) | Op::Gather(_), 1) => result.map(mask),
        (Op::MaskedStore(_), 2) => named(1).map(mask),
        (Op::Scatter(_), 2) => named(0).map(mask),
        (Op::MemSet(_), 1) => Some(Type::I8),
        (Op::MemCopy(_) | Op::MemSet(_), 2) => Some(Type::I64),
        (&Op::Loop(body), _) => function[body].params.get(index).map(|&param| function.ty(param)),
        _ => None,
    }
}

/// The type of a bare literal as each operand of the terminator of `block`, nested in `owner`.
pub(super) fn implied_by_terminator(
    function: &Function,
    block: Block,
    owner: Option<Inst>,
) -> Vec<Option<Type>> {
    let padded = |operands: &[Value], types: &[Type]| -> Vec<_> {
        (0..operands.len()).map(|index| types.get(index).copied()).collect()
    };
    let params = |block: Block| function.types(&function[block].params);
    let outputs = owner.map_or(Vec::new(), |owner| function.types(&function[owner].results));
    let condition = vec![Some(Type::BOOL)];
    match &function[block].terminator {
        Terminator::Jump(edge) => padded(&edge.args, &params(edge.to)),
        Terminator::Branch { then, otherwise, .. } => {
            let [then, otherwise] =
                [then, otherwise].map(|edge| padded(&edge.args, &params(edge.to)));
            [condition, then, otherwise].concat()
        }
        Terminator::Return(values) => padded(values, &function.returns),
        Terminator::Unreachable => Vec::new(),
        Terminator::Yield(values) => padded(values, &outputs),
        Terminator::Repeat { next, results, .. } => {
            [condition, padded(next, &params(block)), padded(results, &outputs)].concat()
        }
    }
}
