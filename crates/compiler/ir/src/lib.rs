//! Heddle's typed SSA form, held in index arenas.
//!
//! A function is a graph of blocks that pass arguments along their edges. Instructions can also
//! own nested blocks ([`Op::If`], [`Op::Loop`], [`Op::ForItems`]). Front ends produce graphs; the
//! vectorizer turns a graph into one block of nested instructions and keeps it that way.
//!
//! A nested block sees every value that its instruction sees. Its own values leave it only through
//! its terminator.

#![forbid(unsafe_code)]

mod builder;
mod cfg;
mod collective;
mod fold;
mod function;
pub mod integer;
pub mod interpret;
mod loops;
mod module;
mod op;
mod program;
mod text;
mod types;
mod verify;

pub use builder::*;
pub use cfg::*;
pub use collective::*;
pub use fold::fold;
pub use function::*;
pub use loops::*;
pub use module::*;
pub use op::*;
pub use program::*;
pub use text::{MAX_NESTING, ParseError, parse};
pub use types::*;
pub use verify::*;
