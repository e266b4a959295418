//! Atomic accesses, barriers and fences. A scope or an order that is not constant counts as the
//! strongest.

use heddle_ir::{self as ir, Access, Atomic, Binary, Compare, Ordering, Type, Value};
use rspirv::spirv::{MemorySemantics as Semantics, Op, Scope};

use super::Body;
use super::call::Argument;
use super::group::Group;
use crate::error::{Result, require};
use crate::mangle::{Param, Sign};
use crate::read::Instruction;
use crate::types::bits_of;

pub fn update(op: Op) -> Option<Binary> {
    Some(match op {
        Op::AtomicIAdd | Op::AtomicIIncrement => Binary::Add,
        Op::AtomicISub | Op::AtomicIDecrement => Binary::Sub,
        Op::AtomicSMin => Binary::SMin,
        Op::AtomicUMin => Binary::UMin,
        Op::AtomicSMax => Binary::SMax,
        Op::AtomicUMax => Binary::UMax,
        Op::AtomicAnd => Binary::And,
        Op::AtomicOr => Binary::Or,
        Op::AtomicXor => Binary::Xor,
        Op::AtomicFAddEXT => Binary::FAdd,
        Op::AtomicFMinEXT => Binary::FMin,
        Op::AtomicFMaxEXT => Binary::FMax,
        _ => return None,
    })
}

fn ordering(semantics: Semantics) -> Ordering {
    let has = |bit| semantics.contains(bit);
    match (has(Semantics::ACQUIRE), has(Semantics::RELEASE)) {
        _ if has(Semantics::SEQUENTIALLY_CONSISTENT) => Ordering::Sequential,
        _ if has(Semantics::ACQUIRE_RELEASE) => Ordering::AcquireRelease,
        (true, true) => Ordering::AcquireRelease,
        (true, false) => Ordering::Acquire,
        (false, true) => Ordering::Release,
        (false, false) => Ordering::Relaxed,
    }
}

fn atomic_access(ty: Type, ordering: Ordering) -> Result<Access> {
    require!(!ty.is_vector() && !ty.is_bool(), "an atomic object must be a number or a pointer");
    Ok(Access { ordering: Some(ordering), ..Access::aligned(ty.bytes()) })
}

impl Body<'_, '_> {
    fn semantics(&mut self, inst: &Instruction, index: usize) -> Result<Semantics> {
        Ok(self.known(inst, index)?.map_or(Semantics::all(), Semantics::from_bits_retain))
    }

    /// The access of an instruction whose third operand is its semantics.
    fn ordered(&mut self, inst: &Instruction, ty: Type) -> Result<Access> {
        atomic_access(ty, ordering(self.semantics(inst, 2)?))
    }

    fn operand_bits(&mut self, inst: &Instruction, index: usize) -> Result<Value> {
        let value = self.operand(inst, index)?;
        self.reinterpret(value, bits_of(self.b.ty(value)))
    }

    pub(super) fn atomic_load(&mut self, inst: &Instruction) -> Result<Value> {
        let (pointer, ty) = (self.operand(inst, 0)?, self.result_type(inst)?);
        let access = self.ordered(inst, ty)?;
        let bits = self.b.load(bits_of(ty), pointer, access);
        self.reinterpret(bits, ty)
    }

    pub(super) fn atomic_store(&mut self, inst: &Instruction) -> Result<()> {
        let bits = match inst.op {
            Op::AtomicFlagClear => self.b.int(Type::I32, 0),
            _ => self.operand_bits(inst, 3)?,
        };
        let (pointer, access) = (self.operand(inst, 0)?, self.ordered(inst, self.b.ty(bits))?);
        self.b.store(pointer, bits, access);
        Ok(())
    }

    pub(super) fn atomic_update(&mut self, inst: &Instruction, op: Binary) -> Result<Value> {
        let (pointer, ty) = (self.operand(inst, 0)?, self.result_type(inst)?);
        let operand = match inst.op {
            Op::AtomicIIncrement | Op::AtomicIDecrement => self.b.int(ty, 1),
            _ => self.operand(inst, 3)?,
        };
        let access = self.ordered(inst, ty)?;
        Ok(self.b.value(ir::Op::Atomic(Atomic::Update(op), access), &[pointer, operand], ty))
    }

    /// As in the library, exchanges keep the strongest order, since programs build locks from
    /// relaxed ones.
    pub(super) fn exchange(&mut self, inst: &Instruction) -> Result<Value> {
        let is_flag = inst.op == Op::AtomicFlagTestAndSet;
        let new = if is_flag { self.b.int(Type::I32, 1) } else { self.operand_bits(inst, 3)? };
        let (pointer, ty) = (self.operand(inst, 0)?, self.b.ty(new));
        let op = ir::Op::Atomic(Atomic::Exchange, atomic_access(ty, Ordering::Sequential)?);
        let old = self.b.value(op, &[pointer, new], ty);
        match is_flag {
            true => Ok(self.b.compare_with(Compare::Ne, old, 0)),
            false => self.reinterpret(old, self.result_type(inst)?),
        }
    }

    pub(super) fn compare_exchange(&mut self, inst: &Instruction) -> Result<Value> {
        let args =
            [self.operand(inst, 0)?, self.operand_bits(inst, 5)?, self.operand_bits(inst, 4)?];
        let ty = self.result_type(inst)?;
        let op = ir::Op::CompareExchange(atomic_access(ty, Ordering::Sequential)?);
        let old = self.b.results(op, &args, &[bits_of(ty), Type::BOOL])[0];
        self.reinterpret(old, ty)
    }

    pub(super) fn control_barrier(&mut self, inst: &Instruction) -> Result<()> {
        let name = match self.group(inst)? {
            Group::Work => "work_group_barrier",
            Group::Sub => "sub_group_barrier",
        };
        let semantics = self.semantics(inst, 2)?;
        let arguments = [self.fence_flags(semantics), self.memory_scope(inst, 1)?];
        self.call_void(name, &arguments);
        Ok(())
    }

    pub(super) fn memory_barrier(&mut self, inst: &Instruction) -> Result<()> {
        let semantics = self.semantics(inst, 1)?;
        // OpenCL C's `memory_order`. Some producers give `mem_fence` no order.
        let order = match ordering(semantics) {
            Ordering::Acquire => 2,
            Ordering::Release => 3,
            Ordering::AcquireRelease | Ordering::Relaxed => 4,
            Ordering::Sequential => 5,
        };
        let order = (self.b.int(Type::I32, order), Param::named("memory_order"));
        let arguments = [self.fence_flags(semantics), order, self.memory_scope(inst, 0)?];
        self.call_void("atomic_work_item_fence", &arguments);
        Ok(())
    }

    /// OpenCL C's `cl_mem_fence_flags`.
    pub(super) fn fence_flags(&mut self, semantics: Semantics) -> Argument {
        let kinds = [
            Semantics::WORKGROUP_MEMORY,
            Semantics::CROSS_WORKGROUP_MEMORY,
            Semantics::IMAGE_MEMORY,
        ];
        let flags = kinds
            .into_iter()
            .rfold(0, |high, kind| high << 1 | i64::from(semantics.contains(kind)));
        let flags = self.b.int(Type::I32, flags);
        self.number(flags, Sign::Unsigned)
    }

    /// OpenCL C's `memory_scope`.
    fn memory_scope(&mut self, inst: &Instruction, index: usize) -> Result<Argument> {
        let scope = match self.known(inst, index)?.and_then(Scope::from_u32) {
            Some(Scope::Invocation) => 0,
            Some(Scope::Workgroup) => 1,
            Some(Scope::Device) => 2,
            Some(Scope::Subgroup) => 4,
            _ => 3,
        };
        Ok((self.b.int(Type::I32, scope), Param::named("memory_scope")))
    }
}
