//! Operations that move values between lanes.

use heddle_ir::{Binary, InstData, Op};

use super::EmitError;
use super::function::Emitter;
use crate::handle::{IntPredicate::*, Opcode::*, Value};

impl<'m> Emitter<'_, '_, 'm> {
    pub(super) fn lane_index(&self, lane: u32) -> Value<'m> {
        self.b.unit.int(32).int(lane.into())
    }

    /// A scalar counts as its own only lane.
    pub(super) fn lane(&self, vector: Value<'m>, lane: u32) -> Value<'m> {
        if vector.ty().is_vector() { self.b.extract(vector, self.lane_index(lane)) } else { vector }
    }

    pub(super) fn build(&self, lanes: Vec<Value<'m>>) -> Value<'m> {
        match lanes[..] {
            [only] => only,
            _ if lanes.iter().all(|lane| lane.is_constant()) => Value::vector(&lanes),
            _ => {
                let empty = lanes[0].ty().with_lanes(lanes.len() as u32).poison();
                let insert =
                    |vector, (index, lane)| self.b.insert(vector, lane, self.lane_index(index));
                (0..).zip(lanes).fold(empty, insert)
            }
        }
    }

    /// `Extract` and `Insert`. LLVM gives poison for an index out of range, so none may be.
    pub(super) fn lane_access(&self, inst: &InstData) -> Value<'m> {
        let args = self.values(&inst.args);
        let (vector, index) = (args[0], self.b.resize(LLVMZExt, args[args.len() - 1], 32));
        let lanes = vector.ty().lanes();
        let last = self.lane_index(lanes - 1);
        let index = match index.as_signed() {
            Some(lane) if (0..lanes.into()).contains(&lane) => index,
            _ if lanes.is_power_of_two() => self.b.binary(LLVMAnd, index, last),
            _ => self.b.apply("umin", &[index, last]),
        };
        match inst.op {
            Op::Extract => self.b.extract(vector, index),
            _ => self.b.insert(vector, args[1], index),
        }
    }

    pub(super) fn shuffle(&self, picks: &[u16], inst: &InstData) -> Value<'m> {
        // Lanes picked from an undefined vector are padding, and zeroing them would cost a blend.
        let [a, b] =
            [inst.args[0], inst.args[1]].map(|source| match self.source.is_undefined(source) {
                true => self.ty(source).undef(),
                false => self.value(source),
            });
        self.b.shuffle(a, b, picks.iter().map(|&pick| pick.into()))
    }

    pub(super) fn reduce(&self, op: Binary, inst: &InstData) -> Result<Value<'m>, EmitError> {
        let [vector] = self.args(inst);
        let is_mask = vector.ty().element_bits() == Some(1);
        let name = match op {
            Binary::Or if is_mask => return Ok(self.any_lane(vector)),
            Binary::And if is_mask => return Ok(self.every_lane(vector)),
            Binary::Add => "add",
            Binary::Mul => "mul",
            Binary::And => "and",
            Binary::Or => "or",
            Binary::Xor => "xor",
            Binary::SMin => "smin",
            Binary::SMax => "smax",
            Binary::UMin => "umin",
            Binary::UMax => "umax",
            _ => return Err(self.refuse(&inst.op)),
        };
        Ok(self.b.apply(&format!("vector.reduce.{name}"), &[vector]))
    }

    /// An integer with a bit for each lane of `mask`.
    pub(super) fn mask_bits(&self, mask: Value<'m>) -> Value<'m> {
        self.b.cast(LLVMBitCast, mask, self.b.unit.int(mask.ty().lanes()))
    }

    pub(super) fn any_lane(&self, mask: Value<'m>) -> Value<'m> {
        let bits = self.mask_bits(mask);
        self.b.compare(LLVMIntNE, bits, bits.ty().zero())
    }

    pub(super) fn every_lane(&self, mask: Value<'m>) -> Value<'m> {
        let bits = self.mask_bits(mask);
        self.b.compare(LLVMIntEQ, bits, bits.ty().int(-1))
    }
}
