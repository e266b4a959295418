//! The state of one call, and the instructions that need nothing else.

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::arithmetic::Arithmetic;
use super::lane::{Byte, Lane, Noise, pack, unpack};
use super::{Machine, Problem};
use crate::{Block, Cast, Function, FunctionId, InstData, Op, Symbol, Type, Value};

/// Where each value of a function stands among a frame's lanes.
pub(super) struct Layout {
    starts: SecondaryMap<Value, u32>,
    /// A frame with its constants in place.
    lanes: Vec<Lane>,
    is_too_wide: bool,
}

impl Layout {
    pub fn new(function: &Function) -> Self {
        // Lane 0 is spare, so that a start of 0 means "no place yet".
        let lanes = vec![Lane::POISON];
        let mut layout = Self { starts: SecondaryMap::new(), lanes, is_too_wide: false };
        let insts = function.all_insts();
        let nested = insts.iter().flat_map(|&inst| function[inst].op.blocks());
        let of_blocks = function.layout.iter().copied().chain(nested).flat_map(|block| {
            function[block].params.iter().copied().chain(function[block].terminator.operands())
        });
        let of_insts = insts
            .iter()
            .flat_map(|&inst| function[inst].args.iter().chain(&function[inst].results));
        for value in of_blocks.chain(of_insts.copied()) {
            if layout.starts[value] == 0 {
                let ty = function.ty(value);
                let lane = function.as_bits(value).map_or(Lane::POISON, Lane::of);
                layout.starts[value] = layout.lanes.len() as u32;
                layout.lanes.extend(std::iter::repeat_n(lane, ty.lanes.into()));
                layout.is_too_wide |= ty.element_bits() > 128;
            }
        }
        layout
    }
}

/// A place in a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cursor {
    pub block: Block,
    pub index: usize,
}

pub(super) struct Frame<'m> {
    pub function: &'m Function,
    pub cursor: Cursor,
    /// The instructions that the cursor's block is nested in, the outermost first.
    pub around: Vec<Cursor>,
    pub slots: Vec<u64>,
    layout: Rc<Layout>,
    lanes: Vec<Lane>,
}

impl<'m> Frame<'m> {
    /// The instruction at the cursor, or `None` at a terminator.
    pub fn inst(&self) -> Option<&'m InstData> {
        let function = self.function;
        function[self.cursor.block].insts.get(self.cursor.index).map(|&inst| &function[inst])
    }

    fn range(&self, value: Value) -> std::ops::Range<usize> {
        let start = self.layout.starts[value] as usize;
        start..start + usize::from(self.function.ty(value).lanes)
    }

    pub fn get(&self, value: Value) -> &[Lane] {
        &self.lanes[self.range(value)]
    }

    pub fn scalar(&self, value: Value) -> Lane {
        self.lanes[self.layout.starts[value] as usize]
    }

    /// Appends the lanes of `values` to `lanes`.
    pub fn collect(&self, values: &[Value], lanes: &mut Vec<Lane>) {
        values.iter().for_each(|&value| lanes.extend_from_slice(self.get(value)));
    }

    pub fn assign(&mut self, values: &[Value], mut lanes: &[Lane]) {
        for &value in values {
            let range = self.range(value);
            let (own, rest) = lanes.split_at(range.len());
            self.lanes[range].copy_from_slice(own);
            lanes = rest;
        }
    }

    pub fn enter(&mut self, block: Block, args: &[Lane]) {
        self.cursor = Cursor { block, index: 0 };
        self.assign(&self.function[block].params, args);
    }

    /// Gives an undefined operand another value for its next use.
    pub fn stir(&mut self, operand: Value, noise: &mut Noise) {
        if self.function.is_undefined(operand) {
            let range = self.range(operand);
            self.lanes[range].fill_with(|| noise.lane(self.function.ty(operand)));
        }
    }
}

impl<'m> Machine<'m> {
    pub(super) fn new_frame(
        &mut self,
        id: FunctionId,
        args: &[Lane],
    ) -> Result<Frame<'m>, Problem> {
        let (function, layout) = (&self.module.functions[id], self.layouts[id.index()].clone());
        if function.is_declaration() {
            return Err(Problem::BadCall);
        } else if layout.is_too_wide {
            return Err(Problem::TooWide);
        }
        let slots = function.slots.values().map(|slot| self.memory.reserve(slot.size, slot.align));
        let mut frame = Frame {
            function,
            cursor: Cursor { block: function.entry(), index: 0 },
            around: Vec::new(),
            slots: slots.collect(),
            lanes: layout.lanes.clone(),
            layout,
        };
        frame.assign(function.params(), args);
        Ok(frame)
    }

    /// Appends the result of a pure instruction, other than a query, to `out`.
    pub(super) fn compute(&mut self, frame: &Frame, inst: &InstData, out: &mut Vec<Lane>) {
        let arg = |index: usize| frame.get(inst.args[index]);
        let to = frame.function.ty(inst.results[0]);
        let from = inst.args.first().map_or(to, |&first| frame.function.ty(first));
        let (math, noise) = (Arithmetic { flags: inst.flags, from, to }, &mut self.noise);
        let pairs = |first: usize| arg(first).iter().copied().zip(arg(first + 1).iter().copied());
        match inst.op {
            Op::Unary(op) => out.extend(arg(0).iter().map(|&a| math.unary(op, a, noise))),
            Op::Binary(op) => out.extend(pairs(0).map(|(a, b)| math.binary(op, a, b, noise))),
            Op::Ternary(op) => {
                let lane = |((a, b), &c)| math.ternary(op, [a, b, c], self.settings.fuses);
                out.extend(pairs(0).zip(arg(2)).map(lane));
            }
            Op::Compare(op) => out.extend(pairs(0).map(|(a, b)| math.compare(op, a, b))),
            Op::Cast(Cast::Bits) => reinterpret(arg(0), from, to, out),
            Op::Cast(op) => out.extend(arg(0).iter().map(|&a| math.cast(op, a))),
            Op::Select => {
                let conditions = arg(0).iter().cycle();
                out.extend(pairs(1).zip(conditions).map(|((a, b), &it)| math.select(it, a, b)));
            }
            Op::PtrAdd => {
                let spans = |a, b| self.memory.spans(a, b);
                out.extend(pairs(0).map(|(base, bytes)| math.ptr_add(base, bytes, spans)));
            }
            Op::Splat => out.resize(to.lanes.into(), arg(0)[0]),
            Op::Build => frame.collect(&inst.args, out),
            Op::Extract => {
                let lane = lane_index(arg(1)[0], from).map(|index| arg(0)[index]);
                out.push(lane.unwrap_or_else(|| noise.lane(to)).poisoned_if(arg(1)[0].is_poison));
            }
            Op::Insert => match lane_index(arg(2)[0], to) {
                Some(index) => {
                    out.extend(arg(0));
                    out[index] = arg(1)[0];
                }
                None => out.resize_with(to.lanes.into(), || {
                    noise.lane(to).poisoned_if(arg(2)[0].is_poison)
                }),
            },
            Op::Shuffle(ref picks) => {
                let lanes = usize::from(from.lanes);
                let picks = picks.iter().map(|&pick| usize::from(pick));
                out.extend(picks.map(|pick| arg(pick / lanes)[pick % lanes]));
            }
            Op::Reduce(op) => {
                out.extend(arg(0).iter().copied().reduce(|a, b| math.binary(op, a, b, noise)));
            }
            Op::SlotAddress(slot) => out.push(Lane::of(frame.slots[slot.index()])),
            Op::GlobalAddress(id) => out.push(Lane::of(self.address(Symbol::Global(id)))),
            Op::FunctionAddress(id) => out.push(Lane::of(self.address(Symbol::Function(id)))),
            _ => unreachable!("{:?} is not pure", inst.op),
        }
    }
}

fn lane_index(index: Lane, vector: Type) -> Option<usize> {
    (!index.is_poison && index.bits < vector.lanes.into()).then_some(index.bits as usize)
}

fn reinterpret(lanes: &[Lane], from: Type, to: Type, out: &mut Vec<Lane>) {
    let mut bytes = vec![Byte::default(); from.bytes() as usize];
    pack(lanes, from.element_bits(), &mut bytes);
    unpack(&bytes, to, out);
}
