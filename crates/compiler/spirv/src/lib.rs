//! Lowers SPIR-V modules for OpenCL to Heddle's IR.
//!
//! `read` cuts a module into instructions, `module` takes in what stands outside functions, and
//! `body` lowers the functions. An aggregate becomes a list of scalars and vectors. Whatever
//! OpenCL C has a builtin for becomes a call of that builtin, so both languages share one library.
//!
//! A module is judged by what it uses and not by the capabilities that it declares, as producers
//! declare many that only carry hints. No input makes this crate panic, and its time and memory
//! stay in proportion to the module's size.

#![forbid(unsafe_code)]

mod annotations;
mod body;
mod budget;
mod constant;
mod error;
mod evaluate;
mod mangle;
mod module;
mod operators;
mod read;
mod recompute;
mod types;

use std::collections::BTreeMap;

pub use error::Error;
use heddle_ir::{Flags, Program};
pub use read::is_module;

use crate::error::{Result, error};
use crate::module::Module;

/// What a build chooses beside the module.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The bits of specialization constants, by their ids.
    pub constants: BTreeMap<u32, u64>,
    /// The liberties that all floating-point arithmetic may take.
    pub fast_math: Flags,
}

/// Gives a verified program.
pub fn lower(bytes: &[u8], options: &Options) -> Result<Program> {
    let words = read::words(bytes)?;
    let instructions = read::instructions(&words)?;
    let mut module = Module::new(options, words.len());
    for definition in module.declare(&instructions)? {
        body::lower(&mut module, definition)?;
    }
    let mut program = module.finish()?;
    heddle_ir::verify(&program.module).map_err(|fault| {
        error!("the function '{}' is not well formed: {}", fault.symbol, fault.problem)
    })?;
    program.module.functions.values_mut().for_each(recompute::recompute_merged_values);
    Ok(program)
}

/// The size in bytes of each specialization constant, by its id. This reads no function's body.
pub fn specialization_constants(bytes: &[u8]) -> Result<BTreeMap<u32, u32>> {
    let words = read::words(bytes)?;
    let instructions = read::instructions(&words)?;
    module::specialization_constants(&instructions)
}
