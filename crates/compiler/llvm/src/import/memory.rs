//! Private variables, loads, stores, atomics, and copies and fills of blocks.

use heddle_ir::{self as ir, Access, Atomic, Binary, Cast, Flags, Op, Ordering, SlotData, Space};
use heddle_ir::{Type, Values};

use super::function::Importer;
use super::types::{self, Leaf};
use super::{Result, unsupported};
use crate::handle::{self, AtomicOp::*, AtomicOrdering::*, Opcode, Value};

/// Copies and fills of up to this many words become loads and stores, which vectorize.
const MAX_WORDS: u64 = 32;

impl<'m> Importer<'_, 'm> {
    pub(super) fn alloca(&mut self, inst: Value<'m>) -> Result<ir::Value> {
        let count = inst.operand(0).as_signed();
        let count = count.ok_or_else(|| unsupported!("an array of variable length"))?;
        let size = self.symbols.unit.stride(inst.allocated_type()).saturating_mul(count as u64);
        let address = self.slot(size, inst.align());
        Ok(self.b.cast(Cast::Space, address, types::simple(inst.ty())?))
    }

    fn slot(&mut self, size: u64, align: u32) -> ir::Value {
        let slot = self.b.function.slots.push(SlotData { size, align });
        self.b.value(Op::SlotAddress(slot), &[], Type::ptr(Space::Private))
    }

    /// The copy that a `byval` parameter stands for. Making it in the callee keeps calls plain.
    pub(super) fn private_copy(
        &mut self,
        from: ir::Value,
        ty: handle::Type<'m>,
        align: u32,
    ) -> ir::Value {
        let unit = self.symbols.unit;
        let copy = self.slot(unit.stride(ty), align.max(unit.natural_align(ty)));
        let bytes = self.b.int(Type::I64, unit.stride(ty) as i64);
        self.copy(copy, from, bytes, Access::aligned(align));
        self.b.cast(Cast::Space, copy, self.b.ty(from))
    }

    pub(super) fn load(&mut self, inst: Value<'m>) -> Result<Values> {
        let pointer = self.value(inst.operand(0))?;
        let leaves = types::leaves(self.symbols.unit, inst.ty())?;
        Ok(self.load_leaves(pointer, &leaves, access(inst)))
    }

    pub(super) fn store(&mut self, inst: Value<'m>) -> Result<Values> {
        let (values, pointer) = (self.values(inst.operand(0))?, self.value(inst.operand(1))?);
        let leaves = types::leaves(self.symbols.unit, inst.operand(0).ty())?;
        self.store_leaves(pointer, &leaves, &values, access(inst));
        Ok(Values::new())
    }

    fn load_leaves(&mut self, pointer: ir::Value, leaves: &[Leaf], whole: Access) -> Values {
        let load = |leaf: &Leaf| {
            let (pointer, access) = self.part(pointer, leaf.offset, whole);
            self.b.load(leaf.ty, pointer, access)
        };
        leaves.iter().map(load).collect()
    }

    fn store_leaves(
        &mut self,
        pointer: ir::Value,
        leaves: &[Leaf],
        values: &[ir::Value],
        whole: Access,
    ) {
        for (leaf, &value) in leaves.iter().zip(values) {
            let (pointer, access) = self.part(pointer, leaf.offset, whole);
            self.b.store(pointer, value, access);
        }
    }

    /// The part of an access that starts at `offset`.
    fn part(&mut self, pointer: ir::Value, offset: u64, whole: Access) -> (ir::Value, Access) {
        let args = [pointer, self.b.int(Type::I64, offset as i64)];
        let pointer = self.b.flagged(Op::PtrAdd, &args, self.b.ty(pointer), Flags::IN_BOUNDS);
        let align = 1 << (offset | u64::from(whole.align)).trailing_zeros();
        (pointer, Access { align, ..whole })
    }

    /// `llvm.memcpy` and `llvm.memmove`.
    pub(super) fn copy_intrinsic(&mut self, call: Value<'m>) -> Result<()> {
        let align = call.param_align(0).min(call.param_align(1));
        let (to, from, bytes, access) = self.block_operands(call, align)?;
        self.copy(to, from, bytes, access);
        Ok(())
    }

    fn copy(&mut self, to: ir::Value, from: ir::Value, bytes: ir::Value, access: Access) {
        let Some(words) = self.words(bytes, access) else {
            self.b.inst(Op::MemCopy(access), &[to, from, bytes], &[]);
            return;
        };
        // Loading everything first is right even if the two overlap.
        let values = self.load_leaves(from, &words, access);
        self.store_leaves(to, &words, &values, access);
    }

    /// `llvm.memset`.
    pub(super) fn fill_intrinsic(&mut self, call: Value<'m>) -> Result<()> {
        let (to, byte, bytes, access) = self.block_operands(call, call.param_align(0))?;
        let Some(words) = self.words(bytes, access) else {
            self.b.inst(Op::MemSet(access), &[to, byte, bytes], &[]);
            return Ok(());
        };
        let repeat = |word: &Leaf| {
            let byte = self.b.cast(Cast::ZExt, byte, word.ty);
            self.b.binary_with(Binary::Mul, byte, 0x0101_0101_0101_0101)
        };
        let values: Values = words.iter().map(repeat).collect();
        self.store_leaves(to, &words, &values, access);
        Ok(())
    }

    fn block_operands(
        &mut self,
        call: Value<'m>,
        align: u32,
    ) -> Result<(ir::Value, ir::Value, ir::Value, Access)> {
        let args = self.all_values(call.arguments())?;
        let access = Access { volatile: !call.operand(3).is_zero(), ..Access::aligned(align) };
        Ok((args[0], args[1], self.b.resize(Cast::ZExt, args[2], Type::I64), access))
    }

    /// Cuts a small block of constant size into words. The alignment hints at what it holds: more
    /// than 8 means vectors, and most of those have lanes of 4 bytes.
    fn words(&self, bytes: ir::Value, access: Access) -> Option<Vec<Leaf>> {
        let widest = if access.align > 8 { 4 } else { u64::from(access.align) };
        let size = u64::try_from(self.b.function.as_bits(bytes)?).ok()?;
        if access.volatile || size > MAX_WORDS * widest {
            return None;
        }
        let (mut words, mut offset) = (Vec::new(), 0);
        while offset < size {
            let width = widest.min(1 << (size - offset).ilog2());
            words.push(Leaf { ty: Type::int(8 * width as u32), offset });
            offset += width;
        }
        Some(words)
    }

    pub(super) fn atomic(&mut self, inst: Value<'m>) -> Result<Values> {
        let op = match inst.opcode() {
            Some(Opcode::LLVMAtomicCmpXchg) => Op::CompareExchange(access(inst)),
            _ => Op::Atomic(atomic_op(inst)?, access(inst)),
        };
        let (args, types) = (self.all_values(inst.operands())?, self.types_of(inst)?);
        Ok(self.b.results(op, &args, &types))
    }

    pub(super) fn fence(&mut self, inst: Value<'m>) -> Values {
        // A single-thread fence only holds LLVM back until the barriers are explicit.
        if let Some(ordering) = ordering(inst).filter(|_| !inst.is_single_thread_fence()) {
            self.b.inst(Op::Fence(ordering), &[], &[]);
        }
        Values::new()
    }
}

fn access(inst: Value) -> Access {
    Access {
        volatile: inst.is_volatile(),
        ordering: ordering(inst),
        ..Access::aligned(inst.align())
    }
}

fn ordering(inst: Value) -> Option<Ordering> {
    Some(match inst.ordering() {
        LLVMAtomicOrderingNotAtomic => return None,
        LLVMAtomicOrderingUnordered | LLVMAtomicOrderingMonotonic => Ordering::Relaxed,
        LLVMAtomicOrderingAcquire => Ordering::Acquire,
        LLVMAtomicOrderingRelease => Ordering::Release,
        LLVMAtomicOrderingAcquireRelease => Ordering::AcquireRelease,
        LLVMAtomicOrderingSequentiallyConsistent => Ordering::Sequential,
    })
}

fn atomic_op(inst: Value) -> Result<Atomic> {
    Ok(Atomic::Update(match inst.atomic_op() {
        LLVMAtomicRMWBinOpXchg => return Ok(Atomic::Exchange),
        LLVMAtomicRMWBinOpAdd => Binary::Add,
        LLVMAtomicRMWBinOpSub => Binary::Sub,
        LLVMAtomicRMWBinOpAnd => Binary::And,
        LLVMAtomicRMWBinOpOr => Binary::Or,
        LLVMAtomicRMWBinOpXor => Binary::Xor,
        LLVMAtomicRMWBinOpMin => Binary::SMin,
        LLVMAtomicRMWBinOpMax => Binary::SMax,
        LLVMAtomicRMWBinOpUMin => Binary::UMin,
        LLVMAtomicRMWBinOpUMax => Binary::UMax,
        LLVMAtomicRMWBinOpUSubSat => Binary::USubSat,
        LLVMAtomicRMWBinOpFAdd => Binary::FAdd,
        LLVMAtomicRMWBinOpFSub => Binary::FSub,
        LLVMAtomicRMWBinOpFMin => Binary::FMin,
        LLVMAtomicRMWBinOpFMax => Binary::FMax,
        other => {
            let name = format!("{other:?}").trim_start_matches("LLVMAtomicRMWBinOp").to_lowercase();
            return Err(unsupported!("the atomic operation `{name}`"));
        }
    }))
}
