//! Reads and writes operands that are registers, numbers or names.

use heddle_ir::{self as ir, Cast, Value};

use crate::error::Result;
use crate::function::{Binding, Register};
use crate::step::{Fit, Step};
use crate::syntax::{Name, Operand};
use crate::types::Type;

impl<'t> Step<'_, 't> {
    pub fn get(&mut self, register: Register) -> Value {
        self.frame.registers.read(self.b.function, self.frame.block, register)
    }

    pub fn set(&mut self, register: Register, value: Value) {
        debug_assert!(self.b.block == self.frame.block && self.b.ty(value) == register.ty);
        self.frame.registers.write(self.frame.block, register, value);
    }

    pub fn look_up(&self, name: &'t str) -> Option<Binding<'t>> {
        self.frame.look_up(self.linked, name)
    }

    pub fn binding(&self, name: &'t str) -> Result<Binding<'t>> {
        self.look_up(name).ok_or_else(|| self.invalid(format_args!("'{name}' is not declared")))
    }

    pub fn value_of(&mut self, operand: &Operand<'t>, ty: Type, fit: Fit) -> Result<Value> {
        let name = match *operand {
            Operand::Number(number) => {
                let bits = number.bits_as(ty);
                let bits = bits.ok_or_else(|| self.invalid(format_args!("a number is no {ty}")))?;
                return Ok(self.b.function.constant(ty.ir(), bits.into()));
            }
            Operand::Name(name) => name,
            Operand::Offset(_) | Operand::Element(..) => return self.address_as(operand, ty),
            _ => return Err(self.invalid("an operand must be a register or a number")),
        };
        if (name.is_inverted && ty != Type::Pred) || (name.is_negated && self.opcode() != "vmad") {
            return Err(self.invalid(format_args!("'{}' cannot be negated here", name.text)));
        }
        let (value, fit) = match self.look_up(name.text) {
            Some(Binding::Registers(..)) => {
                let register = self.register(name)?;
                (self.get(register), fit)
            }
            Some(_) => return self.address_as(operand, ty),
            None => (self.special_register(name)?, Fit::Wider),
        };
        let bits = self.b.ty(value).bits();
        if bits != ty.bits() && (bits < ty.bits() || fit == Fit::Exact || ty == Type::Pred) {
            return Err(
                self.invalid(format_args!("'{}' does not have the size of {ty}", name.text))
            );
        }
        let value = self.resized(value, ty.ir(), Cast::ZExt);
        Ok(if name.is_inverted { self.b.not(value) } else { value })
    }

    /// With a type to `extend`, the register may be wider than the value.
    pub fn assign(&mut self, to: &Operand<'t>, value: Value, extend: Option<Type>) -> Result<()> {
        let name = match *to {
            Operand::Sink => return Ok(()),
            Operand::Name(name) if !name.is_inverted && !name.is_negated => name,
            _ => return Err(self.invalid("a result must go to a register")),
        };
        let (register, bits) = (self.register(name)?, self.b.ty(value).bits());
        if register.ty.bits() != bits && (register.ty.bits() < bits || extend.is_none()) {
            let message = format_args!("'{}' does not have the size of the result", name.text);
            return Err(self.invalid(message));
        }
        let extension = if extend.is_some_and(Type::is_signed) { Cast::SExt } else { Cast::ZExt };
        let value = self.resized(value, register.ty, extension);
        self.set(register, value);
        Ok(())
    }

    /// The bits of `value`, cut or extended to fill a `to`.
    pub fn resized(&mut self, mut value: Value, to: ir::Type, extension: Cast) -> Value {
        let bits = self.b.ty(value).bits();
        if bits != to.bits() {
            value = self.b.cast(Cast::Bits, value, ir::Type::int(bits));
            value = self.b.resize(extension, value, ir::Type::int(to.bits()));
        }
        self.b.cast(Cast::Bits, value, to)
    }

    pub fn register(&self, name: Name<'t>) -> Result<Register> {
        let Binding::Registers(first, lanes) = self.binding(name.text)? else {
            return Err(self.invalid(format_args!("'{}' is not a register", name.text)));
        };
        let lane = match name.selector {
            None if lanes == 1 => Some(0),
            // Video instructions, whose names all start so, read their selectors themselves.
            Some(_) if lanes == 1 => self.opcode().starts_with('v').then_some(0),
            selector => selector.and_then(lane_named).filter(|&lane| lane < lanes),
        };
        let wrong = || self.invalid(format_args!("'{}' needs another selector", name.text));
        lane.map(|lane| first.after(lane.into())).ok_or_else(wrong)
    }

    /// The parts of `{a, b}` or of a vector register. Any other operand is its only part.
    pub fn parts(&self, operand: &Operand<'t>) -> Vec<Operand<'t>> {
        match *operand {
            Operand::Vector(ref parts) => return parts.clone(),
            Operand::Name(name @ Name { selector: None, .. }) => {
                if let Some(Binding::Registers(_, lanes @ 2..)) = self.look_up(name.text) {
                    let part = |&lane| Operand::Name(Name { selector: Some(lane), ..name });
                    return ["x", "y", "z", "w"][..lanes as usize].iter().map(part).collect();
                }
            }
            _ => {}
        }
        vec![operand.clone()]
    }

    /// The parts of an operand that must have `lanes` of them.
    pub fn lanes(&mut self, index: usize, lanes: u32) -> Result<Vec<Operand<'t>>> {
        let operand = self.operand(index)?;
        let parts = Some(self.parts(operand)).filter(|parts| parts.len() == lanes as usize);
        parts.ok_or_else(|| self.invalid(format_args!("an operand must have {lanes} element(s)")))
    }
}

pub fn lane_named(selector: &str) -> Option<u32> {
    match selector {
        "x" | "r" => Some(0),
        "y" | "g" => Some(1),
        "z" | "b" => Some(2),
        "w" | "a" => Some(3),
        _ => None,
    }
}
