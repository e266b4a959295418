//! Heddle's end-to-end tests: a module for each topic, in one binary so that it links once.

mod api;
mod binaries;
mod builtins;
mod clients;
mod command;
mod cuda;
mod debugging;
mod examples;
mod first_kernel;
mod generic;
mod gpu;
mod hazards;
mod packages;
mod partial_groups;
mod ptx;
mod recorded;
mod source;
mod spirv;
mod variables;
