//! Turns a kernel for one work-item into vector code for a range of work-groups.

#![forbid(unsafe_code)]
