//! Where C meets Rust. Nothing here knows what any particular call does.
//!
//! An entry point is a function under [`cu_entry`]. Its C arguments become safe types through
//! [`FromC`], and it runs inside [`enter`]. The application is trusted to pass null or a pointer to
//! what the API describes; all that can be checked, is. A function checks its arguments itself,
//! because the order of the checks decides which error a program sees.

mod argument;
mod call;
mod handle;
mod refusal;

pub use argument::*;
pub use call::*;
pub use cudarc::driver::sys::{self, CUresult::*};
pub use handle::*;
pub(crate) use heddle_entry_macros::{cu_entry, refusal, refuse};
pub use refusal::*;

/// A `match` of a number from the application, which may be any, with the values of an enumeration.
macro_rules! by_number {
    ($number:expr, { $($($value:ident)|+ => $arm:expr,)+ } else $otherwise:expr $(,)?) => {
        match $number {
            $(number if $(number == $value as u32)||+ => $arm,)+
            _ => $otherwise,
        }
    };
}

pub(crate) use by_number;
