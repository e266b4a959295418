//! Spells `getelementptr` out as additions of bytes.

use heddle_ir::{self as ir, Binary, Cast, Flags, Op, Type};

use super::function::Importer;
use super::{Result, types, unsupported};
use crate::handle::{TypeKind, Unit, Value};

/// What a `getelementptr` adds to its base.
#[derive(Default)]
pub struct Offsets<'m> {
    /// Each index that is not a constant, with the bytes that it steps by.
    pub scaled: Vec<(Value<'m>, u64)>,
    pub constant: i64,
    /// Whether adding the constant last changes the addresses that are passed on the way.
    is_reordered: bool,
}

impl<'m> Offsets<'m> {
    pub fn of(unit: Unit<'m>, gep: Value<'m>) -> Result<Self> {
        let mut offsets = Self::default();
        let mut ty = gep.indexed_type().array(0);
        for index in gep.operands().skip(1) {
            let bytes = if ty.kind() == TypeKind::LLVMStructTypeKind {
                let field = if index.ty().is_vector() { index.member(0) } else { Some(index) };
                let field = field.and_then(Value::as_signed);
                let field = field.ok_or_else(|| unsupported!("the field index `{index}`"))? as u64;
                let offset = unit.member_offset(ty, field);
                ty = ty.member(field);
                offset as i64
            } else {
                ty = ty.member(0);
                let Some(count) = index.as_signed() else {
                    offsets.scaled.push((index, unit.stride(ty)));
                    offsets.is_reordered |= offsets.constant != 0;
                    continue;
                };
                count.wrapping_mul(unit.stride(ty) as i64)
            };
            offsets.constant = offsets.constant.wrapping_add(bytes);
        }
        Ok(offsets)
    }
}

impl<'m> Importer<'_, 'm> {
    pub(super) fn element_address(&mut self, gep: Value<'m>) -> Result<ir::Value> {
        let ty = types::simple(gep.ty())?;
        let bytes = Type::I64.with_lanes(ty.lanes());
        let offsets = Offsets::of(self.symbols.unit, gep)?;
        let flags = gep.flags();
        // If no term is negative, each partial sum lies between the two ends in any order.
        let stays_inside = !offsets.is_reordered || flags.contains(Flags::NO_UNSIGNED_WRAP);
        let in_bounds = if stays_inside { flags & Flags::IN_BOUNDS } else { Flags::NONE };

        let mut pointer = self.in_lanes(gep.operand(0), ty.lanes())?;
        for (index, stride) in offsets.scaled {
            let index = self.in_lanes(index, ty.lanes())?;
            let args = [self.b.resize(Cast::SExt, index, bytes), self.b.int(bytes, stride as i64)];
            let offset =
                self.b.flagged(Op::Binary(Binary::Mul), &args, bytes, flags & Flags::NO_WRAP);
            pointer = self.b.flagged(Op::PtrAdd, &[pointer, offset], ty, in_bounds);
        }
        let constant = self.b.int(bytes, offsets.constant);
        Ok(self.b.flagged(Op::PtrAdd, &[pointer, constant], ty, in_bounds))
    }

    fn in_lanes(&mut self, operand: Value<'m>, lanes: u32) -> Result<ir::Value> {
        let value = self.value(operand)?;
        Ok(if self.b.ty(value).is_vector() { value } else { self.b.splat(value, lanes) })
    }
}
