//! Reads and changes instructions.

use std::borrow::Cow;

use heddle_ir::Flags;
use llvm_sys::LLVMOpcode::*;
use llvm_sys::core::*;
use llvm_sys::*;

use super::{AtomicOp, AtomicOrdering, Block, FloatPredicate, IntPredicate, Type, Value, bytes};

const FAST_MATH: [(LLVMFastMathFlags, Flags); 7] = [
    (LLVMFastMathNoNaNs, Flags::NO_NANS),
    (LLVMFastMathNoInfs, Flags::NO_INFINITIES),
    (LLVMFastMathNoSignedZeros, Flags::NO_SIGNED_ZEROS),
    (LLVMFastMathAllowReciprocal, Flags::RECIPROCAL),
    (LLVMFastMathAllowContract, Flags::CONTRACT),
    (LLVMFastMathApproxFunc, Flags::APPROXIMATE),
    (LLVMFastMathAllowReassoc, Flags::REASSOCIATE),
];

impl<'m> Value<'m> {
    pub fn is_instruction(self) -> bool {
        self.is(LLVMIsAInstruction)
    }

    fn expect(self, opcodes: &[LLVMOpcode]) -> prelude::LLVMValueRef {
        assert!(self.opcode().is_some_and(|opcode| opcodes.contains(&opcode)), "{self}");
        self.raw()
    }

    pub fn block(self) -> Block<'m> {
        assert!(self.is_instruction());
        Block::new(ffi!(LLVMGetInstructionParent(self.raw())))
    }

    pub fn next_instruction(self) -> Option<Self> {
        assert!(self.is_instruction());
        Self::non_null(ffi!(LLVMGetNextInstruction(self.raw())))
    }

    pub fn set_operand(self, index: u32, operand: Self) {
        assert!(self.is_instruction() && index < self.operand_count());
        ffi!(LLVMSetOperand(self.raw(), index, operand.raw()));
    }

    /// Frees an instruction. Any use that is left gets poison.
    ///
    /// # Safety
    /// No handle of the instruction is used afterwards, and no builder stands at it.
    pub unsafe fn erase(self) {
        self.replace_uses(self.ty().poison());
        ffi!(LLVMInstructionEraseFromParent(self.raw()));
    }

    /// The file and line of an instruction.
    pub fn source_line(self) -> Option<(Cow<'m, str>, u32)> {
        assert!(self.is_instruction());
        let line = ffi!(LLVMGetDebugLocLine(self.raw()));
        let mut length = 0;
        let start = ffi!(LLVMGetDebugLocFilename(self.raw(), &mut length));
        (line != 0).then(|| (String::from_utf8_lossy(ffi!(bytes(start, length as usize))), line))
    }

    /// What an instruction or a constant expression promises. For `getelementptr`, the wrap flags
    /// are about its offset arithmetic.
    pub fn flags(self) -> Flags {
        let raw = self.raw();
        let when = |is_set: bool, flag| if is_set { flag } else { Flags::NONE };
        match self.opcode() {
            Some(LLVMGetElementPtr) => {
                let set = ffi!(LLVMGEPGetNoWrapFlags(raw));
                when(set & LLVMGEPFlagInBounds != 0, Flags::IN_BOUNDS)
                    | when(set & LLVMGEPFlagNUSW != 0, Flags::NO_SIGNED_WRAP)
                    | when(set & LLVMGEPFlagNUW != 0, Flags::NO_UNSIGNED_WRAP)
            }
            _ if !self.is_instruction() => Flags::NONE,
            Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc) => {
                when(ffi!(LLVMGetNSW(raw)) != 0, Flags::NO_SIGNED_WRAP)
                    | when(ffi!(LLVMGetNUW(raw)) != 0, Flags::NO_UNSIGNED_WRAP)
            }
            Some(LLVMZExt | LLVMUIToFP) => when(ffi!(LLVMGetNNeg(raw)) != 0, Flags::NON_NEGATIVE),
            Some(LLVMOr) => when(ffi!(LLVMGetIsDisjoint(raw)) != 0, Flags::DISJOINT),
            _ if ffi!(LLVMCanValueUseFastMathFlags(raw)) != 0 => {
                let set = ffi!(LLVMGetFastMathFlags(raw));
                FAST_MATH
                    .iter()
                    .fold(Flags::NONE, |all, &(bit, flag)| all | when(set & bit != 0, flag))
            }
            _ => Flags::NONE,
        }
    }

    /// Gives a new instruction those of `flags` that it can have. A folded constant needs none.
    pub fn with_flags(self, flags: Flags) -> Self {
        if flags == Flags::NONE || !self.is_instruction() {
            return self;
        }
        let raw = self.raw();
        let has = |flag| i32::from(flags.contains(flag));
        match self.opcode() {
            Some(LLVMGetElementPtr) => ffi!(LLVMSetIsInBounds(raw, has(Flags::IN_BOUNDS))),
            Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc) => {
                ffi!(LLVMSetNSW(raw, has(Flags::NO_SIGNED_WRAP)));
                ffi!(LLVMSetNUW(raw, has(Flags::NO_UNSIGNED_WRAP)));
            }
            Some(LLVMZExt | LLVMUIToFP) => ffi!(LLVMSetNNeg(raw, has(Flags::NON_NEGATIVE))),
            Some(LLVMOr) => ffi!(LLVMSetIsDisjoint(raw, has(Flags::DISJOINT))),
            _ if ffi!(LLVMCanValueUseFastMathFlags(raw)) != 0 => {
                let set = FAST_MATH.iter().filter(|(_, flag)| flags.contains(*flag));
                ffi!(LLVMSetFastMathFlags(raw, set.map(|(bit, _)| bit).sum()));
            }
            _ => {}
        }
        self
    }

    pub fn int_predicate(self) -> IntPredicate {
        ffi!(LLVMGetICmpPredicate(self.expect(&[LLVMICmp])))
    }

    pub fn float_predicate(self) -> FloatPredicate {
        ffi!(LLVMGetFCmpPredicate(self.expect(&[LLVMFCmp])))
    }

    /// The type that the first index of a `getelementptr` steps over.
    pub fn indexed_type(self) -> Type<'m> {
        Type::new(ffi!(LLVMGetGEPSourceElementType(self.expect(&[LLVMGetElementPtr]))))
    }

    pub fn allocated_type(self) -> Type<'m> {
        Type::new(ffi!(LLVMGetAllocatedType(self.expect(&[LLVMAlloca]))))
    }

    /// The path to the member that `extractvalue` or `insertvalue` names.
    pub fn member_path(self) -> &'m [u32] {
        let raw = self.expect(&[LLVMExtractValue, LLVMInsertValue]);
        ffi!(std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize))
    }

    /// The lanes that a `shufflevector` picks; `None` for poison.
    pub fn picks(self) -> Vec<Option<u32>> {
        assert!(self.is(LLVMIsAShuffleVectorInst));
        let pick = |lane| u32::try_from(ffi!(LLVMGetMaskValue(self.raw(), lane))).ok();
        (0..self.ty().lanes()).map(pick).collect()
    }

    pub fn incoming(self) -> impl Iterator<Item = (Self, Block<'m>)> {
        let raw = self.expect(&[LLVMPHI]);
        let source = move |index| Block::new(ffi!(LLVMGetIncomingBlock(raw, index)));
        self.operands().zip((0..self.operand_count()).map(source))
    }

    pub fn add_incoming(self, value: Self, from: Block<'m>) {
        ffi!(LLVMAddIncoming(self.expect(&[LLVMPHI]), &mut value.raw(), &mut from.raw(), 1));
    }

    pub fn callee(self) -> Self {
        Self::new(ffi!(LLVMGetCalledValue(self.expect(&[LLVMCall]))))
    }

    pub fn called_signature(self) -> Type<'m> {
        Type::new(ffi!(LLVMGetCalledFunctionType(self.expect(&[LLVMCall]))))
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> {
        self.operands().take(ffi!(LLVMGetNumArgOperands(self.expect(&[LLVMCall]))) as usize)
    }

    /// The name of the intrinsic that this calls, without `llvm.` and the overloaded types.
    pub fn called_intrinsic(self) -> Option<&'m str> {
        let callee = (self.opcode()? == LLVMCall).then(|| self.callee())?;
        let id = Some(ffi!(LLVMGetIntrinsicID(callee.raw()))).filter(|&id| id != 0)?;
        // The declared name is the plain one and then a part for each type; only a lookup of the
        // plain one can tell where that ends.
        let Cow::Borrowed(name) = callee.name() else { return None };
        let ends = name.match_indices('.').map(|(end, _)| end).skip(1).chain([name.len()]);
        let names_it =
            |plain: &&str| ffi!(LLVMLookupIntrinsicID(plain.as_ptr().cast(), plain.len())) == id;
        ends.map(|end| &name[..end]).find(names_it)?.strip_prefix("llvm.")
    }

    fn memory_access(self) -> prelude::LLVMValueRef {
        self.expect(&[LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMAtomicCmpXchg])
    }

    /// The alignment of an access, an `alloca` or a variable. A variable may state none, as 0.
    pub fn align(self) -> u32 {
        let is_storage = self.is(LLVMIsAGlobalVariable) || self.is(LLVMIsAAllocaInst);
        ffi!(LLVMGetAlignment(if is_storage { self.raw() } else { self.memory_access() }))
    }

    pub fn is_volatile(self) -> bool {
        ffi!(LLVMGetVolatile(self.memory_access())) != 0
    }

    pub fn with_access(self, align: u32, is_volatile: bool) -> Self {
        ffi!(LLVMSetAlignment(self.memory_access(), align));
        ffi!(LLVMSetVolatile(self.raw(), is_volatile.into()));
        self
    }

    /// The ordering of an access or a fence; for `cmpxchg`, the one on success.
    pub fn ordering(self) -> AtomicOrdering {
        match self.opcode() {
            Some(LLVMAtomicCmpXchg) => ffi!(LLVMGetCmpXchgSuccessOrdering(self.raw())),
            _ => {
                ffi!(LLVMGetOrdering(self.expect(&[LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMFence])))
            }
        }
    }

    pub fn set_ordering(self, ordering: AtomicOrdering) {
        ffi!(LLVMSetOrdering(self.expect(&[LLVMLoad, LLVMStore]), ordering));
    }

    pub fn is_single_thread_fence(self) -> bool {
        ffi!(LLVMIsAtomicSingleThread(self.expect(&[LLVMFence]))) != 0
    }

    pub fn atomic_op(self) -> AtomicOp {
        ffi!(LLVMGetAtomicRMWBinOp(self.expect(&[LLVMAtomicRMW])))
    }
}
