//! Finds, when a program is built, what would keep its kernels from running.

use std::ffi::c_char;

use rustc_hash::FxHashSet;

use super::{Library, PRINT, References, SERVE, SPACE_TESTS, SUB_GROUP_PREFIX};
use crate::Module;
use crate::error::take_message;
use crate::handle::{Unit, Value, ValueKind};

/// The functions that front ends call and that this crate rewrites.
const REWRITTEN: &[&str] = &["printf", PRINT, SERVE, "__translate_sampler_initializer"];

/// A diagnostic for each thing that a kernel reaches and that nothing defines.
pub fn undefined_symbols(module: &Module, library: Library) -> Vec<String> {
    let mut references = References::default();
    let mut seen = FxHashSet::default();
    let kernels = Unit::of(module).kernels();
    let reached = kernels.flat_map(|kernel| references.reached_from(kernel));

    let mut diagnostics = Vec::new();
    for symbol in reached.filter(|&symbol| seen.insert(symbol)) {
        if symbol.is_declaration() && !is_supplied(symbol, library) {
            let kind = if symbol.is_function() { "function" } else { "variable" };
            let message = format!("the {kind} '{}' is not defined", demangle(&symbol.name()));
            let first_use = symbol.users().into_iter().rfind(|user| user.is_instruction());
            diagnostics.push(diagnostic(first_use, &message));
        } else if symbol.is_function() {
            let is_assembly = |call: &Value| {
                call.called().map(Value::kind) == Some(ValueKind::LLVMInlineAsmValueKind)
            };
            if let Some(call) = symbol.instructions().find(is_assembly) {
                diagnostics.push(diagnostic(Some(call), "inline assembly is not supported"));
            }
        }
    }
    diagnostics
}

fn is_supplied(symbol: Value, library: Library) -> bool {
    let name = symbol.name();
    let is_rewritten = REWRITTEN.contains(&&*name)
        || name.starts_with(SUB_GROUP_PREFIX)
        || SPACE_TESTS.iter().any(|test| test.0 == name);
    symbol.is_function() && (name.starts_with("llvm.") || is_rewritten || library(&name).is_some())
}

fn diagnostic(instruction: Option<Value>, message: &str) -> String {
    match instruction.and_then(Value::source_line) {
        Some((file, line)) => format!("{file}:{line}: error: {message}"),
        None => format!("error: {message}"),
    }
}

pub(super) fn demangle(name: &str) -> String {
    unsafe extern "C" {
        fn heddle_demangle(name: *const u8, size: usize) -> *mut c_char;
    }
    // SAFETY: the shim reads that many bytes, and hands over its answer.
    unsafe { take_message(heddle_demangle(name.as_ptr(), name.len())) }
}
