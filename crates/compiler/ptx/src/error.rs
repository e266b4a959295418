//! Why PTX is refused.

use std::fmt::Display;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: error: {message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// The name of the [`Source`](crate::Source) at fault.
    pub file: String,
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text does not even start as PTX does.
    NotPtx,
    /// Its version is past those that Heddle knows.
    TooNew,
    /// It has a mistake, or passes a limit.
    Invalid,
    /// It uses a symbol that none of the modules defines.
    Unresolved,
    /// It is PTX that Heddle does not run.
    Unsupported,
}

impl Error {
    pub(crate) fn invalid(line: u32, message: impl Display) -> Self {
        Self { kind: ErrorKind::Invalid, file: String::new(), line, message: message.to_string() }
    }

    pub(crate) fn unsupported(line: u32, what: impl Display) -> Self {
        let message = format_args!("{what} is not supported");
        Self::invalid(line, message).of_kind(ErrorKind::Unsupported)
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self { file: file.to_owned(), ..self }
    }
}
