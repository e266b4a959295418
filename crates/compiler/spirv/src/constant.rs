//! Values that are known before any kernel runs.

use std::rc::Rc;

use heddle_ir::{Global, GlobalId, Symbol};
use rspirv::spirv::BuiltIn;

use crate::budget::Budget;
use crate::error::{Result, refuse, require};
use crate::types::Type;

/// What a constant holds always fits its type: only a type with members has a `Composite`, and it
/// has one constant for each.
#[derive(Clone)]
pub enum Constant {
    /// A scalar, extended with zeros.
    Bits(u64),
    /// A pointer, or a 64-bit integer made from one, so many bytes into a variable.
    Address(Base, i64),
    Composite(Rc<[Constant]>),
    Zero,
    Undefined,
}

#[derive(Clone, Copy)]
pub enum Base {
    Variable(GlobalId),
    /// Such a variable is in no memory until its address is needed.
    BuiltIn(BuiltIn),
}

#[derive(Clone)]
pub struct Typed {
    pub ty: Rc<Type>,
    pub value: Constant,
}

impl Constant {
    /// The bits of a scalar.
    pub fn bits(&self) -> Result<u64> {
        match self {
            Self::Bits(bits) => Ok(*bits),
            Self::Zero | Self::Undefined => Ok(0),
            Self::Address(..) => refuse!("an address is not known until the program is loaded"),
            Self::Composite(_) => refuse!("a scalar is expected"),
        }
    }

    /// `index` must be that of a member of the constant's type.
    pub fn member(&self, index: u64) -> Self {
        match self {
            Self::Composite(members) => members[index as usize].clone(),
            whole => whole.clone(),
        }
    }

    /// Makes this the first value of the part of `variable` that starts at `offset`.
    pub fn write(
        &self,
        ty: &Type,
        offset: u64,
        variable: &mut Global,
        budget: &Budget,
    ) -> Result<()> {
        budget.spend(1)?;
        let bits = match *self {
            Self::Zero | Self::Undefined | Self::Bits(0) => return Ok(()),
            Self::Bits(bits) => bits,
            Self::Address(Base::Variable(id), addend) => {
                budget.spend_instructions(1)?;
                variable.addresses.push((offset, Symbol::Global(id)));
                addend as u64
            }
            Self::Address(Base::BuiltIn(_), _) => {
                refuse!("a built-in variable has no fixed address")
            }
            Self::Composite(ref members) => {
                return (0..).zip(members.iter()).try_for_each(|(index, value)| {
                    let member = ty.member(index)?;
                    value.write(&member.ty, offset + member.offset, variable, budget)
                });
            }
        };
        // Members come in rising order.
        budget.spend(offset - variable.bytes.len() as u64)?;
        variable.bytes.resize(offset as usize, 0);
        variable.bytes.extend(bits.to_le_bytes().into_iter().take(ty.size as usize));
        Ok(())
    }
}

impl Typed {
    pub fn composite(ty: Rc<Type>, members: Vec<Self>) -> Result<Self> {
        let count = ty.member_count();
        require!(members.len() as u64 == count, "the type has {count} members");
        for (index, member) in (0..).zip(&members) {
            member.require_type(&ty.member(index)?.ty)?;
        }
        let value = match count {
            0 => Constant::Zero,
            _ => Constant::Composite(members.into_iter().map(|member| member.value).collect()),
        };
        Ok(Self { ty, value })
    }

    pub fn member(&self, index: u64) -> Result<Self> {
        Ok(Self { ty: self.ty.member(index)?.ty, value: self.value.member(index) })
    }

    pub fn members(&self, budget: &Budget) -> Result<Vec<Self>> {
        budget.spend_instructions(self.ty.member_count())?;
        (0..self.ty.member_count()).map(|index| self.member(index)).collect()
    }

    /// Aggregates must be of one declaration. Other types need only look alike in the IR.
    pub fn require_type(&self, ty: &Rc<Type>) -> Result<()> {
        let is_alike = ty.single().is_ok_and(|single| self.ty.single() == Ok(single));
        require!(is_alike || Rc::ptr_eq(&self.ty, ty), "a constant has the wrong type");
        Ok(())
    }
}
