//! Loads, stores, atomics and blocks of bytes.

use heddle_ir::{self as ir, Access, Atomic, Binary, InstData, Op, Ordering, Space};

use super::EmitError;
use super::function::Emitter;
use crate::handle::{AtomicOp, AtomicOp::*, AtomicOrdering, AtomicOrdering::*, Type, Value};

/// Applications hand over host memory that is aligned for less than a kernel's vector types. No
/// instruction needs an alignment this small, so promising no more cannot make one fault.
const MAX_BUFFER_ALIGN: u32 = 8;

impl<'m> Emitter<'_, '_, 'm> {
    /// Gives the value of an instruction that has any; two come as a structure.
    pub(super) fn memory(&mut self, inst: &InstData) -> Result<Option<Value<'m>>, EmitError> {
        let Some(access) = self.trusted_access(inst) else {
            match inst.op {
                Op::Fence(Ordering::Relaxed) => {}
                Op::Fence(order) => self.b.fence(ordering(order)),
                Op::Prefetch => self.prefetch(self.value(inst.args[0])),
                _ => return Err(self.refuse(&inst.op)),
            }
            return Ok(None);
        };
        let order = access.ordering.unwrap_or(Ordering::Relaxed);
        Ok(Some(match inst.op {
            Op::Load(_) => self.load(self.ty(inst.results[0]), self.value(inst.args[0]), access),
            Op::Store(_) => self.store(self.value(inst.args[0]), self.value(inst.args[1]), access),
            Op::Atomic(op, _) => {
                let op = atomic_op(op).ok_or_else(|| self.refuse(op))?;
                self.describe(self.b.atomic(op, self.args(inst), ordering(order)), access)
            }
            Op::CompareExchange(_) => {
                let (success, failure) = (ordering(order), load_ordering(order));
                self.describe(self.b.compare_exchange(self.args(inst), success, failure), access)
            }
            Op::MemCopy(_) | Op::MemSet(_) => self.block_of_bytes(inst, access),
            _ => return Ok(self.masked(inst, access)),
        }))
    }

    /// What is sure about the memory that `inst` touches.
    fn trusted_access(&self, inst: &InstData) -> Option<Access> {
        let access = inst.op.access()?;
        let may_be_buffer = |&arg: &ir::Value| {
            !matches!(self.source.ty(arg).space(), None | Some(Space::Private | Space::Local))
        };
        let is_capped = access.ordering.is_none() && inst.args.iter().any(may_be_buffer);
        Some(Access {
            align: access.align.min(if is_capped { MAX_BUFFER_ALIGN } else { u32::MAX }),
            ..access
        })
    }

    pub(super) fn load(&self, ty: Type<'m>, pointer: Value<'m>, access: Access) -> Value<'m> {
        let load = self.describe(self.b.load(ty, pointer), access);
        load.set_ordering(access.ordering.map_or(LLVMAtomicOrderingNotAtomic, load_ordering));
        load
    }

    pub(super) fn store(&self, pointer: Value<'m>, value: Value<'m>, access: Access) -> Value<'m> {
        let store = self.describe(self.b.store(pointer, value), access);
        store.set_ordering(access.ordering.map_or(LLVMAtomicOrderingNotAtomic, store_ordering));
        store
    }

    fn describe(&self, instruction: Value<'m>, access: Access) -> Value<'m> {
        self.classify(instruction.with_access(access.align, access.volatile), access)
    }

    /// Describes a call of an intrinsic that reaches memory through its arguments at `pointers`.
    pub(super) fn describe_call(
        &self,
        call: Value<'m>,
        pointers: &[u32],
        access: Access,
    ) -> Value<'m> {
        for &pointer in pointers {
            self.b.unit.add_attribute(call, Some(pointer), "align", access.align.into());
        }
        self.classify(call, access)
    }

    /// Alias classes are sibling types of type-based alias analysis. Unlike scopes, these need no
    /// list of the other classes on each access.
    fn classify(&self, instruction: Value<'m>, access: Access) -> Value<'m> {
        if let Some(ir::AliasClass(class)) = access.class {
            let unit = self.b.unit;
            let (name, offset) =
                (unit.metadata_text(&format!("class {class}")), unit.metadata_int(64, 0));
            let root = unit.metadata_node(&[unit.metadata_text("heddle")]);
            let ty = unit.metadata_node(&[name, root, offset]);
            unit.attach(instruction, "tbaa", &[ty, ty, offset]);
        }
        instruction
    }

    fn block_of_bytes(&self, inst: &InstData, access: Access) -> Value<'m> {
        let [to, source, bytes] = self.args(inst);
        let args = [to, source, bytes, self.b.unit.int(1).int(access.volatile.into())];
        if let Op::MemSet(_) = inst.op {
            let call = self.b.intrinsic("memset", &[to.ty(), bytes.ty()], &args);
            return self.describe_call(call, &[0], access);
        }
        let call = self.b.intrinsic("memmove", &[to.ty(), source.ty(), bytes.ty()], &args);
        self.describe_call(call, &[0, 1], access)
    }

    fn prefetch(&self, pointer: Value<'m>) {
        let [for_reading, every_cache, data] =
            [0, 3, 1].map(|number| self.b.unit.int(32).int(number));
        self.b.apply("prefetch", &[pointer, for_reading, every_cache, data]);
    }
}

fn ordering(order: Ordering) -> AtomicOrdering {
    match order {
        Ordering::Relaxed => LLVMAtomicOrderingMonotonic,
        Ordering::Acquire => LLVMAtomicOrderingAcquire,
        Ordering::Release => LLVMAtomicOrderingRelease,
        Ordering::AcquireRelease => LLVMAtomicOrderingAcquireRelease,
        Ordering::Sequential => LLVMAtomicOrderingSequentiallyConsistent,
    }
}

/// The part of `order` that applies where nothing is written.
fn load_ordering(order: Ordering) -> AtomicOrdering {
    ordering(match order {
        Ordering::Release => Ordering::Relaxed,
        Ordering::AcquireRelease => Ordering::Acquire,
        _ => order,
    })
}

/// The part of `order` that applies where nothing is read.
fn store_ordering(order: Ordering) -> AtomicOrdering {
    ordering(match order {
        Ordering::Acquire => Ordering::Relaxed,
        Ordering::AcquireRelease => Ordering::Release,
        _ => order,
    })
}

fn atomic_op(op: Atomic) -> Option<AtomicOp> {
    let Atomic::Update(op) = op else { return Some(LLVMAtomicRMWBinOpXchg) };
    Some(match op {
        Binary::Add => LLVMAtomicRMWBinOpAdd,
        Binary::Sub => LLVMAtomicRMWBinOpSub,
        Binary::And => LLVMAtomicRMWBinOpAnd,
        Binary::Or => LLVMAtomicRMWBinOpOr,
        Binary::Xor => LLVMAtomicRMWBinOpXor,
        Binary::SMin => LLVMAtomicRMWBinOpMin,
        Binary::SMax => LLVMAtomicRMWBinOpMax,
        Binary::UMin => LLVMAtomicRMWBinOpUMin,
        Binary::UMax => LLVMAtomicRMWBinOpUMax,
        Binary::USubSat => LLVMAtomicRMWBinOpUSubSat,
        Binary::FAdd => LLVMAtomicRMWBinOpFAdd,
        Binary::FSub => LLVMAtomicRMWBinOpFSub,
        Binary::FMin => LLVMAtomicRMWBinOpFMin,
        Binary::FMax => LLVMAtomicRMWBinOpFMax,
        _ => return None,
    })
}
