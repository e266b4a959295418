//! What the math builtins should give, by MPFR and the specification, and inputs to try them on.
//!
//! Numbers of every format travel as `f64`, which holds them all exactly.

mod catalogue;
mod format;
mod inputs;

pub use catalogue::{Bound, CASES, Case, Exact};
pub use format::Format;
pub use inputs::{Input, inputs};
