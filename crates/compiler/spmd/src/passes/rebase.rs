//! Rewrites a loop's varying counters as their first value plus a uniform distance.
//!
//! `for (i = id; i < n; i += step)` then carries one scalar, and `i` keeps the shape of `id`.

use heddle_ir::{Binary, Block, Builder, Function, Inst, Op, Terminator, Type, Value, Values};
use rustc_hash::FxHashSet;

use crate::analysis::dependence::Dependence;
use crate::nested::LoopParts;
use crate::rewrite::{Renames, one};

pub fn rebase(function: &mut Function, block: Block, dependence: &Dependence) {
    let mut pass = Rebase { dependence, shifted: FxHashSet::default() };
    Renames::default().rewrite(function, block, &mut |b, inst| pass.rebase_loop(b, inst));
}

struct Rebase<'a> {
    dependence: &'a Dependence,
    /// This pass's own varying values, which the analysis has not seen.
    shifted: FxHashSet<Value>,
}

impl Rebase<'_> {
    fn rebase_loop(&mut self, b: &mut Builder, inst: Inst) -> Option<Values> {
        let Op::Loop(body) = b.function[inst].op else { return None };
        let mut parts = LoopParts::of(b.function, inst);
        let mut results = parts.results.clone();
        let mut after = Vec::new();
        for index in 0..parts.params.len() {
            let (param, first) = (parts.params[index], parts.first[index]);
            if self.dependence.is_uniform(param)
                || b.ty(param).is_float()
                || b.ty(param).is_vector()
            {
                continue;
            }
            let Some(steps) = self.steps(b.function, param, parts.next[index]) else { continue };
            let ty = if b.ty(param).is_int() { b.ty(param) } else { Type::I64 };
            let distance = b.function.add_param(body, ty);

            let inner = &mut Builder { function: b.function, block: body, location: b.location };
            let travelled = add_steps(inner, distance, &steps);
            let current = inner.function.add_inst(shift(inner.ty(param)), &[first, distance], &[]);
            inner.function.set_results(current, one(param));
            inner.function[body].insts.insert(0, current);

            // Where all leave together, what leaves is again the first value plus a uniform one.
            for exit in (0..results.len()).filter(|_| self.dependence.is_uniform(parts.again)) {
                if let Some(steps) = self.steps(inner.function, param, parts.exits[exit]) {
                    parts.exits.push(add_steps(inner, distance, &steps));
                    after.push((exit, first, inner.function.add_result(inst, ty)));
                }
            }
            (parts.params[index], parts.next[index]) = (distance, travelled);
            parts.first[index] = b.int(ty, 0);
        }
        b.function.set_params(body, parts.params);
        b.function[body].terminator =
            Terminator::Repeat { again: parts.again, next: parts.next, results: parts.exits };
        b.function[inst].args = parts.first;
        b.function[b.block].insts.push(inst);
        for (exit, first, distance) in after {
            results[exit] = b.value(shift(b.ty(first)), &[first, distance], b.ty(first));
            self.shifted.insert(results[exit]);
        }
        Some(results)
    }

    /// The uniform amounts that lead from `origin` to `value`, if only such amounts do.
    fn steps(
        &self,
        function: &Function,
        origin: Value,
        mut value: Value,
    ) -> Option<Vec<(Binary, Value)>> {
        let mut steps = Vec::new();
        while value != origin {
            let inst = function.producer(value).filter(|_| !function.ty(value).is_vector())?;
            let (op, from) = match inst.op {
                Op::PtrAdd => (Binary::Add, 0),
                Op::Binary(Binary::Sub) => (Binary::Sub, 0),
                Op::Binary(Binary::Add) => {
                    (Binary::Add, usize::from(self.is_uniform(inst.args[0])))
                }
                _ => return None,
            };
            if !self.is_uniform(inst.args[1 - from]) {
                return None;
            }
            steps.push((op, inst.args[1 - from]));
            value = inst.args[from];
        }
        Some(steps)
    }

    fn is_uniform(&self, value: Value) -> bool {
        self.dependence.is_uniform(value) && !self.shifted.contains(&value)
    }
}

fn shift(ty: Type) -> Op {
    if ty.is_int() { Op::Binary(Binary::Add) } else { Op::PtrAdd }
}

fn add_steps(b: &mut Builder, distance: Value, steps: &[(Binary, Value)]) -> Value {
    steps.iter().fold(distance, |sum, &(op, step)| b.binary(op, sum, step))
}
