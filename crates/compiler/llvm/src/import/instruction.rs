//! Instructions and constant expressions that neither branch nor touch memory.

use heddle_ir::{self as ir, Binary, Cast, Compare, Op, Type, Unary, Values};

use super::function::Importer;
use super::{Result, types, unsupported};
use crate::handle::{IntPredicate::*, Opcode, Opcode::*, Value};

impl<'m> Importer<'_, 'm> {
    pub(super) fn operation(&mut self, inst: Value<'m>) -> Result<Values> {
        let opcode = inst.opcode().expect("an instruction or a constant expression");
        let value = match opcode {
            LLVMCall => return self.call(inst),
            LLVMLoad => return self.load(inst),
            LLVMStore => return self.store(inst),
            LLVMAtomicRMW | LLVMAtomicCmpXchg => return self.atomic(inst),
            LLVMFence => return Ok(self.fence(inst)),
            LLVMSelect => return self.select(inst),
            LLVMFreeze => return self.freeze(inst),
            LLVMExtractValue | LLVMInsertValue => return self.member_access(inst),
            LLVMAlloca => self.alloca(inst)?,
            LLVMGetElementPtr => self.element_address(inst)?,
            LLVMExtractElement | LLVMInsertElement if inst.operand(0).ty().lanes() == 1 => {
                self.value(inst.operand((opcode == LLVMInsertElement).into()))?
            }
            LLVMShuffleVector => self.shuffle(inst)?,
            _ => {
                let op = plain_op(opcode, inst)?;
                let args = self.all_values(inst.operands())?;
                self.b.flagged(op, &args, types::simple(inst.ty())?, inst.flags())
            }
        };
        Ok([value][..].into())
    }

    fn select(&mut self, inst: Value<'m>) -> Result<Values> {
        let condition = self.value(inst.operand(0))?;
        let pairs = self.values(inst.operand(1))?.into_iter().zip(self.values(inst.operand(2))?);
        let select =
            |(a, b)| self.b.flagged(Op::Select, &[condition, a, b], self.b.ty(a), inst.flags());
        Ok(pairs.map(select).collect())
    }

    fn freeze(&mut self, inst: Value<'m>) -> Result<Values> {
        let leaves = self.values(inst.operand(0))?;
        Ok(leaves.into_iter().map(|leaf| self.b.unary(Unary::Freeze, leaf)).collect())
    }

    fn member_access(&mut self, inst: Value<'m>) -> Result<Values> {
        let mut leaves = self.values(inst.operand(0))?;
        let range = types::leaf_range(inst.operand(0).ty(), inst.member_path());
        if inst.opcode() == Some(LLVMExtractValue) {
            return Ok(leaves[range].into());
        }
        leaves[range].copy_from_slice(&self.values(inst.operand(1))?);
        Ok(leaves)
    }

    fn shuffle(&mut self, inst: Value<'m>) -> Result<ir::Value> {
        let sources = [self.value(inst.operand(0))?, self.value(inst.operand(1))?];
        let lanes = self.b.ty(sources[0]).lanes();
        let picks = inst.picks();
        let Some(first) = picks.iter().find_map(|&pick| pick) else {
            return Ok(self.b.function.undefined(types::simple(inst.ty())?));
        };
        if picks.iter().flatten().all(|&pick| pick == first) {
            let scalar = self.lane(sources[(first / lanes) as usize], first % lanes);
            return Ok(self.b.splat(scalar, picks.len() as u32));
        }
        // A lane that nobody reads should keep nothing alive.
        let filler = if self.b.function.is_undefined(sources[1]) { lanes } else { first };
        let picks = picks.into_iter().map(|pick| pick.unwrap_or(filler));
        Ok(match lanes {
            1 => self.b.build(&picks.map(|pick| sources[pick as usize]).collect::<Values>()),
            _ => self.b.shuffle(sources[0], sources[1], picks),
        })
    }

    /// Looks through the `Insert` that LLVM starts a splat with.
    fn lane(&mut self, vector: ir::Value, lane: u32) -> ir::Value {
        let function = &self.b.function;
        match function.producer(vector) {
            Some(inst)
                if inst.op == Op::Insert && function.as_bits(inst.args[2]) == Some(lane.into()) =>
            {
                inst.args[1]
            }
            _ => self.b.extract(vector, lane),
        }
    }

    /// The integers with as many bits and lanes as `value`.
    pub(super) fn bits_type(&self, value: ir::Value) -> Type {
        let ty = self.b.ty(value);
        Type::int(ty.element_bits()).with_lanes(ty.lanes())
    }
}

/// The operation for an opcode whose operands carry over as they are.
fn plain_op(opcode: Opcode, inst: Value) -> Result<Op> {
    Ok(match opcode {
        LLVMFNeg => Op::Unary(Unary::FNeg),
        LLVMAdd => Op::Binary(Binary::Add),
        LLVMSub => Op::Binary(Binary::Sub),
        LLVMMul => Op::Binary(Binary::Mul),
        LLVMSDiv => Op::Binary(Binary::SDiv),
        LLVMUDiv => Op::Binary(Binary::UDiv),
        LLVMSRem => Op::Binary(Binary::SRem),
        LLVMURem => Op::Binary(Binary::URem),
        LLVMAnd => Op::Binary(Binary::And),
        LLVMOr => Op::Binary(Binary::Or),
        LLVMXor => Op::Binary(Binary::Xor),
        LLVMShl => Op::Binary(Binary::Shl),
        LLVMLShr => Op::Binary(Binary::LShr),
        LLVMAShr => Op::Binary(Binary::AShr),
        LLVMFAdd => Op::Binary(Binary::FAdd),
        LLVMFSub => Op::Binary(Binary::FSub),
        LLVMFMul => Op::Binary(Binary::FMul),
        LLVMFDiv => Op::Binary(Binary::FDiv),
        LLVMTrunc => Op::Cast(Cast::Trunc),
        LLVMZExt => Op::Cast(Cast::ZExt),
        LLVMSExt => Op::Cast(Cast::SExt),
        LLVMFPTrunc => Op::Cast(Cast::FTrunc),
        LLVMFPExt => Op::Cast(Cast::FExt),
        LLVMFPToSI => Op::Cast(Cast::FToS),
        LLVMFPToUI => Op::Cast(Cast::FToU),
        LLVMSIToFP => Op::Cast(Cast::SToF),
        LLVMUIToFP => Op::Cast(Cast::UToF),
        LLVMBitCast => Op::Cast(Cast::Bits),
        LLVMPtrToInt | LLVMPtrToAddr => Op::Cast(Cast::PtrToInt),
        LLVMIntToPtr => Op::Cast(Cast::IntToPtr),
        LLVMAddrSpaceCast => Op::Cast(Cast::Space),
        LLVMExtractElement => Op::Extract,
        LLVMInsertElement => Op::Insert,
        LLVMICmp => Op::Compare(match inst.int_predicate() {
            LLVMIntEQ => Compare::Eq,
            LLVMIntNE => Compare::Ne,
            LLVMIntSLT => Compare::SLt,
            LLVMIntSLE => Compare::SLe,
            LLVMIntSGT => Compare::SGt,
            LLVMIntSGE => Compare::SGe,
            LLVMIntULT => Compare::ULt,
            LLVMIntULE => Compare::ULe,
            LLVMIntUGT => Compare::UGt,
            LLVMIntUGE => Compare::UGe,
        }),
        LLVMFCmp => {
            // LLVM numbers the predicates with a bit for each relation.
            let [equal, greater, less, unordered] =
                [1, 2, 4, 8].map(|bit| inst.float_predicate() as u32 & bit != 0);
            Op::Compare(Compare::Float { less, equal, greater, unordered })
        }
        _ => {
            let name = format!("{opcode:?}").trim_start_matches("LLVM").to_lowercase();
            return Err(unsupported!("the LLVM instruction `{name}`"));
        }
    })
}
