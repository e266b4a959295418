//! Memory, queues, the event graph, programs and the device trait.
//!
//! A front end validates what the application asks for, builds a [`Command`] and hands it to a
//! [`Queue`]. The runtime decides when the command may run and on which thread; a [`Device`] runs it.

mod arguments;
mod binary;
pub mod check;
mod command;
mod device;
mod error;
mod graph;
mod launch;
pub mod locks;
mod memory;
mod parts;
pub mod print;
mod process;
mod program;
mod side;
mod thread;
pub mod trace;
mod variants;

pub use arguments::*;
pub use binary::*;
pub use command::*;
pub use device::*;
pub use error::*;
pub use graph::*;
pub use heddle_abi as abi;
pub use launch::*;
pub use memory::*;
pub use parts::*;
pub use process::*;
pub use program::*;
pub use side::*;
pub use thread::*;
pub use variants::*;
