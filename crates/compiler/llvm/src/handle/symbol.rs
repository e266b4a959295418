//! Functions and variables: finding them, their uses, their linkage and their metadata.

use std::borrow::Cow;
use std::ffi::CStr;
use std::iter::successors;

use llvm_sys::LLVMCallConv::{LLVMPTXKernelCallConv, LLVMSPIRFUNCCallConv, LLVMSPIRKERNELCallConv};
pub use llvm_sys::LLVMLinkage as Linkage;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Block, Builder, Metadata, Opcode, Type, TypeKind, Unit, Value, bytes};
use crate::Module;

/// The numbers that `spir64` gives to address spaces.
pub mod space {
    pub const PRIVATE: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const CONSTANT: u32 = 2;
    pub const LOCAL: u32 = 3;
    pub const GENERIC: u32 = 4;
}

impl<'m> Unit<'m> {
    pub fn functions(self) -> impl Iterator<Item = Value<'m>> {
        let first = Value::non_null(ffi!(LLVMGetFirstFunction(self.raw)));
        successors(first, |last| Value::non_null(ffi!(LLVMGetNextFunction(last.raw()))))
    }

    pub fn declared_functions(self) -> impl Iterator<Item = Value<'m>> {
        self.functions().filter(|function| function.is_declaration())
    }

    pub fn kernels(self) -> impl Iterator<Item = Value<'m>> {
        self.defined_functions().filter(|function| function.is_kernel())
    }

    pub fn variables(self) -> impl Iterator<Item = Value<'m>> {
        let first = Value::non_null(ffi!(LLVMGetFirstGlobal(self.raw)));
        successors(first, |last| Value::non_null(ffi!(LLVMGetNextGlobal(last.raw()))))
    }

    pub fn function(self, name: &str) -> Option<Value<'m>> {
        let (start, length) = (name.as_ptr().cast(), name.len());
        Value::non_null(ffi!(LLVMGetNamedFunctionWithLength(self.raw, start, length)))
    }

    /// Adds a function with the convention and the attributes that Clang gives to all.
    pub fn add_portable_function(self, name: &str, signature: Type<'m>) -> Value<'m> {
        let function = self.add_function(name, signature);
        ffi!(LLVMSetFunctionCallConv(function.raw(), LLVMSPIRFUNCCallConv as u32));
        self.add_attribute(function, None, "convergent", 0);
        self.add_attribute(function, None, "nounwind", 0);
        function
    }

    /// The portable function of this name, which is added if there is none.
    pub fn declare(self, name: &str, signature: Type<'m>) -> Value<'m> {
        self.function(name).unwrap_or_else(|| self.add_portable_function(name, signature))
    }

    pub fn pointer_into(self, space: u32) -> Type<'m> {
        Type::new(ffi!(LLVMPointerTypeInContext(self.context(), space)))
    }

    /// Gives a function or a variable a node of `members` as its metadata of this kind.
    pub fn attach_to_symbol(self, symbol: Value<'m>, kind: &str, members: &[Metadata<'m>]) {
        assert!(symbol.is(LLVMIsAGlobalObject));
        let (kind, node) = (self.metadata_kind(kind), self.metadata_node(members));
        ffi!(LLVMGlobalSetMetadata(symbol.raw(), kind, node.0));
    }

    /// The members of a function's or a variable's metadata node of this kind.
    pub fn symbol_metadata(self, symbol: Value<'m>, kind: &str) -> Option<Vec<Value<'m>>> {
        assert!(symbol.is(LLVMIsAGlobalObject));
        let (kind, mut count) = (self.metadata_kind(kind), 0);
        let entries = ffi!(LLVMGlobalCopyAllMetadata(symbol.raw(), &mut count));
        let node = (0..count as u32)
            .find(|&index| ffi!(LLVMValueMetadataEntriesGetKind(entries, index)) == kind)
            .map(|index| ffi!(LLVMValueMetadataEntriesGetMetadata(entries, index)));
        ffi!(LLVMDisposeValueMetadataEntries(entries));

        let node = ffi!(LLVMMetadataAsValue(self.context(), node?));
        let members = 0..ffi!(LLVMGetMDNodeNumOperands(node));
        members.map(|index| Value::non_null(ffi!(LLVMGetOperand(node, index)))).collect()
    }
}

impl<'m> Type<'m> {
    /// The space that a pointer points into.
    pub fn space(self) -> Option<u32> {
        (self.kind() == TypeKind::LLVMPointerTypeKind).then(|| self.address_space())
    }

    /// Whether this is the opaque type of that name, such as `spirv.Sampler`.
    pub fn is_opaque(self, name: &CStr) -> bool {
        self.kind() == TypeKind::LLVMTargetExtTypeKind
            && ffi!(CStr::from_ptr(LLVMGetTargetExtTypeName(self.raw()))) == name
    }

    pub fn is_float(self) -> bool {
        use TypeKind::*;
        matches!(self.kind(), LLVMHalfTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind)
    }
}

impl<'m> Value<'m> {
    pub fn is_function(self) -> bool {
        self.is(LLVMIsAFunction)
    }

    pub fn is_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    pub fn is_kernel(self) -> bool {
        self.is_function()
            && ffi!(LLVMGetFunctionCallConv(self.raw())) == LLVMSPIRKERNELCallConv as u32
    }

    pub fn make_kernel(self) {
        assert!(self.is_function());
        ffi!(LLVMSetFunctionCallConv(self.raw(), LLVMSPIRKERNELCallConv as u32));
    }

    pub fn make_gpu_kernel(self) {
        assert!(self.is_function());
        ffi!(LLVMSetFunctionCallConv(self.raw(), LLVMPTXKernelCallConv as u32));
    }

    /// Makes a kernel an ordinary function, and gives this call of it that convention.
    pub fn call_as_function(self) {
        assert!(self.callee().is_function());
        ffi!(LLVMSetFunctionCallConv(self.callee().raw(), LLVMSPIRFUNCCallConv as u32));
        self.match_callee();
    }

    /// Gives a new call the convention of the function that it calls.
    pub fn match_callee(self) -> Self {
        assert!(self.callee().is_function());
        let convention = ffi!(LLVMGetFunctionCallConv(self.callee().raw()));
        ffi!(LLVMSetInstructionCallConv(self.raw(), convention));
        self
    }

    pub fn rename(self, name: &str) {
        self.named(name);
    }

    pub fn linkage(self) -> Linkage {
        assert!(self.is(LLVMIsAGlobalValue));
        ffi!(LLVMGetLinkage(self.raw()))
    }

    pub fn set_linkage(self, linkage: Linkage) {
        assert!(self.is(LLVMIsAGlobalObject));
        ffi!(llvm_sys::comdat::LLVMSetComdat(self.raw(), std::ptr::null_mut()));
        ffi!(LLVMSetLinkage(self.raw(), linkage));
    }

    /// All instructions of a function, reachable or not.
    pub fn instructions(self) -> impl Iterator<Item = Self> {
        assert!(self.is_function());
        let block = |raw: LLVMBasicBlockRef| (!raw.is_null()).then(|| Block::new(raw));
        let entry = block(ffi!(LLVMGetFirstBasicBlock(self.raw())));
        successors(entry, move |last| block(ffi!(LLVMGetNextBasicBlock(last.raw()))))
            .flat_map(Block::instructions)
    }

    /// The function that holds an instruction.
    pub fn enclosing_function(self) -> Self {
        Self::new(ffi!(LLVMGetBasicBlockParent(self.block().raw())))
    }

    pub fn users(self) -> Vec<Self> {
        let live = |link: LLVMUseRef| (!link.is_null()).then_some(link);
        let first = live(ffi!(LLVMGetFirstUse(self.raw())));
        let links = successors(first, |&link| live(ffi!(LLVMGetNextUse(link))));
        links.map(|link| Self::new(ffi!(LLVMGetUser(link)))).collect()
    }

    /// What this calls, if it is a call.
    pub fn called(self) -> Option<Self> {
        (self.opcode() == Some(Opcode::LLVMCall)).then(|| self.callee())
    }

    /// The calls of a function.
    pub fn calls(self) -> Vec<Self> {
        let mut users = self.users();
        users.retain(|user| user.called() == Some(self));
        let mut seen = rustc_hash::FxHashSet::default();
        users.retain(|&user| seen.insert(user));
        users
    }

    /// Gives the users of a parameter a constant instead.
    pub fn bind(self, constant: Self) {
        assert!(self.is(LLVMIsAArgument) && self.ty() == constant.ty());
        ffi!(LLVMReplaceAllUsesWith(self.raw(), constant.raw()));
    }

    /// Gives the users of a symbol or a constant expression another constant instead.
    ///
    /// # Safety
    /// No handle of a constant that is built on this one is used afterwards: those are freed.
    pub unsafe fn replace_constant(self, constant: Self) {
        assert!(self.is(LLVMIsAGlobalValue) || self.is(LLVMIsAConstantExpr));
        assert!(constant.is_constant() && self.ty() == constant.ty());
        ffi!(LLVMReplaceAllUsesWith(self.raw(), constant.raw()));
    }

    /// Empty unless this is a metadata string.
    pub fn metadata_text(self) -> Cow<'m, str> {
        let mut length = 0;
        let start = ffi!(LLVMGetMDString(self.raw(), &mut length));
        String::from_utf8_lossy(ffi!(bytes(start, length as usize)))
    }
}

impl<'m> Builder<'m> {
    pub fn before(unit: Unit<'m>, instruction: Value<'m>) -> Self {
        let builder = Self::new(unit, instruction.enclosing_function());
        builder.move_before(instruction);
        builder
    }

    pub fn at_start_of(unit: Unit<'m>, function: Value<'m>) -> Self {
        Self::before(unit, function.instructions().next().expect("the function has a body"))
    }

    pub fn call_function(&self, function: Value<'m>, args: &[Value<'m>]) -> Value<'m> {
        self.call(function.symbol_type(), function, args).match_callee()
    }
}

/// Changes that free values. They borrow the module alone, so no other handle exists.
impl Module<'_> {
    /// Erases each call of the function `name`. Its users get what `replacement` gives for it.
    pub(crate) fn replace_calls(
        &mut self,
        name: &str,
        mut replacement: impl for<'m> FnMut(Unit<'m>, Value<'m>) -> Option<Value<'m>>,
    ) {
        let unit = Unit::of(self);
        for call in unit.function(name).map(Value::calls).unwrap_or_default() {
            if let Some(value) = replacement(unit, call) {
                call.replace_uses(value);
            }
            // SAFETY: `replacement` can keep no handle or builder, and each call is listed once.
            unsafe { call.erase() };
        }
    }

    /// Erases the variables that nothing uses and that `is_unwanted` picks.
    pub(crate) fn erase_variables(&mut self, is_unwanted: impl for<'m> Fn(Value<'m>) -> bool) {
        for variable in Unit::of(self).variables().collect::<Vec<_>>() {
            if is_unwanted(variable) && variable.users().is_empty() {
                ffi!(LLVMDeleteGlobal(variable.raw()));
            }
        }
    }

    pub(crate) fn strip_source_lines(&mut self) {
        ffi!(llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.raw()));
    }
}
