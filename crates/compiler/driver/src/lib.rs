//! The compiler executable.
