//! Where C meets Rust. Nothing here knows what any particular call does.
//!
//! An entry point is a safe function under [`cl_entry`]. Its C arguments become safe types through
//! [`FromC`], and its result goes back through [`Call`]. The application is trusted to pass null or
//! a pointer to what the specification describes; all that can be checked, is.

mod argument;
mod call;
mod callback;
mod handle;
mod leaks;
mod output;
mod refusal;

pub use argument::*;
pub use call::*;
pub use callback::*;
pub use handle::*;
pub(crate) use heddle_entry_macros::{cl_entry, refusal, refuse, require};
pub use output::*;
pub use refusal::*;
