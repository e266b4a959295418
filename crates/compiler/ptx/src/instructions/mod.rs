//! The instructions that move data, steer a thread, or involve other threads.

mod address;
mod atomic;
mod barrier;
mod call;
mod control;
mod host;
mod mbarrier;
mod memory;
mod moves;
mod special;
mod stack;
mod warp;

pub use self::barrier::{BARRIER_STATE_BYTES, BARRIERS, barrier_state, find_split_barriers};
use crate::error::{Error, Result};
use crate::isa;
use crate::step::{Lowering, Step};

pub fn lower(s: &mut Step) -> Result<()> {
    let opcode = s.opcode();
    let unknown =
        || Error::invalid(s.instruction.line, format_args!("'{opcode}' is no instruction"));
    let lowering = lowering(opcode).or_else(|| isa::lowering(opcode)).ok_or_else(unknown)?;
    match s.guard()? {
        guard if opcode == "bra" => control::branch(s, guard)?,
        Some(guard) => s.only_if(guard, lowering)?,
        None => lowering(s)?,
    }
    s.finish()
}

fn lowering(opcode: &str) -> Option<Lowering> {
    Some(match opcode {
        "mov" => moves::mov,
        "ld" | "ldu" => memory::load,
        "st" => memory::store,
        "cp" => memory::copy,
        "prefetch" | "prefetchu" => memory::prefetch,
        "createpolicy" => memory::create_policy,
        "applypriority" | "discard" => memory::advise,
        "cvta" => address::convert,
        "isspacep" => address::test_space,
        "alloca" => stack::allocate,
        "stacksave" => stack::save,
        "stackrestore" => stack::restore,
        "bra" => |s| control::branch(s, None),
        "brx" => control::branch_by_index,
        "ret" => control::leave,
        "exit" => control::exit,
        "call" => call::call,
        "trap" | "brkpt" => host::trap,
        "nanosleep" => host::sleep,
        "pmevent" => host::count_event,
        "atom" | "red" => atomic::update,
        "fence" | "membar" => atomic::fence,
        "bar" | "barrier" => barrier::barrier,
        "mbarrier" => mbarrier::mbarrier,
        "shfl" => warp::shuffle,
        "vote" => warp::vote,
        "match" => warp::compare_lanes,
        "redux" => warp::reduce,
        "activemask" => warp::active_mask,
        _ => return None,
    })
}
