//! Finds one base and narrow indices behind a vector of pointers, as x86 addresses have them.
//! Indices of 32 bits take half the registers and half the gather instructions that pointers do.

use heddle_ir::{self as ir, Binary, Cast, Definition, Flags, InstData, Op};

use super::Form;
use super::function::Emitter;
use crate::handle::{Opcode::*, Value};

/// How far a chain of additions is followed, so that long ones stay linear.
const MAX_TERMS: usize = 8;

/// Where the lanes of a vector access lie.
#[derive(Clone, Copy)]
pub enum Addresses<'m> {
    /// One element after another.
    Consecutive(Value<'m>),
    /// At `base + index * scale`, where the indices are signed.
    Indexed {
        base: Value<'m>,
        indices: Value<'m>,
        scale: u64,
    },
    Pointers(Value<'m>),
}

impl<'m> Emitter<'_, '_, 'm> {
    pub(super) fn pointer_add(&self, inst: &InstData) -> Value<'m> {
        let [pointer, bytes] = self.args(inst);
        // LLVM would merge a multiplication into the index's own arithmetic, and hide its stride.
        if self.form == Form::Portable
            && let Some(product) = self.source.producer(inst.args[1])
            && product.op == Op::Binary(Binary::Mul)
            && product.flags.contains(Flags::NO_SIGNED_WRAP)
            && let Some((index, size)) = self.scaled(inst.args[1])
        {
            let element = self.b.unit.int(8).array(size);
            return self.b.index(element, pointer, self.value(index)).with_flags(inst.flags);
        }
        let base = self.uniform(inst.args[0]).filter(|_| bytes.ty().is_vector()).unwrap_or(pointer);
        self.b.index(self.b.unit.int(8), base, bytes).with_flags(inst.flags)
    }

    /// The scalar that a vector is known to hold in every lane.
    fn uniform(&self, vector: ir::Value) -> Option<Value<'m>> {
        match self.source.definition(vector) {
            Definition::Constant(_) => Some(self.lane(self.value(vector), 0)),
            _ => {
                let splat = self.source.producer(vector).filter(|inst| inst.op == Op::Splat)?;
                Some(self.value(splat.args[0]))
            }
        }
    }

    pub(super) fn scattered_addresses(&self, pointers: ir::Value) -> Addresses<'m> {
        let (mut root, mut terms) = (pointers, Vec::new());
        while let Some(inst) = self.source.producer(root).filter(|_| terms.len() < MAX_TERMS) {
            match inst.op {
                Op::PtrAdd => terms.push(inst.args[1]),
                Op::Cast(Cast::Space) => {}
                _ => break,
            }
            root = inst.args[0];
        }
        let varying: Vec<_> = terms.iter().filter(|&&term| self.uniform(term).is_none()).collect();
        let (Some(root), &[&offsets]) = (self.uniform(root), &varying[..]) else {
            return Addresses::Pointers(self.value(pointers));
        };
        let byte = self.b.unit.int(8);
        let uniform_terms = terms.iter().filter_map(|&term| self.uniform(term));
        let base = uniform_terms.fold(root, |base, bytes| self.b.index(byte, base, bytes));
        let (indices, scale) = self.scaled(offsets).unwrap_or((offsets, 1));
        self.narrowed(base, indices, scale)
    }

    /// `offsets` as other values times a positive constant.
    fn scaled(&self, offsets: ir::Value) -> Option<(ir::Value, u64)> {
        let inst = self.source.producer(offsets)?;
        let scale = match (&inst.op, self.source.as_signed(*inst.args.get(1)?)?) {
            (Op::Binary(Binary::Mul), factor @ 1..0x8000_0000) => factor as u64,
            (Op::Binary(Binary::Shl), shift @ 0..31) => 1 << shift,
            _ => return None,
        };
        Some((inst.args[0], scale))
    }

    fn narrowed(&self, base: Value<'m>, wide: ir::Value, scale: u64) -> Addresses<'m> {
        let indexed = |base, indices| Addresses::Indexed { base, indices, scale };
        let Some(inst @ &InstData { op: Op::Cast(cast @ (Cast::SExt | Cast::ZExt)), .. }) =
            self.source.producer(wide)
        else {
            return indexed(base, self.value(wide));
        };
        let [narrow] = self.args(inst);
        match (cast, self.source.ty(inst.args[0]).element_bits()) {
            (_, 33..) => indexed(base, self.value(wide)),
            (Cast::SExt, _) => indexed(base, self.b.resize(LLVMSExt, narrow, 32)),
            (_, 32) if !inst.flags.contains(Flags::NON_NEGATIVE) => {
                // Counted from the middle of their range, unsigned indices are signed ones.
                let unit = self.b.unit;
                let middle =
                    self.b.index(unit.int(8), base, unit.int(64).int((scale << 31) as i64));
                indexed(middle, self.b.binary(LLVMXor, narrow, narrow.ty().int(i32::MIN.into())))
            }
            _ => indexed(base, self.b.resize(LLVMZExt, narrow, 32)),
        }
    }

    /// `base + index * scale`, for one index or a vector of them.
    pub(super) fn indexed_address(
        &self,
        base: Value<'m>,
        index: Value<'m>,
        scale: u64,
    ) -> Value<'m> {
        self.b.index(self.b.unit.int(8).array(scale), base, index)
    }
}
