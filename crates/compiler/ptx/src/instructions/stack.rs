//! `alloca`. A function that uses it has a private array to take from, and traps when that runs out.

use heddle_ir::{Binary, Compare, Value};

use super::host;
use crate::error::Result;
use crate::function::{self, Register};
use crate::step::Step;
use crate::types::Type;

/// A GPU gives a thread's whole stack an eighth of this, unless it is asked for more.
const CAPACITY: i64 = 8 << 10;
const MAX_ALIGN: u32 = 128;

fn start(s: &mut Step) -> Value {
    let function = &mut *s.b.function;
    let pointer = *s
        .frame
        .stack
        .get_or_insert_with(|| function::allocate(function, CAPACITY as u64, MAX_ALIGN));
    s.integer(pointer)
}

pub fn allocate(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[Type::U64])?;
    let size = s.read(1, ty)?;
    let align = if s.operand_count() > 2 { s.read(2, ty)? } else { s.b.int(ty.ir(), 8) };
    let align =
        s.b.function.as_bits(align).filter(|it| it.is_power_of_two() && *it <= MAX_ALIGN.into());
    let align = align.ok_or_else(|| s.unsupported("this alignment"))?.max(8) as i64;

    let used = s.get(Register::STACK_USED);
    let padded = s.b.binary_with(Binary::Add, used, align - 1);
    let offset = s.b.binary_with(Binary::And, padded, -align);
    let used = s.b.binary(Binary::UAddSat, offset, size);
    let overflows = s.b.compare_with(Compare::UGt, used, CAPACITY);
    s.only_if(overflows, host::trap)?;
    s.set(Register::STACK_USED, used);
    let start = start(s);
    let address = s.b.binary(Binary::Add, start, offset);
    s.write(0, address)
}

pub fn save(s: &mut Step) -> Result<()> {
    s.ty(&[Type::U64])?;
    let (start, used) = (start(s), s.get(Register::STACK_USED));
    let top = s.b.binary(Binary::Add, start, used);
    s.write(0, top)
}

pub fn restore(s: &mut Step) -> Result<()> {
    let ty = s.ty(&[Type::U64])?;
    let (top, start) = (s.read(0, ty)?, start(s));
    let used = s.b.binary(Binary::Sub, top, start);
    s.set(Register::STACK_USED, used);
    Ok(())
}
