//! The OpenCL C library, compiled to bitcode at build time.
