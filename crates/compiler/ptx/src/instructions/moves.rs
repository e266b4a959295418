//! `mov`, which also packs and unpacks.

use heddle_ir::{Binary, Cast};

use crate::error::Result;
use crate::step::{Fit, Step};
use crate::syntax::Operand;
use crate::types::Type::{self, *};

const TYPES: &[Type] = &[Pred, B16, B32, B64, B128, U16, U32, U64, S16, S32, S64, F32, F64];

pub fn mov(s: &mut Step) -> Result<()> {
    let (lanes, ty) = (s.vector_length(), s.ty(TYPES)?);
    let (to, from) = (s.operand(0)?, s.operand(1)?);
    let (to, from) = (s.parts(to), s.parts(from));
    match (&to[..], &from[..]) {
        _ if to.len() == lanes as usize && from.len() == lanes as usize => {
            // The two may share registers.
            let values = from.iter().map(|part| s.value_of(part, ty, Fit::Exact));
            let values = values.collect::<Result<Vec<_>>>()?;
            to.iter().zip(values).try_for_each(|(part, value)| s.assign(part, value, None))
        }
        ([whole], parts) if lanes == 1 => pack(s, ty, whole, parts),
        (parts, [whole]) if lanes == 1 => unpack(s, ty, whole, parts),
        _ => Err(s.invalid("the operands have the wrong numbers of elements")),
    }
}

fn part_type(s: &Step, whole: Type, count: usize) -> Result<Type> {
    let is_part = |part: &Type| part.bits() as usize * count == whole.bits() as usize;
    let part = [B8, B16, B32, B64].into_iter().find(is_part);
    part.ok_or_else(|| s.invalid(format_args!("{whole} cannot have {count} parts")))
}

fn pack<'t>(
    s: &mut Step<'_, 't>,
    ty: Type,
    whole: &Operand<'t>,
    parts: &[Operand<'t>],
) -> Result<()> {
    let part_ty = part_type(s, ty, parts.len())?;
    let mut packed = s.b.int(heddle_ir::Type::int(ty.bits()), 0);
    for (index, part) in (0..).zip(parts) {
        let part = s.value_of(part, part_ty, Fit::Exact)?;
        let part = s.b.cast(Cast::ZExt, part, s.b.ty(packed));
        let part = s.b.binary_with(Binary::Shl, part, index * i64::from(part_ty.bits()));
        packed = s.b.binary(Binary::Or, packed, part);
    }
    s.assign(whole, packed, None)
}

fn unpack<'t>(
    s: &mut Step<'_, 't>,
    ty: Type,
    whole: &Operand<'t>,
    parts: &[Operand<'t>],
) -> Result<()> {
    let part_ty = part_type(s, ty, parts.len())?;
    let packed = s.value_of(whole, ty, Fit::Exact)?;
    let packed = s.b.cast(Cast::Bits, packed, heddle_ir::Type::int(ty.bits()));
    (0..).zip(parts).try_for_each(|(index, part)| {
        let shifted = s.b.binary_with(Binary::LShr, packed, index * i64::from(part_ty.bits()));
        let value = s.b.cast(Cast::Trunc, shifted, part_ty.ir());
        s.assign(part, value, None)
    })
}
