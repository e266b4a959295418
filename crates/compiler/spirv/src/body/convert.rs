//! Conversions of numbers and casts of pointers.

use heddle_ir::{Binary, Cast, Space, Type, Value};
use rspirv::spirv::{FPRoundingMode, MemorySemantics, Op};

use super::Body;
use crate::annotations::Mark;
use crate::error::{Result, refuse, require};
use crate::mangle::Sign::{Signed, Unsigned};
use crate::mangle::type_name;
use crate::read::Instruction;

/// How the name of a builtin ends that rounds this way.
pub fn rounding_suffix(mode: Option<u32>) -> Result<&'static str> {
    Ok(match mode.map(FPRoundingMode::from_u32) {
        None => "",
        Some(Some(FPRoundingMode::RTE)) => "_rte",
        Some(Some(FPRoundingMode::RTZ)) => "_rtz",
        Some(Some(FPRoundingMode::RTP)) => "_rtp",
        Some(Some(FPRoundingMode::RTN)) => "_rtn",
        Some(None) => refuse!("the rounding mode is unknown"),
    })
}

impl Body<'_, '_> {
    pub(super) fn convert(&mut self, inst: &Instruction) -> Result<Value> {
        let (value, to) = (self.operand(inst, 0)?, self.result_type(inst)?);
        let narrows = to.element_bits() < self.b.ty(value).element_bits();
        let (cast, from_sign, to_sign) = match inst.op {
            Op::ConvertFToU => (Cast::FToU, Signed, Unsigned),
            Op::ConvertFToS => (Cast::FToS, Signed, Signed),
            Op::ConvertUToF => (Cast::UToF, Unsigned, Signed),
            Op::ConvertSToF => (Cast::SToF, Signed, Signed),
            Op::FConvert => (if narrows { Cast::FTrunc } else { Cast::FExt }, Signed, Signed),
            Op::UConvert => (if narrows { Cast::Trunc } else { Cast::ZExt }, Unsigned, Unsigned),
            Op::SConvert => (if narrows { Cast::Trunc } else { Cast::SExt }, Signed, Signed),
            Op::SatConvertSToU => (Cast::Trunc, Signed, Unsigned),
            _ => (Cast::Trunc, Unsigned, Signed),
        };
        let annotations = &self.module.annotations;
        let saturates = matches!(inst.op, Op::SatConvertSToU | Op::SatConvertUToS)
            || (to.is_int() && annotations.has(inst.result, Mark::Saturation));
        let rounding = rounding_suffix(annotations.word(inst.result, Mark::Rounding))?;
        if !saturates && rounding.is_empty() {
            return Ok(self.b.cast(cast, value, to));
        }
        let saturation = if saturates { "_sat" } else { "" };
        let name = format!("convert_{}{saturation}{rounding}", type_name(to, to_sign));
        Ok(self.call_pure(&name, &[self.number(value, from_sign)], to))
    }

    pub(super) fn cast(&mut self, inst: &Instruction) -> Result<Value> {
        let (value, to) = (self.operand(inst, 0)?, self.result_type(inst)?);
        Ok(match inst.op {
            Op::ConvertPtrToU => {
                let address = self.reinterpret(value, Type::I64)?;
                self.b.resize(Cast::ZExt, address, to)
            }
            Op::ConvertUToPtr => {
                let address = self.b.resize(Cast::ZExt, value, Type::I64);
                self.reinterpret(address, to)?
            }
            _ => self.reinterpret(value, to)?,
        })
    }

    /// The same bits as another type.
    pub(super) fn reinterpret(&mut self, value: Value, to: Type) -> Result<Value> {
        let from = self.b.ty(value);
        require!(from.bits() == to.bits(), "a {from} and a {to} differ in size");
        Ok(match (from.space(), to.space()) {
            (Some(_), Some(_)) => self.b.cast(Cast::Space, value, to),
            (Some(_), None) => {
                let address = self.b.cast(Cast::PtrToInt, value, Type::I64);
                self.b.cast(Cast::Bits, address, to)
            }
            (None, Some(_)) => {
                let address = self.b.cast(Cast::Bits, value, Type::I64);
                self.b.cast(Cast::IntToPtr, address, to)
            }
            (None, None) => self.b.cast(Cast::Bits, value, to),
        })
    }

    fn points_into(&mut self, pointer: Value, space: Space) -> Result<Value> {
        let question = match space {
            Space::Global => "__heddle_is_global",
            Space::Local => "__heddle_is_local",
            Space::Private => "__heddle_is_private",
            _ => refuse!("a generic pointer points into global, local or private memory"),
        };
        let generic = self.reinterpret(pointer, Type::ptr(Space::Generic))?;
        Ok(self.call_plain(question, generic, Type::BOOL))
    }

    /// Null, unless the pointer points into the space.
    pub(super) fn checked_cast(&mut self, inst: &Instruction) -> Result<Value> {
        let (pointer, space) = (self.operand(inst, 0)?, crate::module::space_of(inst, 1)?);
        let fits = self.points_into(pointer, space)?;
        let (cast, null) =
            (self.reinterpret(pointer, Type::ptr(space))?, self.b.int(Type::ptr(space), 0));
        Ok(self.b.select(fits, cast, null))
    }

    pub(super) fn semantics_of(&mut self, inst: &Instruction) -> Result<Value> {
        let pointer = self.operand(inst, 0)?;
        let is_local = self.points_into(pointer, Space::Local)?;
        let [local, global] =
            [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::CROSS_WORKGROUP_MEMORY]
                .map(|bit| self.b.int(Type::I32, bit.bits().into()));
        Ok(self.b.select(is_local, local, global))
    }

    pub(super) fn relate_pointers(&mut self, inst: &Instruction) -> Result<Value> {
        use heddle_ir::Compare::{Eq, Ne};
        let [a, b] = self.operands(inst, 0)?;
        if inst.op != Op::PtrDiff {
            let b = self.reinterpret(b, self.b.ty(a))?;
            return Ok(self.b.compare(if inst.op == Op::PtrEqual { Eq } else { Ne }, a, b));
        }
        let (a, b) = (self.reinterpret(a, Type::I64)?, self.reinterpret(b, Type::I64)?);
        let bytes = self.b.binary(Binary::Sub, a, b);
        let size = self.pointee(inst.id(0)?)?.size.max(1);
        let elements = self.b.binary_with(Binary::SDiv, bytes, size as i64);
        Ok(self.b.resize(Cast::SExt, elements, self.result_type(inst)?))
    }
}
