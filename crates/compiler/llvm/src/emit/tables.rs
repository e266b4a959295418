//! Gathers from a small table of bytes, as shuffles of the whole table.

use heddle_ir::Access;

use super::Form;
use super::addresses::Addresses;
use super::function::Emitter;
use super::masked::Transfer;
use crate::handle::{IntPredicate::*, Opcode::*, Value};
use crate::machine;

/// The entries that one shuffle picks from.
const ROW: u32 = 16;

#[derive(Clone, Copy)]
pub struct Table<'m> {
    start: Value<'m>,
    /// A byte for each lane.
    indices: Value<'m>,
    /// A power of two.
    rows: u32,
}

impl<'m> Table<'m> {
    pub fn of(Transfer { addresses, ty, stored, access, .. }: Transfer<'m>) -> Option<Self> {
        let Addresses::Indexed { base: start, indices, scale: 1 } = addresses else { return None };
        let indices = (indices.opcode() == Some(LLVMZExt)).then(|| indices.operand(0))?;
        let is_byte_lookup = stored.is_none()
            && access.is_plain()
            && ty == indices.ty()
            && ty.element_bits() == Some(8)
            && ty.lanes() >= ROW
            && ty.lanes().is_power_of_two();
        let mask = (indices.opcode() == Some(LLVMAnd)).then(|| indices.operand(1));
        let is_below = |size: &u32| mask == Some(ty.int((size - 1).into()));
        let size = [16, 32, 64, 128].into_iter().find(is_below).unwrap_or(256);
        is_byte_lookup.then_some(Self { start, indices, rows: size / ROW })
    }
}

impl<'m> Emitter<'_, '_, 'm> {
    pub(super) fn look_up(
        &mut self,
        table: Table<'m>,
        transfer: Transfer<'m>,
    ) -> Option<Value<'m>> {
        let is_readable = self.is_readable(table.start, table.rows * ROW, transfer.mask);
        self.quickly_or_by_lanes(is_readable, transfer, |this| {
            Some(this.shuffle_table(table, transfer.access))
        })
    }

    fn shuffle_table(
        &self,
        Table { start, indices, rows }: Table<'m>,
        access: Access,
    ) -> Value<'m> {
        let Form::Native(target) = self.form else { unreachable!("portable code has no gathers") };
        let (b, byte, lanes) = (&self.b, self.b.unit.int(8), indices.ty().lanes());
        let (shuffle, width) = machine::byte_shuffle(target, lanes);
        let row = |row: u32| {
            let address = b.index(byte, start, self.lane_index(row * ROW));
            let row = b.freeze(self.load(byte.with_lanes(ROW), address, access));
            b.shuffle(row, row, (0..width).map(|lane| lane % ROW))
        };
        let (rows, indices): (Vec<_>, _) = ((0..rows).map(row).collect(), b.freeze(indices));
        b.by_registers(indices, width, |indices| {
            let (ty, mut bit) = (indices.ty(), i64::from(ROW));
            let columns = b.binary(LLVMAnd, indices, ty.int(bit - 1));
            let mut picks: Vec<_> =
                rows.iter().map(|&row| b.intrinsic(shuffle, &[], &[row, columns])).collect();
            while picks.len() > 1 {
                let is_odd =
                    b.compare(LLVMIntNE, b.binary(LLVMAnd, indices, ty.int(bit)), ty.zero());
                picks = picks.chunks(2).map(|pair| b.select(is_odd, pair[1], pair[0])).collect();
                bit *= 2;
            }
            picks[0]
        })
    }
}
