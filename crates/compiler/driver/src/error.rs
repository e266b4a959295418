//! A failure, with the lines that explain it in the log.

use std::fmt::Display;

use heddle_abi::Failure;

#[derive(Debug, thiserror::Error)]
#[error("{}", log.trim_end())]
pub struct Error {
    pub failure: Failure,
    pub log: String,
}

impl Error {
    pub fn new(failure: Failure, message: impl Display) -> Self {
        Self { failure, log: format!("error: {message}\n") }
    }
}

pub(crate) trait FailAs<T> {
    fn fail_as(self, failure: Failure) -> Result<T, Error>;
}

impl<T, E: Display> FailAs<T> for Result<T, E> {
    fn fail_as(self, failure: Failure) -> Result<T, Error> {
        self.map_err(|cause| Error::new(failure, cause))
    }
}
