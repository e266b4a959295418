//! Takes barriers out from under control flow that is not known to be uniform.
//!
//! Such a branch or loop becomes one that the whole team runs, while a flag on each work-item says
//! whether the code between the barriers applies to it. Work-items that have returned simply have
//! their flag off.

use heddle_ir::{
    Block, Builder, Compare, Function, Hint, Inst, Nest, Op, Space, Terminator, Type, Value, Values,
};

use crate::analysis::dependence::Dependence;
use crate::nested::{Arms, LoopParts, has_barrier};
use crate::rewrite::Renames;
use crate::team::Scratch;

pub fn free_barriers(
    function: &mut Function,
    block: Block,
    dependence: &Dependence,
    scratch: &mut Scratch,
) {
    let mut pass = Pass { dependence, scratch, renames: Renames::default() };
    pass.visit(function, block);
}

/// Runs `work`, which gives a condition, and gives whether that holds for any work-item of the team.
pub fn any_in_team(
    b: &mut Builder,
    scratch: &mut Scratch,
    hint: Hint,
    work: impl FnOnce(&mut Builder, &mut Scratch) -> Value,
) -> Value {
    let cell = scratch.allocate(4, 4);
    let address = cell.address(b, Space::Private);
    let (no, yes) = (b.int(Type::I32, 0), b.int(Type::I32, 1));
    b.inst(Op::Barrier, &[], &[]);
    b.store(address, no, cell.access(4));
    b.inst(Op::Barrier, &[], &[]);
    let condition = work(b, scratch);
    let vote = |b: &mut Builder| {
        b.store(address, yes, cell.access(4));
        Values::new()
    };
    b.if_else(condition, hint, vote, |_| Values::new());
    b.inst(Op::Barrier, &[], &[]);
    let votes = b.load(Type::I32, address, cell.access(4));
    b.compare(Compare::Ne, votes, no)
}

struct Pass<'a> {
    dependence: &'a Dependence,
    scratch: &'a mut Scratch,
    renames: Renames,
}

impl Pass<'_> {
    /// Handles a block that all work-items run together.
    fn visit(&mut self, function: &mut Function, block: Block) {
        for inst in std::mem::take(&mut function[block].insts) {
            let condition = match function[inst].op {
                Op::If { .. } => Some(function[inst].args[0]),
                Op::Loop(_) => Some(LoopParts::of(function, inst).again),
                _ => None,
            };
            if condition.is_some_and(|it| !self.dependence.is_uniform(it))
                && has_barrier(function, inst)
            {
                let b = &mut Builder::new(function, block);
                let all = b.bool(true);
                predicate(b, &mut self.renames, self.scratch, inst, all);
                continue;
            }
            function[inst].args = self.renames.get_all(&function[inst].args);
            function[inst].op.blocks().for_each(|nested| self.visit(function, nested));
            function[block].insts.push(inst);
        }
        function[block]
            .terminator
            .operands_mut()
            .for_each(|value| *value = self.renames.get(*value));
    }
}

/// Appends a copy of `inst`, which has a barrier, that has effect only where `active` holds.
fn predicate(
    b: &mut Builder,
    renames: &mut Renames,
    scratch: &mut Scratch,
    inst: Inst,
    active: Value,
) {
    match b.function[inst].op {
        Op::If { .. } => {
            let arms = Arms::of(b.function, inst);
            let condition = renames.get(arms.condition);
            for (block, side) in arms.blocks.into_iter().zip([condition, b.not(condition)]) {
                let active = b.and_then(active, side);
                predicate_block(b, renames, scratch, block, active);
            }
            for (index, &result) in arms.results.iter().enumerate() {
                let [yes, no] = [0, 1].map(|arm| renames.get(arms.yields[arm][index]));
                renames.set(result, b.select(condition, yes, no));
            }
        }
        Op::Loop(_) => {
            let parts = LoopParts::of(b.function, inst);
            let mut first = renames.get_all(&parts.first);
            first.extend(parts.results.iter().map(|&result| b.function.undefined(b.ty(result))));
            first.push(active);
            let results = b.repeat(&first, |b, params| {
                let (kept, active) = (&params[parts.params.len()..], params[params.len() - 1]);
                renames.set_all(&parts.params, &params);
                predicate_block(b, renames, scratch, parts.body, active);
                let exits = renames.get_all(&parts.exits).into_iter().zip(kept);
                let exits: Values =
                    exits.map(|(exit, &kept)| b.select(active, exit, kept)).collect();
                let stays = b.and_then(active, renames.get(parts.again));
                let again = any_in_team(b, scratch, Hint::None, |_, _| stays);
                (
                    again,
                    [&renames.get_all(&parts.next)[..], &exits, &[stays]].concat().into(),
                    exits,
                )
            });
            renames.set_all(&parts.results, &results);
        }
        _ => renames.copy(b, inst),
    }
}

fn predicate_block(
    b: &mut Builder,
    renames: &mut Renames,
    scratch: &mut Scratch,
    block: Block,
    active: Value,
) {
    let insts = b.function[block].insts.clone();
    let mut rest = &insts[..];
    while let Some((&first, others)) = rest.split_first() {
        if b.function[first].op.is_pure() || has_barrier(b.function, first) {
            predicate(b, renames, scratch, first, active);
            rest = others;
            continue;
        }
        let run;
        (run, rest) =
            rest.split_at(rest.iter().take_while(|&&it| !has_barrier(b.function, it)).count());
        let results: Values =
            run.iter().flat_map(|&inst| b.function[inst].results.clone()).collect();
        let then = b.nest(&[], |b, _| {
            run.iter().for_each(|&inst| renames.copy(b, inst));
            Terminator::Yield(renames.get_all(&results))
        });
        let types = b.function.types(&results);
        let nothing = types.iter().map(|&ty| b.function.undefined(ty)).collect();
        let otherwise = b.nest(&[], |_, _| Terminator::Yield(nothing));
        let guarded = b.results(Op::If { then, otherwise, hint: Hint::None }, &[active], &types);
        renames.set_all(&results, &guarded);
    }
}
