//! The only code that touches Clang and LLVM.

mod clang;
mod context;
mod emit;
mod error;
mod handle;
mod import;
mod kernel;
mod machine;
mod module;
mod passes;
mod process;
mod program;

pub use clang::{OPENCL_HEADER, SourceFile, SourceFiles, Translation, translate};
pub use context::Context;
pub use emit::{EmitError, emit, emit_portable, prepare_vectors};
pub use error::Error;
pub use import::{ImportError, import};
pub use kernel::{
    GpuSpecialization, Prepared, Specialization, generate_ptx, prepare_kernel, prepare_routine,
};
pub use machine::Machine;
pub use module::Module;
pub use passes::{optimize_scalar_loops, optimize_vector_code};
pub use process::on_fatal_error;
pub use program::{
    Library, allow_flushing_denormals, describe_kernels, keep_inline_definitions, number_functions,
    place_variables, require_exact_roots, undefined_symbols,
};
