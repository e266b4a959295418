//! The OpenCL driver: handles, validation and error codes.
