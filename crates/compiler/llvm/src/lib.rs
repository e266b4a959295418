//! The only code that touches Clang and LLVM.

mod context;
mod error;
mod module;

pub use context::Context;
pub use error::Error;
pub use module::Module;
