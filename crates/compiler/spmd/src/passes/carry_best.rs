//! Has a search that remembers only where its best element is remember the element too.
//!
//! In `if (a[i] > a[best]) best = i`, each round would otherwise wait for a load, or a gather, whose
//! address the round before has chosen.

use std::iter;

use heddle_ir::{Block, Builder, Definition, Function, Inst, Op, Terminator, Value};
use rustc_hash::FxHashSet;

use crate::analysis::effects::Effects;
use crate::analysis::recipes::general_op;
use crate::nested::{LoopParts, defines};
use crate::rewrite::{Renames, one};

/// The body of a search is short. This bounds the pairs of loads that are compared.
const MAX_BODY: usize = 200;
/// Bounds the work for one pair, since instructions can share their operands.
const MAX_STEPS: usize = 64;

pub fn carry_best(function: &mut Function, block: Block, effects: &Effects) {
    Renames::default().rewrite(function, block, &mut |b, inst| {
        if let Op::Loop(body) = b.function[inst].op
            && b.function[body].insts.len() <= MAX_BODY
        {
            for variable in 0..b.function[body].params.len() {
                while let Some(search) = Search::find(b.function, inst, variable)
                    && !effects.of_inst(b.function, inst).writes
                {
                    search.carry(b, inst);
                }
            }
        }
        None
    });
}

struct Search {
    /// The number of the loop's variable that holds the best place, and the select that renews it.
    variable: usize,
    choice: Inst,
    /// The load from the best place so far, and the instructions of the body that its address needs.
    reload: Inst,
    steps: FxHashSet<Inst>,
    /// What this round has loaded from the place that it offers.
    offered: Value,
}

impl Search {
    fn find(function: &Function, inst: Inst, variable: usize) -> Option<Self> {
        let parts = LoopParts::of(function, inst);
        let best = parts.params[variable];
        let Definition::Result(choice, _) = function.definition(parts.next[variable]) else {
            return None;
        };
        let (Op::Select, &[_, yes, no]) = (&function[choice].op, &function[choice].args[..]) else {
            return None;
        };
        let place = if no == best { yes } else { Some(no).filter(|_| yes == best)? };
        if function.ty(best).is_vector() {
            return None;
        }
        let is_load = |&inst: &Inst| {
            matches!(function[inst].op, Op::Load(it) if it.is_plain())
                && !function.ty(function[inst].results[0]).is_vector()
        };
        let loads = || function[parts.body].insts.iter().copied().filter(is_load);
        let inner = defines(function, parts.body);
        let correspond = |a, b| (a == best && b == place) || (a == b && !inner.contains(&a));
        loads().find_map(|reload| {
            let (address, ty) =
                (function[reload].args[0], function.ty(function[reload].results[0]));
            let steps = steps_from(function, best, address, &inner)?;
            let offer =
                loads().filter(|&it| it != reload).map(|it| &function[it]).find(|offer| {
                    function.ty(offer.results[0]) == ty
                        && are_alike(function, [address, offer.args[0]], correspond)
                })?;
            Some(Self { variable, choice, reload, steps, offered: offer.results[0] })
        })
    }

    fn carry(self, b: &mut Builder, inst: Inst) {
        let parts = LoopParts::of(b.function, inst);
        let (best, reloaded) = (parts.params[self.variable], b.function[self.reload].results[0]);
        let mut renames = Renames::default();
        renames.set(best, parts.first[self.variable]);
        for step in b.function[parts.body].insts.clone() {
            if self.steps.contains(&step) || step == self.reload {
                renames.copy(b, step);
            }
        }
        b.function[inst].args.push(renames.get(reloaded));

        let element = b.function.add_param(parts.body, b.ty(reloaded));
        let choice = b.function[self.choice].args.clone();
        let [yes, no] =
            [1, 2].map(|side| if choice[side] == best { element } else { self.offered });
        let renewed = Builder::new(b.function, parts.body).select(choice[0], yes, no);
        if let Terminator::Repeat { next, .. } = &mut b.function[parts.body].terminator {
            next.push(renewed);
        }
        Renames::default().rewrite(b.function, parts.body, &mut |_, it| {
            (it == self.reload).then(|| one(element))
        });
    }
}

/// The instructions of a body that compute `address`, if it follows from `best` and from nothing
/// else that changes between rounds. `inner` is what the body defines.
fn steps_from(
    function: &Function,
    best: Value,
    address: Value,
    inner: &FxHashSet<Value>,
) -> Option<FxHashSet<Inst>> {
    let (mut pending, mut steps, mut is_used) = (vec![address], FxHashSet::default(), false);
    while let Some(value) = pending.pop() {
        match function.definition(value) {
            _ if value == best => is_used = true,
            _ if !inner.contains(&value) => {}
            Definition::Result(inst, _) if function[inst].op.is_pure() => {
                if steps.insert(inst) {
                    pending.extend(&function[inst].args);
                }
            }
            _ => return None,
        }
    }
    is_used.then_some(steps)
}

/// Whether the same pure operations make the two values, from operands that `correspond`.
fn are_alike(
    function: &Function,
    pair: [Value; 2],
    correspond: impl Fn(Value, Value) -> bool,
) -> bool {
    let mut pending = vec![pair];
    for _ in 0..MAX_STEPS {
        let Some([a, b]) = pending.pop() else { return true };
        match [a, b].map(|value| function.producer(value)) {
            _ if correspond(a, b) => {}
            [Some(x), Some(y)]
                if x.op.is_pure()
                    && general_op(function, x) == general_op(function, y)
                    && function.ty(a) == function.ty(b) =>
            {
                pending.extend(iter::zip(&x.args, &y.args).map(|(&a, &b)| [a, b]));
            }
            _ => return false,
        }
    }
    false
}
