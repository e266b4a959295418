//! Inlines all that can be, as the vectorizer works on one function.
//!
//! What stays a call: the library's rare paths, recursion, and functions whose copies would make a
//! kernel grow exponentially.

use llvm_sys::LLVMLinkage::LLVMInternalLinkage;
use rustc_hash::FxHashMap;

use crate::edit::{Position, Value};
use crate::{Error, Module, passes};

/// The most instructions that the further copies of one function may add to a kernel.
const COPIES_LIMIT: u64 = 1 << 17;

/// A program's `noinline` is advice for another kind of device.
pub fn ignore_hints(module: &Module) {
    for function in module.functions() {
        for subject in function.calls().into_iter().chain([function]) {
            subject.remove_attribute(Position::Whole, "noinline");
            subject.remove_attribute(Position::Whole, "optnone");
        }
    }
}

/// Afterwards the module holds only `root` and what it still calls.
pub fn inline_into(module: &Module, root: Value) -> Result<(), Error> {
    let variables = module.variables().into_iter().filter(|variable| !variable.is_declaration());
    for symbol in module.definitions().chain(variables).filter(|&symbol| symbol != root) {
        symbol.set_linkage(LLVMInternalLinkage);
    }
    for function in module.definitions() {
        // Clang says so of every function.
        function.remove_attribute(Position::Whole, "norecurse");
        // Inlined, `restrict` would let accesses cross a barrier; see the `aliasing` module.
        if function != root {
            for index in 0..function.parameters().len() {
                function.remove_attribute(Position::Parameter(index), "noalias");
            }
        }
    }
    passes::shrink_before_inlining(module)?;

    let mut sizes = FxHashMap::default();
    inlined_size(root, &mut sizes);
    for &function in sizes.keys().filter(|&&function| function != root) {
        if !function.has_attribute("noinline") {
            function.add_attribute(Position::Whole, "alwaysinline");
        }
    }
    passes::inline_marked(module)
}

/// Merges equal calls of builtins that touch no memory, and takes them out of loops. Once they are
/// inlined, the branches to their rare paths prevent both.
pub fn merge_builtin_calls(module: &Module) -> Result<(), Error> {
    for builtin in module.functions().into_iter().filter(|function| function.is_declaration()) {
        if builtin.touches_no_memory() && !builtin.name().starts_with("llvm.") {
            builtin.add_attribute(Position::Whole, "speculatable");
            for subject in builtin.calls().into_iter().chain([builtin]) {
                subject.remove_attribute(Position::Whole, "convergent");
            }
        }
    }
    passes::merge_pure_calls(module)
}

/// The size of `function` with its callees inlined. Marks those that cannot be as `noinline`.
///
/// `sizes` has `None` for the functions that are being visited.
fn inlined_size(function: Value, sizes: &mut FxHashMap<Value, Option<u64>>) -> u64 {
    if let Some(&size) = sizes.get(&function) {
        if size.is_none() {
            keep_out_of_line(function);
        }
        return size.unwrap_or(0);
    }
    sizes.insert(function, None);
    let mut size = 0;
    for instruction in function.instructions() {
        size += 1;
        let callee = instruction.callee().filter(|called| called.is_function());
        if let Some(callee) = callee.filter(|called| !called.is_declaration()) {
            let callee_size = inlined_size(callee, sizes);
            size += if callee.has_attribute("noinline") { 0 } else { callee_size };
        }
    }
    let further_copies = function.calls().len().saturating_sub(1) as u64;
    if size * further_copies > COPIES_LIMIT {
        keep_out_of_line(function);
    }
    sizes.insert(function, Some(size));
    size
}

fn keep_out_of_line(function: Value) {
    function.remove_attribute(Position::Whole, "alwaysinline");
    function.add_attribute(Position::Whole, "noinline");
}
