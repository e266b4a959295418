//! Differential testing with generated kernels. Only tests use this crate.
//!
//! A seed gives a [`Case`]: a kernel, its arguments and its launch. The kernel is a syntax tree that
//! becomes either IR or OpenCL C. The generator aims for kernels that are defined and free of
//! races, and the strict interpreter has the last word, on generated and on shrunk kernels alike.
//! A [`Campaign`] hands each case to a check under several [`Configuration`]s.
//!
//! | variable | meaning |
//! | --- | --- |
//! | `HEDDLE_FUZZ_SEEDS` | one seed, such as `17`, or a range, such as `0..10000` |
//! | `HEDDLE_FUZZ_LOWERINGS` | how many of the 11 lowerings each kernel gets; they take turns |

#![forbid(unsafe_code)]

mod campaign;
mod case;
mod configuration;
mod expression;
mod generate;
mod helpers;
mod oracle;
mod shrink;
mod syntax;
mod to_ir;
mod to_opencl;

pub use campaign::{Campaign, Mismatch, Trial, catch_panic};
pub use case::{Buffer, Case};
pub use configuration::{Configuration, Plan};
pub use oracle::Expected;
pub use to_ir::Direct;

/// The name of every generated kernel.
pub const KERNEL_NAME: &str = "generated";
