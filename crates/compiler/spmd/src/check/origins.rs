//! Computes, beside each pointer, the [`Origin`] that it was derived from.
//!
//! An access is judged by its origin, so one that overruns its object into another is still caught.
//! A pointer that comes from memory or from a call is its own origin.

use heddle_abi::Origin;
use heddle_ir::{Binary, Block, Builder, Cast, Function, Inst, Op, Type, Unary, Value};
use rustc_hash::FxHashMap;

/// The numbers that the first of a function's parameters, globals and slots have as objects.
#[derive(Clone, Copy)]
pub struct FirstObjects {
    /// Only the kernel's are objects.
    pub parameter: Option<usize>,
    pub global: usize,
    pub slot: usize,
}

pub struct Origins {
    first: FirstObjects,
    /// For pointers, and for integers that are made from one.
    known: FxHashMap<Value, Value>,
    /// The places of a block's pointers among its parameters. Their origins follow in that order.
    passed: FxHashMap<Block, Vec<usize>>,
}

fn is_pointer(ty: Type) -> bool {
    ty.space().is_some() && !ty.is_vector()
}

impl Origins {
    /// `blocks` starts with the entry.
    pub fn new(function: &mut Function, blocks: &[Block], first: FirstObjects) -> Self {
        let mut this = Self { first, known: FxHashMap::default(), passed: FxHashMap::default() };
        // Edges from the others would lack the new arguments.
        function.layout = blocks.to_vec();
        for &block in &blocks[1..] {
            for (place, param) in function[block].params.clone().into_iter().enumerate() {
                if is_pointer(function.ty(param)) {
                    this.known.insert(param, function.add_param(block, Type::I64));
                    this.passed.entry(block).or_default().push(place);
                }
            }
        }
        this
    }

    pub fn of(&self, b: &mut Builder, pointer: Value) -> Value {
        self.known.get(&pointer).copied().unwrap_or_else(|| origin(b, pointer, None))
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
            _ if b.ty(result) == Type::I64 => match data.op {
                Op::Cast(Cast::PtrToInt) => Some(self.of(b, data.args[0])),
                // The distance between two pointers has no origin.
                Op::Binary(Binary::Sub) => known(0).filter(|_| known(1).is_none()),
                Op::Binary(Binary::Add | Binary::And) => known(0).xor(known(1)),
                _ => None,
            },
            _ if !is_pointer(b.ty(result)) => None,
            Op::PtrAdd | Op::Cast(Cast::Space) | Op::Unary(Unary::Freeze) => {
                Some(self.of(b, data.args[0]))
            }
            Op::Cast(Cast::IntToPtr) => known(0),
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

fn origin(b: &mut Builder, pointer: Value, object: Option<usize>) -> Value {
    let tag = object.and_then(|object| u16::try_from(object + 1).ok()).unwrap_or(0);
    let address = b.cast(Cast::PtrToInt, pointer, Type::I64);
    let address = b.binary_with(Binary::And, address, (1 << Origin::ADDRESS_BITS) - 1);
    b.binary_with(Binary::Or, address, i64::from(tag) << Origin::ADDRESS_BITS)
}
