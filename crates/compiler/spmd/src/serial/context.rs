//! Lets any function ask about its work-item.
//!
//! The running work-item's ids stand at fixed places in scratch memory, beside the group's local
//! variables. Every function gets the address of scratch as a last parameter and passes it on.

use heddle_ir::{
    Access, Binary, Builder, GlobalId, Inst, Module, Op, Query, Space, Type, Value, Values,
};
use rustc_hash::FxHashMap;

use crate::Job;
use crate::frame::{self, Frame, Layout, POINTER};
use crate::rewrite::{one, rewrite};

const FIELD: Access = Access::aligned(8);

/// Offsets in scratch memory.
pub struct Context {
    launch: u64,
    group_id: u64,
    local_id: u64,
    rank: u64,
    local_variables: FxHashMap<GlobalId, u64>,
}

impl Context {
    /// Replaces every query, `printf` and local variable in `module`.
    pub fn thread_through(module: &mut Module, job: &Job, fixed: &mut Layout) -> Self {
        let locals = module.globals.iter().filter(|(_, global)| global.space == Space::Local);
        let context = Self {
            launch: fixed.reserve(8, 8),
            group_id: fixed.reserve(24, 8),
            local_id: fixed.reserve(24, 8),
            rank: fixed.reserve(8, 8),
            local_variables: locals
                .map(|(id, it)| (id, fixed.reserve(it.size, it.align)))
                .collect(),
        };
        for function in module.functions.values_mut() {
            let scratch = function.add_param(function.entry(), POINTER);
            rewrite(function, |b, inst| context.replace(b, inst, scratch, job));
        }
        context
    }

    pub fn store_launch(&self, b: &mut Builder, frame: &Frame) {
        let field = b.ptr_offset(frame.scratch, self.launch as i64);
        b.store(field, frame.launch, FIELD);
    }

    /// Sets the answers to `Query::GroupId` or `Query::LocalId`.
    pub fn store_ids(&self, b: &mut Builder, scratch: Value, query: Query, ids: [Value; 3]) {
        for (axis, id) in ids.into_iter().enumerate() {
            let field = self.id_field(b, scratch, query, axis);
            b.store(field, id, FIELD);
        }
    }

    /// Sets the linear local id.
    pub fn store_rank(&self, b: &mut Builder, scratch: Value, rank: Value) {
        let field = b.ptr_offset(scratch, self.rank as i64);
        b.store(field, rank, FIELD);
    }

    pub fn load_rank(&self, b: &mut Builder, scratch: Value) -> Value {
        let field = b.ptr_offset(scratch, self.rank as i64);
        b.load(Type::I64, field, FIELD)
    }

    fn id_field(&self, b: &mut Builder, scratch: Value, query: Query, axis: usize) -> Value {
        let first = if query == Query::GroupId { self.group_id } else { self.local_id };
        b.ptr_offset(scratch, first as i64 + 8 * axis as i64)
    }

    fn load_launch(&self, b: &mut Builder, scratch: Value) -> Value {
        let field = b.ptr_offset(scratch, self.launch as i64);
        b.load(POINTER, field, FIELD)
    }

    fn replace(&self, b: &mut Builder, inst: Inst, scratch: Value, job: &Job) -> Option<Values> {
        let data = b.function[inst].clone();
        Some(one(match data.op {
            Op::Call(_) | Op::CallIndirect => {
                b.function[inst].args.push(scratch);
                return None;
            }
            Op::Query(query, axis) => self.answer(b, scratch, job, query, axis.into()),
            Op::Print => {
                let launch = self.load_launch(b, scratch);
                frame::print(b, launch, &data.args)
            }
            Op::GlobalAddress(global) => {
                let offset = *self.local_variables.get(&global)?;
                frame::address_in(b, scratch, offset, b.ty(data.results[0]))
            }
            _ => return None,
        }))
    }

    fn answer(
        &self,
        b: &mut Builder,
        scratch: Value,
        job: &Job,
        query: Query,
        axis: usize,
    ) -> Value {
        if let Query::SubGroupLane | Query::SubGroupId = query {
            let op = if query == Query::SubGroupId { Binary::UDiv } else { Binary::URem };
            let rank = self.load_rank(b, scratch);
            return b.binary_with(op, rank, job.description.sub_group_size().into());
        }
        if query == Query::GlobalId {
            let [offset, group, size, local] =
                [Query::GlobalOffset, Query::GroupId, Query::LocalSize, Query::LocalId]
                    .map(|part| self.answer(b, scratch, job, part, axis));
            let before = b.binary(Binary::Mul, group, size);
            let first = b.binary(Binary::Add, offset, before);
            return b.binary(Binary::Add, first, local);
        }
        let launch = self.load_launch(b, scratch);
        frame::launch_query(b, launch, job.variant, query, axis).unwrap_or_else(|| {
            let field = self.id_field(b, scratch, query, axis);
            b.load(Type::I64, field, FIELD)
        })
    }
}
