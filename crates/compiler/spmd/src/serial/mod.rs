//! The lowering that is always right: one work-item at a time, resumable at barriers.
//!
//! The kernel becomes a function that runs one work-item from where it last stopped to its next
//! barrier or its end. The entry point calls it for each work-item in turn until all have ended.
//! Nothing is assumed about control flow, calls or which work-items reach a barrier.

mod context;
mod resumable;

use heddle_abi::Needs;
use heddle_ir::{
    Access, Binary, Builder, Compare, Function, Inst, Module, Nest, Op, Query, Terminator, Type,
    Value, Values,
};

use crate::frame::{Frame, Layout, for_box, launch_triple};
use crate::{Error, Job, Lowered};
use context::Context;
use resumable::{ENDED, Resumable};

const WORD: Access = Access::aligned(4);

pub fn lower(mut module: Module, job: &Job) -> Result<Lowered, Error> {
    for (id, function) in &module.functions {
        let is_barrier = |&inst: &Inst| function[inst].op == Op::Barrier;
        if id != job.kernel && function.all_insts().iter().any(is_barrier) {
            return Err(Error::BarrierInCallee(function.name.clone()));
        }
    }
    let kernel = &module.functions[job.kernel];
    let argument_types = kernel.types(kernel.params());
    let mut entry = Function::new(format!("{}.range", kernel.name), &Frame::PARAMS, &[]);

    let mut fixed = Layout::default();
    let context = Context::thread_through(&mut module, job.variant, &mut fixed);
    let resumable = Resumable::make(&mut module.functions[job.kernel]);
    // Without barriers, each work-item ends before the next starts, so all can share one record.
    let record_stride = if resumable.has_barriers { resumable.record_bytes } else { 0 };

    let frame = Frame::new(entry.params());
    let block = entry.entry();
    let b = &mut Builder::new(&mut entry, block);
    let mut args = frame.load_arguments(b, job.description, &argument_types);
    args.push(frame.scratch);
    context.store_launch(b, &frame);
    let waiting_flag = b.ptr_offset(frame.scratch, fixed.reserve(4, 4) as i64);
    let items = Items {
        first_record: b.ptr_offset(frame.scratch, fixed.padded_size() as i64),
        record_stride,
        local_size: launch_triple(b, frame.launch, job.variant, Query::LocalSize),
    };
    let (start, end) = frame.load_range(b);
    for_box(b, start, end, |b, group| {
        context.store_ids(b, frame.scratch, Query::GroupId, group);
        let step = |b: &mut Builder, local_id, record, state| {
            context.store_ids(b, frame.scratch, Query::LocalId, local_id);
            b.value(Op::Call(job.kernel), &[&args[..], &[record, state]].concat(), Type::I32)
        };
        if resumable.has_barriers {
            items.run_in_rounds(b, waiting_flag, step);
        } else {
            let start = b.int(Type::I32, 0);
            items.for_each(b, |b, local_id, record| _ = step(b, local_id, record, start));
        }
    });
    b.terminate(Terminator::Return(Values::new()));

    let needs = Needs {
        scratch_fixed: fixed.padded_size() + resumable.record_bytes,
        scratch_per_item: record_stride,
        granule: [1; 3],
        flush_denormals: false,
    };
    let entry = module.functions.push(entry);
    Ok(Lowered { module, entry, needs, remarks: Vec::new() })
}

/// The work-items of a group. Each has a record, which starts with the state to resume from.
struct Items {
    first_record: Value,
    record_stride: u64,
    local_size: [Value; 3],
}

impl Items {
    fn for_each(&self, b: &mut Builder, body: impl FnOnce(&mut Builder, [Value; 3], Value)) {
        let zero = b.int(Type::I64, 0);
        for_box(b, [zero; 3], self.local_size, |b, id| {
            let index = (0..3).rev().fold(zero, |index, axis| {
                let scaled = b.binary(Binary::Mul, index, self.local_size[axis]);
                b.binary(Binary::Add, scaled, id[axis])
            });
            let offset = b.binary_with(Binary::Mul, index, self.record_stride as i64);
            let record = b.ptr_add(self.first_record, offset);
            body(b, id, record);
        });
    }

    /// Gives each work-item that has not ended a `step`, until none is left.
    fn run_in_rounds(
        &self,
        b: &mut Builder,
        waiting_flag: Value,
        step: impl FnOnce(&mut Builder, [Value; 3], Value, Value) -> Value,
    ) {
        let (zero, one) = (b.int(Type::I32, 0), b.int(Type::I32, 1));
        self.for_each(b, |b, _, record| b.store(record, zero, WORD));
        b.repeat(&[], |b, _| {
            b.store(waiting_flag, zero, WORD);
            self.for_each(b, |b, id, record| {
                let state = b.load(Type::I32, record, WORD);
                let is_waiting = b.compare_with(Compare::Ne, state, ENDED);
                b.when(is_waiting, |b| {
                    let state = step(b, id, record, state);
                    b.store(record, state, WORD);
                    let still_waits = b.compare_with(Compare::Ne, state, ENDED);
                    b.when(still_waits, |b| b.store(waiting_flag, one, WORD));
                });
            });
            let waiting = b.load(Type::I32, waiting_flag, WORD);
            (b.compare_with(Compare::Ne, waiting, 0), Values::new(), Values::new())
        });
    }
}
