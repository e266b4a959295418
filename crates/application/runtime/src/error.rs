//! What can go wrong once a front end has validated a call.

use std::any::Any;

use heddle_abi::Failure;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{bytes} bytes of memory are not available")]
    OutOfMemory { bytes: usize },
    #[error("{0}")]
    OutOfResources(String),
    #[error("native code could not be generated: {0}")]
    Build(#[from] BuildError),
    #[error("argument {0} is not set")]
    ArgumentNotSet(usize),
    #[error("the memory of argument {0} has been released")]
    ArgumentReleased(usize),
    /// The device cannot be used on this machine, or with these settings.
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Failed(#[from] Fault),
}

impl Error {
    #[cold]
    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::OutOfResources(format!("Heddle has a bug: {message}"))
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", log.trim_end())]
pub struct BuildError {
    pub failure: Failure,
    pub log: String,
}

/// Why an event did not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the application failed the event with status {0}")]
    User(i32),
    #[error("an event in the command's wait list failed")]
    Dependency,
    #[error("a command could not get the memory that it needs to run")]
    OutOfResources,
    #[error("the work was in flight when the process forked, and stayed with the parent")]
    Forked,
    /// The device can run nothing more. This is its driver's account.
    #[error("the GPU has failed, and stays out of use in this process: {0}")]
    Device(&'static str),
    #[error("a kernel trapped")]
    Trap,
    #[error("an assertion failed in a kernel")]
    Assertion,
}
