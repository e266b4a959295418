//! Reads PTX, links its modules, and lowers them to Heddle's IR.
//!
//! [`translate`] is the pipeline. `parse` builds a syntax tree, `link` resolves the names of whole
//! modules, and `function` walks each body. An instruction is lowered by one function of
//! `instructions` or, if it only computes, of `isa`, which sees it as a `Step`. Then `passes` make
//! the code look like a C compiler's, with values for registers and pointers for addresses.
//!
//! A generic, global, constant or local address is the host's own. A shared address is an offset.

#![forbid(unsafe_code)]

mod error;
mod function;
mod instructions;
mod isa;
mod link;
mod operand;
mod parse;
mod passes;
mod reach;
mod shared;
mod step;
mod syntax;
mod types;

use heddle_abi::Pace;
use heddle_ir as ir;
use rustc_hash::FxHashMap;

use self::error::Result;
pub use self::error::{Error, ErrorKind};
use self::link::{Linked, Unit};

pub const MAX_TEXT_BYTES: usize = 256 << 20;
/// Of blocks, of initializers and of expressions.
pub const MAX_NESTING: u32 = 256;

/// One module. Its text ends at the first zero byte, if it has one.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a [u8],
}

pub struct Translation {
    /// After its own parameters, each kernel takes the number of bytes of dynamic shared memory, as
    /// an `i32`, and a pointer to all of its shared memory.
    pub program: ir::Program,
    /// For each kernel, by its name.
    pub facts: FxHashMap<String, KernelFacts>,
}

/// What a launch must know about a kernel, and cannot learn from its portable code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelFacts {
    pub static_shared_bytes: u32,
    pub pace: Pace,
}

pub fn translate(sources: &[Source]) -> Result<Translation> {
    let texts = sources.iter().map(decode).collect::<Result<Vec<_>>>()?;
    let units = sources.iter().zip(&texts).map(|(&Source { name, .. }, text)| {
        let module = parse::parse(text).map_err(|error| error.in_file(name))?;
        Ok(Unit { name, module })
    });
    let units = units.collect::<Result<Vec<_>>>()?;

    let mut linked = Linked::new(&units)?;
    let drafts = std::mem::take(&mut linked.definitions).into_iter().map(|definition| {
        let file = units[definition.unit].name;
        function::draft(&mut linked, definition).map_err(|error| error.in_file(file))
    });
    let drafts = drafts.collect::<Result<_>>()?;
    function::finish(linked, drafts, &units)
}

fn decode<'a>(source: &Source<'a>) -> Result<std::borrow::Cow<'a, str>> {
    if source.text.len() > MAX_TEXT_BYTES {
        let message = format_args!("the text is larger than {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(Error::invalid(1, message).in_file(source.name));
    }
    let text = source.text.split(|&byte| byte == 0).next().unwrap_or_default();
    Ok(String::from_utf8_lossy(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)))
}
