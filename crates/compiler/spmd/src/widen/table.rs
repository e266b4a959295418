//! Loads from small tables of bytes, in the form that code generation turns into shuffles.

use heddle_ir::{Access, Binary, Cast, Op, Type, Value};

use super::Widener;
use crate::analysis::address::Address;
use crate::analysis::table::Lookup;

impl Widener<'_, '_> {
    pub(super) fn look_up(
        &mut self,
        Lookup { table, index, size }: Lookup,
        access: Access,
    ) -> Value {
        let (start, width) = (self.uniform_address(&table), self.setting.width);
        let (indices, lanes) = (self.vector(index), self.active());
        let b = &mut self.b;
        let mut indices = b.resize(Cast::ZExt, indices, Type::I8.with_lanes(width));
        if size < 256 {
            indices = b.binary_with(Binary::And, indices, (size - 1).into());
        }
        let offsets = b.cast(Cast::ZExt, indices, Type::I64.with_lanes(width));
        let starts = b.splat(start, width);
        let pointers = b.ptr_add(starts, offsets);
        // The table may start anywhere, however aligned the entries that are used.
        b.value(
            Op::Gather(Access { align: 1, ..access }),
            &[pointers, lanes],
            Type::I8.with_lanes(width),
        )
    }

    fn uniform_address(&mut self, Address { base, offset }: &Address) -> Value {
        let b = &mut self.b;
        let start = b.ptr_offset(self.scalars.get(base.root), *offset);
        base.terms.iter().fold(start, |address, term| {
            let extension = term.extension.unwrap_or(Cast::SExt);
            let value = b.resize(extension, self.scalars.get(term.value), Type::I64);
            let bytes = b.binary_with(Binary::Mul, value, term.factor);
            b.ptr_add(address, bytes)
        })
    }
}
