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
mod turns;

use heddle_abi::{Lowering, Needs};
use heddle_ir::{
    Binary, Builder, Cast, Function, Module, Op, Query, Terminator, Type, Value, Values,
};

use crate::frame::{Frame, Layout, for_box, launch_triple, product};
use crate::{Error, Job, Lowered};
use context::Context;
use exchange::exchange_through;
use resumable::Resumable;
use schedule::Scheduler;
use table::Table;
use turns::take_turns;

/// Beyond this many instructions a call costs little, and LLVM's passes for loops cost much.
const MAX_INLINED_OPS: usize = 2000;

/// Runs the work-item with a local id and its linear form from a state, and gives its next state.
trait Step: FnOnce(&mut Builder, [Value; 3], Value, Value) -> Value {}
impl<F: FnOnce(&mut Builder, [Value; 3], Value, Value) -> Value> Step for F {}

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
    let must_meet = has_collectives || has(kernel, |op| *op == Op::Barrier);
    let is_short = kernel.all_insts().len() <= MAX_INLINED_OPS;
    let mut entry = Function::new(format!("{}.range", kernel.name), &Frame::PARAMS, &[]);

    let mut fixed = Layout::default();
    let context = Context::thread_through(&mut module, job, &mut fixed);
    let table = Table::new(job, &mut fixed);
    let spare_word = fixed.reserve(8, 8);
    let kernel = &mut module.functions[job.kernel];
    exchange_through(kernel, kernel.params()[argument_types.len()], &context, &table);
    let has_company = job.variant.most_group_items() > 1;
    let resumable = Resumable::make(kernel, must_meet || has_company);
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
        let state = b.cast(Cast::Trunc, state, Type::I32);
        let args = [&args[..], &[record, state]].concat();
        let state = b.value(Op::Call(job.kernel), &args, Type::I32);
        b.cast(Cast::SExt, state, Type::I64)
    };
    let (start, end) = frame.load_range(b);
    for_box(b, start, end, |b, group| {
        context.store_ids(b, frame.scratch, Query::GroupId, group);
        let rows = table.at(frame.scratch);
        if !resumable.pauses {
            let start = b.int(Type::I64, 0);
            for_each_item(b, local_size, |b, local_id, rank| _ = step(b, local_id, rank, start));
        } else if has_collectives {
            Scheduler { rows, items: product(b, local_size) }.run(b, local_size, step);
        } else {
            let spare_word = b.ptr_offset(frame.scratch, spare_word as i64);
            take_turns(b, rows, spare_word, local_size, step);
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
    let is_inlined = is_short && job.variant.lowering != Lowering::Checked;
    Ok(Lowered {
        module,
        entry,
        needs,
        inlined: is_inlined.then_some(job.kernel),
        has_scalar_loops: is_inlined,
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
