//! The heddle command.
