//! Operations that vectors do not have: atomics, calls and most volatile accesses.

use heddle_ir::{
    Access, Atomic, Binary, Compare, Hint, Inst, InstData, Nest, Op, Ordering, Type, Unary, Value,
    Values,
};

use super::Widener;
use crate::analysis::stride::Certainty;
use crate::analysis::waiting::retries;
use crate::collective::{neutral_where_off, scan};
use crate::nested::{LoopParts, has_collective, inputs};
use crate::rewrite::{Renames, emit_like, one};
use crate::scalar::emit_scalar;
use crate::team::is_exclusive;

impl Widener<'_, '_> {
    /// In lock step, a loop that retries an exchange would fail for all lanes but one in each round.
    pub(super) fn is_retry_loop(&self, inst: Inst) -> bool {
        let parts = LoopParts::of(self.b.function, inst);
        !self.setting.is_packed
            && !self.is_uniform(parts.again)
            && retries(self.b.function, &parts)
            && !has_collective(self.b.function, inst)
    }

    /// The scalar that each input of `inst` and of its nested blocks has in one lane.
    pub(super) fn inputs_in_lane(&mut self, inst: Inst, lane: Value) -> Renames {
        let mut renames = Renames::default();
        for input in inputs(self.b.function, inst) {
            renames.set(input, self.lane(input, lane));
        }
        renames
    }

    fn run_for_lane(&mut self, inst: Inst, lane: Value) -> Values {
        let mut renames = self.inputs_in_lane(inst, lane);
        let data = self.b.function[inst].clone();
        let op = data.op.map_blocks(|block| renames.copy_block(&mut self.b, block));
        emit_scalar(&mut self.b, &InstData { op, ..data.clone() }, &renames.get_all(&data.args))
    }

    pub(super) fn widen_effect(&mut self, inst: Inst) {
        let data = &self.b.function[inst].clone();
        let vectors = match data.op {
            Op::Fence(_) => emit_like(&mut self.b, data, &[]),
            Op::Atomic(Atomic::Update(op), _)
                if self.is_uniform(data.args[0]) && combiner(op).identity(Type::I8).is_some() =>
            {
                one(self.fold_atomics(data, op))
            }
            _ if self.is_volatile_row(data) => self.move_row(data),
            Op::Load(access @ Access { ordering: None | Some(Ordering::Relaxed), .. })
                if !self.b.ty(data.results[0]).is_vector() =>
            {
                one(self.load_each(data, access))
            }
            Op::Atomic(..) if self.mask.lanes.is_none() => {
                self.remark("this atomic runs lane by lane, because its address varies");
                one(self.unroll_atomics(data))
            }
            Op::Atomic(..) if is_exclusive(self.b.ty(data.args[0])) => {
                self.remark("this atomic runs lane by lane, because its address varies");
                self.update_own_memory(inst, data)
            }
            _ => {
                self.remark("this runs lane by lane, because calls, volatile accesses and atomics have no vector form");
                self.for_each_lane(inst)
            }
        };
        let mut rest = &vectors[..];
        for &result in &data.results {
            let own;
            (own, rest) = rest.split_at(self.b.ty(result).lanes.into());
            self.define(result, own);
        }
    }

    /// Runs an instruction for each lane that is on. Gives a vector for each component of each result.
    pub(super) fn for_each_lane(&mut self, inst: Inst) -> Values {
        let active = self.active();
        let mut first = one(self.bits_of(active));
        for result in self.b.function[inst].results.clone() {
            let nothing = self.b.function.undefined(self.wide(result));
            first.extend(std::iter::repeat_n(nothing, self.b.ty(result).lanes.into()));
        }
        self.repeat(&first, |this, params| {
            let lane = this.first_set(params[0]);
            let results = this.scoped(|this| this.run_for_lane(inst, lane));
            let b = &mut this.b;
            let mut vectors = Values::from_slice(&params[1..]);
            let mut slots = vectors.iter_mut();
            for result in results {
                for (index, vector) in (0..b.ty(result).lanes()).zip(&mut slots) {
                    let component = b.extract(result, index);
                    *vector = b.value(Op::Insert, &[*vector, component, lane], b.ty(*vector));
                }
            }
            let below = b.binary_with(Binary::Sub, params[0], 1);
            let left = b.binary(Binary::And, params[0], below);
            (b.compare_with(Compare::Ne, left, 0), [&[left], &vectors[..]].concat().into(), vectors)
        })
    }

    /// A masked access cannot be marked volatile, so only a whole row moves at once.
    fn is_volatile_row(&self, data: &InstData) -> bool {
        let is_sure = |certainty| match certainty {
            Certainty::Always => true,
            Certainty::UnlessWrapped => self.is_in_small_object(data.args[0]),
            Certainty::Usually => false,
        };
        let certainty = self.setting.shapes.volatile_row(self.b.function, data);
        self.mask.lanes.is_none() && certainty.is_some_and(is_sure)
    }

    fn move_row(&mut self, data: &InstData) -> Values {
        let zero = self.b.int(Type::I32, 0);
        let mut args = one(self.lane(data.args[0], zero));
        args.extend(data.args.get(1).map(|&value| self.vector(value)));
        let types = Vec::from_iter(data.results.iter().map(|&result| self.wide(result)));
        self.b.results(data.op.clone(), &args, &types)
    }

    /// A gather is promised to be neither atomic nor volatile, so each lane has a load of its own.
    fn load_each(&mut self, data: &InstData, access: Access) -> Value {
        let (pointer, ty) = (data.args[0], self.b.ty(data.results[0]));
        if self.is_uniform(pointer) {
            let value = self.b.load(ty, self.scalars.get(pointer), access);
            return self.b.splat(value, self.setting.width);
        }
        // Lanes that are off read from memory of another class.
        let (addresses, access) = (self.exact_addresses(pointer), Access { class: None, ..access });
        let values = self.load_lanes(addresses, ty, access);
        self.b.build(&values)
    }

    /// Where most lanes are on, it costs less to have the others update a dummy than to find them.
    fn update_own_memory(&mut self, inst: Inst, data: &InstData) -> Values {
        let mut unclassed = data.clone();
        unclassed.op.access_mut().expect("an atomic is an access").class = None;
        let lanes = self.active();
        let bits = self.bits_of(lanes);
        let count = self.b.unary(Unary::CountOnes, bits);
        let is_sparse = self.b.compare_with(Compare::ULe, count, (self.setting.width / 2).into());
        self.if_else(
            is_sparse,
            Hint::None,
            |this| this.scoped(|this| this.for_each_lane(inst)),
            |this| one(this.scoped(|this| this.unroll_atomics(&unclassed))),
        )
    }

    fn unroll_atomics(&mut self, data: &InstData) -> Value {
        let addresses = self.exact_addresses(data.args[0]);
        let lanes = 0..self.setting.width;
        let apply = |lane: u32| {
            let number = self.b.int(Type::I32, lane.into());
            let args = [self.lane_address(addresses, lane), self.lane(data.args[1], number)];
            emit_scalar(&mut self.b, data, &args)[0]
        };
        let olds: Vec<_> = lanes.map(apply).collect();
        self.b.build(&olds)
    }

    /// Makes one update for all lanes, and gives each what it would have seen in its turn.
    fn fold_atomics(&mut self, data: &InstData, op: Binary) -> Value {
        let (width, combine) = (self.setting.width, combiner(op));
        let (operands, active) = (self.vector(data.args[1]), self.active());
        let b = &mut self.b;
        let operands = neutral_where_off(b, combine, operands, active);
        let total = b.reduce(combine, operands);
        let old = emit_scalar(b, data, &[self.scalars.get(data.args[0]), total])[0];

        let before = scan(b, combine, operands);
        let olds = b.splat(old, width);
        b.binary(op, olds, before)
    }
}

/// What makes one operand out of those of several updates.
fn combiner(update: Binary) -> Binary {
    if update == Binary::Sub { Binary::Add } else { update }
}
