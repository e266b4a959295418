//! Private variables, addresses, loads, stores and copies.

use std::rc::Rc;

use heddle_ir::{
    self as ir, Access, Binary, Builder, Cast, Flags, Global, SlotData, Space, Value, Values,
};
use rspirv::spirv::{MemoryAccess, Op};
use smallvec::smallvec;

use super::Body;
use crate::annotations::Mark;
use crate::constant::{Base, Constant};
use crate::error::{Result, require};
use crate::read::{Id, Instruction};
use crate::types::{Leaf, Type, in_memory};

/// The flags of a memory access that each have one operand.
const WITH_OPERAND: MemoryAccess = MemoryAccess::ALIGNED
    .union(MemoryAccess::MAKE_POINTER_AVAILABLE)
    .union(MemoryAccess::MAKE_POINTER_VISIBLE)
    .union(MemoryAccess::ALIAS_SCOPE_INTEL_MASK)
    .union(MemoryAccess::NO_ALIAS_INTEL_MASK);

pub fn load_leaves(b: &mut Builder, leaves: &[Leaf], pointer: Value, access: Access) -> Values {
    let load = |leaf: &Leaf| {
        let (address, access) = address_of(b, leaf, pointer, access);
        let value = b.load(in_memory(leaf.ty), address, access);
        b.cast(Cast::Trunc, value, leaf.ty)
    };
    leaves.iter().map(load).collect()
}

fn address_of(b: &mut Builder, leaf: &Leaf, start: Value, access: Access) -> (Value, Access) {
    let align = 1 << (leaf.offset | u64::from(access.align)).trailing_zeros();
    let offset = b.int(ir::Type::I64, leaf.offset as i64);
    (add_offset(b, start, offset, true), Access { align, ..access })
}

fn add_offset(b: &mut Builder, pointer: Value, bytes: Value, in_bounds: bool) -> Value {
    let flags = if in_bounds { Flags::IN_BOUNDS } else { Flags::NONE };
    b.flagged(ir::Op::PtrAdd, &[pointer, bytes], b.ty(pointer), flags)
}

/// Reads one set of memory operands from the front of `words`.
fn access(words: &mut &[u32], natural_align: u32) -> Result<Access> {
    let flags = MemoryAccess::from_bits_retain(words.split_off_first().copied().unwrap_or(0));
    let operands = words.split_off(..(flags & WITH_OPERAND).bits().count_ones() as usize);
    let align = match operands {
        Some(&[align, ..]) if align != 0 && flags.contains(MemoryAccess::ALIGNED) => align,
        _ => natural_align,
    };
    require!(align.is_power_of_two(), "the alignment {align} is not a power of two");
    Ok(Access { volatile: flags.contains(MemoryAccess::VOLATILE), ..Access::aligned(align) })
}

impl Body<'_, '_> {
    pub(super) fn new_slot(&mut self, size: u64, align: u32) -> Value {
        let slot = self.b.function.slots.push(SlotData { size, align });
        self.b.value(ir::Op::SlotAddress(slot), &[], ir::Type::ptr(Space::Private))
    }

    /// Room for what the variable or parameter `id` points to.
    pub(super) fn slot(&mut self, id: Id, pointer: &Type) -> Result<Value> {
        let ty = self.module.contents(pointer)?;
        Ok(self.new_slot(ty.size, self.module.alignment(id, &ty)?))
    }

    pub(super) fn variable(&mut self, inst: &Instruction) -> Result<Value> {
        let pointer = self.module.ty(inst.result_type)?;
        let address = self.slot(inst.result, &pointer)?;
        if let Some(first) = inst.ids(1).next() {
            let ty = self.module.pointee(&pointer)?;
            self.store_object(address, &ty, first, Access::aligned(ty.align))?;
        }
        Ok(address)
    }

    fn access_through(&self, pointer: Id, mut words: &[u32], ty: &Type) -> Result<Access> {
        let mut access = access(&mut words, ty.align)?;
        access.volatile |= self.module.annotations.has(pointer, Mark::Volatile);
        Ok(access)
    }

    pub(super) fn load(&mut self, inst: &Instruction) -> Result<Values> {
        let (id, ty) = (inst.id(0)?, self.module.ty(inst.result_type)?);
        if let Some(pointer) = self.module.find_constant(id)
            && let Constant::Address(Base::BuiltIn(which), 0) = pointer.value
            && ty.single() == Ok(super::work_item::type_of(which)?)
        {
            return Ok(smallvec![self.built_in(which)?]);
        }
        let (pointer, access) = (self.value_of(id)?, self.access_through(id, inst.rest(1), &ty)?);
        Ok(load_leaves(&mut self.b, &ty.leaves(&self.module.budget)?, pointer, access))
    }

    pub(super) fn store(&mut self, inst: &Instruction) -> Result<()> {
        let (pointer, ty) = (self.operand(inst, 0)?, self.type_of(inst.id(1)?)?);
        let access = self.access_through(inst.id(0)?, inst.rest(2), &ty)?;
        self.store_object(pointer, &ty, inst.id(1)?, access)
    }

    fn store_object(
        &mut self,
        pointer: Value,
        ty: &Rc<Type>,
        object: Id,
        access: Access,
    ) -> Result<()> {
        /// The most members that are stored one by one, if they are constant.
        const FEW: u64 = 64;
        if ty.weight > FEW && self.module.find_constant(object).is_some() {
            return self.store_table(pointer, ty, object, access);
        }
        let (leaves, values) = (ty.leaves(&self.module.budget)?, self.leaves_of(object)?);
        let types = leaves.iter().map(|leaf| leaf.ty);
        require!(types.eq(self.b.function.types(&values)), "the object has the wrong type");
        for (leaf, value) in leaves.iter().zip(values) {
            let (address, access) = address_of(&mut self.b, leaf, pointer, access);
            let value = self.b.cast(Cast::ZExt, value, in_memory(leaf.ty));
            self.b.store(address, value, access);
        }
        Ok(())
    }

    /// Copies a large constant from a variable that holds it.
    fn store_table(
        &mut self,
        pointer: Value,
        ty: &Rc<Type>,
        table: Id,
        access: Access,
    ) -> Result<()> {
        let constant = self.module.constant(table)?;
        constant.require_type(ty)?;
        let globals = &mut self.module.program.module.globals;
        let name = format!("table{table}_{}", globals.len());
        let (space, size, align) = (Space::Constant, ty.size, access.align.max(ty.align));
        let mut global = Global { name, space, size, align, bytes: vec![], addresses: vec![] };
        constant.value.write(ty, 0, &mut global, &self.module.budget)?;
        let from =
            self.b.value(ir::Op::GlobalAddress(globals.push(global)), &[], ir::Type::ptr(space));
        let bytes = self.b.int(ir::Type::I64, size as i64);
        self.copy_bytes(pointer, from, bytes, access);
        Ok(())
    }

    pub(super) fn copy(&mut self, inst: &Instruction) -> Result<()> {
        let [to, from] = self.operands(inst, 0)?;
        let (bytes, align, mut words) = if inst.op == Op::CopyMemorySized {
            (self.unsigned(inst, 2, ir::Type::I64)?, 1, inst.rest(3))
        } else {
            let ty = self.pointee(inst.id(0)?)?;
            (self.b.int(ir::Type::I64, ty.size as i64), ty.align, inst.rest(2))
        };
        let mut both = access(&mut words, align)?;
        if !words.is_empty() {
            let source = access(&mut words, align)?;
            both.align = both.align.min(source.align);
            both.volatile |= source.volatile;
        }
        self.copy_bytes(to, from, bytes, both);
        Ok(())
    }

    pub(super) fn copy_whole(&mut self, to: Value, from: Value, ty: &Type) {
        let bytes = self.b.int(ir::Type::I64, ty.size as i64);
        self.copy_bytes(to, from, bytes, Access::aligned(ty.align));
    }

    fn copy_bytes(&mut self, to: Value, from: Value, bytes: Value, access: Access) {
        // SPIR-V has no instruction that fills memory, so producers copy from zeros.
        if self.points_to_zeros(from) {
            let zero = self.b.int(ir::Type::I8, 0);
            self.b.inst(ir::Op::MemSet(access), &[to, zero, bytes], &[]);
        } else {
            self.b.inst(ir::Op::MemCopy(access), &[to, from, bytes], &[]);
        }
    }

    fn points_to_zeros(&self, pointer: Value) -> bool {
        let Some(&ir::Op::GlobalAddress(id)) = self.b.function.producer(pointer).map(|it| &it.op)
        else {
            return false;
        };
        let program = &self.module.program;
        let global = &program.module.globals[id];
        let is_own = !program.linkage.contains_key(&ir::Symbol::Global(id));
        is_own && global.space == Space::Constant && global.bytes.is_empty()
    }

    pub(super) fn access_chain(&mut self, inst: &Instruction) -> Result<Value> {
        let in_bounds = matches!(inst.op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
        let (mut pointer, mut ty) = (self.operand(inst, 0)?, self.pointee(inst.id(0)?)?);
        let mut path = 1;
        if matches!(inst.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let index = self.operand(inst, 1)?;
            pointer = self.index(pointer, index, ty.size, in_bounds);
            path = 2;
        }
        for id in inst.ids(path) {
            if let Some(element) = ty.element() {
                let index = self.value_of(id)?;
                pointer = self.index(pointer, index, element.size, in_bounds);
                ty = element;
            } else {
                let member = ty.member(self.module.integer(id)?)?;
                let offset = self.b.int(ir::Type::I64, member.offset as i64);
                pointer = add_offset(&mut self.b, pointer, offset, in_bounds);
                ty = member.ty;
            }
        }
        Ok(pointer)
    }

    /// The address of the element of `size` bytes with a signed `index`.
    pub(super) fn index(
        &mut self,
        pointer: Value,
        index: Value,
        size: u64,
        in_bounds: bool,
    ) -> Value {
        let args = [
            self.b.resize(Cast::SExt, index, ir::Type::I64),
            self.b.int(ir::Type::I64, size as i64),
        ];
        let flags = if in_bounds { Flags::NO_SIGNED_WRAP } else { Flags::NONE };
        let bytes = self.b.flagged(ir::Op::Binary(Binary::Mul), &args, ir::Type::I64, flags);
        add_offset(&mut self.b, pointer, bytes, in_bounds)
    }
}
