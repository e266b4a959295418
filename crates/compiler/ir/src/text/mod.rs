//! The text format. [`Module`](crate::Module) prints it and [`parse`] reads it.
//!
//! ```
//! let module = heddle_ir::parse(r#"
//!     global @scale constant size 4 align 4 bytes "\x00\x00\x80\x3f"
//!
//!     fn @sum(data: global*, n: i64) -> f32 {
//!       slot spare size 16 align 4                 // `address spare` points to it
//!       empty = eq n, 0
//!       branch.unlikely empty, done(0.0), work
//!     work:
//!       total = loop (i: i64 = 0, so_far: f32 = 0.0) {
//!         offset = shl.nsw i, 2
//!         p = ptradd.inbounds data, offset
//!         x: f32 = load.align4 p at 12             // from line 12 of the first file
//!         with_x = fadd so_far, x
//!         j = add i, 1
//!         again = slt j, n
//!         repeat again next(j, with_x) exit(with_x)
//!       }
//!       jump done(total)
//!     done(result: f32):
//!       return result
//!     }
//! "#).unwrap();
//! assert!(module.to_string().contains("v6: i64 = shl.nsw v4, 2"));
//! ```
//!
//! - An instruction takes one line: results, the operation with its `.modifiers`, then operands.
//!   A name is defined once in its function.
//! - Types are `i32`, `f32x8`, `global*` and `local*x4`. That of a result may be left out where it
//!   follows from operands defined above.
//! - A literal is `-3`, `1.5`, `true`, `undef` or bits in hexadecimal, and fills every lane. Where
//!   its place does not imply a type, it has one: `store p, 7:i32`.
//! - An access has alignment 1 unless it says `.alignN`. It may add `.volatile`, `.classN` and an
//!   ordering: `atomic.add.relaxed.align4 p, 1`.
//! - The other forms are `global_id.x`, `reduce.add v`, `shuffle a, b [0, 4]`, `call @f a, b`,
//!   `address @g`, `if c { ... } else { ... }` and
//!   `for_items (x = 0 to n, y = 0 to 1, z = 0 to 1) { ... }`. An empty `yield` and an empty `else`
//!   may be left out, and a function without a body is a declaration.

mod lex;
mod literal;
mod operand;
mod parse_function;
mod parse_module;
mod parse_op;
mod print;
mod words;

pub use lex::ParseError;
pub use parse_function::MAX_NESTING;
pub use parse_module::parse;
pub(crate) use print::Printer;
