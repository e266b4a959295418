//! A function's arenas. Passes unlink what they replace; only what `layout` reaches counts.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Flags, Hint, Op, Type, integer};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A private variable, which lives as long as the call.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub returns: Vec<Type>,
    /// The blocks of the graph. The first has the function's parameters and no predecessor.
    pub layout: Vec<Block>,
    pub slots: PrimaryMap<Slot, SlotData>,
    blocks: PrimaryMap<Block, BlockData>,
    insts: PrimaryMap<Inst, InstData>,
    values: PrimaryMap<Value, (Type, Definition)>,
    constants: FxHashMap<(Type, Definition), Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    pub size: u64,
    pub align: u32,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Values,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
}

#[derive(Clone, Debug)]
pub struct InstData {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    pub flags: Flags,
    pub location: Location,
}

/// Line 0 means that the place is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// These bits in every lane, extended with zeros.
    Constant(u128),
    /// Any value: not poison, but two uses need not agree.
    Undefined,
    Param(Block, u32),
    Result(Inst, u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Block,
    pub args: Values,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(Edge),
    Branch {
        condition: Value,
        then: Edge,
        otherwise: Edge,
        hint: Hint,
    },
    Return(Values),
    #[default]
    Unreachable,
    /// Ends a block nested in an `If` or a `ForItems`.
    Yield(Values),
    /// Ends the body of a `Loop`: runs it `again` with `next`, or leaves it with `results`.
    Repeat {
        again: Value,
        next: Values,
        results: Values,
    },
}

impl Terminator {
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let edges = match self {
            Self::Jump(edge) => [Some(edge), None],
            Self::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            _ => [None, None],
        };
        edges.into_iter().flatten()
    }

    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let edges = match self {
            Self::Jump(edge) => [Some(edge), None],
            Self::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            _ => [None, None],
        };
        edges.into_iter().flatten()
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> + '_ {
        let (condition, first, second): (_, &[Value], &[Value]) = match self {
            Self::Jump(edge) => (None, &edge.args, &[]),
            Self::Branch { condition, then, otherwise, .. } => {
                (Some(condition), &then.args, &otherwise.args)
            }
            Self::Return(values) | Self::Yield(values) => (None, values, &[]),
            Self::Unreachable => (None, &[], &[]),
            Self::Repeat { again, next, results } => (Some(again), next, results),
        };
        condition.into_iter().chain(first).chain(second).copied()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (condition, first, second): (_, &mut [Value], &mut [Value]) = match self {
            Self::Jump(edge) => (None, &mut edge.args, &mut []),
            Self::Branch { condition, then, otherwise, .. } => {
                (Some(condition), &mut then.args, &mut otherwise.args)
            }
            Self::Return(values) | Self::Yield(values) => (None, values, &mut []),
            Self::Unreachable => (None, &mut [], &mut []),
            Self::Repeat { again, next, results } => (Some(again), next, results),
        };
        condition.into_iter().chain(first).chain(second)
    }
}

impl Function {
    /// A function with an entry block that has no terminator yet.
    pub fn new(name: impl Into<String>, params: &[Type], returns: &[Type]) -> Self {
        let mut function = Self {
            name: name.into(),
            returns: returns.to_vec(),
            layout: Vec::new(),
            slots: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            values: PrimaryMap::new(),
            constants: FxHashMap::default(),
        };
        let entry = function.add_block(params);
        function.layout.push(entry);
        function
    }

    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    pub fn params(&self) -> &[Value] {
        &self[self.entry()].params
    }

    /// Whether the function is only declared here: its entry block has no code at all.
    pub fn is_declaration(&self) -> bool {
        let entry = &self[self.entry()];
        entry.insts.is_empty() && entry.terminator == Terminator::Unreachable
    }

    /// Adds a block that nothing reaches yet: push it on `layout`, or nest it in an instruction.
    pub fn add_block(&mut self, params: &[Type]) -> Block {
        let block = self.blocks.push(BlockData::default());
        for &ty in params {
            self.add_param(block, ty);
        }
        block
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let index = self[block].params.len() as u32;
        let value = self.values.push((ty, Definition::Param(block, index)));
        self[block].params.push(value);
        value
    }

    /// Adds an instruction that is in no block yet.
    pub fn add_inst(&mut self, op: Op, args: &[Value], results: &[Type]) -> Inst {
        let inst = self.insts.next_key();
        let results = (0..)
            .zip(results)
            .map(|(index, &ty)| self.values.push((ty, Definition::Result(inst, index))))
            .collect();
        let (flags, location) = Default::default();
        self.insts.push(InstData { op, args: args.into(), results, flags, location })
    }

    pub fn add_result(&mut self, inst: Inst, ty: Type) -> Value {
        let index = self[inst].results.len() as u32;
        let value = self.values.push((ty, Definition::Result(inst, index)));
        self[inst].results.push(value);
        value
    }

    /// Makes existing values the parameters of `block`, in place of those that it had.
    pub fn set_params(&mut self, block: Block, params: Values) {
        for (index, &value) in (0..).zip(&params) {
            self.values[value].1 = Definition::Param(block, index);
        }
        self[block].params = params;
    }

    /// Makes existing values the results of `inst`, in place of those that it had.
    pub fn set_results(&mut self, inst: Inst, results: Values) {
        for (index, &value) in (0..).zip(&results) {
            self.values[value].1 = Definition::Result(inst, index);
        }
        self[inst].results = results;
    }

    /// The constant with the low bits of `bits` in every lane.
    pub fn constant(&mut self, ty: Type, bits: u128) -> Value {
        self.intern(ty, Definition::Constant(integer::truncate(bits, ty.element_bits())))
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(ty, Definition::Undefined)
    }

    fn intern(&mut self, ty: Type, definition: Definition) -> Value {
        let key = (ty, definition);
        *self.constants.entry(key).or_insert_with(|| self.values.push(key))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].0
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    pub fn definition(&self, value: Value) -> Definition {
        self.values[value].1
    }

    /// The instruction that gives `value`.
    pub fn producer(&self, value: Value) -> Option<&InstData> {
        match self.definition(value) {
            Definition::Result(inst, _) => Some(&self[inst]),
            _ => None,
        }
    }

    pub fn as_bits(&self, value: Value) -> Option<u128> {
        match self.definition(value) {
            Definition::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// An integer constant of at most 64 bits, read as signed.
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let ty = self.ty(value);
        let bits = self.as_bits(value).filter(|_| ty.is_int() && ty.element_bits() <= 64)?;
        Some(integer::signed(bits, ty.element_bits()) as i64)
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        self.definition(value) == Definition::Undefined
    }

    /// Whether `value` is a constant or undefined, and so usable anywhere.
    pub fn is_literal(&self, value: Value) -> bool {
        matches!(self.definition(value), Definition::Constant(_) | Definition::Undefined)
    }

    /// Visits the instructions of `block` and of its nested blocks, each before those nested in it.
    pub fn walk(&self, block: Block, visit: &mut impl FnMut(Inst)) {
        for &inst in &self[block].insts {
            visit(inst);
            for nested in self[inst].op.blocks() {
                self.walk(nested, visit);
            }
        }
    }

    /// Every instruction that the function reaches, nested ones included.
    pub fn all_insts(&self) -> Vec<Inst> {
        let mut insts = Vec::new();
        for &block in &self.layout {
            self.walk(block, &mut |inst| insts.push(inst));
        }
        insts
    }
}

impl Index<Block> for Function {
    type Output = BlockData;
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}

impl Index<Inst> for Function {
    type Output = InstData;
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst]
    }
}

impl IndexMut<Inst> for Function {
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst]
    }
}
