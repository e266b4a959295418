//! Turns optimized `spir64` LLVM IR into Heddle's IR.
//!
//! Each LLVM value becomes a list of IR values: none for `void`, one for a scalar or a vector, and
//! one for each such leaf of a structure or an array. Poison and `undef` both become undefined.
//! Promises that the IR has no place for are dropped, which is always right.

mod address;
mod call;
mod constant;
mod float;
mod function;
mod instruction;
mod integer;
mod intrinsic;
mod memory;
mod symbols;
mod types;

use heddle_ir as ir;

use crate::Module;
use crate::handle::Unit;
use function::Importer;
pub(crate) use symbols::Symbols;

/// Something in the program that the IR cannot express.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {construct} is not supported")]
pub struct ImportError {
    /// A file and a line, or failing that a function.
    place: String,
    construct: String,
}

/// Names a construct that cannot be imported; the importer adds its place.
struct Unsupported(String);

type Result<T, E = Unsupported> = std::result::Result<T, E>;

macro_rules! unsupported {
    ($($description:tt)*) => { $crate::import::Unsupported(format!($($description)*)) };
}
use unsupported;

/// Imports every function that `module` defines, in order, and the variables that they reach.
/// `switch` instructions must have been lowered.
pub fn import(module: &Module) -> Result<ir::Module, ImportError> {
    let unit = Unit::of(module);
    let mut symbols = Symbols::new(unit);
    let functions = unit.defined_functions().map(|source| Importer::run(&mut symbols, source));
    let functions = functions.collect::<Result<_, _>>()?;
    Ok(ir::Module { functions, globals: symbols.globals, files: symbols.files })
}
