//! Creates blocks and instructions. Operations on constants fold.

use std::ffi::c_char;

use heddle_ir::Flags;
use llvm_sys::LLVMOpcode::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{
    AtomicOp, AtomicOrdering, Block, FloatPredicate, IntPredicate, Opcode, Type, TypeKind, Unit,
    Value,
};

const UNNAMED: *const c_char = c"".as_ptr();

/// A place in one function. Before anything is built, `enter` or `move_before` must give it one.
pub struct Builder<'m> {
    pub(super) raw: LLVMBuilderRef,
    pub(super) function: Value<'m>,
    pub unit: Unit<'m>,
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        ffi!(LLVMDisposeBuilder(self.raw));
    }
}

impl<'m> Builder<'m> {
    pub fn new(unit: Unit<'m>, function: Value<'m>) -> Self {
        assert!(function.is(LLVMIsAFunction));
        Self { raw: ffi!(LLVMCreateBuilderInContext(unit.context())), function, unit }
    }

    pub fn add_block(&self) -> Block<'m> {
        let context = self.unit.context();
        Block::new(ffi!(LLVMAppendBasicBlockInContext(context, self.function.raw(), UNNAMED)))
    }

    pub fn block(&self) -> Block<'m> {
        Block::new(ffi!(LLVMGetInsertBlock(self.raw)))
    }

    /// Goes on at the end of `block`.
    pub fn enter(&self, block: Block<'m>) {
        ffi!(LLVMPositionBuilderAtEnd(self.raw, block.raw()));
    }

    /// Goes on in `block`, and lays it out after the current one.
    pub fn follow_with(&self, block: Block<'m>) {
        ffi!(LLVMMoveBasicBlockAfter(block.raw(), self.block().raw()));
        self.enter(block);
    }

    pub fn move_before(&self, instruction: Value<'m>) {
        assert!(instruction.is_instruction());
        ffi!(LLVMPositionBuilderBefore(self.raw, instruction.raw()));
    }

    pub fn jump(&self, to: Block<'m>) {
        ffi!(LLVMBuildBr(self.raw, to.raw()));
    }

    pub fn branch(&self, condition: Value<'m>, then: Block<'m>, otherwise: Block<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildCondBr(self.raw, condition.raw(), then.raw(), otherwise.raw())))
    }

    /// Several values return as a structure.
    pub fn ret(&self, values: &[Value<'m>]) {
        match values {
            [] => ffi!(LLVMBuildRetVoid(self.raw)),
            [value] => ffi!(LLVMBuildRet(self.raw, value.raw())),
            _ => {
                ffi!(LLVMBuildAggregateRet(self.raw, Value::raw_slice(values), values.len() as u32))
            }
        };
    }

    pub fn unreachable(&self) {
        ffi!(LLVMBuildUnreachable(self.raw));
    }

    pub fn phi(&self, ty: Type<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildPhi(self.raw, ty.raw(), UNNAMED)))
    }

    pub fn binary(&self, opcode: Opcode, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        assert!((LLVMAdd as u32..=LLVMXor as u32).contains(&(opcode as u32)) && a.ty() == b.ty());
        Value::new(ffi!(LLVMBuildBinOp(self.raw, opcode, a.raw(), b.raw(), UNNAMED)))
    }

    pub fn not(&self, a: Value<'m>) -> Value<'m> {
        self.binary(LLVMXor, a, a.ty().int(-1))
    }

    pub fn negate_float(&self, a: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildFNeg(self.raw, a.raw(), UNNAMED)))
    }

    pub fn freeze(&self, a: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildFreeze(self.raw, a.raw(), UNNAMED)))
    }

    pub fn compare(&self, predicate: IntPredicate, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildICmp(self.raw, predicate, a.raw(), b.raw(), UNNAMED)))
    }

    pub fn compare_floats(
        &self,
        predicate: FloatPredicate,
        a: Value<'m>,
        b: Value<'m>,
    ) -> Value<'m> {
        Value::new(ffi!(LLVMBuildFCmp(self.raw, predicate, a.raw(), b.raw(), UNNAMED)))
    }

    /// Gives `a` itself if it has the type already.
    pub fn cast(&self, opcode: Opcode, a: Value<'m>, to: Type<'m>) -> Value<'m> {
        assert!((LLVMTrunc as u32..=LLVMBitCast as u32).contains(&(opcode as u32)));
        Value::new(ffi!(LLVMBuildCast(self.raw, opcode, a.raw(), to.raw(), UNNAMED)))
    }

    /// Gives `pointer` itself if it has the type already.
    pub fn cast_space(&self, pointer: Value<'m>, to: Type<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildAddrSpaceCast(self.raw, pointer.raw(), to.raw(), UNNAMED)))
    }

    /// Truncates integers to `bits`, or extends them with `extension`.
    pub fn resize(&self, extension: Opcode, a: Value<'m>, bits: u32) -> Value<'m> {
        let opcode = if Some(bits) < a.ty().element_bits() { LLVMTrunc } else { extension };
        self.cast(opcode, a, a.ty().with_int_bits(bits))
    }

    pub fn select(&self, condition: Value<'m>, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildSelect(self.raw, condition.raw(), a.raw(), b.raw(), UNNAMED)))
    }

    /// The address of element `index` of an array of `ty`. The index counts as signed.
    pub fn index(&self, ty: Type<'m>, pointer: Value<'m>, index: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildGEP2(
            self.raw,
            ty.raw(),
            pointer.raw(),
            &mut index.raw(),
            1,
            UNNAMED
        )))
    }

    pub fn extract(&self, vector: Value<'m>, lane: Value<'m>) -> Value<'m> {
        assert!(vector.ty().is_vector());
        Value::new(ffi!(LLVMBuildExtractElement(self.raw, vector.raw(), lane.raw(), UNNAMED)))
    }

    pub fn insert(&self, vector: Value<'m>, scalar: Value<'m>, lane: Value<'m>) -> Value<'m> {
        assert!(vector.ty().is_vector());
        let (vector, scalar, lane) = (vector.raw(), scalar.raw(), lane.raw());
        Value::new(ffi!(LLVMBuildInsertElement(self.raw, vector, scalar, lane, UNNAMED)))
    }

    pub fn shuffle(
        &self,
        a: Value<'m>,
        b: Value<'m>,
        picks: impl Iterator<Item = u32>,
    ) -> Value<'m> {
        assert!(a.ty().is_vector());
        let index = self.unit.int(32);
        let picks = Value::vector(&picks.map(|pick| index.int(pick.into())).collect::<Vec<_>>());
        Value::new(ffi!(LLVMBuildShuffleVector(self.raw, a.raw(), b.raw(), picks.raw(), UNNAMED)))
    }

    pub fn splat(&self, scalar: Value<'m>, lanes: u32) -> Value<'m> {
        let empty = scalar.ty().with_lanes(lanes).poison();
        let first = self.insert(empty, scalar, self.unit.int(32).zero());
        self.shuffle(first, empty, (0..lanes).map(|_| 0))
    }

    /// Applies `each` to pieces of so many `lanes`, and joins the results. Both counts of lanes are
    /// powers of two. A vector shorter than one piece is repeated to fill it.
    pub fn by_registers(
        &self,
        vector: Value<'m>,
        lanes: u32,
        each: impl Fn(Value<'m>) -> Value<'m>,
    ) -> Value<'m> {
        let total = vector.ty().lanes();
        let piece =
            |first| self.shuffle(vector, vector, (first..first + lanes).map(|it| it % total));
        let mut parts = Vec::from_iter((0..total).step_by(lanes as usize).map(piece).map(each));
        while parts.len() > 1 {
            let joined = 2 * parts[0].ty().lanes();
            parts = parts.chunks(2).map(|pair| self.shuffle(pair[0], pair[1], 0..joined)).collect();
        }
        self.shuffle(parts[0], parts[0], 0..total)
    }

    pub fn member(&self, structure: Value<'m>, index: u32) -> Value<'m> {
        assert!(u64::from(index) < structure.ty().member_count());
        Value::new(ffi!(LLVMBuildExtractValue(self.raw, structure.raw(), index, UNNAMED)))
    }

    /// Adds a variable to the start of the function.
    pub fn variable(&self, ty: Type<'m>, align: u32) -> Value<'m> {
        let at_start = Self::new(self.unit, self.function);
        let entry = Block::new(ffi!(LLVMGetFirstBasicBlock(self.function.raw())));
        match entry.instructions().next() {
            Some(first) => at_start.move_before(first),
            None => at_start.enter(entry),
        }
        let variable = ffi!(LLVMBuildAlloca(at_start.raw, ty.raw(), UNNAMED));
        ffi!(LLVMSetAlignment(variable, align));
        Value::new(variable)
    }

    pub fn load(&self, ty: Type<'m>, pointer: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildLoad2(self.raw, ty.raw(), pointer.raw(), UNNAMED)))
    }

    pub fn store(&self, pointer: Value<'m>, value: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildStore(self.raw, value.raw(), pointer.raw())))
    }

    pub fn atomic(
        &self,
        op: AtomicOp,
        [pointer, value]: [Value<'m>; 2],
        ordering: AtomicOrdering,
    ) -> Value<'m> {
        Value::new(ffi!(LLVMBuildAtomicRMW(self.raw, op, pointer.raw(), value.raw(), ordering, 0)))
    }

    pub fn compare_exchange(
        &self,
        operands: [Value<'m>; 3],
        success: AtomicOrdering,
        failure: AtomicOrdering,
    ) -> Value<'m> {
        let [pointer, expected, new] = operands.map(Value::raw);
        Value::new(ffi!(LLVMBuildAtomicCmpXchg(
            self.raw, pointer, expected, new, success, failure, 0
        )))
    }

    pub fn fence(&self, ordering: AtomicOrdering) {
        ffi!(LLVMBuildFence(self.raw, ordering, 0, UNNAMED));
    }

    pub fn call(&self, signature: Type<'m>, callee: Value<'m>, args: &[Value<'m>]) -> Value<'m> {
        assert_eq!(signature.kind(), TypeKind::LLVMFunctionTypeKind);
        let (start, count) = (Value::raw_slice(args), args.len() as u32);
        Value::new(ffi!(LLVMBuildCall2(
            self.raw,
            signature.raw(),
            callee.raw(),
            start,
            count,
            UNNAMED
        )))
    }

    /// Calls `llvm.NAME`, declared for `overloads`.
    pub fn intrinsic(&self, name: &str, overloads: &[Type<'m>], args: &[Value<'m>]) -> Value<'m> {
        let callee = self.unit.intrinsic(name, overloads);
        self.call(callee.symbol_type(), callee, args)
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument alone.
    pub fn apply(&self, name: &str, args: &[Value<'m>]) -> Value<'m> {
        self.intrinsic(name, &[args[0].ty()], args)
    }

    /// `a * b + c`, rounded once where the machine can do that, which it cannot for `half`.
    pub fn multiply_add(&self, args: [Value<'m>; 3], flags: Flags, has_fma: bool) -> Value<'m> {
        let [a, b, c] = args;
        if has_fma && a.ty().element_bits() != Some(16) {
            return self.apply("fma", &args).with_flags(flags);
        }
        self.binary(LLVMFAdd, self.binary(LLVMFMul, a, b).with_flags(flags), c).with_flags(flags)
    }
}
