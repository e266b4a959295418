//! Handles with which this crate inspects and rewrites a module in place.
//!
//! LLVM does not track the life of its values, so the handles stay inside the crate, under two
//! rules: a handle is used only while its module holds what it points at, and a method that is
//! documented for one kind of value is called only on that kind.

/// Calls LLVM with handles.
macro_rules! ffi {
    ($call:expr) => {
        // SAFETY: by the rules of this module, the handles are live and of the right kinds.
        unsafe { $call }
    };
}

mod builder;
mod function;
mod types;
mod value;

pub(crate) use builder::Builder;
pub(crate) use function::Position;
pub(crate) use types::{Space, Type};
pub(crate) use value::Value;

use std::ffi::c_char;
use std::{iter, slice};

use llvm_sys::core::*;

use crate::Module;

impl Module<'_> {
    pub(crate) fn functions(&self) -> Vec<Value> {
        let first = Value::new(ffi!(LLVMGetFirstFunction(self.raw())));
        iter::successors(first, |function| Value::new(ffi!(LLVMGetNextFunction(function.0))))
            .collect()
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = Value> + use<> {
        self.functions().into_iter().filter(|function| !function.is_declaration())
    }

    pub(crate) fn variables(&self) -> Vec<Value> {
        let first = Value::new(ffi!(LLVMGetFirstGlobal(self.raw())));
        iter::successors(first, |variable| Value::new(ffi!(LLVMGetNextGlobal(variable.0))))
            .collect()
    }

    pub(crate) fn function(&self, name: &str) -> Option<Value> {
        let (start, size) = (name.as_ptr().cast(), name.len());
        Value::new(ffi!(LLVMGetNamedFunctionWithLength(self.raw(), start, size)))
    }

    /// The calls of the function of this name, if there is one.
    pub(crate) fn calls_of(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    pub(crate) fn strip_source_lines(&self) {
        ffi!(llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.raw()));
    }

    /// The function of this name, declared with this type if it is new.
    pub(crate) fn declare(&self, name: &str, signature: Type) -> Value {
        self.function(name).unwrap_or_else(|| {
            let function = Value(ffi!(LLVMAddFunction(self.raw(), c"".as_ptr(), signature.0)));
            function.set_name(name);
            function
        })
    }
}

/// Copies the string that `get` returns, whose length it stores.
fn text<Length: Default + TryInto<usize>>(
    get: impl FnOnce(&mut Length) -> *const c_char,
) -> String {
    let mut length = Length::default();
    let start = get(&mut length);
    if start.is_null() {
        return String::new();
    }
    let bytes = ffi!(slice::from_raw_parts(start.cast(), length.try_into().unwrap_or(0)));
    String::from_utf8_lossy(bytes).into_owned()
}
