//! What instructions do besides giving results.

use heddle_ir::{Function, FunctionId, Inst, Module, Op, Space};
use rustc_hash::FxHashSet;

use crate::team::is_exclusive;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Effect {
    pub reads: bool,
    /// Covers everything that must not be dropped, repeated or shared between work-items.
    pub writes: bool,
}

/// Knows which of a module's functions compute from their arguments and constant memory alone.
#[derive(Default)]
pub struct Effects {
    pure_functions: FxHashSet<FunctionId>,
}

impl Effects {
    pub fn of_module(module: &Module) -> Self {
        let mut effects = Self::default();
        loop {
            let is_new = |&(id, function): &(FunctionId, &Function)| {
                !effects.pure_functions.contains(&id) && effects.keeps_to_itself(function)
            };
            let found: Vec<_> = module.functions.iter().filter(is_new).map(|(id, _)| id).collect();
            if found.is_empty() {
                return effects;
            }
            effects.pure_functions.extend(found);
        }
    }

    fn keeps_to_itself(&self, function: &Function) -> bool {
        let is_own = |inst: Inst| {
            let data = &function[inst];
            let space = data.args.first().and_then(|&pointer| function.ty(pointer).space());
            match data.op {
                Op::Load(_) | Op::Store(_) | Op::MemSet(_) => {
                    matches!(space, Some(Space::Private | Space::Constant))
                }
                Op::Query(..) => false,
                ref op => self.of_op(op) == Effect::default(),
            }
        };
        !function.is_declaration()
            && function.params().iter().all(|&param| function.ty(param).space().is_none())
            && function.all_insts().into_iter().all(is_own)
    }

    /// The effect of the operation itself, whatever is nested in it.
    pub fn of_op(&self, op: &Op) -> Effect {
        match op {
            Op::If { .. } | Op::Loop(_) | Op::ForItems(_) => Effect::default(),
            Op::Call(callee) if self.pure_functions.contains(callee) => Effect::default(),
            _ if op.is_pure() => Effect::default(),
            _ => Effect { reads: true, writes: !op.is_plain_read() },
        }
    }

    pub fn of_inst(&self, function: &Function, inst: Inst) -> Effect {
        let mut effect = self.of_op(&function[inst].op);
        for block in function[inst].op.blocks() {
            function.walk(block, &mut |nested| {
                let more = self.of_op(&function[nested].op);
                effect = Effect {
                    reads: effect.reads | more.reads,
                    writes: effect.writes | more.writes,
                };
            });
        }
        effect
    }
}

/// Whether `module` updates memory atomically that other work-groups can reach too.
pub fn has_shared_atomics(module: &Module) -> bool {
    module.functions.values().any(|function| {
        function.all_insts().into_iter().map(|inst| &function[inst]).any(|data| {
            matches!(data.op, Op::Atomic(..) | Op::CompareExchange(_))
                && !is_exclusive(function.ty(data.args[0]))
        })
    })
}
