//! Blocks and branches. A block's `OpPhi`s become its parameters.
//!
//! A block is lowered only once some branch leads to it. So its dominators come before it, and code
//! that nothing reaches, which need not be well formed, is never read.

use std::collections::BTreeSet;

use heddle_ir::{Block, Compare, Edge, Hint, Location, Terminator, Values};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::Body;
use crate::error::{Result, error, refuse, require};
use crate::read::{self, Id, Instruction};

struct Graph<'w> {
    /// Each block, from its label on.
    sources: Vec<&'w [Instruction<'w>]>,
    indices: FxHashMap<Id, usize>,
    reached: FxHashMap<usize, Target>,
    pending: BTreeSet<usize>,
}

struct Target {
    block: Block,
    phis: usize,
    /// The operands that the `OpPhi`s have for each predecessor.
    incoming: FxHashMap<Id, Vec<Id>>,
}

impl<'w> Body<'_, 'w> {
    pub(super) fn blocks(&mut self, body: &'w [Instruction<'w>]) -> Result<()> {
        let sources: Vec<_> = body.chunk_by(|_, next| next.op != Op::Label).collect();
        let indices = sources.iter().enumerate().map(|(at, block)| (block[0].result, at)).collect();
        let mut graph =
            Graph { sources, indices, reached: FxHashMap::default(), pending: BTreeSet::new() };
        let first = self.edge(&mut graph, Id(0), body[0].result);
        let first = first.map_err(|cause| body[0].blame(cause))?;
        self.b.terminate(Terminator::Jump(first));
        while let Some(index) = graph.pending.pop_first() {
            self.enter(graph.reached[&index].block);
            self.b.location = Location::default();
            self.block(&mut graph, index)?;
        }
        Ok(())
    }

    fn enter(&mut self, block: Block) {
        self.b.function.layout.push(block);
        self.b.block = block;
    }

    fn block(&mut self, graph: &mut Graph, index: usize) -> Result<()> {
        let source = graph.sources[index];
        for inst in &source[1..] {
            let blame = |cause| inst.blame(cause);
            if let Some(end) = self.terminator(graph, source[0].result, inst).map_err(blame)? {
                self.b.terminate(end);
                return Ok(());
            } else if inst.op != Op::Phi {
                self.instruction(inst).map_err(blame)?;
            }
        }
        Err(source[0].blame(error!("the block does not end in a branch or a return")))
    }

    fn terminator(
        &mut self,
        graph: &mut Graph,
        from: Id,
        inst: &Instruction,
    ) -> Result<Option<Terminator>> {
        Ok(Some(match inst.op {
            Op::Unreachable => Terminator::Unreachable,
            Op::Return => Terminator::Return(Values::new()),
            Op::ReturnValue => Terminator::Return(self.leaves_of(inst.id(0)?)?),
            Op::Branch => Terminator::Jump(self.edge(graph, from, inst.id(0)?)?),
            Op::BranchConditional => Terminator::Branch {
                condition: self.operand(inst, 0)?,
                then: self.edge(graph, from, inst.id(1)?)?,
                otherwise: self.edge(graph, from, inst.id(2)?)?,
                hint: match *inst.rest(3) {
                    [taken, not_taken] => Hint::from_weights(taken.into(), not_taken.into()),
                    _ => Hint::None,
                },
            },
            Op::Switch => self.switch(graph, from, inst)?,
            _ => return Ok(None),
        }))
    }

    /// Tests each case in a block of its own, and gives the jump for none of them.
    fn switch(&mut self, graph: &mut Graph, from: Id, inst: &Instruction) -> Result<Terminator> {
        let selector = self.operand(inst, 0)?;
        let width = self.b.ty(selector).element_bits().div_ceil(32) as usize;
        for case in inst.rest(2).chunks(width + 1) {
            let (number, &[label]) = case.split_at(width.min(case.len())) else {
                refuse!("a case has no label");
            };
            let condition =
                self.b.compare_with(Compare::Eq, selector, read::literal(number) as i64);
            let then = self.edge(graph, from, Id(label))?;
            let next = self.b.function.add_block(&[]);
            let otherwise = Edge { to: next, args: Values::new() };
            self.b.terminate(Terminator::Branch { condition, then, otherwise, hint: Hint::None });
            self.enter(next);
        }
        Ok(Terminator::Jump(self.edge(graph, from, inst.id(1)?)?))
    }

    fn edge(&mut self, graph: &mut Graph, from: Id, to: Id) -> Result<Edge> {
        let index = *graph.indices.get(&to).ok_or_else(|| error!("{to} is not a block"))?;
        if !graph.reached.contains_key(&index) {
            graph.reached.insert(index, self.target(graph.sources[index])?);
            graph.pending.insert(index);
        }
        let target = &graph.reached[&index];
        let incoming = target.incoming.get(&from).map_or(&[][..], Vec::as_slice);
        require!(incoming.len() == target.phis, "an OpPhi of {to} has no value for this branch");
        self.module.budget.spend(incoming.len() as u64)?;
        let mut args = Values::new();
        for &id in incoming {
            args.extend(self.leaves_of(id)?);
        }
        Ok(Edge { to: target.block, args })
    }

    fn target(&mut self, source: &[Instruction]) -> Result<Target> {
        let block = self.b.function.add_block(&[]);
        let mut target = Target { block, phis: 0, incoming: FxHashMap::default() };
        for phi in source.iter().filter(|inst| inst.op == Op::Phi) {
            self.add_phi(phi, &mut target).map_err(|cause| phi.blame(cause))?;
        }
        Ok(target)
    }

    fn add_phi(&mut self, phi: &Instruction, target: &mut Target) -> Result<()> {
        let types = self.module.ty(phi.result_type)?.leaf_types(&self.module.budget)?;
        let params = types.into_iter().map(|ty| self.b.function.add_param(target.block, ty));
        let params = params.collect();
        self.define(phi, params)?;
        for &[value, parent] in phi.operands.as_chunks().0 {
            let values = target.incoming.entry(Id(parent)).or_default();
            // A switch's block can be listed once for each of its cases.
            if values.len() == target.phis {
                values.push(Id(value));
            }
        }
        target.phis += 1;
        Ok(())
    }
}
