//! Moves the lanes of a vector to or from memory one at a time, in rising order.
//!
//! LLVM would give every lane a branch and a block of its own, which is slow to compile and
//! crowds the hot code around it. Here one small loop visits the bits that are set in the mask.

use heddle_ir::Access;

use super::addresses::Addresses;
use super::function::Emitter;
use super::masked::Transfer;
use crate::handle::{IntPredicate::LLVMIntNE, Opcode::*, Type, TypeKind, Value};

/// What a buffer of lanes holds. One loop needs a buffer for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Addresses,
    Data,
}

/// Lets whole registers move in and out of a buffer without realigning the stack.
const BUFFER_ALIGN: u32 = 16;

/// A vector on the stack. Lanes of odd widths are widened there, so that each has an address.
#[derive(Clone, Copy)]
struct Buffer<'m> {
    start: Value<'m>,
    /// The type of the vector before widening.
    ty: Type<'m>,
    widened: Type<'m>,
}

impl<'m> Emitter<'_, '_, 'm> {
    /// Straight-line code for a mask that is known to be full.
    pub(super) fn every_lane_in_line(&self, transfer: Transfer<'m>) -> Option<Value<'m>> {
        let loaded = (0..transfer.ty.lanes()).filter_map(|lane| {
            let key =
                keys(transfer).map_or_else(|| self.lane_index(lane), |keys| self.lane(keys, lane));
            self.move_lane(transfer, key, transfer.stored.map(|vector| self.lane(vector, lane)))
        });
        let loaded: Vec<_> = loaded.collect();
        transfer.stored.is_none().then(|| self.build(loaded))
    }

    pub(super) fn loop_over_lanes(&mut self, transfer: Transfer<'m>) -> Option<Value<'m>> {
        let keys = keys(transfer).map(|keys| self.spill(keys, Role::Addresses));
        let data = self.spill(transfer.stored.unwrap_or(transfer.ty.zero()), Role::Data);
        self.for_each_set_bit(self.mask_bits(transfer.mask), |lane| {
            let key = keys.map_or(lane, |keys| self.read_lane(keys, lane));
            let stored = transfer.stored.map(|_| self.read_lane(data, lane));
            if let Some(loaded) = self.move_lane(transfer, key, stored) {
                let slot = self.b.index(data.widened.element(), data.start, lane);
                self.b.store(slot, self.convert(loaded, data.widened.element()));
            }
        });
        transfer.stored.is_none().then(|| {
            let widened = self.load(data.widened, data.start, Access::aligned(BUFFER_ALIGN));
            self.convert(widened, data.ty)
        })
    }

    /// Loads or stores the lane that `key` stands for: its pointer, its index or its number.
    fn move_lane(
        &self,
        transfer: Transfer<'m>,
        key: Value<'m>,
        stored: Option<Value<'m>>,
    ) -> Option<Value<'m>> {
        let (element, mut access) = (transfer.ty.element(), transfer.access);
        let pointer = match transfer.addresses {
            Addresses::Pointers(_) => key,
            Addresses::Indexed { base, scale, .. } => self.indexed_address(base, key, scale),
            Addresses::Consecutive(start) => {
                let bytes = element.element_bits().expect("a scalar").div_ceil(8);
                access.align = 1 << (access.align | bytes).trailing_zeros();
                self.indexed_address(start, key, bytes.into())
            }
        };
        let Some(value) = stored else { return Some(self.load(element, pointer, access)) };
        self.store(pointer, value, access);
        None
    }

    fn for_each_set_bit(&self, bits: Value<'m>, visit: impl FnOnce(Value<'m>)) {
        let width = bits.ty().element_bits().expect("an integer").next_power_of_two().max(32);
        let bits = self.b.resize(LLVMZExt, bits, width);
        let ty = bits.ty();
        let (start, body, exit) = (self.b.block(), self.b.add_block(), self.b.add_block());
        let branch_on =
            |bits| self.b.branch(self.b.compare(LLVMIntNE, bits, ty.zero()), body, exit);
        branch_on(bits);

        self.b.follow_with(body);
        let left = self.b.phi(ty);
        let is_never_zero = self.b.unit.int(1).int(1);
        visit(self.b.resize(LLVMZExt, self.b.apply("cttz", &[left, is_never_zero]), 64));
        let rest = self.b.binary(LLVMAnd, left, self.b.binary(LLVMSub, left, ty.int(1)));
        left.add_incoming(bits, start);
        left.add_incoming(rest, body);
        branch_on(rest);
        self.b.follow_with(exit);
    }

    fn spill(&mut self, vector: Value<'m>, role: Role) -> Buffer<'m> {
        let ty = vector.ty();
        let widened = match (ty.element().kind(), ty.element_bits()) {
            (TypeKind::LLVMIntegerTypeKind, Some(bits)) => {
                ty.with_int_bits(bits.next_power_of_two().max(8))
            }
            _ => ty,
        };
        let buffer = self.lane_buffers.entry((widened, role));
        let start = *buffer.or_insert_with(|| self.b.variable(widened, BUFFER_ALIGN));
        self.store(start, self.convert(vector, widened), Access::aligned(BUFFER_ALIGN));
        Buffer { start, ty, widened }
    }

    fn read_lane(&self, buffer: Buffer<'m>, lane: Value<'m>) -> Value<'m> {
        let element = buffer.widened.element();
        let widened = self.b.load(element, self.b.index(element, buffer.start, lane));
        self.convert(widened, buffer.ty.element())
    }

    /// To or from the widened form of a buffer.
    fn convert(&self, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        match to.element_bits() {
            Some(bits) if value.ty() != to => self.b.resize(LLVMZExt, value, bits),
            _ => value,
        }
    }
}

/// The vector that tells the addresses of lanes apart, unless their numbers do.
fn keys(transfer: Transfer<'_>) -> Option<Value<'_>> {
    match transfer.addresses {
        Addresses::Consecutive(_) => None,
        Addresses::Indexed { indices: keys, .. } | Addresses::Pointers(keys) => Some(keys),
    }
}
