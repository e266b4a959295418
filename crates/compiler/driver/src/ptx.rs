//! From PTX to portable code.

use heddle_abi::{Bytes, Failure, Program, ProgramKind};
use heddle_ptx::{ErrorKind, Source, Translation};

use crate::error::Error;
use crate::program::from_ir;

/// Links the modules to an executable.
pub fn from_ptx(sources: &[Source]) -> Result<Program, Error> {
    let Translation { program, facts } = heddle_ptx::translate(sources)?;
    let mut program = from_ir(&[program], ProgramKind::Executable)?;
    for kernel in &mut program.kernels {
        let facts = facts[&kernel.name];
        (kernel.static_shared_bytes, kernel.pace) = (facts.static_shared_bytes, facts.pace);
    }
    Ok(program)
}

pub(crate) fn from_texts(texts: &[Bytes], kind: ProgramKind) -> Result<Program, Error> {
    let name = |number| if texts.len() == 1 { "<ptx>".into() } else { format!("<ptx {number}>") };
    let names: Vec<String> = (1..=texts.len()).map(name).collect();
    let sources: Vec<_> =
        names.iter().zip(texts).map(|(name, text)| Source { name, text }).collect();
    if kind == ProgramKind::Executable {
        return from_ptx(&sources);
    }
    match heddle_ptx::translate(&sources) {
        Err(error) if error.kind != ErrorKind::Unresolved => Err(error.into()),
        _ => from_ir(&[], kind),
    }
}

impl From<heddle_ptx::Error> for Error {
    fn from(error: heddle_ptx::Error) -> Self {
        let failure = match error.kind {
            ErrorKind::NotPtx => Failure::InvalidBinary,
            ErrorKind::TooNew => Failure::NewerLanguage,
            ErrorKind::Invalid => Failure::InvalidProgram,
            ErrorKind::Unresolved => Failure::Unresolved,
            ErrorKind::Unsupported => Failure::Unsupported,
        };
        Self { failure, log: format!("{error}\n") }
    }
}
