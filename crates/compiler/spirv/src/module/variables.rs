//! Variables outside functions.

use std::rc::Rc;

use heddle_ir::{Global, Linkage, Space, Symbol};
use rspirv::spirv::{BuiltIn, StorageClass};

use super::{Module, space_of};
use crate::annotations::Mark;
use crate::constant::{Base, Constant, Typed};
use crate::error::{Result, error, refuse, require};
use crate::read::Instruction;
use crate::types::Type;

const SIZE_LIMIT: u64 = 1 << 30;

impl Module<'_> {
    /// What a variable holds, given the type of its address.
    pub fn contents(&self, pointer: &Type) -> Result<Rc<Type>> {
        let ty = self.pointee(pointer)?;
        require!(ty.size <= SIZE_LIMIT, "the variable is larger than {} GiB", SIZE_LIMIT >> 30);
        Ok(ty)
    }

    /// Gives the variable's address.
    pub(super) fn variable(&mut self, inst: &Instruction, pointer: Rc<Type>) -> Result<Typed> {
        let ty = self.contents(&pointer)?;
        let base = match self.annotations.word(inst.result, Mark::BuiltIn) {
            Some(which) => Base::BuiltIn(
                BuiltIn::from_u32(which)
                    .ok_or_else(|| error!("the built-in {which} is unknown"))?,
            ),
            None => self.global(inst, &ty)?,
        };
        Ok(Typed { ty: pointer, value: Constant::Address(base, 0) })
    }

    fn global(&mut self, inst: &Instruction, ty: &Rc<Type>) -> Result<Base> {
        let id = inst.result;
        let (name, linkage) = self.symbol(id)?;
        let is_input = inst.word(0)? == StorageClass::Input as u32;
        let is_fixed = self.annotations.has(id, Mark::ReadOnly) && inst.operands.len() > 1;
        let space = match space_of(inst, 0)? {
            _ if is_input => refuse!("an input variable must be a built-in"),
            // Only in constant memory do the contents fold into the code.
            Space::Global | Space::Private if is_fixed && linkage.is_none() => Space::Constant,
            Space::Private if is_fixed => Space::Constant,
            Space::Private | Space::Generic => refuse!("the storage class needs a function"),
            space => space,
        };
        let (size, align) = (ty.size, self.alignment(id, ty)?);
        let mut global = Global { name, space, size, align, bytes: vec![], addresses: vec![] };
        if let Some(first) = inst.ids(1).next() {
            let first = self.constant(first)?;
            first.require_type(ty)?;
            first.value.write(ty, 0, &mut global, &self.budget)?;
        }
        let has_no_memory = space == Space::Local || linkage == Some(Linkage::Imported);
        require!(
            !has_no_memory || global.bytes.is_empty(),
            "the variable cannot have a first value"
        );

        let global = self.program.module.globals.push(global);
        // Local memory belongs to the kernels of one module.
        let linkage = linkage.filter(|_| space != Space::Local);
        self.program.linkage.extend(linkage.map(|linkage| (Symbol::Global(global), linkage)));
        Ok(Base::Variable(global))
    }
}
