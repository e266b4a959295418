//! Barriers that are objects in shared memory.
//!
//! The object's word holds, from its low end: the arrivals that this phase still needs, those that
//! each phase needs, and the number of the phase. An arrival's state is the word from before it.

use heddle_ir::{self as ir, Binary, Cast, Compare, Ordering, Value};

use super::atomic::Cell;
use crate::error::Result;
use crate::step::{Lowering, Step};
use crate::types::Type;

const COUNT_BITS: i64 = 24;
const COUNT_MASK: i64 = (1 << COUNT_BITS) - 1;
const PHASE_SHIFT: i64 = 2 * COUNT_BITS;

pub fn mbarrier(s: &mut Step) -> Result<()> {
    let lowering = s.required::<Lowering>(&[
        ("init", initialize),
        ("inval", |s| object(s, 0).map(drop)),
        ("arrive", |s| arrive(s, false)),
        ("arrive_drop", |s| arrive(s, true)),
        ("test_wait", test),
        ("try_wait", test),
        ("pending_count", pending_count),
    ])?;
    s.ty(&[Type::B64])?;
    lowering(s)
}

fn object(s: &mut Step, index: usize) -> Result<Cell> {
    s.choice(&[("release", ()), ("acquire", ()), ("relaxed", ())]);
    s.is_block_scope();
    let space = s.space();
    Ok(Cell {
        pointer: s.pointer(index, space)?,
        ty: ir::Type::I64,
        ordering: Ordering::AcquireRelease,
    })
}

fn count(s: &mut Step, index: usize) -> Result<Value> {
    let count = s.read(index, Type::U32)?;
    Ok(s.b.cast(Cast::ZExt, count, ir::Type::I64))
}

fn initialize(s: &mut Step) -> Result<()> {
    let (object, count) = (object(s, 0)?, count(s, 1)?);
    let word = s.b.binary_with(Binary::Mul, count, (1 << COUNT_BITS) + 1);
    object.store(s, word);
    Ok(())
}

fn arrive(s: &mut Step, drops_out: bool) -> Result<()> {
    s.flag("noComplete");
    let object = object(s, 1)?;
    let count = if s.operand_count() > 2 { count(s, 2)? } else { s.b.int(ir::Type::I64, 1) };
    let taken = s.b.binary_with(Binary::Mul, count, (i64::from(drops_out) << COUNT_BITS) + 1);
    let state = take(s, object, taken);
    s.write(0, state)
}

/// Subtracts from the counts, and starts the next phase if none is then pending.
fn take(s: &mut Step, object: Cell, taken: Value) -> Value {
    object.change(s, |s, old| {
        let b = &mut s.b;
        let word = b.binary(Binary::Sub, old, taken);
        let high = b.binary_with(Binary::LShr, word, COUNT_BITS);
        let [pending, expected] = [word, high].map(|it| b.binary_with(Binary::And, it, COUNT_MASK));
        let refilled = b.binary(Binary::Add, word, expected);
        let next_phase = b.binary_with(Binary::Add, refilled, 1 << PHASE_SHIFT);
        let is_complete = b.compare_with(Compare::Eq, pending, 0);
        b.select(is_complete, next_phase, word)
    })
}

/// `cp.async.mbarrier.arrive`. Without `.noinc`, it first asks for the arrival that it makes.
pub fn arrive_after_copies(s: &mut Step) -> Result<()> {
    s.required(&[("arrive", ())])?;
    s.ty(&[Type::B64])?;
    let (object, one) = (object(s, 0)?, s.b.int(ir::Type::I64, 1));
    if s.flag("noinc") {
        take(s, object, one);
    }
    Ok(())
}

fn test(s: &mut Step) -> Result<()> {
    let object = object(s, 1)?;
    let awaited = if s.flag("parity") {
        let parity = count(s, 2)?;
        s.b.binary_with(Binary::Shl, parity, PHASE_SHIFT)
    } else {
        s.read(2, Type::B64)?
    };
    if s.operand_count() > 3 {
        s.read(3, Type::U32)?;
    }
    let word = object.load(s, Ordering::Acquire);
    let changes = s.b.binary(Binary::Xor, word, awaited);
    let parity = s.b.binary_with(Binary::And, changes, 1 << PHASE_SHIFT);
    let is_over = s.b.compare_with(Compare::Ne, parity, 0);
    s.write(0, is_over)
}

fn pending_count(s: &mut Step) -> Result<()> {
    let state = s.read(1, Type::B64)?;
    let pending = s.b.binary_with(Binary::And, state, COUNT_MASK);
    let pending = s.b.cast(Cast::Trunc, pending, ir::Type::I32);
    s.write(0, pending)
}
