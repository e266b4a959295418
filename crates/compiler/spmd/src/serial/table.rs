//! What the scheduler knows of each work-item: a table in scratch memory, with a row for each.

use heddle_ir::{Access, Binary, Builder, Type, Value};

use crate::Job;
use crate::frame::Layout;

const WORD: Access = Access::aligned(8);

/// Each holds an `i64`.
#[derive(Clone, Copy)]
pub enum Column {
    /// What the work-item returned when it last ran.
    State,
    /// Not zero if it is to run in the next pass.
    IsReady,
    /// The members that it has named at a collective, and zero at any other pause.
    Members,
    /// The bits of its operand at a collective.
    Offered,
    /// `Offered` as it was before this pass, in which others may run on to their next collective.
    Settled,
    /// A bit for each lane that takes part in its collective.
    Partners,
    /// In a sub-group's first row: for how many passes spinning lanes have held up the others.
    Stalls,
}

pub struct Table {
    offset: u64,
    rows: u64,
    /// The size of a sub-group. The table ends with a whole one.
    pub lanes: u32,
}

impl Table {
    pub fn new(job: &Job, fixed: &mut Layout) -> Self {
        let lanes = job.description.sub_group_size();
        let rows = job.variant.most_group_items().next_multiple_of(lanes.into());
        Self { offset: fixed.reserve(8 * rows * (Column::Stalls as u64 + 1), 8), rows, lanes }
    }

    pub fn at(&self, scratch: Value) -> Rows<'_> {
        Rows { table: self, scratch }
    }
}

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub table: &'a Table,
    scratch: Value,
}

impl Rows<'_> {
    pub fn load(self, b: &mut Builder, column: Column, row: Value) -> Value {
        let address = self.address(b, column, row);
        b.load(Type::I64, address, WORD)
    }

    pub fn load_sub_group(self, b: &mut Builder, column: Column, first: Value) -> Value {
        let address = self.address(b, column, first);
        b.load(Type::I64.with_lanes(self.table.lanes), address, WORD)
    }

    /// A vector fills as many rows as it has lanes.
    pub fn store(self, b: &mut Builder, column: Column, row: Value, value: Value) {
        let address = self.address(b, column, row);
        b.store(address, value, WORD);
    }

    fn address(self, b: &mut Builder, column: Column, row: Value) -> Value {
        let start = self.table.offset + 8 * self.table.rows * column as u64;
        let (start, offset) =
            (b.ptr_offset(self.scratch, start as i64), b.binary_with(Binary::Mul, row, 8));
        b.ptr_add(start, offset)
    }
}
