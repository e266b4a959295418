//! Recognizes a load from a table of bytes that is small enough for registers to look up.

use heddle_ir::{Binary, Cast, Function, InstData, Op, Space, Type, Value};

use super::address::Address;
use super::stride::{Shape, Shapes};

/// Fewer lanes do not fill the shuffles.
const MIN_WIDTH: u32 = 16;
const MAX_DEPTH: u32 = 6;

pub struct Lookup {
    /// Where the table starts. All its terms are uniform.
    pub table: Address,
    pub index: Value,
    /// A power of two from 16 to 256, above every index.
    pub size: u32,
}

impl Lookup {
    pub fn of(function: &Function, inst: &InstData, shapes: &Shapes, width: u32) -> Option<Self> {
        let (Op::Load(_), &[pointer]) = (&inst.op, &inst.args[..]) else { return None };
        if width < MIN_WIDTH
            || function.ty(inst.results[0]) != Type::I8
            || function.ty(pointer).space() == Some(Space::Private)
            || shapes.of(pointer) != Shape::Irregular
        {
            return None;
        }
        let mut table = Address::of(function, pointer, false);
        let terms = &mut table.base.terms;
        let index = terms.remove(terms.iter().position(|it| !shapes.is_uniform(it.value))?);
        let bits = significant_bits(function, index.value, MAX_DEPTH);
        let may_be_negative =
            index.extension == Some(Cast::SExt) && bits == function.ty(index.value).bits();
        let is_lookup = bits <= 8
            && !may_be_negative
            && index.factor == 1
            && shapes.is_uniform(table.base.root)
            && terms.iter().all(|it| shapes.is_uniform(it.value));
        is_lookup.then(|| Self { table, index: index.value, size: 1 << bits.max(4) })
    }
}

/// The bits of an integer above these are zero.
fn significant_bits(function: &Function, value: Value, depth: u32) -> u32 {
    let all = function.ty(value).bits();
    if let Some(constant) = function.as_bits(value) {
        return constant.checked_ilog2().map_or(0, |highest| highest + 1);
    }
    let Some(inst) = function.producer(value).filter(|_| depth > 0) else { return all };
    let of = |index: usize| significant_bits(function, inst.args[index], depth - 1);
    all.min(match inst.op {
        Op::Cast(Cast::ZExt | Cast::Trunc) => of(0),
        Op::Binary(Binary::And | Binary::UMin) => of(0).min(of(1)),
        Op::Binary(Binary::Or | Binary::Xor) => of(0).max(of(1)),
        Op::Binary(Binary::LShr) => {
            let amount = function.as_bits(inst.args[1]).filter(|&it| it < all.into()).unwrap_or(0);
            of(0).saturating_sub(amount as u32)
        }
        _ => all,
    })
}
