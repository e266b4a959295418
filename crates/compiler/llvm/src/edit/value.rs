//! Values of every kind: constants, instructions, functions, variables and metadata.

use std::iter;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMLinkage, LLVMOpcode};

use super::{Type, text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    fn is(self, kind: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !ffi!(kind(self.0)).is_null()
    }

    pub fn is_function(self) -> bool {
        self.is(LLVMIsAFunction)
    }

    pub fn is_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    pub fn is_assembly(self) -> bool {
        self.is(LLVMIsAInlineAsm)
    }

    pub fn as_integer(self) -> Option<u64> {
        let narrow = self.is(LLVMIsAConstantInt) && self.ty().int_bits()? <= 64;
        narrow.then(|| ffi!(LLVMConstIntGetZExtValue(self.0)))
    }

    pub fn opcode(self) -> Option<LLVMOpcode> {
        self.is(LLVMIsAInstruction).then(|| ffi!(LLVMGetInstructionOpcode(self.0)))
    }

    pub fn ty(self) -> Type {
        Type(ffi!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        text(|length| ffi!(LLVMGetValueName2(self.0, length)))
    }

    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn users(self) -> Vec<Self> {
        let live = |link: LLVMUseRef| (!link.is_null()).then_some(link);
        let first = live(ffi!(LLVMGetFirstUse(self.0)));
        iter::successors(first, |&link| live(ffi!(LLVMGetNextUse(link))))
            .map(|link| Self(ffi!(LLVMGetUser(link))))
            .collect()
    }

    pub fn replace_uses(self, value: Self) {
        ffi!(LLVMReplaceAllUsesWith(self.0, value.0));
    }

    /// For instructions, constants and metadata nodes.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        let count = ffi!(LLVMGetNumOperands(self.0)) as u32;
        (0..count).filter_map(move |index| Self::new(ffi!(LLVMGetOperand(self.0, index))))
    }

    /// For metadata. It is empty unless the metadata is a string.
    pub fn metadata_text(self) -> String {
        text(|length| ffi!(LLVMGetMDString(self.0, length)))
    }

    /// For variables and allocas.
    pub fn alignment(self) -> u32 {
        ffi!(LLVMGetAlignment(self.0))
    }
}

/// For instructions.
impl Value {
    pub fn operand(self, index: u32) -> Self {
        Self(ffi!(LLVMGetOperand(self.0, index)))
    }

    pub fn set_operand(self, index: u32, value: Self) {
        ffi!(LLVMSetOperand(self.0, index, value.0));
    }

    /// What a call calls.
    pub fn callee(self) -> Option<Self> {
        self.is(LLVMIsACallInst).then(|| Self(ffi!(LLVMGetCalledValue(self.0))))
    }

    /// A call's arguments.
    pub fn arguments(self) -> impl Iterator<Item = Self> {
        self.operands().take(ffi!(LLVMGetNumArgOperands(self.0)) as usize)
    }

    /// What an alloca makes room for.
    pub fn allocated_type(self) -> Option<Type> {
        self.is(LLVMIsAAllocaInst).then(|| Type(ffi!(LLVMGetAllocatedType(self.0))))
    }

    /// What the first index of a `getelementptr` counts.
    pub fn indexed_type(self) -> Type {
        Type(ffi!(LLVMGetGEPSourceElementType(self.0)))
    }

    pub fn enclosing_function(self) -> Self {
        Self(ffi!(LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.0))))
    }

    /// `file:line:column`, if the instruction has them.
    pub fn source_position(self) -> Option<String> {
        let (line, column) = ffi!((LLVMGetDebugLocLine(self.0), LLVMGetDebugLocColumn(self.0)));
        let file = text(|length| ffi!(LLVMGetDebugLocFilename(self.0, length)));
        (line != 0).then(|| format!("{file}:{line}:{column}"))
    }

    /// Erases the instruction, and gives its users `value` instead.
    pub fn replace_with(self, value: Self) {
        self.replace_uses(value);
        self.erase();
    }

    pub fn erase(self) {
        ffi!(LLVMInstructionEraseFromParent(self.0));
    }
}

/// For functions and variables.
impl Value {
    pub fn is_declaration(self) -> bool {
        ffi!(LLVMIsDeclaration(self.0)) != 0
    }

    /// A function's signature, or the type of what a variable holds.
    pub fn content_type(self) -> Type {
        Type(ffi!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn linkage(self) -> LLVMLinkage {
        ffi!(LLVMGetLinkage(self.0))
    }

    pub fn set_linkage(self, linkage: LLVMLinkage) {
        ffi!(llvm_sys::comdat::LLVMSetComdat(self.0, std::ptr::null_mut()));
        ffi!(LLVMSetLinkage(self.0, linkage));
    }
}
