//! Keeps masks as wide as the data that they select from, on targets without mask registers.
//!
//! SSE and AVX2 compare into, and blend by, lanes as wide as the data. LLVM's back end gives an
//! `<N x i1>` the narrowest lanes that fill a register, and packs and unpacks it at every block
//! boundary and around most logic. Here each mask gets a twin whose lanes are all ones or all
//! zeros. Logic and phis work on the twins, and each other use tests its twin's sign.
//!
//! LLVM's optimizer would undo all this, so it runs last.

use heddle_abi::Target;
use rustc_hash::FxHashMap;

use super::mask_webs::{choose_widths, data_width, is_logic, is_mask};
use crate::handle::{Builder, IntPredicate::*, Opcode::*, Type, Value};

const MIN_REGISTER_BITS: u32 = 128;

pub fn widen_masks<'m>(b: Builder<'m>, insts: Vec<Value<'m>>, target: Target) {
    let (register_bits, widths) = (8 * target.vector_bytes(), choose_widths(&insts));
    Widener { b, register_bits, widths, twins: FxHashMap::default() }.run(insts);
}

struct Widener<'m> {
    b: Builder<'m>,
    register_bits: u32,
    widths: FxHashMap<Value<'m>, u32>,
    twins: FxHashMap<Value<'m>, Value<'m>>,
}

impl<'m> Widener<'m> {
    /// In `insts`, each instruction comes after those that dominate it.
    fn run(mut self, insts: Vec<Value<'m>>) {
        let logic: Vec<_> = insts.iter().copied().filter(|&inst| is_logic(inst)).collect();
        for inst in insts {
            self.b.move_before(inst);
            if is_logic(inst) {
                let twin = self.logic_on_twins(inst);
                self.twins.insert(inst, twin);
                continue;
            }
            self.use_twins(inst);
            if let Some(next) = inst.next_instruction().filter(|_| is_mask(inst)) {
                self.b.move_before(next);
                self.twins.insert(inst, self.b.resize(LLVMSExt, inst, self.widths[&inst]));
            }
        }
        for &phi in logic.iter().filter(|inst| inst.opcode() == Some(LLVMPHI)) {
            let mut seen = FxHashMap::default();
            for (mask, from) in phi.incoming() {
                self.b.move_before(from.terminator());
                let twin = *seen.entry(from).or_insert_with(|| self.twin(mask, self.widths[&phi]));
                self.twins[&phi].add_incoming(twin, from);
            }
        }
        drop(self);
        for inst in logic {
            // SAFETY: each is listed once, and the builder and all other handles are gone.
            unsafe { inst.erase() };
        }
    }

    /// The twin of `mask`, with lanes of `width` bits.
    fn twin(&self, mask: Value<'m>, width: u32) -> Value<'m> {
        let ty = mask.ty().with_int_bits(width);
        match self.twins.get(&mask) {
            Some(&twin) => self.b.resize(LLVMSExt, twin, width),
            None if mask.is_constant() => constant_twin(mask, ty),
            // Only code that never runs has no twin.
            None if mask.is_instruction() => ty.zero(),
            None => self.b.cast(LLVMSExt, mask, ty),
        }
    }

    fn logic_on_twins(&self, inst: Value<'m>) -> Value<'m> {
        let (b, width) = (&self.b, self.widths[&inst]);
        let twin = |index| self.twin(inst.operand(index), width);
        match inst.opcode().expect("an instruction") {
            LLVMPHI => b.phi(inst.ty().with_int_bits(width)),
            LLVMFreeze => b.freeze(twin(0)),
            LLVMShuffleVector => {
                b.shuffle(twin(0), twin(1), inst.picks().into_iter().map(Option::unwrap_or_default))
            }
            LLVMInsertElement => {
                b.insert(twin(0), b.resize(LLVMSExt, inst.operand(1), width), inst.operand(2))
            }
            LLVMSelect if !is_mask(inst.operand(0)) => b.select(inst.operand(0), twin(1), twin(2)),
            LLVMSelect => {
                let [condition, then, otherwise] = [0, 1, 2].map(twin);
                if then == then.ty().int(-1) {
                    return b.binary(LLVMOr, condition, otherwise);
                }
                let chosen = b.binary(LLVMAnd, condition, then);
                b.binary(LLVMOr, chosen, b.binary(LLVMAnd, b.not(condition), otherwise))
            }
            opcode => b.binary(opcode, twin(0), twin(1)),
        }
    }

    /// Makes an instruction that is not logic read twins in place of masks.
    fn use_twins(&self, inst: Value<'m>) {
        if let Some(test) = self.test_of_all_lanes(inst) {
            return inst.replace_uses(test);
        }
        for (index, mask) in (0..).zip(inst.operands()) {
            let Some(&own_width) = self.widths.get(&mask) else { continue };
            // LLVM does well with a comparison that is used as it is, and in its own block.
            if !is_logic(mask) && mask.block() == inst.block() {
                continue;
            }
            let twin = self.twin(mask, data_width(inst).unwrap_or(own_width));
            match self.without_blend(inst, twin) {
                Some(value) => inst.replace_uses(value),
                None => inst.set_operand(index, self.signs(twin)),
            }
        }
    }

    fn signs(&self, twin: Value<'m>) -> Value<'m> {
        self.b.compare(LLVMIntSLT, twin, twin.ty().zero())
    }

    /// What `inst` gives, if it follows from the bits of `twin`. Past a block's end, LLVM no longer
    /// knows that they equal the signs.
    fn without_blend(&self, inst: Value<'m>, twin: Value<'m>) -> Option<Value<'m>> {
        let (b, ty) = (&self.b, inst.ty());
        let keep = |value, lanes| {
            b.cast(LLVMBitCast, b.binary(LLVMAnd, b.cast(LLVMBitCast, value, twin.ty()), lanes), ty)
        };
        let holds_numbers = ty.element() != b.unit.pointer();
        if !ty.is_vector() || !holds_numbers || ty.element_bits() != twin.ty().element_bits() {
            return None;
        }
        match inst.opcode()? {
            LLVMSExt => Some(twin),
            LLVMZExt => Some(b.binary(LLVMSub, ty.zero(), twin)),
            LLVMSelect if inst.operand(2).is_zero() => Some(keep(inst.operand(1), twin)),
            LLVMSelect if inst.operand(1).is_zero() => Some(keep(inst.operand(2), b.not(twin))),
            _ => None,
        }
    }

    /// If `inst` asks whether no lane or every lane of a mask is set, asks that of one register.
    fn test_of_all_lanes(&self, inst: Value<'m>) -> Option<Value<'m>> {
        let predicate = (inst.opcode()? == LLVMICmp).then(|| inst.int_predicate())?;
        let (bits, expected) = (inst.operand(0), inst.operand(1));
        let is_test = matches!(predicate, LLVMIntEQ | LLVMIntNE) && !bits.ty().is_vector();
        let signs = (is_test && bits.opcode()? == LLVMBitCast).then(|| bits.operand(0))?;
        let mut twin = match self.twins.get(&signs) {
            Some(&twin) => twin,
            // The cast has been visited: this is the test that `signs` built for it.
            None if is_mask(signs) && signs.is_instruction() => signs.operand(0),
            None => return None,
        };
        let tests = [(LLVMOr, 0), (LLVMAnd, -1)];
        let (merge, pattern) = tests.into_iter().find(|test| expected == bits.ty().int(test.1))?;
        let width = twin.ty().element_bits()?;
        let mut lanes = twin.ty().lanes();
        while lanes * width > self.register_bits && lanes % 2 == 0 {
            lanes /= 2;
            let half = |start| self.b.shuffle(twin, twin.ty().poison(), start..start + lanes);
            twin = self.b.binary(merge, half(0), half(lanes));
        }
        // No instruction collects the signs of 16-bit lanes, but any of their bytes will do.
        if width == 16 && lanes * width >= MIN_REGISTER_BITS {
            lanes *= 2;
            twin = self.b.cast(LLVMBitCast, twin, self.b.unit.int(8).with_lanes(lanes));
        }
        let bits = self.b.cast(LLVMBitCast, self.signs(twin), self.b.unit.int(lanes));
        Some(self.b.compare(predicate, bits, bits.ty().int(pattern)))
    }
}

/// Undefined lanes become zeros, as a twin must have no mixed bits.
fn constant_twin<'m>(mask: Value<'m>, ty: Type<'m>) -> Value<'m> {
    let lanes = (0..ty.lanes().into())
        .map(|lane| ty.element().int(mask.member(lane).and_then(Value::as_signed).unwrap_or(0)));
    Value::vector(&lanes.collect::<Vec<_>>())
}
