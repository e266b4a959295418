//! Cuts a module into instructions, by `rspirv`'s grammar.
//!
//! Operands stay words until someone asks for them. `rspirv`'s own parser would refuse a whole
//! module for one vendor's hint that it does not know, misreads the indices of `OpSpecConstantOp`,
//! and panics on some damaged input.

use std::fmt;

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result, error, refuse, require};

const SIZE_LIMIT: usize = 256 << 20;
const HEADER_WORDS: usize = 5;
const HIGHEST_MINOR_VERSION: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub u32);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

#[derive(Clone, Copy)]
pub struct Instruction<'w> {
    pub op: Op,
    /// Zero, which names nothing, if the instruction has no result type.
    pub result_type: Id,
    /// Zero if the instruction has no result.
    pub result: Id,
    /// What follows those two.
    pub operands: &'w [u32],
    /// In words from the start of the module.
    position: u32,
}

/// Whether `bytes` begin as SPIR-V does.
pub fn is_module(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_ne_bytes())
}

pub fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    require!(is_module(bytes), "the module does not begin with SPIR-V's magic number");
    require!(bytes.len() <= SIZE_LIMIT, "the module is larger than {} MiB", SIZE_LIMIT >> 20);
    let (words, rest) = bytes.as_chunks();
    require!(rest.is_empty(), "the module's length is not a multiple of 4 bytes");
    Ok(words.iter().copied().map(u32::from_ne_bytes).collect())
}

pub fn instructions(words: &[u32]) -> Result<Vec<Instruction<'_>>> {
    let Some((&[_, version, _, bound, _], mut rest)) = words.split_first_chunk::<HEADER_WORDS>()
    else {
        refuse!("the module ends inside its header");
    };
    let [_, major, minor, _] = version.to_be_bytes();
    require!(
        major == 1 && minor <= HIGHEST_MINOR_VERSION,
        "the module is SPIR-V {major}.{minor}, and the device takes 1.0 to 1.{HIGHEST_MINOR_VERSION}"
    );

    let mut grammar = FxHashMap::default();
    let mut instructions = Vec::new();
    while let Some(&first) = rest.first() {
        let position = (words.len() - rest.len()) as u32;
        let (length, opcode) = (first as usize >> 16, first & 0xffff);
        let Some([_, operands @ ..]) = rest.split_off(..length) else {
            refuse!("the instruction at word {position} is empty or passes the module's end");
        };
        let entry =
            grammar.entry(opcode).or_insert_with(|| INSTRUCTION_TABLE.lookup_opcode(opcode));
        let Some(entry) = entry else {
            refuse!("the instruction at word {position} has the unknown opcode {opcode}");
        };
        let op = entry.opcode;
        let mut inst = Instruction { op, result_type: Id(0), result: Id(0), operands, position };
        for operand in entry.operands {
            let place = match operand.kind {
                OperandKind::IdResultType => &mut inst.result_type,
                OperandKind::IdResult => &mut inst.result,
                _ => break,
            };
            match inst.operands.split_off_first() {
                Some(&id) if (1..bound).contains(&id) => *place = Id(id),
                _ => return Err(inst.blame(error!("an id is missing or out of bounds"))),
            }
        }
        instructions.push(inst);
    }
    require!(
        instructions.iter().any(|inst| inst.op == Op::MemoryModel),
        "the module has no OpMemoryModel"
    );
    Ok(instructions)
}

impl<'w> Instruction<'w> {
    pub fn word(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| error!("an operand is missing"))
    }

    pub fn id(&self, index: usize) -> Result<Id> {
        self.word(index).map(Id)
    }

    /// The operands from `index` on, if there are any.
    pub fn rest(&self, index: usize) -> &'w [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The instruction without its first operands.
    pub fn skipping(&self, count: usize) -> Self {
        Self { operands: self.rest(count), ..*self }
    }

    pub fn ids(&self, index: usize) -> impl Iterator<Item = Id> + use<'w> {
        self.rest(index).iter().copied().map(Id)
    }

    pub fn choice<T>(&self, index: usize, decode: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word(index)?;
        decode(word).ok_or_else(|| error!("operand {} has the unknown value {word}", index + 1))
    }

    pub fn string(&self, index: usize) -> Result<String> {
        string(self.rest(index))
    }

    /// Says in `cause` that it is about this instruction.
    pub fn blame(&self, cause: Error) -> Error {
        let Self { op, result, position, .. } = self;
        match result {
            Id(0) => error!("Op{op:?} at word {position}: {cause}"),
            _ => error!("{result} = Op{op:?} at word {position}: {cause}"),
        }
    }
}

/// The string that `words` begin with.
pub fn string(words: &[u32]) -> Result<String> {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
    require!(text.len() < size_of_val(words), "a string has no end");
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// A number of one or two words, the low one first.
pub fn literal(words: &[u32]) -> u64 {
    words.iter().take(2).rfold(0, |high, &word| high << 32 | u64::from(word))
}
