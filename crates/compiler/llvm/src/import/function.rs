//! Walks a function's blocks, and turns its phis into block parameters.

use heddle_ir::{self as ir, Builder, Edge, Function, Hint, Location, Terminator, Type, Values};
use rustc_hash::FxHashMap;

use super::symbols::Symbols;
use super::{ImportError, Result, Unsupported, types, unsupported};
use crate::handle::{Block, Opcode::*, Value};

pub struct Importer<'a, 'm> {
    pub(super) symbols: &'a mut Symbols<'m>,
    pub(super) b: Builder<'a>,
    /// The address of the program's block of variables, once the function needs it.
    pub(super) variables: Option<ir::Value>,
    values: FxHashMap<Value<'m>, Values>,
    /// The constants that have been built in the current block.
    constants: FxHashMap<Value<'m>, Values>,
    blocks: FxHashMap<Block<'m>, ir::Block>,
    /// For each edge, what the phis at its end take from it.
    edge_args: FxHashMap<(Block<'m>, Block<'m>), Vec<Value<'m>>>,
}

impl<'m> Importer<'_, 'm> {
    pub fn run(symbols: &mut Symbols<'m>, source: Value<'m>) -> Result<Function, ImportError> {
        let mut function = Function::new(source.name(), &[], &[]);
        let entry = function.entry();
        let mut importer = Importer {
            symbols,
            b: Builder::new(&mut function, entry),
            variables: None,
            values: FxHashMap::default(),
            constants: FxHashMap::default(),
            blocks: FxHashMap::default(),
            edge_args: FxHashMap::default(),
        };
        let Err(Unsupported(construct)) = importer.function(source) else { return Ok(function) };
        let place = match importer.b.location {
            Location { line: 0, .. } => format!("in `{}`", source.name()),
            Location { file, line } => format!("{}:{line}", symbols.files[file as usize]),
        };
        Err(ImportError { place, construct })
    }

    fn function(&mut self, source: Value<'m>) -> Result<()> {
        let returned = source.symbol_type().return_type();
        self.b.function.returns = types::flatten(self.symbols.unit, returned)?;
        for (index, param) in (0..).zip(source.params()) {
            self.add_params(self.b.block, param)?;
            if let Some(ty) = source.param_by_value(index) {
                let original = self.value(param)?;
                let copy = self.private_copy(original, ty, source.param_align(index));
                self.values.insert(param, [copy][..].into());
            }
        }
        let order = source.reachable_blocks();
        self.blocks.insert(order[0], self.b.block);
        for &block in &order[1..] {
            self.declare_block(block)?;
        }
        order.into_iter().try_for_each(|block| self.block(block))
    }

    fn add_params(&mut self, block: ir::Block, value: Value<'m>) -> Result<()> {
        let types = self.types_of(value)?;
        let params = types.into_iter().map(|ty| self.b.function.add_param(block, ty)).collect();
        self.values.insert(value, params);
        Ok(())
    }

    fn declare_block(&mut self, source: Block<'m>) -> Result<()> {
        let block = self.b.function.add_block(&[]);
        self.b.function.layout.push(block);
        self.blocks.insert(source, block);
        for (index, phi) in source.phis().enumerate() {
            self.add_params(block, phi)?;
            for (value, from) in phi.incoming() {
                // A phi lists a block twice if both of its edges lead here.
                let args = self.edge_args.entry((from, source)).or_default();
                args.truncate(index);
                args.push(value);
            }
        }
        Ok(())
    }

    fn block(&mut self, source: Block<'m>) -> Result<()> {
        self.b.block = self.blocks[&source];
        self.constants.clear();
        for inst in source.instructions() {
            self.b.location = inst.source_line().map_or_else(Location::default, |(file, line)| {
                Location { file: self.symbols.file(&file), line }
            });
            let terminator = match inst.opcode() {
                Some(LLVMPHI) => continue,
                Some(LLVMBr) => self.branch(inst)?,
                Some(LLVMRet) => Terminator::Return(self.all_values(inst.operands())?),
                Some(LLVMUnreachable) => self.dead_end(source),
                _ => {
                    let values = self.operation(inst)?;
                    self.values.insert(inst, values);
                    continue;
                }
            };
            self.b.terminate(terminator);
        }
        Ok(())
    }

    /// A trap must not take the application down, so it only leaves the function. An entry block
    /// that does nothing would look like a declaration.
    fn dead_end(&mut self, source: Block<'m>) -> Terminator {
        let is_trap =
            |inst: Value| inst.called_intrinsic().is_some_and(|name| name.ends_with("trap"));
        if self.b.block != self.b.function.entry() && !source.instructions().any(is_trap) {
            return Terminator::Unreachable;
        }
        let types = self.b.function.returns.clone();
        Terminator::Return(types.into_iter().map(|ty| self.b.function.undefined(ty)).collect())
    }

    fn branch(&mut self, branch: Value<'m>) -> Result<Terminator> {
        let from = branch.block();
        let targets = from.successors();
        let then = self.edge(from, targets[0])?;
        let Some(&other) = targets.get(1).filter(|&&other| other != targets[0]) else {
            return Ok(Terminator::Jump(then));
        };
        let hint = match self.symbols.unit.attached_ints(branch, "prof")[..] {
            [taken, not_taken] => Hint::from_weights(taken, not_taken),
            _ => Hint::None,
        };
        let (condition, otherwise) = (self.value(branch.operand(0))?, self.edge(from, other)?);
        Ok(Terminator::Branch { condition, then, otherwise, hint })
    }

    fn edge(&mut self, from: Block<'m>, to: Block<'m>) -> Result<Edge> {
        let args = self.edge_args.remove(&(from, to)).unwrap_or_default();
        Ok(Edge { to: self.blocks[&to], args: self.all_values(args)? })
    }

    pub(super) fn types_of(&self, value: Value<'m>) -> Result<Vec<Type>> {
        types::flatten(self.symbols.unit, value.ty())
    }

    /// The leaves of an operand.
    pub(super) fn values(&mut self, operand: Value<'m>) -> Result<Values> {
        if let Some(values) = self.values.get(&operand).or_else(|| self.constants.get(&operand)) {
            return Ok(values.clone());
        }
        if !operand.is_constant() {
            return Err(unsupported!("the operand `{operand}`"));
        }
        let values = self.constant(operand)?;
        self.constants.insert(operand, values.clone());
        Ok(values)
    }

    /// An operand that is a scalar or a vector.
    pub(super) fn value(&mut self, operand: Value<'m>) -> Result<ir::Value> {
        Ok(self.values(operand)?[0])
    }

    pub(super) fn all_values(
        &mut self,
        operands: impl IntoIterator<Item = Value<'m>>,
    ) -> Result<Values> {
        let mut all = Values::new();
        for operand in operands {
            all.extend(self.values(operand)?);
        }
        Ok(all)
    }
}
