//! Computes, beside each pointer, the [`Origin`] that it was derived from.
//!
//! An access is judged by its origin, so one that overruns its object into another is still caught.
//! A pointer that comes from shared memory or from a call is its own origin. An integer has the origin
//! of the pointer that it was made from, or else 0.

use std::mem::offset_of;

use heddle_abi::{Launch, Origin};
use heddle_ir::{Binary, Block, Builder, Cast, Compare, Function, Inst, Op, Type, Unary, Value};
use rustc_hash::FxHashMap;

use super::offset_in_launch;

const ADDRESS_MASK: i64 = (1 << Origin::ADDRESS_BITS) - 1;

/// The numbers that the first of a function's parameters, globals and slots have as objects.
#[derive(Clone, Copy)]
pub struct FirstObjects {
    /// Only the kernel's are objects.
    pub parameter: Option<usize>,
    pub program_variable: usize,
    pub global: usize,
    pub slot: usize,
}

pub struct Origins {
    first: FirstObjects,
    /// In PTX, integers are the only way to compute addresses. Elsewhere they may lead anywhere.
    integers_keep_objects: bool,
    /// For pointers, and for integers that are made from one.
    known: FxHashMap<Value, Value>,
    /// The places of a block's words among its parameters. Their origins follow in that order.
    passed: FxHashMap<Block, Vec<usize>>,
}

fn is_pointer(ty: Type) -> bool {
    ty.space().is_some() && !ty.is_vector()
}

/// Whether it can hold an address.
pub fn is_word(ty: Type) -> bool {
    is_pointer(ty) || ty == Type::I64
}

impl Origins {
    /// `blocks` starts with the entry.
    pub fn new(
        function: &mut Function,
        blocks: &[Block],
        first: FirstObjects,
        integers_keep_objects: bool,
    ) -> Self {
        let (known, passed) = Default::default();
        let mut this = Self { first, integers_keep_objects, known, passed };
        // Edges from the others would lack the new arguments.
        function.layout = blocks.to_vec();
        for &block in &blocks[1..] {
            for (place, param) in function[block].params.clone().into_iter().enumerate() {
                if is_word(function.ty(param)) {
                    this.known.insert(param, function.add_param(block, Type::I64));
                    this.passed.entry(block).or_default().push(place);
                }
            }
        }
        this
    }

    pub fn of(&self, b: &mut Builder, word: Value) -> Value {
        self.known.get(&word).copied().unwrap_or_else(|| own_origin(b, word))
    }

    /// Gives a loaded word the origin that it was stored with, unless `kept` is 0.
    pub fn recall(&mut self, b: &mut Builder, word: Value, kept: Value) {
        self.known.insert(word, or_own_origin(b, kept, word));
    }

    pub fn enter(&mut self, b: &mut Builder) {
        let Some(first) = self.first.parameter.filter(|_| b.block == b.function.entry()) else {
            return;
        };
        for (object, param) in (first..).zip(b.function.params().to_vec()) {
            if is_pointer(b.ty(param)) {
                self.known.insert(param, origin(b, param, Some(object)));
            }
        }
    }

    /// Comes right after `inst`.
    pub fn follow(&mut self, b: &mut Builder, inst: Inst) {
        let data = b.function[inst].clone();
        let &[result] = &data.results[..] else { return };
        let known = |index: usize| self.known.get(&data.args[index]).copied();
        let origin = match data.op {
            _ if !is_word(b.ty(result)) => None,
            Op::PtrAdd if is_block_of_variables(b.function, data.args[0]) => {
                Some(origin(b, result, Some(self.first.program_variable)))
            }
            Op::PtrAdd | Op::Cast(Cast::Space | Cast::PtrToInt) | Op::Unary(Unary::Freeze) => {
                Some(self.of(b, data.args[0]))
            }
            Op::Cast(Cast::IntToPtr) => known(0).map(|known| {
                let kept = if self.integers_keep_objects { -1 } else { ADDRESS_MASK };
                let known = b.binary_with(Binary::And, known, kept);
                or_own_origin(b, known, result)
            }),
            // A mask either aligns an address, or takes its low bits.
            Op::Binary(Binary::And) => {
                known(0).filter(|_| b.function.as_signed(data.args[1]).is_some_and(|mask| mask < 0))
            }
            // The distance between two pointers has no origin, and neither has their sum.
            Op::Binary(Binary::Sub) => known(0).map(|first| unless(b, first, known(1))),
            Op::Binary(Binary::Add) => match (known(0), known(1)) {
                (Some(first), Some(second)) => {
                    let (first, second) =
                        (unless(b, first, Some(second)), unless(b, second, Some(first)));
                    Some(b.binary(Binary::Or, first, second))
                }
                (first, second) => first.or(second),
            },
            Op::Select => {
                let [then, otherwise] = [1, 2].map(|index| self.of(b, data.args[index]));
                Some(b.select(data.args[0], then, otherwise))
            }
            Op::SlotAddress(slot) => {
                Some(origin(b, result, Some(self.first.slot + slot.as_u32() as usize)))
            }
            Op::GlobalAddress(id) => {
                Some(origin(b, result, Some(self.first.global + id.as_u32() as usize)))
            }
            _ => None,
        };
        self.known.extend(origin.map(|origin| (result, origin)));
    }

    /// Passes origins on to the block's successors.
    pub fn leave(&self, b: &mut Builder) {
        let mut terminator = b.function[b.block].terminator.clone();
        for edge in terminator.edges_mut() {
            for &place in self.passed.get(&edge.to).into_iter().flatten() {
                edge.args.push(self.of(b, edge.args[place]));
            }
        }
        b.terminate(terminator);
    }
}

fn is_block_of_variables(function: &Function, pointer: Value) -> bool {
    let load = function.producer(pointer).filter(|data| matches!(data.op, Op::Load(_)));
    load.and_then(|load| offset_in_launch(function, load.args[0]))
        == Some(offset_of!(Launch, variables) as i64)
}

/// `origin`, or 0 where there is an `other`.
fn unless(b: &mut Builder, origin: Value, other: Option<Value>) -> Value {
    let Some(other) = other else { return origin };
    let (is_alone, none) = (b.compare_with(Compare::Eq, other, 0), b.int(Type::I64, 0));
    b.select(is_alone, origin, none)
}

fn own_origin(b: &mut Builder, word: Value) -> Value {
    if is_pointer(b.ty(word)) { origin(b, word, None) } else { b.int(Type::I64, 0) }
}

fn or_own_origin(b: &mut Builder, known: Value, word: Value) -> Value {
    let (is_none, own) = (b.compare_with(Compare::Eq, known, 0), own_origin(b, word));
    b.select(is_none, own, known)
}

fn origin(b: &mut Builder, pointer: Value, object: Option<usize>) -> Value {
    let tag = object.and_then(|object| u16::try_from(object + 1).ok()).unwrap_or(0);
    let address = b.cast(Cast::PtrToInt, pointer, Type::I64);
    let address = b.binary_with(Binary::And, address, ADDRESS_MASK);
    b.binary_with(Binary::Or, address, i64::from(tag) << Origin::ADDRESS_BITS)
}
