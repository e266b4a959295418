//! Portable code: a `spir64` module as Clang made it, without the builtins.

mod describe;
mod function_pointers;
mod references;
mod undefined;
mod variables;

pub use describe::describe_kernels;
pub(crate) use describe::{GROUP_SLOT_BYTES, describe_kernel, group_slots_bytes, struct_align};
pub use function_pointers::number_functions;
pub(crate) use references::References;
pub use undefined::undefined_symbols;
pub(crate) use variables::offset_in_block;
pub use variables::place_variables;

use crate::Module;
use crate::handle::{Linkage::*, Unit, space};

/// Finds the bitcode module of the builtin library that defines a symbol.
pub type Library = fn(symbol: &str) -> Option<&'static [u8]>;

pub(crate) const FLUSH_DENORMALS: &str = "heddle-flush-denormals";
pub(crate) const EXACT_ROOTS: &str = "heddle-exact-roots";
pub(crate) const CROSSES_OBJECTS: &str = "heddle-crosses-objects";
/// Clang's mark on a kernel: `false` if the local size need not divide the global size.
pub(crate) const UNIFORM_GROUPS: &str = "uniform-work-group-size";
pub(crate) const MAX_GROUP_ITEMS: &str = "heddle.max_group_items";
pub(crate) const SUB_GROUPS: &str = "heddle.required_sub_groups";

/// Takes a format and values in the form of [`heddle_abi::Print`].
pub(crate) const PRINT: &str = "__heddle_print";
/// Is a [`heddle_abi::Serve`] without its first parameter.
pub(crate) const SERVE: &str = "__heddle_serve";
/// How the names of the operations and queries of sub-groups begin.
pub(crate) const SUB_GROUP_PREFIX: &str = "__heddle_sub_group_";
/// Each tells whether a generic pointer points into its space.
pub(crate) const SPACE_TESTS: [(&str, u32); 3] = [
    ("__heddle_is_global", space::GLOBAL),
    ("__heddle_is_local", space::LOCAL),
    ("__heddle_is_private", space::PRIVATE),
];

/// In C99, a function that is only `inline` may be left to another module to define. Kernels are
/// written as if it were `static inline`.
pub fn keep_inline_definitions(module: &Module) {
    for function in Unit::of(module).defined_functions() {
        if function.linkage() == LLVMAvailableExternallyLinkage {
            let kept = if function.is_kernel() { LLVMWeakODRLinkage } else { LLVMInternalLinkage };
            function.set_linkage(kept);
        }
    }
}

/// Records in each kernel that it may flush denormal numbers to zero.
pub fn allow_flushing_denormals(module: &Module) {
    let unit = Unit::of(module);
    unit.kernels().for_each(|kernel| unit.add_mark(kernel, FLUSH_DENORMALS, ""));
}

/// Records in each function that its float square roots must be correctly rounded.
pub fn require_exact_roots(module: &Module) {
    let unit = Unit::of(module);
    unit.defined_functions().for_each(|function| unit.add_mark(function, EXACT_ROOTS, ""));
}
