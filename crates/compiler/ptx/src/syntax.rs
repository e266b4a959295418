//! The syntax tree of one module. It borrows its names from the text, and resolves none of them.

use crate::types::{StateSpace, Type};

#[derive(Default)]
pub struct Module<'t> {
    pub functions: Vec<Function<'t>>,
    pub variables: Vec<Variable<'t>>,
    pub aliases: Vec<Alias<'t>>,
    /// The source files, with the numbers by which `.loc` names them.
    pub files: Vec<(u64, &'t str)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    Visible,
    Weak,
    Extern,
}

pub struct Alias<'t> {
    pub line: u32,
    pub name: &'t str,
    pub target: &'t str,
}

pub struct Function<'t> {
    pub line: u32,
    pub name: &'t str,
    pub linkage: Linkage,
    pub is_kernel: bool,
    pub signature: Signature<'t>,
    pub max_threads: Option<[u32; 3]>,
    pub required_threads: Option<[u32; 3]>,
    pub body: Option<Vec<Statement<'t>>>,
}

impl<'t> Function<'t> {
    pub fn statements(&self) -> &[Statement<'t>] {
        self.body.as_deref().unwrap_or_default()
    }
}

pub struct Signature<'t> {
    pub results: Vec<Variable<'t>>,
    pub parameters: Vec<Variable<'t>>,
}

pub struct Variable<'t> {
    pub line: u32,
    pub name: &'t str,
    pub linkage: Linkage,
    pub space: StateSpace,
    pub ty: Type,
    pub lanes: u32,
    pub is_array: bool,
    /// In bytes, and zero for an array of unknown length.
    pub size: u64,
    pub align: u32,
    /// The `N` of `%r<N>`, which declares that many registers.
    pub family: Option<u32>,
    pub initial: Initial<'t>,
}

#[derive(Default)]
pub struct Initial<'t> {
    /// The variable's first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// The offsets of the 64-bit words to which a symbol's address is added.
    pub addresses: Vec<(u64, &'t str)>,
}

pub enum Statement<'t> {
    Instruction(Instruction<'t>),
    Variable(Variable<'t>),
    Label { line: u32, name: &'t str, labelled: Labelled<'t> },
    Block(Vec<Statement<'t>>),
    Location { file: u64, line: u32 },
}

pub enum Labelled<'t> {
    Code,
    Prototype(Signature<'t>),
    BranchTargets(Vec<&'t str>),
    CallTargets(Vec<&'t str>),
}

pub struct Instruction<'t> {
    pub line: u32,
    pub guard: Option<Operand<'t>>,
    pub opcode: &'t str,
    /// Types included, without their dots.
    pub modifiers: Vec<&'t str>,
    pub operands: Vec<Operand<'t>>,
}

#[derive(Clone)]
pub enum Operand<'t> {
    /// A register, variable, function or label.
    Name(Name<'t>),
    Number(Number),
    /// `_`, which throws a result away.
    Sink,
    /// `variable+8`.
    Offset(Sum<'t>),
    /// `[base+8]`.
    Address(Sum<'t>),
    /// `array[index+2]`.
    Element(&'t str, Sum<'t>),
    /// `p|q`.
    Pair(Box<[Self; 2]>),
    /// `{a, b}`.
    Vector(Vec<Self>),
    /// `(a, b)`, in a call.
    List(Vec<Self>),
}

#[derive(Clone, Copy)]
pub struct Name<'t> {
    pub text: &'t str,
    /// What follows a dot: a vector's lane, or the part that a video instruction picks.
    pub selector: Option<&'t str>,
    /// `!p`.
    pub is_inverted: bool,
    /// `-a`.
    pub is_negated: bool,
}

#[derive(Clone, Copy)]
pub struct Sum<'t> {
    pub base: Option<&'t str>,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Signed(i64),
    Unsigned(u64),
    /// The bits, which no conversion may touch if they are a NaN's.
    Single(u32),
    Double(f64),
}

impl Number {
    pub fn integer(self) -> Option<u64> {
        match self {
            Self::Signed(value) => Some(value as u64),
            Self::Unsigned(value) => Some(value),
            Self::Single(_) | Self::Double(_) => None,
        }
    }

    /// The bits of this number as a `ty`, if it can be one. Those past the type's size are arbitrary.
    pub fn bits_as(self, ty: Type) -> Option<u64> {
        Some(match (self, ty) {
            (_, Type::Pred) => (self.integer()? != 0).into(),
            (Self::Signed(value), Type::F32) => (value as f32).to_bits().into(),
            (Self::Signed(value), Type::F64) => (value as f64).to_bits(),
            (Self::Unsigned(value), Type::F32) => (value as f32).to_bits().into(),
            (Self::Unsigned(value), Type::F64) => (value as f64).to_bits(),
            (Self::Single(bits), Type::F32 | Type::B32) => bits.into(),
            (Self::Single(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
            (Self::Double(value), Type::F32 | Type::B32) => (value as f32).to_bits().into(),
            (Self::Double(value), Type::F64 | Type::B64) => value.to_bits(),
            _ => self.integer()?,
        })
    }
}
