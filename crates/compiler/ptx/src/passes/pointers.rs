//! Recovers pointers from the integers in which PTX keeps addresses.
//!
//! Lowering converts an integer to a pointer at each access. This gives that integer a *twin*: a
//! pointer with the same address, computed in the same steps from the variable or the kernel's
//! parameter at which the steps start. Where it is unclear which term of a sum is the address, the
//! conversion stays. No step claims to stay in bounds, or not to wrap.

use std::collections::VecDeque;

use heddle_ir::{Binary, Block, Cast, Cfg, Definition, Function, Inst, Op, Space, Type, Value};
use rustc_hash::FxHashMap;

use super::ranks::{Rank, Ranks};
use super::{all_blocks, substitute};

/// An address of 32 bits has no meaning here without the variable that it came from.
pub struct Untraceable;

/// Parameters of a kernel from which global addresses derive become pointers.
pub fn recover_pointers(function: &mut Function, is_kernel: bool) -> Result<(), Untraceable> {
    let (ranks, cfg, limbo) = (Ranks::new(function), Cfg::new(function), function.add_block(&[]));
    let (twins, unfinished, added) = Default::default();
    let mut recovery =
        Recovery { function, is_kernel, ranks, cfg, limbo, twins, unfinished, added };
    let mut replacements = FxHashMap::default();
    for inst in recovery.function.all_insts() {
        let data = &recovery.function[inst];
        if data.op == Op::Cast(Cast::IntToPtr) {
            let (address, pointer) = (data.args[0], data.results[0]);
            let twin = recovery.twin(address, recovery.function.ty(pointer))?;
            replacements.insert(pointer, replacements.get(&twin).copied().unwrap_or(twin));
        }
    }
    while let Some(unfinished) = recovery.unfinished.pop_front() {
        recovery.finish(unfinished)?;
    }
    recovery.place_instructions();
    substitute(function, &replacements);
    Ok(())
}

struct Recovery<'a> {
    function: &'a mut Function,
    is_kernel: bool,
    ranks: Ranks,
    cfg: Cfg,
    /// Holds the twins of a kernel's parameters until they take their places.
    limbo: Block,
    twins: FxHashMap<(Value, Type), Value>,
    /// In the order in which blocks got their parameters. Recursion would go as deep as a kernel is long.
    unfinished: VecDeque<Unfinished>,
    added: FxHashMap<Place, Vec<Inst>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    After(Inst),
    Start(Block),
}

/// A twin that still needs other twins.
enum Unfinished {
    /// This operand is still the integer.
    Operand(Inst, usize),
    /// The edges have yet to pass the twin of this parameter.
    Param(Block, usize, Type),
}

impl Recovery<'_> {
    fn twin(&mut self, address: Value, ty: Type) -> Result<Value, Untraceable> {
        if let Some(&twin) = self.twins.get(&(address, ty)) {
            return Ok(twin);
        }
        let is_whole = self.function.ty(address) == Type::I64;
        let twin = match self.follow(address, ty) {
            Some(twin) => twin,
            None if is_whole || self.function.is_literal(address) => {
                self.add_beside(address, Op::Cast(Cast::IntToPtr), &[address], ty, &[])
            }
            None => return Err(Untraceable),
        };
        self.twins.insert((address, ty), twin);
        Ok(twin)
    }

    /// Repeats with pointers the step that gives `address`.
    fn follow(&mut self, address: Value, ty: Type) -> Option<Value> {
        let is_global = ty.space() == Some(Space::Global);
        let inst = match self.function.definition(address) {
            _ if self.ranks.of(address) == Rank::Number => return None,
            Definition::Result(inst, _) => self.function[inst].clone(),
            Definition::Param(block, _) if block == self.function.entry() => {
                return (self.is_kernel && is_global)
                    .then(|| self.function.add_param(self.limbo, ty));
            }
            Definition::Param(block, index) if self.cfg.rank(block).is_some() => {
                self.unfinished.push_back(Unfinished::Param(block, index as usize, ty));
                return Some(self.function.add_param(block, ty));
            }
            _ => return None,
        };
        let integer = self.function.ty(address);
        let (base, offset) = match (&inst.op, &inst.args[..]) {
            (Op::Cast(Cast::PtrToInt), &[pointer]) if self.function.ty(pointer) == ty => {
                return Some(pointer);
            }
            (Op::Cast(Cast::PtrToInt), args) => {
                return Some(self.add_beside(address, Op::Cast(Cast::Space), args, ty, &[]));
            }
            (Op::Select, args) => {
                return Some(self.add_beside(address, Op::Select, args, ty, &[1, 2]));
            }
            (Op::Cast(Cast::Trunc), &[whole]) if integer == Type::I32 => {
                (whole, self.function.constant(Type::I64, 0))
            }
            (Op::Binary(Binary::Add), &[a, b]) => {
                let (base, offset) =
                    if self.ranks.of(a) >= self.ranks.of(b) { (a, b) } else { (b, a) };
                match (self.ranks.of(base), self.ranks.of(offset)) {
                    (_, Rank::Number) => (base, offset),
                    // Wherever this leads, nothing was promised about such an address.
                    (Rank::Address, Rank::Unknown) if is_global => (base, offset),
                    _ => return None,
                }
            }
            (Op::Binary(Binary::Sub), &[base, back]) if self.ranks.of(back) == Rank::Number => {
                let args = [self.function.constant(integer, 0), back];
                (base, self.add_beside(address, inst.op.clone(), &args, integer, &[]))
            }
            (_, &[base, _]) if self.ranks.is_rounding(self.function, &inst) => (
                base,
                self.add_beside(address, Op::Binary(Binary::Sub), &[address, base], integer, &[]),
            ),
            _ => return None,
        };
        let offset = match self.function.ty(offset) {
            Type::I64 => offset,
            _ => self.add_beside(address, Op::Cast(Cast::SExt), &[offset], Type::I64, &[]),
        };
        Some(self.add_beside(address, Op::PtrAdd, &[base, offset], ty, &[0]))
    }

    /// Adds an instruction just after `value`. The operands in `to_twin` are to become pointers.
    fn add_beside(
        &mut self,
        value: Value,
        op: Op,
        args: &[Value],
        ty: Type,
        to_twin: &[usize],
    ) -> Value {
        let inst = self.function.add_inst(op, args, &[ty]);
        let place = match self.function.definition(value) {
            Definition::Result(producer, _) => {
                self.function[inst].location = self.function[producer].location;
                Place::After(producer)
            }
            Definition::Param(block, _) => Place::Start(block),
            _ => Place::Start(self.function.entry()),
        };
        self.added.entry(place).or_default().push(inst);
        self.unfinished.extend(to_twin.iter().map(|&index| Unfinished::Operand(inst, index)));
        self.function[inst].results[0]
    }

    fn finish(&mut self, unfinished: Unfinished) -> Result<(), Untraceable> {
        match unfinished {
            Unfinished::Operand(inst, index) => {
                let data = &self.function[inst];
                let twin = self.twin(data.args[index], self.function.ty(data.results[0]))?;
                self.function[inst].args[index] = twin;
            }
            Unfinished::Param(block, index, ty) => {
                let mut sources = self.cfg.predecessors(block).to_vec();
                sources.dedup();
                for source in sources {
                    let mut terminator = std::mem::take(&mut self.function[source].terminator);
                    for edge in terminator.edges_mut().filter(|edge| edge.to == block) {
                        edge.args.push(self.twin(edge.args[index], ty)?);
                    }
                    self.function[source].terminator = terminator;
                }
            }
        }
        Ok(())
    }

    fn place_instructions(self) {
        let Self { function, is_kernel, twins, mut added, .. } = self;
        let entry = function.entry();
        let mut params = function[entry].params.clone();
        for param in params.iter_mut().filter(|_| is_kernel) {
            if let Some(&pointer) = twins.get(&(*param, Type::ptr(Space::Global))) {
                let inst = function.add_inst(Op::Cast(Cast::PtrToInt), &[pointer], &[]);
                function.set_results(inst, [std::mem::replace(param, pointer)][..].into());
                added.entry(Place::Start(entry)).or_default().insert(0, inst);
            }
        }
        function.set_params(entry, params);

        for block in all_blocks(function) {
            let mut take = |place| added.remove(&place).unwrap_or_default();
            let mut insts = take(Place::Start(block));
            for &inst in &function[block].insts {
                insts.push(inst);
                insts.extend(take(Place::After(inst)));
            }
            function[block].insts = insts;
        }
    }
}
