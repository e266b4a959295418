//! Branches and loops. Uniform ones stay as they are; the others become masks.

use heddle_ir::{Binary, Block, Compare, Hint, Inst, Nest, Op, Value, Values};

use super::Widener;
use crate::analysis::effects::Effect;
use crate::analysis::stride::{Certainty, Shape, UNIFORM};
use crate::cost::{MAX_PEELED_OPS, MAX_UNSKIPPED_OPS};
use crate::nested::{Arms, LoopParts, has_collective, insts_within};

impl Widener<'_, '_> {
    /// Each of `values` as a scalar or a vector, whichever its counterpart in `receivers` is.
    fn pass(&mut self, values: &[Value], receivers: &[Value]) -> Values {
        let pass = |(&value, &receiver)| {
            if self.is_uniform(receiver) { self.scalars.get(value) } else { self.vector(value) }
        };
        values.iter().zip(receivers).map(pass).collect()
    }

    fn receive(&mut self, receivers: &[Value], values: &[Value]) {
        for (&receiver, &value) in receivers.iter().zip(values) {
            if self.is_uniform(receiver) {
                self.scalars.set(receiver, value);
            } else {
                self.vectors.insert(receiver, value);
            }
        }
    }

    fn nothing_for(&mut self, receivers: &[Value]) -> Values {
        let nothing = |&receiver| {
            let ty =
                if self.is_uniform(receiver) { self.b.ty(receiver) } else { self.wide(receiver) };
            self.b.function.undefined(ty)
        };
        receivers.iter().map(nothing).collect()
    }

    /// `new` in `lanes` and `old` elsewhere.
    fn blend(&mut self, lanes: Value, new: &[Value], old: &[Value]) -> Values {
        let blend = |(&new, &old)| {
            let lanes = self.stretch(lanes, self.b.ty(new).lanes().div_ceil(self.setting.width));
            self.b.select(lanes, new, old)
        };
        new.iter().zip(old).map(blend).collect()
    }

    /// Blends what an arm gives into an `If`'s results. Only one arm gives a uniform result.
    fn blend_arm(
        &mut self,
        arms: &Arms,
        arm: usize,
        lanes: Value,
        new: &[Value],
        old: &[Value],
    ) -> Values {
        let blend = |index: usize| match self.is_uniform(arms.results[index]) {
            true if self.b.function.is_undefined(arms.yields[arm][index]) => old[index],
            true => new[index],
            false => self.blend(lanes, &new[index..=index], &old[index..=index])[0],
        };
        (0..new.len()).map(blend).collect()
    }

    fn run_arm(&mut self, arms: &Arms, arm: usize) -> Values {
        self.widen_insts(arms.blocks[arm]);
        self.pass(&arms.yields[arm], &arms.results)
    }

    pub(super) fn widen_if(&mut self, inst: Inst) {
        let arms = Arms::of(self.b.function, inst);
        let results = if self.is_uniform(arms.condition) {
            self.if_else(
                self.scalars.get(arms.condition),
                arms.hint,
                |this| this.scoped(|this| this.run_arm(&arms, 0)),
                |this| this.scoped(|this| this.run_arm(&arms, 1)),
            )
        } else if let Some(arm) = self.single_lane_arm(&arms)
            && !has_collective(self.b.function, inst)
        {
            self.run_single_lane(inst, &arms, arm)
        } else {
            self.linearize(&arms)
        };
        self.receive(&arms.results, &results);
    }

    /// The arm that holds all of an `If`'s code, if at most one lane can take it, as with `id == 0`.
    fn single_lane_arm(&self, arms: &Arms) -> Option<usize> {
        let function = &*self.b.function;
        let test = function.producer(arms.condition)?;
        let arm = match test.op {
            Op::Compare(Compare::Eq) => 0,
            Op::Compare(Compare::Ne) => 1,
            _ => return None,
        };
        let shapes = [0, 1].map(|side| self.setting.shapes.of(test.args[side]));
        let rises =
            |shape| matches!(shape, Shape::Strided(stride, Certainty::Always) if stride != 0);
        let is_single = shapes.contains(&UNIFORM) && shapes.into_iter().any(rises);
        (is_single && !self.setting.is_packed && function[arms.blocks[1 - arm]].insts.is_empty())
            .then_some(arm)
    }

    fn run_single_lane(&mut self, inst: Inst, arms: &Arms, arm: usize) -> Values {
        let condition = self.vector(arms.condition);
        let side = if arm == 0 { condition } else { self.b.not(condition) };
        let (lanes, others) =
            (self.active_and(side), self.pass(&arms.yields[1 - arm], &arms.results));
        let run = |this: &mut Self| {
            let scalars = this.under(lanes, |this| {
                let mut renames = this.inputs_in_lane(inst, this.mask.anchor);
                renames.copy_insts(&mut this.b, arms.blocks[arm]);
                renames.get_all(&arms.yields[arm])
            });
            let spread = |(scalar, &result)| {
                if this.is_uniform(result) { scalar } else { this.repeat_for_lanes(scalar) }
            };
            let values: Values = scalars.into_iter().zip(&arms.results).map(spread).collect();
            this.blend_arm(arms, arm, side, &values, &others)
        };
        let is_wanted = self.b.reduce(Binary::Or, lanes);
        self.if_else(is_wanted, Hint::None, run, |_| others.clone())
    }

    /// Runs one arm after the other, each for its own lanes, and skips one that has none.
    fn linearize(&mut self, arms: &Arms) -> Values {
        let condition = self.vector(arms.condition);
        let sides = [condition, self.b.not(condition)];
        let is_rare = [Hint::Unlikely, Hint::Likely].map(|hint| arms.hint == hint);
        let is_skippable =
            [0, 1].map(|arm| is_rare[arm] || self.is_worth_skipping(arms.blocks[arm]));
        // The second arm's blends are skipped with it.
        let order = if (is_skippable[0], is_rare[0]) > (is_skippable[1], is_rare[1]) {
            [1, 0]
        } else {
            [0, 1]
        };
        let mut results = self.nothing_for(&arms.results);
        for arm in order {
            let lanes = self.active_and(sides[arm]);
            let run = |this: &mut Self| {
                let values = this.under(lanes, |this| this.run_arm(arms, arm));
                this.blend_arm(arms, arm, sides[arm], &values, &results)
            };
            results = if is_skippable[arm] {
                let is_wanted = self.b.reduce(Binary::Or, lanes);
                let hint = if is_rare[arm] { Hint::Unlikely } else { Hint::None };
                self.if_else(is_wanted, hint, run, |_| results.clone())
            } else {
                run(self)
            };
        }
        results
    }

    fn is_worth_skipping(&self, block: Block) -> bool {
        let function = &*self.b.function;
        let insts = &function[block].insts;
        let is_slow = |op: &Op| {
            use Binary::*;
            matches!(
                op,
                Op::Binary(SDiv | UDiv | SRem | URem | FDiv) | Op::Unary(heddle_ir::Unary::Sqrt)
            )
        };
        insts.len() > MAX_UNSKIPPED_OPS
            || insts.iter().any(|&inst| !function[inst].op.is_pure() || is_slow(&function[inst].op))
    }

    pub(super) fn widen_loop(&mut self, inst: Inst) {
        let parts = LoopParts::of(self.b.function, inst);
        let first = self.pass(&parts.first, &parts.params);
        let results = if self.is_uniform(parts.again) {
            self.repeat(&first, |this, params| {
                let (next, exits) = this.scoped(|this| this.run_round(&parts, &params));
                (this.scalars.get(parts.again), next, exits)
            })
        } else if self.is_full_tile && self.is_worth_peeling(inst, parts.body) {
            self.run_together_first(&parts, &first)
        } else {
            let (lanes, nothing) = (self.active(), self.nothing_for(&parts.results));
            self.run_masked(&parts, &first, lanes, &nothing)
        };
        self.receive(&parts.results, &results);
    }

    fn run_round(&mut self, parts: &LoopParts, params: &[Value]) -> (Values, Values) {
        self.receive(&parts.params, params);
        self.widen_insts(parts.body);
        (self.pass(&parts.next, &parts.params), self.pass(&parts.exits, &parts.results))
    }

    /// Runs a loop until the last of `lanes` has left. The other lanes keep their `results`.
    fn run_masked(
        &mut self,
        parts: &LoopParts,
        first: &[Value],
        lanes: Value,
        results: &[Value],
    ) -> Values {
        self.repeat(&[first, results, &[lanes]].concat(), |this, params| {
            let (variables, rest) = params.split_at(first.len());
            let (kept, lanes) = (&rest[..results.len()], rest[results.len()]);
            let (next, exits) = this.under(lanes, |this| this.run_round(parts, variables));
            let exits = this.blend(lanes, &exits, kept);
            let again = this.vector(parts.again);
            let (again, uniform) = this.split_condition(again);
            let staying = this.b.and_then(lanes, again);
            let mut goes_on = this.b.reduce(Binary::Or, staying);
            if let Some(uniform) = uniform {
                goes_on = this.b.and_then(goes_on, uniform);
            }
            (goes_on, [&next[..], &exits, &[staying]].concat().into(), exits)
        })
    }

    /// Takes `mask && splat(uniform)` apart. The second ends a loop for all lanes, and needs no mask.
    fn split_condition(&self, condition: Value) -> (Value, Option<Value>) {
        let function = &*self.b.function;
        let parts = |value| function.producer(value).map(|data| (&data.op, &data.args[..]));
        if let Some((Op::Select, &[mask, then, otherwise])) = parts(condition)
            && let Some((Op::Splat, &[uniform])) = parts(then)
            && function.ty(mask).is_vector()
            && function.as_bits(otherwise) == Some(0)
        {
            return (mask, Some(uniform));
        }
        (condition, None)
    }

    /// Runs a loop without masks for as long as all lanes are in it, and the rest of it with them.
    fn run_together_first(&mut self, parts: &LoopParts, first: &[Value]) -> Values {
        let together = |this: &mut Self| {
            this.repeat(first, |this, params| {
                let (next, exits) = this.unmasked(|this| this.run_round(parts, &params));
                let again = this.vector(parts.again);
                let state = [&next[..], &exits, &[again]].concat().into();
                (this.b.reduce(Binary::And, again), next, state)
            })
        };
        let state = match self.mask.lanes {
            None => together(self),
            Some(lanes) => {
                let not_started = [first, &self.nothing_for(&parts.results), &[lanes]].concat();
                let are_all_on = self.b.reduce(Binary::And, lanes);
                self.if_else(are_all_on, Hint::None, together, |_| not_started.into())
            }
        };
        let (next, rest) = state.split_at(first.len());
        let (results, staying) = (&rest[..parts.results.len()], rest[parts.results.len()]);
        let has_more = self.b.reduce(Binary::Or, staying);
        self.if_else(
            has_more,
            Hint::None,
            |this| this.run_masked(parts, next, staying, results),
            |_| results.into(),
        )
    }

    /// Masks cost most where they guard memory.
    fn is_worth_peeling(&self, inst: Inst, body: Block) -> bool {
        let function = &*self.b.function;
        let insts = insts_within(function, body);
        insts.len() <= MAX_PEELED_OPS
            && !insts.iter().any(|&inst| matches!(function[inst].op, Op::Loop(_)))
            && self.setting.effects.of_inst(function, inst) != Effect::default()
    }
}
