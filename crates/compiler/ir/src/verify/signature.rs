//! The types that each operation takes and gives.

use super::{Checked, require, require_alignment, require_types};
use crate::{
    Atomic, Binary, Block, Cast, Collective, Compare, Function, InstData, Module, Op, Space,
    Ternary, Type, Unary,
};

pub(super) fn check(module: &Module, function: &Function, inst: &InstData) -> Checked {
    let (args, results) = (function.types(&inst.args), function.types(&inst.results));
    // A missing type is reported below, as a list of the wrong length.
    let arg = |index: usize| args.get(index).copied().unwrap_or(Type::BOOL);
    let result = results.first().copied().unwrap_or(arg(0));
    let (first, second) = (arg(0), arg(1));
    let mask = |of: Type| Type::BOOL.with_lanes(of.lanes());
    let as_pointer = |ty: Type| Type::ptr(ty.space().unwrap_or(Space::Generic));
    let as_index = |ty: Type| if ty.is_int() { ty.element() } else { Type::I32 };
    let pointer = as_pointer(first);
    let params = |block: Block| function.types(&function[block].params);

    let (takes, gives): (Vec<Type>, Vec<Type>) = match inst.op {
        Op::Unary(_) => (vec![result], vec![result]),
        Op::Binary(_) => (vec![result; 2], vec![result]),
        Op::Ternary(_) => (vec![result; 3], vec![result]),
        Op::Compare(_) => (vec![first; 2], vec![mask(first)]),
        Op::Cast(_) => (vec![first], vec![result]),
        Op::Select => {
            let condition = if first.is_vector() { mask(result) } else { Type::BOOL };
            (vec![condition, result, result], vec![result])
        }
        Op::PtrAdd => {
            let pointers = pointer.with_lanes(result.lanes());
            (vec![pointers, Type::I64.with_lanes(result.lanes())], vec![pointers])
        }
        Op::Splat => (vec![result.element()], vec![result]),
        Op::Build => (vec![result.element(); result.lanes.into()], vec![result]),
        Op::Extract => (vec![first, as_index(second)], vec![first.element()]),
        Op::Insert => (vec![result, result.element(), as_index(arg(2))], vec![result]),
        Op::Shuffle(ref picks) => {
            let exists = |&pick: &u16| u32::from(pick) < 2 * first.lanes();
            require(picks.iter().all(exists), "a pick is past the lanes of the operands")?;
            (vec![first; 2], vec![first.with_lanes(picks.len() as u32)])
        }
        Op::Reduce(_) => (vec![first], vec![first.element()]),
        Op::SlotAddress(slot) => {
            require(function.slots.is_valid(slot), "the function has no such slot")?;
            (vec![], vec![Type::ptr(Space::Private)])
        }
        Op::GlobalAddress(id) => {
            let global = module.globals.get(id).ok_or("the module has no such global")?;
            (vec![], vec![Type::ptr(global.space)])
        }
        Op::FunctionAddress(id) => {
            require(module.functions.is_valid(id), "the module has no such function")?;
            (vec![], vec![as_pointer(result)])
        }
        Op::Load(_) => (vec![pointer], vec![result]),
        Op::Store(_) => (vec![pointer, second], vec![]),
        Op::MaskedLoad(_) => (vec![pointer, mask(result)], vec![result]),
        Op::MaskedStore(_) => (vec![pointer, second, mask(second)], vec![]),
        Op::Gather(_) => (vec![pointer.with_lanes(result.lanes()), mask(result)], vec![result]),
        Op::Scatter(_) => (vec![pointer.with_lanes(second.lanes()), second, mask(second)], vec![]),
        Op::Atomic(..) => (vec![pointer, result.element()], vec![result.element()]),
        Op::CompareExchange(_) => {
            let value = result.element();
            (vec![pointer, value, value], vec![value, Type::BOOL])
        }
        Op::Fence(_) | Op::Barrier => (vec![], vec![]),
        Op::Collective(collective) => {
            let value = result.element();
            match collective {
                Collective::Shuffle => (vec![value, Type::I32, Type::I64], vec![value]),
                Collective::Ballot => (vec![Type::BOOL, Type::I64], vec![Type::I64]),
                Collective::Reduce(..) | Collective::Scan(_) => {
                    (vec![value, Type::I64], vec![value])
                }
                Collective::Barrier => (vec![Type::I64], vec![]),
            }
        }
        Op::MemCopy(_) => (vec![pointer, as_pointer(second), Type::I64], vec![]),
        Op::MemSet(_) => (vec![pointer, Type::I8, Type::I64], vec![]),
        Op::Prefetch => (vec![pointer], vec![]),
        Op::Call(id) => {
            let callee = module.functions.get(id).ok_or("the module has no such function")?;
            (callee.types(callee.params()), callee.returns.clone())
        }
        Op::CallIndirect => {
            ([pointer].into_iter().chain(args.iter().skip(1).copied()).collect(), results.clone())
        }
        Op::Query(_, dimension) => {
            require(dimension < 3, "there are three dimensions")?;
            (vec![], vec![Type::I64])
        }
        Op::Print => (vec![pointer, as_pointer(second)], vec![Type::I32]),
        Op::If { then, otherwise, .. } => {
            require_types(
                "the arms' parameters",
                &[params(then), params(otherwise)].concat(),
                &[],
            )?;
            (vec![Type::BOOL], results.clone())
        }
        Op::Loop(body) => (params(body), results.clone()),
        Op::ForItems(body) => {
            require_types("the body's parameters", &params(body), &[Type::I32; 3])?;
            (vec![Type::I32; 6], vec![])
        }
    };
    require_types("the operands", &args, &takes)?;
    require_types("the results", &results, &gives)?;
    check_access(&inst.op)?;
    match is_defined_for(&inst.op, first, result) {
        true => Ok(()),
        false => Err(format!("the operation is not defined from {first} to {result}")),
    }
}

fn check_access(op: &Op) -> Checked {
    let Some(access) = op.access() else { return Ok(()) };
    require_alignment(access.align)?;
    match op {
        Op::Load(_) | Op::Store(_) => Ok(()),
        Op::Atomic(..) | Op::CompareExchange(_) => {
            require(access.ordering.is_some(), "an atomic access needs an ordering")
        }
        _ => require(access.ordering.is_none(), "this access cannot be atomic"),
    }
}

/// Whether `op` exists for these kinds of first operand and result.
fn is_defined_for(op: &Op, first: Type, result: Type) -> bool {
    let is_number = |on_floats: bool| if on_floats { result.is_float() } else { result.is_int() };
    match *op {
        Op::Unary(Unary::Freeze) => true,
        Op::Unary(Unary::SwapBytes) => result.is_int() && result.element_bits().is_multiple_of(16),
        Op::Unary(Unary::EstimateRsqrt) => result.element() == Type::F32,
        Op::Unary(op) => {
            use Unary::*;
            is_number(matches!(op, FNeg | FAbs | Sqrt | Floor | Ceil | RoundToZero | RoundToEven))
        }
        Op::Binary(op) | Op::Atomic(Atomic::Update(op), _) => {
            use Binary::*;
            is_number(matches!(op, FAdd | FSub | FMul | FDiv | FMin | FMax | CopySign))
        }
        Op::Collective(Collective::Shuffle) => result.space().is_none() && result.bits() <= 64,
        Op::Collective(Collective::Reduce(_, cluster)) if !cluster.is_power_of_two() => false,
        Op::Collective(Collective::Reduce(op, _) | Collective::Scan(op)) => {
            op.identity(result).is_some() && result.bits() <= 64
        }
        Op::Ternary(op) => is_number(matches!(op, Ternary::Fma | Ternary::MulAdd)),
        Op::Compare(op) => matches!(op, Compare::Float { .. }) == first.is_float(),
        Op::Cast(op) => is_cast(op, first, result),
        Op::Splat | Op::Build | Op::Insert => result.is_vector(),
        Op::Extract => first.is_vector(),
        Op::Shuffle(_) => first.is_vector() && result.is_vector(),
        Op::Reduce(op) => {
            use Binary::*;
            let commutes = matches!(op, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax);
            commutes && first.is_vector() && first.is_int()
        }
        _ => true,
    }
}

fn is_cast(op: Cast, from: Type, to: Type) -> bool {
    let (from_bits, to_bits) = (from.element_bits(), to.element_bits());
    let (from_pointer, to_pointer) = (from.space().is_some(), to.space().is_some());
    let fits = match op {
        Cast::Bits => return from.bits() == to.bits() && !from_pointer && !to_pointer,
        Cast::Trunc => from.is_int() && to.is_int() && to_bits < from_bits,
        Cast::ZExt | Cast::SExt => from.is_int() && to.is_int() && to_bits > from_bits,
        Cast::FTrunc => from.is_float() && to.is_float() && to_bits < from_bits,
        Cast::FExt => from.is_float() && to.is_float() && to_bits > from_bits,
        Cast::FToS | Cast::FToU => from.is_float() && to.is_int(),
        Cast::SToF | Cast::UToF => from.is_int() && to.is_float(),
        Cast::PtrToInt => from_pointer && to.is_int(),
        Cast::IntToPtr => from.is_int() && to_pointer,
        Cast::Space => from_pointer && to_pointer && from.space() != to.space(),
    };
    fits && from.lanes == to.lanes
}
