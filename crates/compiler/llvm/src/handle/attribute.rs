//! Reads and changes the attributes of functions and calls.

use std::ops::Range;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex as WHOLE, LLVMAttributeReturnIndex as RESULT};

use super::unit::attribute_kind;
use super::{Unit, Value};

impl<'m> Unit<'m> {
    /// Gives a function an attribute that is only a name of any spelling.
    pub fn add_mark(self, function: Value<'m>, name: &str) {
        assert!(function.is_function());
        let (start, length) = (name.as_ptr().cast(), name.len() as u32);
        let mark = ffi!(LLVMCreateStringAttribute(self.context(), start, length, start, 0));
        ffi!(LLVMAddAttributeAtIndex(function.raw(), WHOLE, mark));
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

impl Value<'_> {
    pub fn has_mark(self, name: &str) -> bool {
        assert!(self.is_function());
        let (start, length) = (name.as_ptr().cast(), name.len() as u32);
        !ffi!(LLVMGetStringAttributeAtIndex(self.raw(), WHOLE, start, length)).is_null()
    }

    fn function_attribute(self, name: &str) -> Option<LLVMAttributeRef> {
        assert!(self.is_function());
        let attribute = ffi!(LLVMGetEnumAttributeAtIndex(self.raw(), WHOLE, attribute_kind(name)));
        (!attribute.is_null()).then_some(attribute)
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.function_attribute(name).is_some()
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
