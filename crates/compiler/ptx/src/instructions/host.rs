//! What a kernel asks of the host: text, memory, the time, and to stop.

use heddle_abi::Service;
use heddle_ir::{self as ir, Access, Cast, Op, Ordering, Query, Value, Values};

use crate::error::Result;
use crate::function::allocate;
use crate::link::undefined;
use crate::step::Step;
use crate::types::Type;

const WORD: ir::Type = ir::Type::I64;

fn serve(s: &mut Step, service: Service, arguments: &[Value]) -> Value {
    let block = allocate(s.b.function, 8 * arguments.len().max(1) as u64, 8);
    for (index, &argument) in (0..).zip(arguments) {
        let (pointer, word) =
            (s.b.ptr_offset(block, 8 * index), s.b.cast(Cast::ZExt, argument, WORD));
        s.b.store(pointer, word, Access::aligned(8));
    }
    let service = s.b.int(ir::Type::I32, service as i64);
    s.builtin_with_effects("__heddle_serve", &[service, block], &[WORD])[0]
}

/// Calls one of the functions that CUDA's driver supplies. `returns` is as for any function.
pub fn call(s: &mut Step, name: &str, args: &[Value], returns: &[ir::Type]) -> Result<Values> {
    const INT: ir::Type = ir::Type::I32;
    let (service, takes, gives): (_, &[_], &[_]) = match name {
        "vprintf" => (Service::PrintPacked, &[WORD, WORD], &[INT]),
        "malloc" => (Service::Allocate, &[WORD], &[WORD]),
        "free" => (Service::Free, &[WORD], &[]),
        "__assertfail" => (Service::Assert, &[WORD, WORD, INT, WORD, WORD], &[]),
        _ => return Err(undefined(s.instruction.line, name)),
    };
    if s.b.function.types(args) != takes || returns[..returns.len() - 1] != *gives {
        return Err(s.invalid(format_args!("'{name}' is declared with the wrong types")));
    }
    if service == Service::Assert {
        let mut arguments = args[..4].to_vec();
        for query in [Query::GroupId, Query::LocalId] {
            arguments.extend([0, 1, 2].map(|axis| s.b.value(Op::Query(query, axis), &[], WORD)));
        }
        serve(s, service, &arguments);
        s.end_thread();
        return Ok(Values::new());
    }
    let answer = serve(s, service, args);
    Ok(gives.iter().map(|&ty| s.b.cast(Cast::Trunc, answer, ty)).collect())
}

/// With no debugger, a breakpoint is a trap too.
pub fn trap(s: &mut Step) -> Result<()> {
    serve(s, Service::Trap, &[]);
    s.end_thread();
    Ok(())
}

/// In nanoseconds.
pub fn clock(s: &mut Step) -> Value {
    s.frame.uses.watches = true;
    serve(s, Service::Clock, &[])
}

/// A thread may sleep for any time from none to twice what it asks for. It does so to wait for
/// others, so the fence has it read memory anew, and lets them run.
pub fn sleep(s: &mut Step) -> Result<()> {
    s.frame.uses.watches = true;
    s.b.inst(Op::Fence(Ordering::AcquireRelease), &[], &[]);
    let ty = s.ty(&[Type::U32])?;
    s.read(0, ty).map(drop)
}

/// `pmevent`, which only a profiler could see.
pub fn count_event(s: &mut Step) -> Result<()> {
    s.flag("mask");
    s.read(0, Type::U32).map(drop)
}
