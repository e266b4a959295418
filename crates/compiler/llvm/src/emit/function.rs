//! Walks a function: its graph of blocks, the blocks nested in instructions, and calls.

use cranelift_entity::SecondaryMap;
use heddle_ir::{self as ir, Cfg, Definition, Edge, Hint, InstData, Op, Slot, Terminator};
use rustc_hash::FxHashMap;

use super::symbols::Symbols;
use super::{EmitError, Form};
use crate::handle::{Block, Builder, Type, Value};

/// The weights that `__builtin_expect` gives to the expected side of a branch and to the other.
const WEIGHTS: [i64; 2] = [2000, 1];

pub struct Emitter<'s, 'a, 'm> {
    symbols: &'s mut Symbols<'a, 'm>,
    pub(super) source: &'a ir::Function,
    pub(super) form: Form,
    pub(super) b: Builder<'m>,
    /// Stack space through which loops reach the lanes of vectors, by type and role.
    pub(super) lane_buffers: FxHashMap<(Type<'m>, super::lanes::Role), Value<'m>>,
    values: SecondaryMap<ir::Value, Option<Value<'m>>>,
    blocks: SecondaryMap<ir::Block, Option<Block<'m>>>,
    slots: SecondaryMap<Slot, Option<Value<'m>>>,
}

impl<'s, 'a, 'm> Emitter<'s, 'a, 'm> {
    pub fn run(
        symbols: &'s mut Symbols<'a, 'm>,
        source: &'a ir::Function,
        function: Value<'m>,
    ) -> Result<(), EmitError> {
        let (b, form) = (Builder::new(symbols.unit, function), symbols.form);
        let (lane_buffers, values, blocks, slots) = Default::default();
        let mut this = Self { symbols, source, form, b, lane_buffers, values, blocks, slots };
        let cfg = Cfg::new(source);
        let order = cfg.reverse_post_order();
        let start = this.b.add_block();
        this.define(source.params(), function.params());
        for &block in &order[1..] {
            this.blocks[block] = Some(this.block_with_phis(&source[block].params));
        }
        this.b.enter(start);
        for &block in order {
            if let Some(lowered) = this.blocks[block] {
                this.b.follow_with(lowered);
            }
            this.instructions(block)?;
            this.terminator(&source[block].terminator)?;
        }
        Ok(())
    }

    pub(super) fn refuse(&self, construct: impl std::fmt::Debug) -> EmitError {
        EmitError { function: self.source.name.clone(), construct: format!("{construct:?}") }
    }

    pub(super) fn ty(&self, value: ir::Value) -> Type<'m> {
        self.form.ty(self.b.unit, self.source.ty(value))
    }

    pub(super) fn value(&self, value: ir::Value) -> Value<'m> {
        match self.source.definition(value) {
            Definition::Constant(bits) => {
                self.ty(value).constant(&[bits as u64, (bits >> 64) as u64])
            }
            // A branch that depends on LLVM's `undef` would let it delete the path.
            Definition::Undefined => self.ty(value).zero(),
            _ => self.values[value].expect("a definition comes before its uses"),
        }
    }

    pub(super) fn values(&self, values: &[ir::Value]) -> Vec<Value<'m>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    pub(super) fn args<const N: usize>(&self, inst: &InstData) -> [Value<'m>; N] {
        std::array::from_fn(|index| self.value(inst.args[index]))
    }

    fn define(&mut self, values: &[ir::Value], lowered: impl IntoIterator<Item = Value<'m>>) {
        for (&value, lowered) in values.iter().zip(lowered) {
            self.values[value] = Some(lowered);
        }
    }

    /// Adds a block in which `values` are phis, and leaves the builder there.
    fn block_with_phis(&mut self, values: &[ir::Value]) -> Block<'m> {
        let block = self.b.add_block();
        self.b.enter(block);
        for &value in values {
            self.values[value] = Some(self.b.phi(self.ty(value)));
        }
        block
    }

    /// Gives `args` to `phis` along the edge from the current block.
    fn pass(&self, phis: &[ir::Value], args: &[ir::Value]) {
        for (&phi, &arg) in phis.iter().zip(args) {
            self.value(phi).add_incoming(self.value(arg), self.b.block());
        }
    }

    fn edge(&self, edge: &Edge) -> Block<'m> {
        self.pass(&self.source[edge.to].params, &edge.args);
        self.blocks[edge.to].expect("no edge leads to the entry")
    }

    fn branch(&self, condition: ir::Value, [then, otherwise]: [Block<'m>; 2], hint: Hint) {
        let branch = self.b.branch(self.value(condition), then, otherwise);
        let unit = self.b.unit;
        let [likely, unlikely] = WEIGHTS.map(|weight| unit.metadata_int(32, weight));
        let (first, second) = match hint {
            Hint::None => return,
            Hint::Likely => (likely, unlikely),
            Hint::Unlikely => (unlikely, likely),
        };
        unit.attach(branch, "prof", &[unit.metadata_text("branch_weights"), first, second]);
    }

    fn terminator(&mut self, terminator: &Terminator) -> Result<(), EmitError> {
        match terminator {
            Terminator::Jump(edge) => self.b.jump(self.edge(edge)),
            // A phi cannot tell two edges from one block apart.
            Terminator::Branch { condition, then, otherwise, hint } if then.to == otherwise.to => {
                let detour = self.b.add_block();
                self.branch(*condition, [self.edge(then), detour], *hint);
                self.b.follow_with(detour);
                self.b.jump(self.edge(otherwise));
            }
            Terminator::Branch { condition, then, otherwise, hint } => {
                self.branch(*condition, [self.edge(then), self.edge(otherwise)], *hint);
            }
            Terminator::Return(values) => self.b.ret(&self.values(values)),
            Terminator::Unreachable => self.b.unreachable(),
            Terminator::Yield(_) | Terminator::Repeat { .. } => return Err(self.refuse(terminator)),
        }
        Ok(())
    }

    fn instructions(&mut self, block: ir::Block) -> Result<(), EmitError> {
        let source = self.source;
        for &inst in &source[block].insts {
            let inst = &source[inst];
            if let Some(lines) = &self.symbols.lines {
                lines.point(&self.b, inst.location.file, inst.location.line);
            }
            match inst.op {
                Op::If { then, otherwise, hint } => {
                    self.nested_if(inst, [then, otherwise], hint)?
                }
                Op::Loop(body) => self.nested_loop(inst, body)?,
                _ => self.instruction(inst)?,
            }
        }
        Ok(())
    }

    fn nested_if(
        &mut self,
        inst: &InstData,
        arms: [ir::Block; 2],
        hint: Hint,
    ) -> Result<(), EmitError> {
        let start = self.b.block();
        let join = self.block_with_phis(&inst.results);
        let starts = arms.map(|_| self.b.add_block());
        self.b.enter(start);
        self.branch(inst.args[0], starts, hint);
        for (arm, start) in arms.into_iter().zip(starts) {
            self.b.follow_with(start);
            self.instructions(arm)?;
            match &self.source[arm].terminator {
                Terminator::Yield(values) => {
                    self.pass(&inst.results, values);
                    self.b.jump(join);
                }
                other => self.terminator(other)?,
            }
        }
        self.b.follow_with(join);
        Ok(())
    }

    fn nested_loop(&mut self, inst: &InstData, body: ir::Block) -> Result<(), EmitError> {
        let ir::BlockData { params, terminator, .. } = &self.source[body];
        let Terminator::Repeat { again, next, results } = terminator else {
            return Err(self.refuse(terminator));
        };
        let start = self.b.block();
        let header = self.block_with_phis(params);
        self.b.enter(start);
        self.pass(params, &inst.args);
        self.b.jump(header);
        self.b.follow_with(header);
        self.instructions(body)?;
        self.pass(params, next);
        let exit = self.b.add_block();
        self.branch(*again, [header, exit], Hint::None);
        self.b.follow_with(exit);
        self.define(&inst.results, self.values(results));
        Ok(())
    }

    /// An instruction that owns no blocks.
    fn instruction(&mut self, inst: &InstData) -> Result<(), EmitError> {
        let result = match inst.op {
            Op::Unary(op) => self.unary(op, inst),
            Op::Binary(op) => self.binary(op, inst),
            Op::Ternary(op) => self.ternary(op, inst),
            Op::Compare(op) => self.compare(op, inst),
            Op::Cast(op) => self.cast(op, inst),
            Op::Select => {
                let [condition, a, b] = self.args(inst);
                self.b.select(condition, a, b).with_flags(inst.flags)
            }
            Op::PtrAdd => self.pointer_add(inst),
            Op::Splat => self.b.splat(self.value(inst.args[0]), self.ty(inst.results[0]).lanes()),
            Op::Build => self.build(self.values(&inst.args)),
            Op::Extract | Op::Insert => self.lane_access(inst),
            Op::Shuffle(ref picks) => self.shuffle(picks, inst),
            Op::Reduce(op) => self.reduce(op, inst)?,
            Op::SlotAddress(slot) => self.slot(slot),
            Op::GlobalAddress(global) => self.symbols.global(global),
            Op::FunctionAddress(function) => {
                let function = self.symbols.function(function);
                self.b.cast_space(function, self.ty(inst.results[0]))
            }
            Op::Call(function) => {
                let callee = self.symbols.function(function);
                self.call(callee, &inst.args, &inst.results).match_callee()
            }
            Op::CallIndirect => self.call(self.value(inst.args[0]), &inst.args[1..], &inst.results),
            Op::Query(..) | Op::Barrier | Op::Print => self.work_item_operation(inst)?,
            _ => match self.memory(inst)? {
                Some(result) => result,
                None => return Ok(()),
            },
        };
        match inst.results[..] {
            [only] => self.values[only] = Some(result),
            _ => {
                for (index, &value) in (0..).zip(&inst.results) {
                    self.values[value] = Some(self.b.member(result, index));
                }
            }
        }
        Ok(())
    }

    fn slot(&mut self, slot: Slot) -> Value<'m> {
        let ir::SlotData { size, align } = self.source.slots[slot];
        *self.slots[slot]
            .get_or_insert_with(|| self.b.variable(self.b.unit.int(8).array(size), align))
    }

    fn call(&self, callee: Value<'m>, args: &[ir::Value], results: &[ir::Value]) -> Value<'m> {
        let (params, returns) = (self.source.types(args), self.source.types(results));
        self.b.call(self.form.signature(self.b.unit, &params, &returns), callee, &self.values(args))
    }
}
