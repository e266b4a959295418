//! Computes `OpSpecConstantOp`. Where the operation has no answer, the result is zero.

use std::rc::Rc;

use half::f16;
use heddle_ir::{self as ir, Binary, Scalar, integer};
use rspirv::spirv::Op;

use crate::constant::{Constant, Typed};
use crate::error::{Result, error, refuse, require};
use crate::module::Module;
use crate::operators;
use crate::read::{Id, Instruction};
use crate::types::Type;

pub fn evaluate(module: &Module, ty: Rc<Type>, inst: &Instruction) -> Result<Typed> {
    let op = inst.choice(0, Op::from_u32)?;
    let operand = |index: usize| module.constant(inst.id(index + 1)?);
    let result = match op {
        Op::CompositeExtract => {
            let mut path = inst.rest(2).iter();
            path.try_fold(operand(0)?, |whole, &index| whole.member(index.into()))?
        }
        Op::CompositeInsert => insert(module, operand(0)?, &operand(1)?, inst.rest(3))?,
        Op::VectorShuffle => {
            let [first, second] = [operand(0)?, operand(1)?].map(|it| it.members(&module.budget));
            let lanes = [first?, second?].concat();
            // The pick that stands for any value is past them all.
            let pick = |&pick: &u32| lanes.get(pick as usize).or(lanes.first()).cloned();
            Typed::composite(Rc::clone(&ty), inst.rest(3).iter().filter_map(pick).collect())?
        }
        Op::Select if operand(0)?.ty.vector().is_none() => {
            operand(if operand(0)?.value.bits()? != 0 { 1 } else { 2 })?
        }
        Op::AccessChain | Op::InBoundsAccessChain => {
            chain(module, &ty, operand(0)?, None, inst.ids(2))?
        }
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
            chain(module, &ty, operand(0)?, Some(inst.id(2)?), inst.ids(3))?
        }
        Op::Bitcast if ty.vector().is_some() || operand(0)?.ty.vector().is_some() => {
            regroup(&ty, &operand(0)?)?
        }
        _ => {
            let operands = inst.ids(1).take(3).map(|id| module.constant(id));
            lane_by_lane(op, &ty, &operands.collect::<Result<Vec<_>>>()?)?
        }
    };
    result.require_type(&ty)?;
    Ok(Typed { ty, value: result.value })
}

fn insert(module: &Module, part: Typed, whole: &Typed, path: &[u32]) -> Result<Typed> {
    let Some((&index, rest)) = path.split_first() else { return Ok(part) };
    let changed = insert(module, part, &whole.member(index.into())?, rest)?;
    let mut members = whole.members(&module.budget)?;
    members[index as usize] = changed;
    Typed::composite(Rc::clone(&whole.ty), members)
}

fn chain(
    module: &Module,
    result: &Rc<Type>,
    base: Typed,
    element: Option<Id>,
    path: impl Iterator<Item = Id>,
) -> Result<Typed> {
    let signed = |id| {
        let Typed { ty, value } = module.constant(id)?;
        Ok(integer::signed(value.bits()?.into(), ty.single()?.element_bits()) as i64)
    };
    // `llvm-spirv` steps by bytes without casting the base, so that only the result's type says so.
    let (target, mut path) = (module.pointee(result)?, path.peekable());
    let steps_by_bytes = path.peek().is_none() && target.single() == Ok(ir::Type::I8);
    let mut ty = if steps_by_bytes { target } else { module.pointee(&base.ty)? };
    let mut offset = element.map_or(Ok(0), signed)?.wrapping_mul(ty.size as i64);
    for index in path {
        let (step, inner) = match ty.element() {
            Some(element) => (signed(index)?.wrapping_mul(element.size as i64), element),
            None => ty.member(module.integer(index)?).map(|it| (it.offset as i64, it.ty))?,
        };
        (offset, ty) = (offset.wrapping_add(step), inner);
    }
    let value = match base.value {
        Constant::Address(base, start) => Constant::Address(base, start.wrapping_add(offset)),
        number => Constant::Bits(number.bits()?.wrapping_add_signed(offset)),
    };
    Ok(Typed { ty: Rc::clone(result), value })
}

/// The same bits in another number of lanes.
fn regroup(ty: &Rc<Type>, from: &Typed) -> Result<Typed> {
    let (source, target) = (from.ty.single()?, ty.single()?);
    let is_alike = source.bits() == target.bits() && !source.is_bool() && !target.is_bool();
    require!(is_alike, "the operand and the result differ in size");
    let mut bytes = Vec::<u8>::new();
    for lane in 0..source.lanes.into() {
        let bits = from.value.member(lane).bits()?;
        bytes.extend(&bits.to_le_bytes()[..source.element().bytes() as usize]);
    }
    let lanes = bytes.chunks(target.element().bytes() as usize).map(|bytes| {
        Constant::Bits(bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)))
    });
    Ok(from_lanes(ty, lanes.collect()))
}

fn from_lanes(ty: &Rc<Type>, lanes: Vec<Constant>) -> Typed {
    let value = match &lanes[..] {
        [only] => only.clone(),
        _ => Constant::Composite(lanes.into()),
    };
    Typed { ty: Rc::clone(ty), value }
}

fn lane_by_lane(op: Op, ty: &Rc<Type>, operands: &[Typed]) -> Result<Typed> {
    let to = ty.single()?;
    let from = operands.first().ok_or_else(|| error!("an operand is missing"))?.ty.single()?;
    for operand in operands {
        require!(operand.ty.single()?.lanes == to.lanes, "an operand has the wrong lanes");
    }
    let lane = |lane| {
        let values: Vec<_> = operands.iter().map(|operand| operand.value.member(lane)).collect();
        scalar(op, &values, from.element(), to.element())
    };
    Ok(from_lanes(ty, (0..to.lanes.into()).map(lane).collect::<Result<_>>()?))
}

fn scalar(op: Op, operands: &[Constant], from: ir::Type, to: ir::Type) -> Result<Constant> {
    let holds_address = to.element_bits() == 64 && !to.is_float();
    let keeps_bits = matches!(
        op,
        Op::Bitcast
            | Op::ConvertPtrToU
            | Op::ConvertUToPtr
            | Op::GenericCastToPtr
            | Op::PtrCastToGeneric
    );
    let bits = match (op, operands) {
        (_, [address @ Constant::Address(..)]) if keeps_bits && holds_address => {
            return Ok(address.clone());
        }
        (Op::IAdd | Op::ISub, [Constant::Address(base, start), step]) if holds_address => {
            let step = step.bits()? as i64;
            let step = if op == Op::IAdd { step } else { step.wrapping_neg() };
            return Ok(Constant::Address(*base, start.wrapping_add(step)));
        }
        (_, [a]) if keeps_bits => a.bits()?,
        (_, [a]) => unary(op, a.bits()?, from, to)?,
        (_, [a, b]) => binary(op, a.bits()?, b.bits()?, from)?,
        (Op::Select, [condition, a, b]) => if condition.bits()? != 0 { a } else { b }.bits()?,
        _ => return Err(not_constant(op)),
    };
    Ok(Constant::Bits(integer::truncate(bits.into(), to.element_bits()) as u64))
}

fn not_constant(op: Op) -> crate::Error {
    error!("Op{op:?} with these operands cannot make a constant")
}

fn unary(op: Op, a: u64, from: ir::Type, to: ir::Type) -> Result<u64> {
    let signed = integer::signed(a.into(), from.element_bits()) as i64;
    Ok(match op {
        Op::UConvert => a,
        Op::SConvert => signed as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a,
        Op::FNegate => a ^ 1 << (from.element_bits() - 1),
        Op::FConvert => encode(decode(a, from)?, to)?,
        Op::ConvertFToS => decode(a, from)? as i64 as u64,
        Op::ConvertFToU => decode(a, from)? as u64,
        // Going through a double would round twice.
        Op::ConvertSToF if to == ir::Type::F32 => (signed as f32).to_bits().into(),
        Op::ConvertUToF if to == ir::Type::F32 => (a as f32).to_bits().into(),
        Op::ConvertSToF => encode(signed as f64, to)?,
        Op::ConvertUToF => encode(a as f64, to)?,
        _ => return Err(not_constant(op)),
    })
}

fn binary(op: Op, a: u64, b: u64, ty: ir::Type) -> Result<u64> {
    if ty.is_float() {
        // A double has over twice the digits of the others, so rounding twice changes nothing.
        let (a, b) = (decode(a, ty)?, decode(b, ty)?);
        let result = match op {
            Op::FAdd => a + b,
            Op::FSub => a - b,
            Op::FMul => a * b,
            Op::FDiv => a / b,
            Op::FRem => a % b,
            Op::FMod if a % b != 0.0 && (a < 0.0) != (b < 0.0) => a % b + b,
            Op::FMod => (a % b).copysign(b),
            _ => return Err(not_constant(op)),
        };
        return encode(result, ty);
    }
    let (a, b, width) = (a.into(), b.into(), ty.element_bits());
    let apply = |op, a, b| integer::binary(op, a, b, width).unwrap_or(0);
    let result = match (operators::binary(op), operators::comparison(op)) {
        (Some(op), _) => apply(op, a, b),
        (_, Some(op)) => integer::compare(op, a, b, width).unwrap_or_default().into(),
        _ if op == Op::SMod => match apply(Binary::SRem, a, b) {
            rest if rest != 0 && integer::signed(rest ^ b, width) < 0 => {
                apply(Binary::Add, rest, b)
            }
            rest => rest,
        },
        _ => return Err(not_constant(op)),
    };
    Ok(result as u64)
}

fn decode(bits: u64, ty: ir::Type) -> Result<f64> {
    Ok(match ty.scalar {
        Scalar::F16 => f16::from_bits(bits as u16).into(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::F64 => f64::from_bits(bits),
        _ => refuse!("the operand must be floating-point"),
    })
}

fn encode(number: f64, ty: ir::Type) -> Result<u64> {
    Ok(match ty.scalar {
        Scalar::F16 => {
            // Rounding to the odd neighbour keeps the second rounding from seeing a false tie.
            let near = number as f32;
            let cut = near.to_bits() - u32::from(f64::from(near).abs() > number.abs());
            let odd = f32::from_bits(cut | u32::from(f64::from(near) != number));
            f16::from_f32(odd).to_bits().into()
        }
        Scalar::F32 => (number as f32).to_bits().into(),
        Scalar::F64 => number.to_bits(),
        _ => refuse!("the result must be floating-point"),
    })
}
