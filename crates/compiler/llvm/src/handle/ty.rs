//! Types, and the constants of each.

use std::fmt;
use std::marker::PhantomData;

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{TypeKind, Value};
use crate::error::take_message;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type<'m>(LLVMTypeRef, PhantomData<&'m ()>);

impl<'m> Type<'m> {
    pub(super) fn new(raw: LLVMTypeRef) -> Self {
        Self(raw, PhantomData)
    }

    pub(super) fn raw(self) -> LLVMTypeRef {
        self.0
    }

    /// LLVM asks for mutable arrays, and only reads them.
    pub(super) fn raw_slice(types: &[Self]) -> *mut LLVMTypeRef {
        types.as_ptr().cast_mut().cast()
    }

    pub fn kind(self) -> TypeKind {
        ffi!(LLVMGetTypeKind(self.0))
    }

    pub fn is_sized(self) -> bool {
        ffi!(LLVMTypeIsSized(self.0)) != 0
    }

    pub fn is_vector(self) -> bool {
        self.kind() == LLVMVectorTypeKind
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), LLVMStructTypeKind | LLVMArrayTypeKind)
    }

    pub fn lanes(self) -> u32 {
        if self.is_vector() { ffi!(LLVMGetVectorSize(self.0)) } else { 1 }
    }

    /// The type of a vector's lanes, or the type itself.
    pub fn element(self) -> Self {
        if self.is_vector() { self.member(0) } else { self }
    }

    /// The width of a number or a pointer, or of the lanes of a vector of them.
    pub fn element_bits(self) -> Option<u32> {
        match self.element().kind() {
            LLVMIntegerTypeKind => Some(ffi!(LLVMGetIntTypeWidth(self.element().0))),
            LLVMHalfTypeKind => Some(16),
            LLVMFloatTypeKind => Some(32),
            LLVMDoubleTypeKind | LLVMPointerTypeKind => Some(64),
            _ => None,
        }
    }

    pub fn address_space(self) -> u32 {
        assert_eq!(self.kind(), LLVMPointerTypeKind);
        ffi!(LLVMGetPointerAddressSpace(self.0))
    }

    /// How many members a structure, an array or a vector has.
    pub fn member_count(self) -> u64 {
        match self.kind() {
            LLVMStructTypeKind => ffi!(LLVMCountStructElementTypes(self.0)).into(),
            LLVMArrayTypeKind => ffi!(LLVMGetArrayLength2(self.0)),
            LLVMVectorTypeKind => self.lanes().into(),
            _ => 0,
        }
    }

    pub fn member(self, index: u64) -> Self {
        if matches!(self.kind(), LLVMArrayTypeKind | LLVMVectorTypeKind) {
            return Self::new(ffi!(LLVMGetElementType(self.0)));
        }
        assert!(index < self.member_count());
        Self::new(ffi!(LLVMStructGetTypeAtIndex(self.0, index as u32)))
    }

    pub fn return_type(self) -> Self {
        assert_eq!(self.kind(), LLVMFunctionTypeKind);
        Self::new(ffi!(LLVMGetReturnType(self.0)))
    }

    /// A vector of this type's element; one lane gives the element itself.
    pub fn with_lanes(self, lanes: u32) -> Self {
        let element = self.element();
        if lanes == 1 { element } else { Self::new(ffi!(LLVMVectorType(element.0, lanes))) }
    }

    /// Integers of `bits` bits, in as many lanes as this type has.
    pub fn with_int_bits(self, bits: u32) -> Self {
        let int = ffi!(LLVMIntTypeInContext(LLVMGetTypeContext(self.0), bits));
        Self::new(int).with_lanes(self.lanes())
    }

    pub fn array(self, length: u64) -> Self {
        Self::new(ffi!(LLVMArrayType2(self.0, length)))
    }

    /// The type of a function that returns this type.
    pub fn function(self, params: &[Self]) -> Self {
        Self::new(ffi!(LLVMFunctionType(self.0, Self::raw_slice(params), params.len() as u32, 0)))
    }

    pub fn zero(self) -> Value<'m> {
        Value::new(ffi!(LLVMConstNull(self.0)))
    }

    pub fn undef(self) -> Value<'m> {
        Value::new(ffi!(LLVMGetUndef(self.0)))
    }

    pub fn poison(self) -> Value<'m> {
        Value::new(ffi!(LLVMGetPoison(self.0)))
    }

    /// `number`, truncated or extended with its sign, in every lane.
    pub fn int(self, number: i64) -> Value<'m> {
        let mut words = vec![(number >> 63) as u64; self.word_count()];
        words[0] = number as u64;
        self.constant(&words)
    }

    /// The number or pointer with the bits of `words`, lowest first, in every lane.
    pub fn constant(self, words: &[u64]) -> Value<'m> {
        let element = self.element();
        let int = element.with_int_bits(element.element_bits().expect("a number or a pointer"));
        let bits =
            ffi!(LLVMConstIntOfArbitraryPrecision(int.0, words.len() as u32, words.as_ptr()));
        let lane = Value::new(match element.kind() {
            LLVMPointerTypeKind => ffi!(LLVMConstIntToPtr(bits, element.0)),
            _ => ffi!(LLVMConstBitCast(bits, element.0)),
        });
        if self.is_vector() { Value::vector(&vec![lane; self.lanes() as usize]) } else { lane }
    }

    pub(super) fn word_count(self) -> usize {
        self.element_bits().expect("a number or a pointer").div_ceil(64) as usize
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ffi!(take_message(LLVMPrintTypeToString(self.0))))
    }
}
