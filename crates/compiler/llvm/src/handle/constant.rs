//! Reads constants.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Type, Value, bytes};

unsafe extern "C" {
    /// `llvm-sys` declares the second parameter as an integer.
    #[link_name = "LLVMGetRawDataValues"]
    fn raw_data_values(constant: LLVMValueRef, length: *mut usize) -> *const c_char;
}

impl<'m> Value<'m> {
    /// The vector of these constants.
    pub fn vector(lanes: &[Self]) -> Self {
        assert!(!lanes.is_empty() && lanes.iter().all(|lane| lane.is_constant()));
        Self::new(ffi!(LLVMConstVector(Self::raw_slice(lanes), lanes.len() as u32)))
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    /// Whether this is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        self.is(LLVMIsAUndefValue)
    }

    /// Whether this is a constant with no bit set.
    pub fn is_zero(self) -> bool {
        ffi!(LLVMIsNull(self.raw())) != 0
    }

    /// The value of a scalar integer constant of at most 64 bits.
    pub fn as_signed(self) -> Option<i64> {
        let fits = self.is(LLVMIsAConstantInt) && !self.ty().is_vector();
        (fits && self.ty().word_count() == 1).then(|| ffi!(LLVMConstIntGetSExtValue(self.raw())))
    }

    /// The bits of a scalar integer or float constant, lowest word first.
    pub fn as_words(self) -> Option<Vec<u64>> {
        let ty = self.ty();
        if ty.is_vector() || !(self.is(LLVMIsAConstantInt) || self.is(LLVMIsAConstantFP)) {
            return None;
        }
        let int = ty.with_int_bits(ty.element_bits()?);
        let bits = ffi!(LLVMConstBitCast(self.raw(), int.raw()));
        if ty.word_count() == 1 {
            return Some(vec![ffi!(LLVMConstIntGetZExtValue(bits))]);
        }
        // The C API reads one word at most, but a builder folds shifts of constants.
        let folder = ffi!(LLVMCreateBuilderInContext(LLVMGetTypeContext(ty.raw())));
        let word = |index| {
            let shifted =
                ffi!(LLVMBuildLShr(folder, bits, int.int(64 * index).raw(), c"".as_ptr()));
            ffi!(LLVMConstIntGetZExtValue(LLVMConstTrunc(shifted, ty.with_int_bits(64).raw())))
        };
        let words = (0..ty.word_count() as i64).map(word).collect();
        ffi!(LLVMDisposeBuilder(folder));
        Some(words)
    }

    /// The bytes of a constant array or vector of plain numbers.
    pub fn as_data(self) -> Option<&'m [u8]> {
        self.is(LLVMIsAConstantDataSequential).then(|| {
            let mut length = 0;
            let start = ffi!(raw_data_values(self.raw(), &mut length));
            ffi!(bytes(start, length))
        })
    }

    /// A member of a constant structure, array or vector, unless that is an expression.
    pub fn member(self, index: u64) -> Option<Self> {
        assert!(self.is_constant() && index < self.ty().member_count());
        Self::non_null(ffi!(LLVMGetAggregateElement(self.raw(), index as u32)))
    }

    /// This constant pointer, as one into another space.
    pub fn constant_in_space(self, ty: Type<'m>) -> Self {
        assert!(self.is_constant() && self.ty().address_space() != ty.address_space());
        Self::new(ffi!(LLVMConstAddrSpaceCast(self.raw(), ty.raw())))
    }

    /// The constant address `bytes` past this one.
    pub fn constant_offset(self, bytes: Self) -> Self {
        assert!(self.is_constant() && bytes.is_constant());
        let byte = bytes.ty().with_int_bits(8).raw();
        Self::new(ffi!(LLVMConstGEP2(byte, self.raw(), &mut bytes.raw(), 1)))
    }
}
