//! What all values have, and symbols and blocks.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use rustc_hash::FxHashSet;

use super::unit::attribute_kind;
use super::{Opcode, Type, ValueKind, bytes};
use crate::error::take_message;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value<'m>(LLVMValueRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'m>(LLVMBasicBlockRef, PhantomData<&'m ()>);

impl<'m> Value<'m> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        Self::non_null(raw).expect("LLVM gave no value")
    }

    pub(super) fn non_null(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    pub(crate) fn raw(self) -> LLVMValueRef {
        self.0
    }

    /// LLVM asks for mutable arrays, and only reads them.
    pub(super) fn raw_slice(values: &[Self]) -> *mut LLVMValueRef {
        values.as_ptr().cast_mut().cast()
    }

    /// Applies one of the `LLVMIsA` functions.
    pub(super) fn is(self, class: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !ffi!(class(self.0)).is_null()
    }

    pub fn kind(self) -> ValueKind {
        ffi!(LLVMGetValueKind(self.0))
    }

    pub fn ty(self) -> Type<'m> {
        Type::new(ffi!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> Cow<'m, str> {
        let mut length = 0;
        let start = ffi!(LLVMGetValueName2(self.0, &mut length));
        String::from_utf8_lossy(ffi!(bytes(start, length)))
    }

    pub(super) fn named(self, name: &str) -> Self {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
        self
    }

    /// What an instruction or a constant expression does.
    pub fn opcode(self) -> Option<Opcode> {
        match self.kind() {
            ValueKind::LLVMInstructionValueKind => Some(ffi!(LLVMGetInstructionOpcode(self.0))),
            ValueKind::LLVMConstantExprValueKind => Some(ffi!(LLVMGetConstOpcode(self.0))),
            _ => None,
        }
    }

    pub fn operand_count(self) -> u32 {
        assert!(self.is(LLVMIsAUser));
        ffi!(LLVMGetNumOperands(self.0)) as u32
    }

    pub fn operand(self, index: u32) -> Self {
        assert!(index < self.operand_count());
        Self::new(ffi!(LLVMGetOperand(self.0, index)))
    }

    pub fn operands(self) -> impl Iterator<Item = Self> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn replace_uses(self, with: Self) {
        assert!(self.is_instruction() && self.ty() == with.ty());
        ffi!(LLVMReplaceAllUsesWith(self.0, with.0));
    }

    pub fn is_declaration(self) -> bool {
        assert!(self.is(LLVMIsAGlobalValue));
        ffi!(LLVMIsDeclaration(self.0)) != 0
    }

    /// A function's signature, or the type of what a variable holds.
    pub fn symbol_type(self) -> Type<'m> {
        assert!(self.is(LLVMIsAGlobalValue));
        Type::new(ffi!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn initializer(self) -> Option<Self> {
        assert!(self.is(LLVMIsAGlobalVariable));
        Self::non_null(ffi!(LLVMGetInitializer(self.0)))
    }

    pub fn set_initializer(self, constant: Self) {
        assert!(self.is(LLVMIsAGlobalVariable) && constant.is_constant());
        ffi!(LLVMSetInitializer(self.0, constant.0));
    }

    pub fn is_read_only_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable) && ffi!(LLVMIsGlobalConstant(self.0)) != 0
    }

    pub fn params(self) -> impl Iterator<Item = Self> {
        assert!(self.is(LLVMIsAFunction));
        let count = ffi!(LLVMCountParams(self.0));
        (0..count).map(move |index| Self::new(ffi!(LLVMGetParam(self.0, index))))
    }

    /// An attribute of a parameter of a function or a call.
    fn param_attribute(self, param: u32, name: &str) -> Option<LLVMAttributeRef> {
        let attribute = if self.is(LLVMIsAFunction) {
            ffi!(LLVMGetEnumAttributeAtIndex(self.0, param + 1, attribute_kind(name)))
        } else {
            assert!(self.is(LLVMIsACallInst));
            ffi!(LLVMGetCallSiteEnumAttribute(self.0, param + 1, attribute_kind(name)))
        };
        (!attribute.is_null()).then_some(attribute)
    }

    /// The alignment that a function or a call promises for a pointer parameter.
    pub fn param_align(self, param: u32) -> u32 {
        let attribute = self.param_attribute(param, "align");
        attribute.map_or(1, |attribute| ffi!(LLVMGetEnumAttributeValue(attribute)) as u32)
    }

    /// What a pointer parameter points to, if the function gets its own copy of that.
    pub fn param_by_value(self, param: u32) -> Option<Type<'m>> {
        let attribute = self.param_attribute(param, "byval")?;
        Some(Type::new(ffi!(LLVMGetTypeAttributeValue(attribute))))
    }

    /// The blocks that a function's entry reaches, each after those that dominate it.
    pub fn reachable_blocks(self) -> Vec<Block<'m>> {
        assert!(self.is(LLVMIsAFunction) && !self.is_declaration());
        let entry = Block::new(ffi!(LLVMGetEntryBasicBlock(self.0)));
        let mut seen = FxHashSet::from_iter([entry]);
        let mut path = vec![(entry, entry.successors())];
        let mut order = Vec::new();
        while let Some((block, successors)) = path.last_mut() {
            match successors.pop() {
                Some(next) if seen.insert(next) => path.push((next, next.successors())),
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ffi!(take_message(LLVMPrintValueToString(self.0))))
    }
}

impl<'m> Block<'m> {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Self {
        assert!(!raw.is_null(), "LLVM gave no block");
        Self(raw, PhantomData)
    }

    pub(super) fn raw(self) -> LLVMBasicBlockRef {
        self.0
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'m>> {
        let first = Value::non_null(ffi!(LLVMGetFirstInstruction(self.0)));
        std::iter::successors(first, |last| last.next_instruction())
    }

    pub fn phis(self) -> impl Iterator<Item = Value<'m>> {
        self.instructions().take_while(|inst| inst.opcode() == Some(Opcode::LLVMPHI))
    }

    pub fn terminator(self) -> Value<'m> {
        Value::new(ffi!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// For a conditional branch, the block for true comes first.
    pub fn successors(self) -> Vec<Self> {
        let last = self.terminator();
        let count = ffi!(LLVMGetNumSuccessors(last.0));
        (0..count).map(|index| Self::new(ffi!(LLVMGetSuccessor(last.0, index)))).collect()
    }
}
