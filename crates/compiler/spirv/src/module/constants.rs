//! The instructions that declare constants.

use std::rc::Rc;

use heddle_ir::integer;
use rspirv::spirv::{Op, SamplerAddressingMode, SamplerFilterMode};

use super::Module;
use crate::annotations::Mark;
use crate::constant::{Constant, Typed};
use crate::error::{Result, refuse, require};
use crate::evaluate::evaluate;
use crate::read::{self, Instruction};
use crate::types::{Kind, Type};

impl Module<'_> {
    pub(super) fn new_constant(&self, inst: &Instruction, ty: Rc<Type>) -> Result<Typed> {
        let value = match inst.op {
            Op::Undef => Constant::Undefined,
            Op::ConstantNull => Constant::Zero,
            Op::ConstantFalse | Op::SpecConstantFalse => self.scalar(inst, &ty, 0)?,
            Op::ConstantTrue | Op::SpecConstantTrue => self.scalar(inst, &ty, 1)?,
            Op::Constant | Op::SpecConstant => {
                let words = ty.size.div_ceil(4);
                require!(inst.operands.len() as u64 == words, "the number has the wrong length");
                self.scalar(inst, &ty, read::literal(inst.operands))?
            }
            Op::ConstantSampler => {
                require!(matches!(ty.kind, Kind::Sampler), "the type must be a sampler");
                Constant::Bits(sampler_bits(inst)?.into())
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                let members = inst.ids(0).map(|id| self.constant(id)).collect::<Result<_>>()?;
                return Typed::composite(ty, members);
            }
            Op::SpecConstantOp => return evaluate(self, ty, inst),
            _ => refuse!("the instruction is not supported outside a function"),
        };
        Ok(Typed { ty, value })
    }

    /// `default`, unless the build specializes the constant.
    fn scalar(&self, inst: &Instruction, ty: &Type, default: u64) -> Result<Constant> {
        let ty = ty.single()?;
        require!(!ty.is_vector(), "the type must be a scalar");
        let id = self.annotations.word(inst.result, Mark::SpecId);
        let bits = id.and_then(|id| self.options.constants.get(&id).copied()).unwrap_or(default);
        Ok(Constant::Bits(match ty.is_bool() {
            true => (bits != 0).into(),
            false => integer::truncate(bits.into(), ty.element_bits()) as u64,
        }))
    }
}

/// OpenCL C's `CLK_` bits.
fn sampler_bits(inst: &Instruction) -> Result<u32> {
    let addressing = inst.choice(0, SamplerAddressingMode::from_u32)? as u32;
    let filter = match inst.choice(2, SamplerFilterMode::from_u32)? {
        SamplerFilterMode::Nearest => 0x10,
        SamplerFilterMode::Linear => 0x20,
    };
    Ok(u32::from(inst.word(1)? != 0) | addressing << 1 | filter)
}
