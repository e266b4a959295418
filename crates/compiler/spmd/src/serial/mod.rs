//! The lowering that is always right: one work-item at a time, resumable wherever it may wait.
//!
//! The kernel becomes a function that runs one work-item from where it last stopped to its next
//! pause or its end. The entry point calls it for each work-item that can go on, until all have
//! ended. Nothing is assumed about control flow, calls or which work-items reach a barrier.

mod context;
mod exchange;
mod pauses;
mod resumable;
mod rounds;
mod schedule;
mod table;

use heddle_abi::Needs;
use heddle_ir::{
    Binary, Builder, Cast, Compare, Function, Module, Nest, Op, Query, Terminator, Type, Value,
    Values,
};

use crate::frame::{Frame, Layout, for_box, launch_triple, product};
use crate::{Error, Job, Lowered};
use context::Context;
use exchange::exchange_through;
use resumable::Resumable;
use schedule::Scheduler;
use table::{Column, Table};

pub fn lower(mut module: Module, job: &Job) -> Result<Lowered, Error> {
    let has = |function: &Function, test: fn(&Op) -> bool| {
        function.all_insts().iter().any(|&inst| test(&function[inst].op))
    };
    for (id, function) in &module.functions {
        if id != job.kernel && has(function, |op| matches!(op, Op::Barrier | Op::Collective(_))) {
            return Err(Error::BarrierInCallee(function.name.clone()));
        }
    }
    let kernel = &module.functions[job.kernel];
    let argument_types = kernel.types(kernel.params());
    let has_collectives = has(kernel, |op| matches!(op, Op::Collective(_)));
    let mut entry = Function::new(format!("{}.range", kernel.name), &Frame::PARAMS, &[]);

    let mut fixed = Layout::default();
    let context = Context::thread_through(&mut module, job, &mut fixed);
    let table = Table::new(job, &mut fixed);
    let kernel = &mut module.functions[job.kernel];
    exchange_through(kernel, kernel.params()[argument_types.len()], &context, &table);
    let resumable = Resumable::make(kernel);
    // Without pauses, each work-item ends before the next starts, so all can share one record.
    let record_stride = if resumable.pauses { resumable.record_bytes } else { 0 };

    let frame = Frame::new(entry.params());
    let block = entry.entry();
    let b = &mut Builder::new(&mut entry, block);
    let mut args = frame.load_arguments(b, job.description, &argument_types);
    args.push(frame.scratch);
    context.store_launch(b, &frame);
    let first_record = b.ptr_offset(frame.scratch, fixed.padded_size() as i64);
    let local_size = launch_triple(b, frame.launch, job.variant, Query::LocalSize);
    let step = |b: &mut Builder, local_id, rank, state| {
        context.store_ids(b, frame.scratch, Query::LocalId, local_id);
        context.store_rank(b, frame.scratch, rank);
        let offset = b.binary_with(Binary::Mul, rank, record_stride as i64);
        let record = b.ptr_add(first_record, offset);
        b.value(Op::Call(job.kernel), &[&args[..], &[record, state]].concat(), Type::I32)
    };
    let (start, end) = frame.load_range(b);
    for_box(b, start, end, |b, group| {
        context.store_ids(b, frame.scratch, Query::GroupId, group);
        if resumable.pauses {
            let (rows, items) = (table.at(frame.scratch), product(b, local_size));
            run_in_passes(b, &Scheduler { rows, items, has_collectives }, local_size, step);
        } else {
            let start = b.int(Type::I32, 0);
            for_each_item(b, local_size, |b, local_id, rank| _ = step(b, local_id, rank, start));
        }
    });
    b.terminate(Terminator::Return(Values::new()));

    let needs = Needs {
        scratch_fixed: fixed.padded_size() + resumable.record_bytes,
        scratch_per_item: record_stride,
        granule: [1; 3],
        ..Needs::default()
    };
    let entry = module.functions.push(entry);
    Ok(Lowered {
        module,
        entry,
        needs,
        has_scalar_loops: false,
        remarks: Vec::new(),
        checks: None,
        rivals: Default::default(),
    })
}

/// `body` takes a local id and its linear form.
fn for_each_item(
    b: &mut Builder,
    local_size: [Value; 3],
    body: impl FnOnce(&mut Builder, [Value; 3], Value),
) {
    let zero = b.int(Type::I64, 0);
    for_box(b, [zero; 3], local_size, |b, id| {
        let rank = (0..3).rev().fold(zero, |rank, axis| {
            let scaled = b.binary(Binary::Mul, rank, local_size[axis]);
            b.binary(Binary::Add, scaled, id[axis])
        });
        body(b, id, rank);
    });
}

/// Gives each work-item that is ready a `step`, until none is left.
fn run_in_passes(
    b: &mut Builder,
    scheduler: &Scheduler,
    local_size: [Value; 3],
    step: impl FnOnce(&mut Builder, [Value; 3], Value, Value) -> Value,
) {
    let (rows, zero) = (scheduler.rows, b.int(Type::I64, 0));
    scheduler.start(b);
    b.repeat(&[], |b, _| {
        for_each_item(b, local_size, |b, id, rank| {
            let flag = rows.load(b, Column::IsReady, rank);
            let is_ready = b.compare(Compare::Ne, flag, zero);
            b.when(is_ready, |b| {
                rows.store(b, Column::Members, rank, zero);
                let state = rows.load(b, Column::State, rank);
                let state = b.cast(Cast::Trunc, state, Type::I32);
                let state = step(b, id, rank, state);
                let state = b.cast(Cast::SExt, state, Type::I64);
                rows.store(b, Column::State, rank, state);
            });
        });
        (scheduler.choose(b), Values::new(), Values::new())
    });
}
