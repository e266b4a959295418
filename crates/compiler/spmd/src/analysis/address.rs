//! An address as a pointer plus a sum of multiples, so that two addresses can be compared.

use heddle_ir::{Binary, Cast, Flags, Function, Op, Value};
use smallvec::SmallVec;

/// Bounds the work for one address, since sums can share their operands.
const MAX_STEPS: u32 = 48;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Base {
    pub root: Value,
    /// Sorted by value.
    pub terms: SmallVec<[Term; 4]>,
}

/// `factor * value`, with the value first extended to 64 bits if it is narrower.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Term {
    pub value: Value,
    pub extension: Option<Cast>,
    pub factor: i64,
}

pub struct Address {
    pub base: Base,
    pub offset: i64,
}

impl Address {
    /// With `ignore_wraps`, the result may be off by multiples of 2³². That is harmless when it is
    /// compared with another address that the work-item uses in the same small object.
    pub fn of(function: &Function, pointer: Value, ignore_wraps: bool) -> Self {
        let (root, offsets) = root_and_offsets(function, pointer);
        let address = Self { base: Base { root, terms: SmallVec::new() }, offset: 0 };
        let mut sum = Sum { function, ignore_wraps, steps: 0, address };
        for value in offsets {
            sum.add(Term { value, extension: None, factor: 1 });
        }
        sum.address.base.terms.sort_by_key(|term| term.value);
        sum.address
    }
}

/// The pointer that a chain of `PtrAdd` starts from, and the offsets that the chain adds.
pub fn root_and_offsets(function: &Function, mut pointer: Value) -> (Value, Vec<Value>) {
    let mut offsets = Vec::new();
    while let Some(inst) = function.producer(pointer).filter(|inst| inst.op == Op::PtrAdd) {
        offsets.push(inst.args[1]);
        pointer = inst.args[0];
    }
    offsets.reverse();
    (pointer, offsets)
}

/// Whether arithmetic with these `flags` gives the same before and after `extension`.
pub fn commutes_with(extension: Option<Cast>, flags: Flags) -> bool {
    match extension {
        None => true,
        Some(Cast::SExt) => flags.contains(Flags::NO_SIGNED_WRAP),
        Some(_) => flags.contains(Flags::NO_UNSIGNED_WRAP),
    }
}

struct Sum<'a> {
    function: &'a Function,
    ignore_wraps: bool,
    steps: u32,
    address: Address,
}

impl Sum<'_> {
    fn add(&mut self, term: Term) {
        self.steps += 1;
        if let Some(constant) = self.constant(term.value, term.extension) {
            let amount = constant.wrapping_mul(term.factor);
            self.address.offset = self.address.offset.wrapping_add(amount);
        } else if self.steps > MAX_STEPS || self.expand(term).is_none() {
            self.address.base.terms.push(term);
        }
    }

    fn constant(&self, value: Value, extension: Option<Cast>) -> Option<i64> {
        match extension {
            Some(Cast::ZExt) if !self.may_ignore_wrap(value) => {
                self.function.as_bits(value).map(|bits| bits as i64)
            }
            _ => self.function.as_signed(value),
        }
    }

    fn may_ignore_wrap(&self, value: Value) -> bool {
        self.ignore_wraps && self.function.ty(value).bits() == 32
    }

    /// Adds the parts of `term`, if it has any.
    fn expand(&mut self, term: Term) -> Option<()> {
        let inst = self.function.producer(term.value)?;
        let distributes =
            commutes_with(term.extension, inst.flags) || self.may_ignore_wrap(term.value);
        let part = |index: usize, factor: i64| Term {
            value: inst.args[index],
            factor: term.factor.wrapping_mul(factor),
            ..term
        };
        match inst.op {
            Op::Cast(cast @ (Cast::SExt | Cast::ZExt)) if term.extension.is_none() => {
                self.add(Term { extension: Some(cast), ..part(0, 1) });
            }
            Op::Binary(op @ (Binary::Add | Binary::Sub)) if distributes => {
                self.add(part(0, 1));
                self.add(part(1, if op == Binary::Add { 1 } else { -1 }));
            }
            Op::Binary(Binary::Mul) if distributes => {
                self.add(part(0, self.constant(inst.args[1], term.extension)?));
            }
            Op::Binary(Binary::Shl) if distributes => {
                let amount = self.function.as_bits(inst.args[1]).filter(|&bits| bits < 31)?;
                self.add(part(0, 1 << amount));
            }
            _ => return None,
        }
        Some(())
    }
}
