//! The OpenCL driver: handles, validation and error codes.
//!
//! Each module holds one kind of object with its entry points. An entry point checks the rules of
//! the specification and then asks `heddle_runtime`, which knows nothing of OpenCL, to do the work.
//! `edge` is where C's types become safe ones, and `dispatch` lists every entry point.
//!
//! Each lock guards the state of one object. No two are held at once, and none is held during a
//! callback or a wait.

mod absent;
mod command_buffer;
mod context;
mod device;
mod dispatch;
mod edge;
mod enqueue;
mod event;
mod image;
mod kernel;
mod memory;
mod platform;
mod pointer;
mod program;
mod queue;
mod sampler;

use heddle_runtime::locks::lock;
