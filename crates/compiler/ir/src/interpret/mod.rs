//! Runs verified modules, for tests. Whatever would be undefined in native code is a [`Fault`].
//!
//! Poison is tracked by lane in values and by bit in memory, as LLVM defines it. Integers have at
//! most 128 bits.

mod access;
mod arithmetic;
mod float;
mod frame;
mod kernel;
mod lane;
mod memory;
mod sharing;
mod sub_group;
mod thread;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use self::frame::Layout;
pub use self::kernel::{Argument, NdRange};
use self::lane::{Lane, Noise};
pub use self::memory::Memory;
use self::thread::Pause;
use crate::{FunctionId, GlobalId, Module, Space, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Whether [`MulAdd`](crate::Ternary::MulAdd) rounds once.
    pub fuses: bool,
    /// Whether values that are undefined or arbitrary, and memory that was never written, count as
    /// poison. That shows a result to be the only right one. Otherwise they are noise.
    pub is_strict: bool,
    /// Whether a kernel's groups and work-items run from the last to the first.
    pub runs_backwards: bool,
    pub sub_group_size: u64,
    /// How many instructions and terminators the machine runs in all.
    pub max_steps: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fuses: false,
            is_strict: false,
            runs_backwards: false,
            sub_group_size: 16,
            max_steps: 100_000_000,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}{place}")]
pub struct Fault {
    pub problem: Problem,
    /// The work-item, function and instruction, as far as they are known.
    pub place: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("{0} is poison")]
    Poison(&'static str),
    #[error("nothing is allocated at {0:#x}")]
    Unallocated(u64),
    #[error("{bytes} bytes at offset {offset} are outside an allocation of {size}")]
    OutOfBounds { offset: i64, bytes: u64, size: u64 },
    #[error("{address:#x} is not aligned to {align}")]
    Misaligned { address: u64, align: u32 },
    #[error("the memory is read-only")]
    ReadOnly,
    #[error("the access races with an earlier one")]
    Race,
    #[error("the access overlaps one of another alias class")]
    AliasClass,
    #[error("work-items of one group wait at different barriers")]
    DivergentBarrier,
    #[error("the members of a collective do not all come to it")]
    MissingMember,
    #[error("only a kernel can do this")]
    OutsideKernel,
    #[error("the callee has no body, or other parameters or results")]
    BadCall,
    #[error("control reaches `unreachable`")]
    Unreachable,
    #[error("an integer has more than 128 bits")]
    TooWide,
    #[error("the limit of steps is reached")]
    StepLimit,
    #[error("calls nest more than {MAX_CALL_DEPTH} deep")]
    CallDepth,
}

const MAX_CALL_DEPTH: usize = 10_000;

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self { problem, place: String::new() }
    }
}

/// One call of `printf`, laid out as `heddle_abi::Print` describes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Printed {
    pub format: Vec<u8>,
    pub values: Vec<Vec<u8>>,
}

pub struct Machine<'m> {
    pub memory: Memory,
    pub printed: Vec<Printed>,
    module: &'m Module,
    settings: Settings,
    steps: u64,
    noise: Noise,
    layouts: Vec<Rc<Layout>>,
    globals: SecondaryMap<GlobalId, u64>,
}

impl<'m> Machine<'m> {
    /// The address of a function with the signature of `heddle_abi::Print`.
    pub const PRINT_ADDRESS: u64 = 16;
    const FIRST_FUNCTION_ADDRESS: u64 = 32;

    /// Gives the module's globals their memory, apart from those of each work-group.
    pub fn new(module: &'m Module, settings: Settings) -> Self {
        let mut machine = Self {
            memory: Memory::new(settings.is_strict),
            printed: Vec::new(),
            module,
            settings,
            steps: 0,
            noise: Noise::new(settings.is_strict),
            layouts: module.functions.values().map(Layout::new).map(Rc::new).collect(),
            globals: SecondaryMap::new(),
        };
        let shared = || module.globals.iter().filter(|(_, global)| global.space != Space::Local);
        for (id, global) in shared() {
            machine.globals[id] = machine.memory.reserve(global.size, global.align);
        }
        for (id, global) in shared() {
            let mut bytes = global.bytes.clone();
            bytes.resize(global.size as usize, 0);
            for &(offset, symbol) in &global.addresses {
                let word = bytes[offset as usize..].first_chunk_mut().expect("it was verified");
                *word =
                    u64::from_le_bytes(*word).wrapping_add(machine.address(symbol)).to_le_bytes();
            }
            machine.memory.fill(machine.globals[id], bytes);
            if global.space == Space::Constant {
                machine.memory.protect(machine.globals[id]);
            }
        }
        machine
    }

    /// Runs a function that is not a kernel. Each argument and result is the bits of its lanes.
    ///
    /// In [watched](Memory::watch) memory, the writes of two calls count as concurrent.
    pub fn call(&mut self, id: FunctionId, args: &[Vec<u128>]) -> Result<Vec<Vec<u128>>, Fault> {
        self.memory.accessor = self.memory.accessor.next_call();
        let mut thread = self.start(id, args, None)?;
        let Pause::Returned(lanes) = self.resume(&mut thread)? else {
            unreachable!("only a work-item waits at a barrier");
        };
        let mut lanes = lanes.into_iter().map(|lane| lane.defined("a result"));
        let results = self.module.functions[id].returns.iter();
        Ok(results
            .map(|ty| lanes.by_ref().take(ty.lanes.into()).collect())
            .collect::<Result<_, _>>()?)
    }

    /// How many instructions and terminators have run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn address(&self, symbol: Symbol) -> u64 {
        match symbol {
            Symbol::Global(id) => self.globals[id],
            Symbol::Function(id) => Self::FIRST_FUNCTION_ADDRESS + u64::from(id.as_u32()),
        }
    }

    fn function_at(&self, address: u64) -> Option<FunctionId> {
        self.module.functions.keys().find(|&id| self.address(Symbol::Function(id)) == address)
    }

    fn print(&mut self, format: Lane, values: Lane) -> Result<Lane, Problem> {
        let (format, mut next) = (format.address()?, values.address()?);
        let memory = &self.memory;
        let word = |at| memory.read(at, 8).map(|bytes| lane::from_bytes(&bytes) as u64);
        let mut printed = Printed { format: Vec::new(), values: Vec::new() };
        while let [byte @ 1..=u8::MAX] = memory.read(format + printed.format.len() as u64, 1)?[..] {
            printed.format.push(byte);
        }
        for _ in 0..word(next)? {
            let size = word(next + 8)?;
            printed.values.push(memory.read(next + 16, size)?);
            next += 8 + size.next_multiple_of(8);
        }
        self.printed.push(printed);
        Ok(Lane::of(0_u8))
    }
}
