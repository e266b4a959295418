//! The lowering of one instruction: how it reads its modifiers and operands, and leaves its results.
//!
//! Asking for a modifier takes it, and using an operand marks it. Whatever is left in the end is an
//! error, so no instruction can silently ignore a part that it does not know.

use std::fmt::Display;

use heddle_ir::{self as ir, Builder, Nest, Op, Value, Values};

use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::function::{Frame, Register};
use crate::link::Linked;
use crate::syntax::{Instruction, Name, Operand};
use crate::types::Type;

pub type Lowering = fn(&mut Step) -> Result<()>;

pub struct Step<'a, 't> {
    /// Registers may be read inside nested blocks, but not written.
    pub b: Builder<'a>,
    pub frame: &'a mut Frame<'t>,
    pub linked: &'a mut Linked<'t>,
    pub instruction: &'t Instruction<'t>,
    modifiers: SmallVec<[&'t str; 4]>,
    /// A bit for each operand that has been used.
    used: u32,
}

impl<'a> Nest<'a> for Step<'a, '_> {
    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.b
    }
}

impl<'a, 't> Step<'a, 't> {
    pub fn new(
        b: Builder<'a>,
        frame: &'a mut Frame<'t>,
        linked: &'a mut Linked<'t>,
        instruction: &'t Instruction<'t>,
    ) -> Self {
        Self { b, frame, linked, instruction, modifiers: instruction.modifiers[..].into(), used: 0 }
    }

    pub fn finish(&self) -> Result<()> {
        if let Some(modifier) = self.modifiers.first() {
            return Err(self.invalid(format_args!("'.{modifier}' does not belong here")));
        }
        match (0..self.operand_count()).all(|index| self.used & (1 << index) != 0) {
            true => Ok(()),
            false => Err(self.invalid("there are too many operands")),
        }
    }

    pub fn opcode(&self) -> &'t str {
        self.instruction.opcode
    }

    pub fn invalid(&self, message: impl Display) -> Error {
        Error::invalid(self.instruction.line, format_args!("in '{}': {message}", self.spelling()))
    }

    /// `what` completes "... is not supported".
    pub fn unsupported(&self, what: impl Display) -> Error {
        Error::unsupported(self.instruction.line, format_args!("in '{}': {what}", self.spelling()))
    }

    fn spelling(&self) -> String {
        [&[self.opcode()], &self.instruction.modifiers[..]].concat().join(".")
    }

    /// Takes the first modifier that `pick` knows.
    pub fn take<T>(&mut self, pick: impl Fn(&'t str) -> Option<T>) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (index, picked) = modifiers.find_map(|(index, name)| Some((index, pick(name)?)))?;
        self.modifiers.remove(index);
        Some(picked)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.choice(&[(name, ())]).is_some()
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take(|name| choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1))
    }

    pub fn required<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.choice(choices).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            self.invalid(format_args!("one of .{} is needed", names.join(", .")))
        })
    }

    pub fn peek_ty(&self) -> Option<Type> {
        self.modifiers.iter().find_map(|name| Type::named(name))
    }

    /// Takes the next type.
    pub fn ty(&mut self, allowed: &[Type]) -> Result<Type> {
        match self.take(Type::named) {
            Some(ty) if allowed.contains(&ty) => Ok(ty),
            Some(ty) => Err(self.invalid(format_args!("the type cannot be {ty}"))),
            None => Err(self.invalid("a type is missing")),
        }
    }

    pub fn operand_count(&self) -> usize {
        self.instruction.operands.len()
    }

    pub fn peek(&self, index: usize) -> Option<&'t Operand<'t>> {
        self.instruction.operands.get(index)
    }

    pub fn operand(&mut self, index: usize) -> Result<&'t Operand<'t>> {
        let operand = self.peek(index).ok_or_else(|| self.invalid("an operand is missing"))?;
        self.used |= 1 << index;
        Ok(operand)
    }

    pub fn selector(&self, index: usize) -> Option<&'t str> {
        match self.peek(index)? {
            Operand::Name(name) => name.selector,
            _ => None,
        }
    }

    pub fn is_negated(&self, index: usize) -> bool {
        matches!(self.peek(index), Some(Operand::Name(Name { is_negated: true, .. })))
    }

    pub fn read(&mut self, index: usize, ty: Type) -> Result<Value> {
        let operand = self.operand(index)?;
        self.value_of(operand, ty, Fit::Exact)
    }

    pub fn read_low(&mut self, index: usize, ty: Type) -> Result<Value> {
        let operand = self.operand(index)?;
        self.value_of(operand, ty, Fit::Wider)
    }

    /// Writes the operand, or the first of a pair. Only the size of the value's type matters.
    pub fn write(&mut self, index: usize, value: Value) -> Result<()> {
        match self.operand(index)? {
            Operand::Pair(pair) => self.assign(&pair[0], value, None),
            operand => self.assign(operand, value, None),
        }
    }

    /// Writes the `q` of `p|q`, if there is one.
    pub fn write_second(&mut self, index: usize, value: Value) -> Result<()> {
        match self.operand(index)? {
            Operand::Pair(pair) => self.assign(&pair[1], value, None),
            _ => Ok(()),
        }
    }

    /// Writes a `ty` to a register that may be wider.
    pub fn write_extended(&mut self, index: usize, ty: Type, value: Value) -> Result<()> {
        let operand = self.operand(index)?;
        self.assign(operand, value, Some(ty))
    }

    pub fn carry(&mut self) -> Value {
        self.get(Register::CARRY)
    }

    pub fn set_carry(&mut self, carry: Value) {
        self.set(Register::CARRY, carry);
    }

    /// Calls a function of the built-in library that only computes.
    pub fn builtin(&mut self, symbol: &str, args: &[Value], result: ir::Type) -> Value {
        let id = self.linked.builtin(symbol, &self.b.function.types(args), &[result]);
        self.linked.program.pure_functions.insert(id);
        self.b.value(Op::Call(id), args, result)
    }

    /// Calls a function of the built-in library that has effects, or involves other threads.
    pub fn builtin_with_effects(
        &mut self,
        symbol: &str,
        args: &[Value],
        results: &[ir::Type],
    ) -> Values {
        let id = self.linked.builtin(symbol, &self.b.function.types(args), results);
        self.b.results(Op::Call(id), args, results)
    }
}

/// How a register's size must suit the type that is read from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    /// The register may have further bits above.
    Wider,
}
