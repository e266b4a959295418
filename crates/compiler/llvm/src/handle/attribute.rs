//! Reads and changes the attributes of functions and calls.

use std::ops::Range;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex as WHOLE, LLVMAttributeReturnIndex as RESULT};

use super::unit::attribute_kind;
use super::{Type, Unit, Value, bytes};

impl<'m> Unit<'m> {
    /// Gives a function an attribute whose name and value have any spelling.
    pub fn add_mark(self, function: Value<'m>, name: &str, value: &str) {
        self.add_mark_at(function, WHOLE, name, value);
    }

    pub fn add_parameter_mark(self, function: Value<'m>, param: u32, name: &str) {
        self.add_mark_at(function, param + 1, name, "");
    }

    fn add_mark_at(self, function: Value<'m>, index: u32, name: &str, value: &str) {
        assert!(function.is_function());
        let [name, value] = [name, value].map(|text| (text.as_ptr().cast(), text.len() as u32));
        let mark =
            ffi!(LLVMCreateStringAttribute(self.context(), name.0, name.1, value.0, value.1));
        ffi!(LLVMAddAttributeAtIndex(function.raw(), index, mark));
    }

    /// Promises that a function always returns, and touches no memory.
    pub fn make_pure(self, function: Value<'m>) {
        // `memory` with the number zero touches none.
        for attribute in ["memory", "nosync", "nounwind", "willreturn"] {
            self.add_attribute(function, None, attribute, 0);
        }
    }

    /// Has a pointer parameter point to the function's own copy of a `ty`.
    pub fn pass_by_value(self, function: Value<'m>, param: u32, ty: Type<'m>) {
        assert!(function.is_function());
        let kind = attribute_kind("byval");
        let attribute = ffi!(LLVMCreateTypeAttribute(self.context(), kind, ty.raw()));
        ffi!(LLVMAddAttributeAtIndex(function.raw(), param + 1, attribute));
    }

    /// Promises that a call gives an `i64` of a range that is not empty.
    pub fn set_result_range(self, call: Value<'m>, Range { start, end }: Range<u64>) {
        assert!(call.is(LLVMIsACallInst) && start < end);
        let (context, kind) = (self.context(), attribute_kind("range"));
        let range = ffi!(LLVMCreateConstantRangeAttribute(context, kind, 64, &start, &end));
        let defined = ffi!(LLVMCreateEnumAttribute(context, attribute_kind("noundef"), 0));
        for attribute in [range, defined] {
            ffi!(LLVMAddCallSiteAttribute(call.raw(), RESULT, attribute));
        }
    }
}

impl<'m> Value<'m> {
    /// The value of a function's mark.
    pub fn mark(self, name: &str) -> Option<&'m [u8]> {
        assert!(self.is_function());
        let (start, mut length) = (name.as_ptr().cast(), name.len() as u32);
        let mark = ffi!(LLVMGetStringAttributeAtIndex(self.raw(), WHOLE, start, length));
        (!mark.is_null()).then(|| {
            let value = ffi!(LLVMGetStringAttributeValue(mark, &mut length));
            ffi!(bytes(value, length as usize))
        })
    }

    fn function_attribute(self, name: &str) -> Option<LLVMAttributeRef> {
        assert!(self.is_function());
        let attribute = ffi!(LLVMGetEnumAttributeAtIndex(self.raw(), WHOLE, attribute_kind(name)));
        (!attribute.is_null()).then_some(attribute)
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.function_attribute(name).is_some()
    }

    pub fn parameter_has(self, param: u32, name: &str) -> bool {
        assert!(self.is_function());
        !ffi!(LLVMGetEnumAttributeAtIndex(self.raw(), param + 1, attribute_kind(name))).is_null()
    }

    pub fn touches_no_memory(self) -> bool {
        let effects = self.function_attribute("memory");
        effects.is_some_and(|effects| ffi!(LLVMGetEnumAttributeValue(effects)) == 0)
    }

    /// Removes an attribute from a function and all its calls, or from one of their parameters.
    pub fn remove_attribute(self, param: Option<u32>, name: &str) {
        assert!(self.is_function());
        let (index, kind) = (param.map_or(WHOLE, |param| param + 1), attribute_kind(name));
        ffi!(LLVMRemoveEnumAttributeAtIndex(self.raw(), index, kind));
        for call in self.calls() {
            ffi!(LLVMRemoveCallSiteEnumAttribute(call.raw(), index, kind));
        }
    }
}
