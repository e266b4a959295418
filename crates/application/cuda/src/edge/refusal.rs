//! Errors: a code for the program, and a sentence for its author.

use std::fmt;

use heddle_abi::Failure;
use heddle_runtime::{BuildError, Error, Fault};

use super::refusal;
use super::sys::CUresult::{self, *};

pub type CuResult<T> = Result<T, Refusal>;

#[derive(Clone, Debug)]
pub struct Refusal {
    code: CUresult,
    reason: Option<Box<str>>,
}

impl Refusal {
    pub const NOT_READY: Self = Self::answer(CUDA_ERROR_NOT_READY);

    /// For what programs ask in order to find out. It is no mistake, and is not logged.
    pub const fn answer(code: CUresult) -> Self {
        Self { code, reason: None }
    }

    #[cold]
    pub fn new(code: CUresult, reason: fmt::Arguments) -> Self {
        Self { code, reason: Some(reason.to_string().into()) }
    }

    pub fn code(&self) -> CUresult {
        self.code
    }

    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    pub fn with_code(self, code: CUresult) -> Self {
        Self { code, ..self }
    }
}

/// The shared `require!`, with a code that may be left out, as most rules are about a value.
macro_rules! require {
    ($rule:expr, $reason:literal $($arguments:tt)*) => {
        heddle_entry_macros::require!($rule, CUDA_ERROR_INVALID_VALUE, $reason $($arguments)*)
    };
    ($($all:tt)+) => {
        heddle_entry_macros::require!($($all)+)
    };
}

pub(crate) use require;

impl From<Error> for Refusal {
    #[cold]
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Build(error) => return error.into(),
            Error::Failed(fault) => return fault.into(),
            Error::OutOfMemory { .. } => CUDA_ERROR_OUT_OF_MEMORY,
            Error::OutOfResources(_) => CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
            Error::ArgumentNotSet(_) | Error::ArgumentReleased(_) => CUDA_ERROR_INVALID_VALUE,
            Error::Unavailable(_) => CUDA_ERROR_NO_DEVICE,
        };
        refusal!(code, "{error}")
    }
}

impl From<BuildError> for Refusal {
    fn from(error: BuildError) -> Self {
        let code = match error.failure {
            Failure::InvalidOptions => CUDA_ERROR_INVALID_VALUE,
            Failure::InvalidBinary => CUDA_ERROR_INVALID_IMAGE,
            Failure::InvalidProgram | Failure::Unresolved => CUDA_ERROR_INVALID_PTX,
            Failure::NewerLanguage => CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
            Failure::Unsupported => CUDA_ERROR_NOT_SUPPORTED,
            Failure::OutOfResources => CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
            Failure::Compiler => CUDA_ERROR_UNKNOWN,
        };
        refusal!(code, "{error}")
    }
}

impl From<Fault> for Refusal {
    #[cold]
    fn from(fault: Fault) -> Self {
        let code = match fault {
            Fault::Assertion => CUDA_ERROR_ASSERT,
            Fault::Forked => CUDA_ERROR_NOT_INITIALIZED,
            _ => CUDA_ERROR_LAUNCH_FAILED,
        };
        refusal!(code, "the device has stopped, because {fault}")
    }
}
