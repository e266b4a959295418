//! Turns registers, which may be written many times, into values.
//!
//! While a function is lowered, a read that its own block cannot answer gets a stand-in. Once the
//! graph is complete, [`Registers::resolve`] finds what each stand-in stands for, by the method of
//! Cytron and others.

use heddle_ir::{Block, Cfg, Function, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::passes::substitute;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register {
    pub number: u64,
    pub ty: Type,
}

impl Register {
    pub const CARRY: Self = Self { number: 0, ty: Type::BOOL };
    /// The offset of dynamic shared memory.
    pub const DYNAMIC_START: Self = Self { number: 1, ty: Type::I32 };
    /// How much `alloca` has taken.
    pub const STACK_USED: Self = Self { number: 2, ty: Type::I64 };
    pub const FIRST_DECLARED: u64 = 1 << 32;

    /// Holds the offset of a shared variable, which is known only in the end.
    pub fn shared_offset(variable: usize) -> Self {
        Self { number: 3 + variable as u64, ty: Type::I32 }
    }

    pub fn after(self, distance: u64) -> Self {
        Self { number: self.number + distance, ..self }
    }
}

type Contents = FxHashMap<Register, Value>;

pub struct Registers {
    /// For each block, the stand-ins for what registers hold at its start.
    read: FxHashMap<Block, Contents>,
    /// For each block, what it leaves in the registers that it writes.
    written: FxHashMap<Block, Contents>,
    /// Is in no graph, and has the stand-ins as its parameters.
    limbo: Block,
}

impl Registers {
    pub fn new(function: &mut Function) -> Self {
        let (read, written) = Default::default();
        Self { read, written, limbo: function.add_block(&[]) }
    }

    pub fn read(&mut self, function: &mut Function, block: Block, register: Register) -> Value {
        let written = self.written.get(&block).and_then(|contents| contents.get(&register));
        written.copied().unwrap_or_else(|| {
            let stand_in = self.read.entry(block).or_default().entry(register);
            *stand_in.or_insert_with(|| function.add_param(self.limbo, register.ty))
        })
    }

    pub fn write(&mut self, block: Block, register: Register, value: Value) {
        self.written.entry(block).or_default().insert(register, value);
    }

    /// Also drops the blocks that nothing reaches.
    pub fn resolve(self, function: &mut Function) {
        let cfg = Cfg::new(function);
        function.layout = cfg.reverse_post_order().to_vec();
        let merged = self.place_merges(function, &cfg);
        let values = self.follow_writes(function, &cfg, &merged);
        substitute(function, &values);
    }

    /// Gives a block a parameter for each register whose writes meet there, and lists those.
    fn place_merges(&self, function: &mut Function, cfg: &Cfg) -> FxHashMap<Block, Vec<Register>> {
        let mut writers = FxHashMap::<Register, Vec<Block>>::default();
        for &block in cfg.reverse_post_order() {
            for (register, _) in contents(&self.written, block) {
                writers.entry(register).or_default().push(block);
            }
        }
        let frontiers = dominance_frontiers(cfg);
        let mut merged = FxHashMap::<Block, Vec<Register>>::default();
        for &reader in cfg.reverse_post_order() {
            for (register, _) in contents(&self.read, reader) {
                // Compilers write most registers once, ahead of every read.
                if let Some(&[only]) = writers.get(&register).map(Vec::as_slice)
                    && only != reader
                    && cfg.dominates(only, reader)
                {
                    continue;
                }
                let mut pending = writers.remove(&register).unwrap_or_default();
                let mut seen = FxHashSet::default();
                while let Some(block) = pending.pop() {
                    for &merge in frontiers.get(&block).into_iter().flatten() {
                        if seen.insert(merge) {
                            function.add_param(merge, register.ty);
                            merged.entry(merge).or_default().push(register);
                            pending.push(merge);
                        }
                    }
                }
            }
        }
        merged
    }

    /// Walks the tree of dominators, fills in the edges, and gives the value of each stand-in.
    fn follow_writes(
        &self,
        function: &mut Function,
        cfg: &Cfg,
        merged: &FxHashMap<Block, Vec<Register>>,
    ) -> FxHashMap<Value, Value> {
        enum Visit {
            Enter(Block),
            Restore(Register, Option<Value>),
        }
        let mut children = FxHashMap::<Option<Block>, Vec<Block>>::default();
        for &block in cfg.reverse_post_order() {
            children.entry(cfg.immediate_dominator(block)).or_default().push(block);
        }
        // A register starts as zero. LLVM would take a branch on an undefined value for unreachable.
        let held = |function: &mut Function, current: &Contents, register: Register| {
            current.get(&register).copied().unwrap_or_else(|| function.constant(register.ty, 0))
        };
        let merges = |block| merged.get(&block).into_iter().flatten().copied();

        let (mut current, mut values) = (Contents::default(), FxHashMap::default());
        let mut visits = vec![Visit::Enter(function.entry())];
        while let Some(visit) = visits.pop() {
            let block = match visit {
                Visit::Enter(block) => block,
                Visit::Restore(register, value) => {
                    current.remove(&register);
                    current.extend(value.map(|value| (register, value)));
                    continue;
                }
            };
            for (register, &param) in merges(block).zip(&function[block].params) {
                visits.push(Visit::Restore(register, current.insert(register, param)));
            }
            for (register, stand_in) in contents(&self.read, block) {
                values.insert(stand_in, held(function, &current, register));
            }
            for (register, value) in contents(&self.written, block) {
                let value = values.get(&value).copied().unwrap_or(value);
                visits.push(Visit::Restore(register, current.insert(register, value)));
            }
            let mut terminator = std::mem::take(&mut function[block].terminator);
            for edge in terminator.edges_mut() {
                edge.args = merges(edge.to).map(|it| held(function, &current, it)).collect();
            }
            function[block].terminator = terminator;
            visits.extend(
                children.get(&Some(block)).into_iter().flatten().map(|&it| Visit::Enter(it)),
            );
        }
        values
    }
}

fn contents(
    blocks: &FxHashMap<Block, Contents>,
    block: Block,
) -> impl Iterator<Item = (Register, Value)> {
    blocks.get(&block).into_iter().flatten().map(|(&register, &value)| (register, value))
}

fn dominance_frontiers(cfg: &Cfg) -> FxHashMap<Block, Vec<Block>> {
    let mut frontiers = FxHashMap::<Block, Vec<Block>>::default();
    for &merge in cfg.reverse_post_order() {
        for &predecessor in cfg.predecessors(merge) {
            let mut above = Some(predecessor);
            while let Some(block) = above.filter(|_| above != cfg.immediate_dominator(merge)) {
                let frontier = frontiers.entry(block).or_default();
                if frontier.last() == Some(&merge) {
                    break;
                }
                frontier.push(merge);
                above = cfg.immediate_dominator(block);
            }
        }
    }
    frontiers
}
