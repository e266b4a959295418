//! Starts the compiler and owns the disk cache.
