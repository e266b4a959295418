//! Portable code: a `spir64` module as Clang made it, without the builtins.

mod describe;
mod references;
mod undefined;

pub use describe::describe_kernels;
pub(crate) use describe::{describe_kernel, struct_align};
pub(crate) use references::References;
pub use undefined::undefined_symbols;

use crate::Module;
use crate::handle::{Linkage::*, Unit};

/// Finds the bitcode module of the builtin library that defines a symbol.
pub type Library = fn(symbol: &str) -> Option<&'static [u8]>;

pub(crate) const FLUSH_DENORMALS: &str = "heddle-flush-denormals";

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
    unit.kernels().for_each(|kernel| unit.add_mark(kernel, FLUSH_DENORMALS));
}
