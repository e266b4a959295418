//! Types, their sizes and their constants.

use std::ffi::CStr;

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMABIAlignmentOfType, LLVMABISizeOfType, LLVMGetModuleDataLayout};

use super::Value;
use crate::Module;

/// The numbers that `spir64` gives to address spaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Type(pub(super) LLVMTypeRef);

impl Module<'_> {
    pub(crate) fn void(&self) -> Type {
        Type(ffi!(LLVMVoidTypeInContext(self.context().raw())))
    }

    pub(crate) fn int(&self, bits: u32) -> Type {
        Type(ffi!(LLVMIntTypeInContext(self.context().raw(), bits)))
    }

    pub(crate) fn double(&self) -> Type {
        Type(ffi!(LLVMDoubleTypeInContext(self.context().raw())))
    }

    pub(crate) fn pointer(&self, space: Space) -> Type {
        Type(ffi!(LLVMPointerTypeInContext(self.context().raw(), space as u32)))
    }

    /// The distance between two elements of an array of `ty`.
    pub(crate) fn size_of(&self, ty: Type) -> u64 {
        ffi!(LLVMABISizeOfType(LLVMGetModuleDataLayout(self.raw()), ty.0))
    }

    pub(crate) fn align_of(&self, ty: Type) -> u32 {
        ffi!(LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self.raw()), ty.0))
    }
}

impl Type {
    pub fn array(self, length: u64) -> Self {
        Self(ffi!(LLVMArrayType2(self.0, length)))
    }

    /// The type of functions that return this type.
    pub fn function(self, parameters: &[Self]) -> Self {
        let mut raw: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
        Self(ffi!(LLVMFunctionType(self.0, raw.as_mut_ptr(), raw.len() as u32, 0)))
    }

    /// The type of functions that take anything and return this type.
    pub fn variadic_function(self) -> Self {
        Self(ffi!(LLVMFunctionType(self.0, std::ptr::null_mut(), 0, 1)))
    }

    fn kind(self) -> llvm_sys::LLVMTypeKind {
        ffi!(LLVMGetTypeKind(self.0))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), LLVMArrayTypeKind | LLVMStructTypeKind)
    }

    pub fn float_bits(self) -> Option<u32> {
        match self.kind() {
            LLVMHalfTypeKind => Some(16),
            LLVMFloatTypeKind => Some(32),
            LLVMDoubleTypeKind => Some(64),
            _ => None,
        }
    }

    pub fn int_bits(self) -> Option<u32> {
        (self.kind() == LLVMIntegerTypeKind).then(|| ffi!(LLVMGetIntTypeWidth(self.0)))
    }

    /// The element type and length of a vector.
    pub fn vector(self) -> Option<(Self, u32)> {
        (self.kind() == LLVMVectorTypeKind)
            .then(|| ffi!((Self(LLVMGetElementType(self.0)), LLVMGetVectorSize(self.0))))
    }

    /// The space that a pointer points into.
    pub fn space(self) -> Option<Space> {
        use Space::*;
        let pointer = self.kind() == LLVMPointerTypeKind;
        let number = pointer.then(|| ffi!(LLVMGetPointerAddressSpace(self.0)))?;
        [Private, Global, Constant, Local, Generic].get(number as usize).copied()
    }

    /// Whether this is the opaque type of that name, such as `spirv.Sampler`.
    pub fn is_opaque(self, name: &CStr) -> bool {
        self.kind() == LLVMTargetExtTypeKind
            && ffi!(CStr::from_ptr(LLVMGetTargetExtTypeName(self.0))) == name
    }

    /// An integer, or a vector with that integer in every lane.
    pub fn constant(self, number: u64) -> Value {
        let Some((element, length)) = self.vector() else {
            return Value(ffi!(LLVMConstInt(self.0, number, 0)));
        };
        let mut lanes = vec![element.constant(number).0; length as usize];
        Value(ffi!(LLVMConstVector(lanes.as_mut_ptr(), length)))
    }
}
