//! Compiles SPIR-V to portable code.

use std::collections::BTreeMap;

use heddle_abi::{Failure, Program, ProgramKind};
use heddle_ir::Flags;
use heddle_spirv::Options;

use crate::error::{Error, FailAs};
use crate::options::CompileOptions;
use crate::program::from_ir;

/// `constants` has the bits of specialization constants, by their ids.
pub fn compile_spirv(
    module: &[u8],
    constants: BTreeMap<u32, u64>,
    options: &[String],
    kind: ProgramKind,
) -> Result<Program, Error> {
    let options = CompileOptions::parse(options)?;
    let fast_math = options.for_clang.iter().fold(Flags::NONE, |all, word| all | liberties(word));
    let mut program = heddle_spirv::lower(module, &Options { constants, fast_math })
        .fail_as(Failure::InvalidProgram)?;
    let has_whole_groups = options.for_clang.iter().any(|it| it == "-cl-uniform-work-group-size");
    for kernel in &mut program.kernels {
        kernel.attributes.allows_partial_groups = !has_whole_groups;
        kernel.attributes.flush_denormals |= options.flush_denormals;
    }
    from_ir(&[program], kind)
}

pub fn specialization_constants(module: &[u8]) -> Result<BTreeMap<u32, u32>, Error> {
    heddle_spirv::specialization_constants(module).fail_as(Failure::InvalidProgram)
}

/// What an option allows floating-point arithmetic, as Clang has it for OpenCL C.
fn liberties(option: &str) -> Flags {
    let finite = Flags::NO_NANS | Flags::NO_INFINITIES;
    match option {
        "-cl-fast-relaxed-math" => Flags::FAST_MATH,
        "-cl-unsafe-math-optimizations" => Flags(Flags::FAST_MATH.0 & !finite.0),
        "-cl-finite-math-only" => finite,
        "-cl-no-signed-zeros" => Flags::NO_SIGNED_ZEROS,
        _ => Flags::NONE,
    }
}
