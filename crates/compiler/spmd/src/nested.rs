//! Views of nested instructions and blocks.

use heddle_ir::{Block, Function, Hint, Inst, Op, Terminator, Value, Values};
use rustc_hash::FxHashSet;

/// The parts of an `If`. Index 0 is the arm for true.
pub struct Arms {
    pub condition: Value,
    pub hint: Hint,
    pub blocks: [Block; 2],
    pub yields: [Values; 2],
    pub results: Values,
}

impl Arms {
    pub fn of(function: &Function, inst: Inst) -> Self {
        let data = &function[inst];
        let Op::If { then, otherwise, hint } = data.op else { unreachable!("not an `If`") };
        let blocks = [then, otherwise];
        let yields = blocks.map(|block| function[block].terminator.operands().collect());
        Self { condition: data.args[0], hint, blocks, yields, results: data.results.clone() }
    }
}

/// The parts of a `Loop`.
pub struct LoopParts {
    pub body: Block,
    pub first: Values,
    pub params: Values,
    pub again: Value,
    pub next: Values,
    /// What the body gives for each of `results`.
    pub exits: Values,
    pub results: Values,
}

impl LoopParts {
    pub fn of(function: &Function, inst: Inst) -> Self {
        let data = &function[inst];
        let Op::Loop(body) = data.op else { unreachable!("not a `Loop`") };
        let Terminator::Repeat { again, next, results: exits } = function[body].terminator.clone()
        else {
            unreachable!("a loop's body ends in `Repeat`")
        };
        let (first, results) = (data.args.clone(), data.results.clone());
        Self { body, first, params: function[body].params.clone(), again, next, exits, results }
    }

    /// What a round leaves behind: the next variables, the results so far, and whether to go on.
    pub fn state(&self) -> Values {
        [&self.next[..], &self.exits, &[self.again]].concat().into()
    }
}

/// The parameters of `block` and the results of its own instructions.
pub fn definitions(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let results = function[block].insts.iter().flat_map(|&inst| &function[inst].results);
    function[block].params.iter().chain(results).copied()
}

pub fn defines(function: &Function, block: Block) -> FxHashSet<Value> {
    definitions(function, block).collect()
}

/// The instructions of `block`, nested ones included.
pub fn insts_within(function: &Function, block: Block) -> Vec<Inst> {
    let mut insts = Vec::new();
    function.walk(block, &mut |inst| insts.push(inst));
    insts
}

/// Whether `inst`, or an instruction nested in it, passes `test`.
pub fn any_within(function: &Function, inst: Inst, test: &impl Fn(Inst) -> bool) -> bool {
    let in_block =
        |block: Block| function[block].insts.iter().any(|&it| any_within(function, it, test));
    test(inst) || function[inst].op.blocks().any(in_block)
}

pub fn has_barrier(function: &Function, inst: Inst) -> bool {
    any_within(function, inst, &|inst| function[inst].op == Op::Barrier)
}

pub fn has_collective(function: &Function, inst: Inst) -> bool {
    any_within(function, inst, &|inst| matches!(function[inst].op, Op::Collective(_)))
}

pub fn holds_collective(function: &Function, block: Block) -> bool {
    function[block].insts.iter().any(|&inst| has_collective(function, inst))
}

/// The values from outside that `inst` and its nested blocks use, apart from literals.
pub fn inputs(function: &Function, inst: Inst) -> Vec<Value> {
    fn collect(
        function: &Function,
        inst: Inst,
        known: &mut FxHashSet<Value>,
        found: &mut Vec<Value>,
    ) {
        found.extend(function[inst].args.iter().filter(|&&value| known.insert(value)));
        for block in function[inst].op.blocks() {
            known.extend(&function[block].params);
            for &nested in &function[block].insts {
                collect(function, nested, known, found);
                known.extend(&function[nested].results);
            }
            found
                .extend(function[block].terminator.operands().filter(|&value| known.insert(value)));
        }
    }
    let mut found = Vec::new();
    collect(function, inst, &mut FxHashSet::default(), &mut found);
    found.retain(|&value| !function.is_literal(value));
    found
}

/// What a nested block gives for its instruction's results.
pub fn outputs(terminator: &Terminator) -> &[Value] {
    match terminator {
        Terminator::Yield(values) | Terminator::Repeat { results: values, .. } => values,
        _ => &[],
    }
}
