//! Why a module is refused.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! error {
    ($($message:tt)+) => { $crate::Error(format!($($message)+)) };
}

macro_rules! refuse {
    ($($message:tt)+) => { return Err($crate::error::error!($($message)+)) };
}

macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            $crate::error::refuse!($($message)+);
        }
    };
}

pub(crate) use {error, refuse, require};
