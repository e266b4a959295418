//! Tidies nested code after other passes: folds, forwards results, and drops what is unused.

use heddle_ir::{Block, Builder, Definition, Function, Inst, Op, Terminator, Value, Values, fold};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::effects::Effects;
use crate::nested::{Arms, LoopParts, defines, outputs};
use crate::rewrite::{Renames, one};

/// Simplifies `block` and the blocks nested in it.
pub fn simplify(function: &mut Function, block: Block, effects: &Effects) {
    Renames::default().rewrite(function, block, &mut forward);
    Liveness::find(function, block, effects).sweep(function, block);
}

fn forward(b: &mut Builder, inst: Inst) -> Option<Values> {
    let data = b.function[inst].clone();
    match data.op {
        Op::If { .. } => Some(forward_if(b, inst)),
        Op::Loop(_) => Some(forward_loop(b, inst)),
        ref op if op.is_pure() => fold(b.function, op, &data.args, b.ty(data.results[0])).map(one),
        _ => None,
    }
}

fn forward_if(b: &mut Builder, inst: Inst) -> Values {
    let Arms { condition, blocks, yields, .. } = Arms::of(b.function, inst);
    if let Some(bit) = b.function.as_bits(condition) {
        let arm = usize::from(bit == 0);
        let insts = std::mem::take(&mut b.function[blocks[arm]].insts);
        b.function[b.block].insts.extend(insts);
        return yields[arm].clone();
    }
    b.function[b.block].insts.push(inst);
    let inner = blocks.map(|block| defines(b.function, block));
    let is_empty = inner.iter().all(FxHashSet::is_empty);
    let mut seen = FxHashMap::default();
    let results = b.function[inst].results.clone();
    let forward = |(index, result): (usize, Value)| {
        let (yes, no) = (yields[0][index], yields[1][index]);
        if inner[0].contains(&yes) || inner[1].contains(&no) {
            return *seen.entry((yes, no)).or_insert(result);
        }
        match (b.function.as_bits(yes), b.function.as_bits(no)) {
            (Some(0), Some(1)) if b.ty(yes) == b.ty(condition) => b.not(condition),
            (Some(_), Some(_)) => b.select(condition, yes, no),
            _ if is_empty => b.select(condition, yes, no),
            _ => fold(b.function, &Op::Select, &[condition, yes, no], b.ty(yes)).unwrap_or(result),
        }
    };
    results.into_iter().enumerate().map(forward).collect()
}

fn forward_loop(b: &mut Builder, inst: Inst) -> Values {
    b.function[b.block].insts.push(inst);
    let parts = LoopParts::of(b.function, inst);
    let inner = defines(b.function, parts.body);
    let mut seen = FxHashMap::default();
    let forward = |(&exit, &result): (&Value, &Value)| match exit {
        _ if exit == parts.again => b.bool(false),
        _ if inner.contains(&exit) => *seen.entry(exit).or_insert(result),
        _ => exit,
    };
    parts.exits.iter().zip(&parts.results).map(forward).collect()
}

#[derive(Default)]
struct Liveness {
    values: FxHashSet<Value>,
    insts: FxHashSet<Inst>,
}

impl Liveness {
    fn find(function: &Function, block: Block, effects: &Effects) -> Self {
        // The instruction that owns each nested block, and the block that holds each instruction.
        let mut owners = FxHashMap::default();
        let mut homes = FxHashMap::default();
        let mut insts = Vec::new();
        homes.extend(function[block].insts.iter().map(|&inst| (inst, block)));
        function.walk(block, &mut |inst| {
            for nested in function[inst].op.blocks() {
                owners.insert(nested, inst);
                homes.extend(function[nested].insts.iter().map(|&inst| (inst, nested)));
            }
            if effects.of_op(&function[inst].op).writes {
                insts.push(inst);
            }
        });

        let mut live = Self::default();
        let mut values: Vec<Value> = function[block].terminator.operands().collect();
        loop {
            if let Some(inst) = insts.pop() {
                if homes.contains_key(&inst) && live.insts.insert(inst) {
                    insts.extend(owners.get(&homes[&inst]));
                    match function[inst].op {
                        Op::Loop(_) => values.push(LoopParts::of(function, inst).again),
                        _ => values.extend(&function[inst].args),
                    }
                }
                continue;
            }
            let Some(value) = values.pop() else { return live };
            if !live.values.insert(value) {
                continue;
            }
            match function.definition(value) {
                Definition::Result(inst, index) if homes.contains_key(&inst) => {
                    insts.push(inst);
                    let terminators = function[inst].op.blocks().map(|it| &function[it].terminator);
                    values
                        .extend(terminators.map(|terminator| outputs(terminator)[index as usize]));
                }
                Definition::Param(body, index) => {
                    if let Terminator::Repeat { next, .. } = &function[body].terminator
                        && let Some(&inst) = owners.get(&body)
                    {
                        values.extend([function[inst].args[index as usize], next[index as usize]]);
                    }
                }
                _ => {}
            }
        }
    }

    fn sweep(&self, function: &mut Function, block: Block) {
        function[block].insts.retain(|inst| self.insts.contains(inst));
        for inst in function[block].insts.clone() {
            let results = function[inst].results.clone();
            for nested in function[inst].op.blocks() {
                self.sweep(function, nested);
                function.set_results(inst, self.keep(&results, &results));
                let params = function[nested].params.clone();
                match &mut function[nested].terminator {
                    Terminator::Yield(values) => *values = self.keep(values, &results),
                    Terminator::Repeat { next, results: exits, .. } => {
                        (*next, *exits) = (self.keep(next, &params), self.keep(exits, &results));
                        function[inst].args = self.keep(&function[inst].args, &params);
                        function.set_params(nested, self.keep(&params, &params));
                    }
                    _ => {}
                }
            }
        }
    }

    /// Those of `values` whose counterpart in `receivers` is live.
    fn keep(&self, values: &[Value], receivers: &[Value]) -> Values {
        let pairs = values.iter().zip(receivers);
        pairs.filter(|(_, receiver)| self.values.contains(receiver)).map(|(&it, _)| it).collect()
    }
}
