//! Errors: a code for the program, and a sentence for its author.

use std::any::Any;
use std::fmt;

use heddle_abi::Failure;
use heddle_runtime::{Error, Fault};
use opencl_sys::*;

use super::refusal;

pub type ClResult<T> = Result<T, Refusal>;

/// It is boxed so that a result fits in registers.
#[derive(Debug)]
pub struct Refusal(Box<Details>);

#[derive(Debug)]
struct Details {
    code: cl_int,
    reason: String,
    held: Option<Box<dyn Any>>,
}

impl Refusal {
    #[cold]
    pub fn new(code: cl_int, reason: fmt::Arguments) -> Self {
        Self(Box::new(Details { code, reason: reason.to_string(), held: None }))
    }

    /// Keeps an argument alive until the refusal is reported, which looks at the arguments again.
    /// A call needs this if it runs a callback that may release one.
    pub fn holding(mut self, argument: impl Any) -> Self {
        self.0.held = Some(Box::new(argument));
        self
    }

    pub fn code(&self) -> cl_int {
        self.0.code
    }

    pub fn reason(&self) -> &str {
        &self.0.reason
    }
}

impl From<Error> for Refusal {
    #[cold]
    fn from(error: Error) -> Self {
        let code = match &error {
            Error::OutOfMemory { .. } => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            Error::Build(build) if build.failure != Failure::OutOfResources => {
                CL_INVALID_PROGRAM_EXECUTABLE
            }
            Error::ArgumentNotSet(_) | Error::ArgumentReleased(_) => CL_INVALID_KERNEL_ARGS,
            Error::Unavailable(_) => CL_DEVICE_NOT_FOUND,
            Error::Failed(Fault::User(_) | Fault::Dependency) => {
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
            }
            Error::Build(_) | Error::OutOfResources(_) | Error::Failed(_) => CL_OUT_OF_RESOURCES,
        };
        refusal!(code, "{error}")
    }
}
