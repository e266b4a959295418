//! What the application process and the compiler process agree on.
//!
//! The application sends one [`Request`] to a short-lived compiler and reads one [`Response`].
//! Building a program yields portable code and [`Kernel`] descriptions. Native code is asked for
//! later, one [`Variant`] of one kernel at a time, and arrives as an [`Image`] whose entry point
//! takes a [`Launch`], or for a GPU as [`Ptx`].

#![forbid(unsafe_code)]

mod check;
mod gpu;
mod image;
mod kernel;
mod language;
mod launch;
mod request;
mod target;
mod variables;
mod variant;

pub use check::*;
pub use gpu::*;
pub use image::*;
pub use kernel::*;
pub use language::*;
pub use launch::*;
pub use request::*;
pub use target::*;
pub use variables::*;
pub use variant::*;
