//! What the end-to-end tests in `suite/` share. Every helper panics when something goes wrong,
//! unless its name starts with `try_`.
//!
//! The tests reach Heddle as an application does: through the system's loader, in the environment
//! that `heddle run` sets. `cargo xtask test` arranges that.

mod child;
mod opencl;
mod process;

pub use child::Child;
pub use opencl::{Argument, Buffer, BuildFailure, Context, Kernel, Local, Program, check};
/// The raw API, for what the helpers do not cover.
pub use opencl_sys as sys;
pub use process::{CProgram, Finished, dist, run, suite_file, tool, try_run};
