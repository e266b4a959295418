//! Set-up, builds, tests and benchmarks.
