//! From ids to the IR's values. A constant is made anew wherever it is used.

use std::rc::Rc;

use heddle_ir::{self as ir, Op, Value, Values};

use super::Body;
use crate::constant::{Base, Constant};
use crate::error::{Result, error, refuse, require};
use crate::read::{Id, Instruction};
use crate::types::Type;

impl Body<'_, '_> {
    pub(super) fn define(&mut self, inst: &Instruction, leaves: Values) -> Result<()> {
        let ty = self.module.ty(inst.result_type)?;
        let fits = self.b.function.types(&leaves) == ty.leaf_types(&self.module.budget)?;
        require!(fits, "the operands do not fit the result's type");
        require!(
            self.values.insert(inst.result, (ty, leaves)).is_none(),
            "the id is defined twice"
        );
        Ok(())
    }

    pub(super) fn type_of(&self, id: Id) -> Result<Rc<Type>> {
        let local = self.values.get(&id).map(|(ty, _)| ty);
        let ty = local.or_else(|| Some(&self.module.find_constant(id)?.ty));
        ty.cloned().ok_or_else(|| not_a_value(id))
    }

    pub(super) fn pointee(&self, pointer: Id) -> Result<Rc<Type>> {
        self.module.pointee(&*self.type_of(pointer)?)
    }

    pub(super) fn leaves_of(&mut self, id: Id) -> Result<Values> {
        if let Some((_, leaves)) = self.values.get(&id) {
            self.module.budget.spend(leaves.len() as u64)?;
            return Ok(leaves.clone());
        }
        let constant = self.module.find_constant(id).ok_or_else(|| not_a_value(id))?.clone();
        self.module.budget.spend_instructions(constant.ty.weight)?;
        let mut leaves = Values::new();
        self.make(&constant.ty, &constant.value, &mut leaves)?;
        Ok(leaves)
    }

    pub(super) fn value_of(&mut self, id: Id) -> Result<Value> {
        match self.leaves_of(id)?[..] {
            [value] => Ok(value),
            _ => refuse!("{id} must be a scalar, a vector or a pointer"),
        }
    }

    pub(super) fn operand(&mut self, inst: &Instruction, index: usize) -> Result<Value> {
        self.value_of(inst.id(index)?)
    }

    /// The `N` operands from `first` on.
    pub(super) fn operands<const N: usize>(
        &mut self,
        inst: &Instruction,
        first: usize,
    ) -> Result<[Value; N]> {
        let values = inst.ids(first).take(N).map(|id| self.value_of(id));
        values.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| error!("an operand is missing"))
    }

    /// The operand's bits, if they are known by now.
    pub(super) fn known(&mut self, inst: &Instruction, index: usize) -> Result<Option<u32>> {
        let value = self.operand(inst, index)?;
        Ok(self.b.function.as_bits(value).map(|bits| bits as u32))
    }

    /// The operand as an unsigned integer of the type `ty`.
    pub(super) fn unsigned(
        &mut self,
        inst: &Instruction,
        index: usize,
        ty: ir::Type,
    ) -> Result<Value> {
        let value = self.operand(inst, index)?;
        Ok(self.b.resize(ir::Cast::ZExt, value, ty))
    }

    pub(super) fn undefined(&mut self, ty: &Type) -> Result<Values> {
        let types = ty.leaf_types(&self.module.budget)?;
        Ok(types.into_iter().map(|ty| self.b.function.undefined(ty)).collect())
    }

    fn make(&mut self, ty: &Type, constant: &Constant, leaves: &mut Values) -> Result<()> {
        match *constant {
            Constant::Undefined => leaves.extend(self.undefined(ty)?),
            Constant::Zero => {
                let types = ty.leaf_types(&self.module.budget)?;
                leaves.extend(types.into_iter().map(|ty| self.b.int(ty, 0)));
            }
            Constant::Bits(bits) => {
                leaves.push(self.b.function.constant(ty.single()?, bits.into()))
            }
            Constant::Address(base, offset) => {
                let start = match base {
                    Base::Variable(id) => {
                        let space = self.module.program.module.globals[id].space;
                        self.b.value(Op::GlobalAddress(id), &[], ir::Type::ptr(space))
                    }
                    Base::BuiltIn(which) => self.built_in_address(which)?,
                };
                let address = self.b.ptr_offset(start, offset);
                leaves.push(self.reinterpret(address, ty.single()?)?);
            }
            Constant::Composite(ref members) => {
                let mut parts = Values::new();
                for (index, member) in (0..).zip(members.iter()) {
                    self.make(&ty.member(index)?.ty, member, &mut parts)?;
                }
                match ty.vector() {
                    Some(_) => leaves.push(self.b.build(&parts)),
                    None => leaves.extend(parts),
                }
            }
        }
        Ok(())
    }
}

fn not_a_value(id: Id) -> crate::Error {
    error!("{id} is not a value that is defined by here")
}
