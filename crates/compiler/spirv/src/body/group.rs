//! What the work-items of a work-group or a sub-group do together.

use heddle_ir::{Access, Binary, Cast, Compare, Space, Type, Value, Values};
use rspirv::spirv::{BuiltIn, GroupOperation, MemorySemantics, Op, Scope};

use super::Body;
use super::call::Argument;
use crate::error::{Result, refuse, require};
use crate::mangle::Param;
use crate::mangle::Sign::{self, Signed, Unsigned};
use crate::read::Instruction;
use crate::types::{EVENT, in_memory};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Work,
    Sub,
}

/// A reduction or a scan.
pub struct Fold {
    /// How the builtin's name ends.
    name: &'static str,
    sign: Sign,
    /// Whether the whole group takes part.
    is_uniform: bool,
}

pub fn fold(op: Op) -> Option<Fold> {
    use Op::*;
    let (name, sign) = match op {
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => ("add", Unsigned),
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => {
            ("mul", Unsigned)
        }
        GroupSMin | GroupFMin | GroupNonUniformSMin | GroupNonUniformFMin => ("min", Signed),
        GroupSMax | GroupFMax | GroupNonUniformSMax | GroupNonUniformFMax => ("max", Signed),
        GroupUMin | GroupNonUniformUMin => ("min", Unsigned),
        GroupUMax | GroupNonUniformUMax => ("max", Unsigned),
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => ("and", Unsigned),
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => ("or", Unsigned),
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => ("xor", Unsigned),
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => ("logical_and", Signed),
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => ("logical_or", Signed),
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => ("logical_xor", Signed),
        _ => return None,
    };
    Some(Fold { name, sign, is_uniform: (GroupIAdd..=GroupSMax).contains(&op) })
}

impl Body<'_, '_> {
    /// The group that the first operand names.
    pub(super) fn group(&mut self, inst: &Instruction) -> Result<Group> {
        Ok(match self.known(inst, 0)?.and_then(Scope::from_u32) {
            Some(Scope::Workgroup) => Group::Work,
            Some(Scope::Subgroup) => Group::Sub,
            _ => refuse!("the execution scope must be the constant Workgroup or Subgroup"),
        })
    }

    fn require_sub_group(&mut self, inst: &Instruction) -> Result<()> {
        require!(self.group(inst)? == Group::Sub, "the execution scope must be Subgroup");
        Ok(())
    }

    fn uint(&mut self, inst: &Instruction, index: usize) -> Result<Argument> {
        let value = self.unsigned(inst, index, Type::I32)?;
        Ok(self.number(value, Unsigned))
    }

    /// Calls a builtin that gives the type of its first argument, for each lane of `value`. A
    /// boolean goes through as an `int`.
    fn call_by_lane(&mut self, name: &str, value: Value, sign: Sign, others: &[Argument]) -> Value {
        let ty = self.b.ty(value).element();
        let carrier = if ty.is_bool() { Type::I32 } else { ty };
        let lanes = self.lanes(value).into_iter().map(|lane| {
            let lane = self.b.cast(Cast::ZExt, lane, carrier);
            let result = self.call(name, &[&[self.number(lane, sign)], others].concat(), carrier);
            if ty.is_bool() { self.b.compare_with(Compare::Ne, result, 0) } else { result }
        });
        let lanes: Values = lanes.collect();
        self.b.build(&lanes)
    }

    fn ask(&mut self, name: &str, arguments: &[Argument]) -> Value {
        let answer = self.call(name, arguments, Type::I32);
        self.b.compare_with(Compare::Ne, answer, 0)
    }

    pub(super) fn fold_group(&mut self, inst: &Instruction, fold: Fold) -> Result<Value> {
        let operation = inst.choice(1, GroupOperation::from_u32)?;
        let group = match self.group(inst)? {
            Group::Work => "work_group",
            Group::Sub if operation == GroupOperation::ClusteredReduce => "sub_group_clustered",
            Group::Sub if fold.is_uniform => "sub_group",
            Group::Sub => "sub_group_non_uniform",
        };
        let (kind, cluster) = match operation {
            GroupOperation::Reduce => ("reduce", None),
            GroupOperation::InclusiveScan => ("scan_inclusive", None),
            GroupOperation::ExclusiveScan => ("scan_exclusive", None),
            GroupOperation::ClusteredReduce => ("reduce", Some(self.cluster(inst)?)),
            _ => refuse!("the operation {operation:?} is not supported"),
        };
        let (name, value) = (format!("{group}_{kind}_{}", fold.name), self.operand(inst, 2)?);
        Ok(self.call_by_lane(&name, value, fold.sign, cluster.as_slice()))
    }

    /// The size of a cluster, which is the fourth operand.
    fn cluster(&mut self, inst: &Instruction) -> Result<Argument> {
        let is_valid = self.known(inst, 3)?.is_some_and(u32::is_power_of_two);
        require!(is_valid, "a cluster's size must be a constant power of two");
        self.uint(inst, 3)
    }

    pub(super) fn vote(&mut self, inst: &Instruction) -> Result<Value> {
        let name = match (inst.op, self.group(inst)?) {
            (Op::GroupAll, Group::Work) => "work_group_all",
            (Op::GroupAny, Group::Work) => "work_group_any",
            (_, Group::Work) => refuse!("the execution scope must be Subgroup"),
            (Op::GroupAll, _) => "sub_group_all",
            (Op::GroupAny, _) => "sub_group_any",
            (Op::GroupNonUniformAll, _) => "sub_group_non_uniform_all",
            (Op::GroupNonUniformAny, _) => "sub_group_non_uniform_any",
            (Op::GroupNonUniformAllEqual, _) => "sub_group_non_uniform_all_equal",
            _ => return Ok(self.ask("sub_group_elect", &[])),
        };
        let (value, mut outcome) = (self.operand(inst, 1)?, self.b.bool(true));
        for mut lane in self.lanes(value) {
            if self.b.ty(lane).is_bool() {
                lane = self.b.cast(Cast::ZExt, lane, Type::I32);
            }
            let answer = self.ask(name, &[self.number(lane, Signed)]);
            outcome = self.b.binary(Binary::And, outcome, answer);
        }
        Ok(outcome)
    }

    pub(super) fn ballot(&mut self, inst: &Instruction) -> Result<Value> {
        self.require_sub_group(inst)?;
        let counts = inst.op == Op::GroupNonUniformBallotBitCount;
        let value = self.operand(inst, if counts { 2 } else { 1 })?;
        let mask = self.number(value, Unsigned);
        let name = match inst.op {
            Op::GroupNonUniformBallot => {
                let vote = self.b.cast(Cast::ZExt, value, Type::I32);
                return Ok(self.call(
                    "sub_group_ballot",
                    &[self.number(vote, Signed)],
                    Type::I32.with_lanes(4),
                ));
            }
            Op::GroupNonUniformInverseBallot => {
                return Ok(self.ask("sub_group_inverse_ballot", &[mask]));
            }
            Op::GroupNonUniformBallotBitExtract => {
                let index = self.uint(inst, 2)?;
                return Ok(self.ask("sub_group_ballot_bit_extract", &[mask, index]));
            }
            Op::GroupNonUniformBallotFindLSB => "sub_group_ballot_find_lsb",
            Op::GroupNonUniformBallotFindMSB => "sub_group_ballot_find_msb",
            _ => match inst.choice(1, GroupOperation::from_u32)? {
                GroupOperation::Reduce => "sub_group_ballot_bit_count",
                GroupOperation::InclusiveScan => "sub_group_ballot_inclusive_scan",
                GroupOperation::ExclusiveScan => "sub_group_ballot_exclusive_scan",
                operation => refuse!("the operation {operation:?} is not supported"),
            },
        };
        let number = self.call(name, &[mask], Type::I32);
        Ok(self.b.resize(Cast::ZExt, number, self.result_type(inst)?))
    }

    /// An instruction that gives each work-item the value of some other.
    pub(super) fn exchange_in_group(&mut self, inst: &Instruction) -> Result<Value> {
        let value = self.operand(inst, 1)?;
        if inst.op == Op::GroupBroadcast && self.group(inst)? == Group::Work {
            return self.broadcast_in_work_group(inst, value);
        }
        self.require_sub_group(inst)?;
        let (name, others) = match inst.op {
            Op::GroupNonUniformBroadcastFirst => ("sub_group_broadcast_first", vec![]),
            Op::GroupNonUniformRotateKHR => {
                let delta = self.uint(inst, 2)?.0;
                let delta = self.number(delta, Signed);
                match inst.rest(3) {
                    [] => ("sub_group_rotate", vec![delta]),
                    _ => ("sub_group_clustered_rotate", vec![delta, self.cluster(inst)?]),
                }
            }
            op => {
                let name = match op {
                    Op::GroupBroadcast => "sub_group_broadcast",
                    Op::GroupNonUniformBroadcast => "sub_group_non_uniform_broadcast",
                    Op::GroupNonUniformShuffle => "sub_group_shuffle",
                    Op::GroupNonUniformShuffleXor => "sub_group_shuffle_xor",
                    Op::GroupNonUniformShuffleUp => "sub_group_shuffle_up",
                    _ => "sub_group_shuffle_down",
                };
                (name, vec![self.uint(inst, 2)?])
            }
        };
        Ok(self.call_by_lane(name, value, Unsigned, &others))
    }

    fn broadcast_in_work_group(&mut self, inst: &Instruction, value: Value) -> Result<Value> {
        let (ty, source) = (self.b.ty(value), self.operand(inst, 2)?);
        let source =
            self.b.resize(Cast::ZExt, source, Type::I64.with_lanes(self.b.ty(source).lanes()));
        let source = self.lanes(source);
        require!(source.len() <= 3, "a work-group has at most three dimensions");
        let is_narrow = ty.is_int() && ty.element_bits() < 32;
        let wide = self.b.cast(
            Cast::ZExt,
            value,
            if is_narrow { Type::I32.with_lanes(ty.lanes()) } else { ty },
        );
        let result = self.call_by_lane(
            "work_group_broadcast",
            wide,
            Unsigned,
            &self.numbers(&source, Unsigned),
        );
        Ok(self.b.cast(Cast::Trunc, result, ty))
    }

    /// The shuffles of `SPV_INTEL_subgroups`, which DPC++ has long emitted for any device.
    pub(super) fn intel_shuffle(&mut self, inst: &Instruction) -> Result<Value> {
        if matches!(inst.op, Op::SubgroupShuffleINTEL | Op::SubgroupShuffleXorINTEL) {
            let is_xor = inst.op == Op::SubgroupShuffleXorINTEL;
            let name = if is_xor { "sub_group_shuffle_xor" } else { "sub_group_shuffle" };
            let (value, lane) = (self.operand(inst, 0)?, self.uint(inst, 1)?);
            return Ok(self.call_by_lane(name, value, Unsigned, &[lane]));
        }
        // The two operands are the low and the high half of a row of twice the lanes.
        let (halves, delta) = (self.operands::<2>(inst, 0)?, self.uint(inst, 2)?.0);
        let lane = self.built_in(BuiltIn::SubgroupLocalInvocationId)?;
        let size = self.built_in(BuiltIn::SubgroupMaxSize)?;
        let delta = match inst.op {
            Op::SubgroupShuffleUpINTEL => self.b.binary(Binary::Sub, size, delta),
            _ => delta,
        };
        let place = self.b.binary(Binary::Add, lane, delta);
        let source = self.b.binary(Binary::URem, place, size);
        let source = [self.number(source, Unsigned)];
        let [low, high] =
            halves.map(|half| self.call_by_lane("sub_group_shuffle", half, Unsigned, &source));
        let is_low = self.b.compare(Compare::ULt, place, size);
        Ok(self.b.select(is_low, low, high))
    }

    /// Where each lane of a work-item's value lies in a block that its sub-group reads or writes.
    fn block_addresses(&mut self, inst: &Instruction, ty: Type) -> Result<Values> {
        let (start, size) = (self.operand(inst, 0)?, self.built_in(BuiltIn::SubgroupMaxSize)?);
        let mut place = self.built_in(BuiltIn::SubgroupLocalInvocationId)?;
        let mut next = || {
            let address = self.index(start, place, ty.element().bytes().into(), true);
            place = self.b.binary(Binary::Add, place, size);
            address
        };
        Ok((0..ty.lanes).map(|_| next()).collect())
    }

    pub(super) fn read_block(&mut self, inst: &Instruction) -> Result<Value> {
        let ty = in_memory(self.result_type(inst)?);
        let access = Access::aligned(ty.element().bytes());
        let addresses = self.block_addresses(inst, ty)?;
        let lanes: Values =
            addresses.into_iter().map(|at| self.b.load(ty.element(), at, access)).collect();
        Ok(self.b.build(&lanes))
    }

    pub(super) fn write_block(&mut self, inst: &Instruction) -> Result<()> {
        let value = self.operand(inst, 1)?;
        let ty = self.b.ty(value);
        for (address, lane) in self.block_addresses(inst, ty)?.into_iter().zip(self.lanes(value)) {
            self.b.store(address, lane, Access::aligned(ty.element().bytes()));
        }
        Ok(())
    }

    pub(super) fn async_copy(&mut self, inst: &Instruction) -> Result<Value> {
        require!(self.group(inst)? == Group::Work, "the execution scope must be Workgroup");
        let element = Param::Number(in_memory(self.pointee(inst.id(1)?)?.single()?), Unsigned);
        let mut arguments = Vec::new();
        for (pointer, is_const) in self.operands::<2>(inst, 1)?.into_iter().zip([false, true]) {
            let Some(space @ (Space::Global | Space::Local)) = self.b.ty(pointer).space() else {
                refuse!("a copy is between global and local memory");
            };
            arguments.push((pointer, element.clone().pointer(space, is_const)));
        }
        let is_dense = self.known(inst, 4)? == Some(1);
        for index in 3..if is_dense { 4 } else { 5 } {
            let size = self.unsigned(inst, index, Type::I64)?;
            arguments.push(self.number(size, Unsigned));
        }
        arguments.push((self.unsigned(inst, 5, EVENT)?, Param::named("ocl_event")));
        let name = if is_dense { "async_work_group_copy" } else { "async_work_group_strided_copy" };
        Ok(self.call(name, &arguments, EVENT))
    }

    /// The library's events carry nothing, and its `wait_group_events` is this barrier.
    pub(super) fn wait_for_copies(&mut self) {
        let flags = self.fence_flags(MemorySemantics::WORKGROUP_MEMORY);
        self.call_void("barrier", &[flags]);
    }
}
