//! Inlines all that can be, as the vectorizer works on one function.
//!
//! What stays a call: the library's rare paths, recursion, and functions whose copies would make a
//! kernel grow exponentially.

use rustc_hash::FxHashMap;

use crate::handle::{Linkage, Unit, Value};
use crate::passes::Freedom;
use crate::{Error, Module, passes};

/// The most instructions that the further copies of one function may add to a kernel.
const COPIES_LIMIT: u64 = 1 << 17;

/// A program's `noinline` is advice for another kind of device.
pub fn ignore_hints(module: &Module) {
    for function in Unit::of(module).functions() {
        function.remove_attribute(None, "noinline");
        function.remove_attribute(None, "optnone");
    }
}

/// Afterwards the module holds only the function `root` and what it still calls.
pub fn inline_into(module: &mut Module, root: &str, freedom: Freedom) -> Result<(), Error> {
    let unit = Unit::of(module);
    for symbol in unit.functions().chain(unit.variables()) {
        if !symbol.is_declaration() && symbol.name() != root {
            symbol.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    for function in unit.defined_functions() {
        // Clang says so of every function.
        function.remove_attribute(None, "norecurse");
    }
    passes::shrink_before_inlining(module, freedom)?;

    let (unit, root) = (Unit::of(module), super::function(module, root));
    let mut plan = Plan { unit, sizes: FxHashMap::default() };
    plan.inlined_size(root);
    for function in plan.sizes.into_keys().filter(|&function| function != root) {
        if !function.has_attribute("noinline") {
            unit.add_attribute(function, None, "alwaysinline", 0);
        }
    }
    passes::inline_marked(module, freedom)
}

/// Merges equal calls of builtins that touch no memory, and takes them out of loops. Once they are
/// inlined, the branches to their rare paths prevent both.
pub fn merge_builtin_calls(module: &mut Module) -> Result<(), Error> {
    let unit = Unit::of(module);
    for builtin in unit.declared_functions() {
        if builtin.touches_no_memory() && !builtin.name().starts_with("llvm.") {
            unit.add_attribute(builtin, None, "speculatable", 0);
            builtin.remove_attribute(None, "convergent");
        }
    }
    passes::merge_pure_calls(module)
}

struct Plan<'m> {
    unit: Unit<'m>,
    /// `None` for the functions that are being visited.
    sizes: FxHashMap<Value<'m>, Option<u64>>,
}

impl<'m> Plan<'m> {
    /// The size of `function` with its callees inlined. Marks those that cannot be as `noinline`.
    fn inlined_size(&mut self, function: Value<'m>) -> u64 {
        if let Some(&size) = self.sizes.get(&function) {
            if size.is_none() {
                self.keep_out_of_line(function);
            }
            return size.unwrap_or(0);
        }
        self.sizes.insert(function, None);
        let mut size = 0;
        for instruction in function.instructions() {
            size += 1;
            let has_body = |callee: &Value| callee.is_function() && !callee.is_declaration();
            if let Some(callee) = instruction.called().filter(has_body) {
                let callee_size = self.inlined_size(callee);
                size += if callee.has_attribute("noinline") { 0 } else { callee_size };
            }
        }
        let further_copies = function.calls().len().saturating_sub(1) as u64;
        if size * further_copies > COPIES_LIMIT {
            self.keep_out_of_line(function);
        }
        self.sizes.insert(function, Some(size));
        size
    }

    fn keep_out_of_line(&self, function: Value<'m>) {
        function.remove_attribute(None, "alwaysinline");
        self.unit.add_attribute(function, None, "noinline", 0);
    }
}
