//! `bar` and `barrier`.
//!
//! A barrier for the whole block is the IR's own. One that counts its threads is a word
//! on which they spin: the threads that have arrived, below the times that it has opened.

use heddle_abi::WARP_SIZE;
use heddle_ir::{
    self as ir, Atomic, Binary, Builder, Cast, Compare, Global, Nest, Op, Ordering, Space, Unary,
    Value, Values,
};

use super::atomic::Cell;
use super::warp;
use crate::error::Result;
use crate::link::Linked;
use crate::step::Step;
use crate::syntax::{Operand, Statement};
use crate::types::Type;

pub const BARRIERS: usize = 16;
/// Each barrier has its word, and then one for the votes of `bar.red`.
pub const BARRIER_STATE_BYTES: u64 = 8 * BARRIERS as u64;
const ARRIVED_BITS: i64 = 16;
const INT: ir::Type = ir::Type::I32;

/// Marks the barriers at which some `bar.arrive` may arrive. All that wait at those must count.
pub fn find_split_barriers(statements: &[Statement], split: &mut [bool; BARRIERS]) {
    for statement in statements {
        match statement {
            Statement::Block(inner) => find_split_barriers(inner, split),
            Statement::Instruction(it)
                if matches!(it.opcode, "bar" | "barrier") && it.modifiers.contains(&"arrive") =>
            {
                match it.operands.first() {
                    Some(Operand::Number(id)) => {
                        split[id.integer().unwrap_or(0) as usize % BARRIERS] = true
                    }
                    // Barrier 0 is left to `__syncthreads`, which must not wait for threads that have ended.
                    _ => split[1..].fill(true),
                }
            }
            _ => {}
        }
    }
}

/// The state lies outside shared memory, all of which a program may use.
pub fn barrier_state(b: &mut Builder, linked: &mut Linked) -> Value {
    let id = *linked.barrier_state.get_or_insert_with(|| {
        let (name, bytes, addresses) = ("ptx.barriers.state".into(), Vec::new(), Vec::new());
        let (space, size) = (Space::Local, BARRIER_STATE_BYTES);
        linked.program.module.globals.push(Global { name, space, size, align: 8, bytes, addresses })
    });
    b.value(Op::GlobalAddress(id), &[], ir::Type::ptr(Space::Local))
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Wait,
    Arrive,
    Reduce,
}

#[derive(Clone, Copy)]
struct Barrier {
    id: Value,
    /// How many threads take part, unless all do that have not ended.
    threads: Option<Value>,
    /// Whether some threads may arrive and go on.
    may_be_split: bool,
}

pub fn barrier(s: &mut Step) -> Result<()> {
    if s.flag("warp") {
        s.required(&[("sync", ())])?;
        let mask = s.read(0, Type::B32)?;
        warp::synchronize(s, Some(mask));
        return Ok(());
    }
    s.flag("cta");
    s.flag("aligned");
    let action =
        s.required(&[("sync", Action::Wait), ("arrive", Action::Arrive), ("red", Action::Reduce)])?;
    let first = usize::from(action == Action::Reduce);
    let id = s.read(first, Type::U32)?;
    let is_split =
        s.b.function.as_bits(id).is_some_and(|id| s.linked.split_barriers[id as usize % BARRIERS]);
    let threads = match s.operand_count() > 1 + 2 * first || action == Action::Arrive {
        true => Some(s.read(first + 1, Type::U32)?),
        false => is_split.then(|| s.block_threads()),
    };
    let may_be_split = match s.b.function.as_bits(id).map(|id| id as usize % BARRIERS) {
        Some(1..) => is_split,
        _ => s.linked.split_barriers.contains(&true),
    };
    let barrier = Barrier { id, threads, may_be_split };
    match (action, threads) {
        (Action::Arrive, Some(threads)) => _ = barrier.arrive(s, threads),
        (Action::Reduce, _) => barrier.reduce(s)?,
        _ => barrier.wait(s),
    }
    Ok(())
}

impl Barrier {
    fn word(self, s: &mut Step, index: i64) -> Cell {
        s.frame.uses.counts_at_barriers = true;
        let state = barrier_state(&mut s.b, s.linked);
        let id = s.b.binary_with(Binary::And, self.id, BARRIERS as i64 - 1);
        let id = s.b.cast(Cast::ZExt, id, ir::Type::I64);
        let offset = s.b.binary_with(Binary::Mul, id, 8);
        let pointer = s.b.ptr_add(state, offset);
        Cell {
            pointer: s.b.ptr_offset(pointer, 4 * index),
            ty: INT,
            ordering: Ordering::AcquireRelease,
        }
    }

    /// A warp arrives as a whole, and counts in full however many of its threads have ended. Gives
    /// the barrier's word from just before.
    fn arrive(self, s: &mut Step, threads: Value) -> Value {
        let (word, members) = (self.word(s, 0), warp::whole_warp(s));
        let (present, lane) = (warp::present(s, members), warp::lane(s));
        let leader = s.b.unary(Unary::TrailingZeros, present);
        let count_warp = |s: &mut Step| {
            let old = word.change(s, |s, old| {
                let more = s.b.binary_with(Binary::Add, old, WARP_SIZE.into());
                let arrived = s.b.binary_with(Binary::And, more, (1 << ARRIVED_BITS) - 1);
                let emptied = s.b.binary(Binary::Sub, more, arrived);
                let opened = s.b.binary_with(Binary::Add, emptied, 1 << ARRIVED_BITS);
                let is_complete = s.b.compare(Compare::UGe, arrived, threads);
                s.b.select(is_complete, opened, more)
            });
            [old][..].into()
        };
        let leads = s.b.compare(Compare::Eq, lane, leader);
        let old = s.if_else(leads, ir::Hint::None, count_warp, |_| [lane][..].into())[0];
        warp::value_at(s, old, leader, members)
    }

    fn wait(self, s: &mut Step) {
        let whole = |s: &mut Step| s.b.results(Op::Barrier, &[], &[]);
        match self.threads {
            None => whole(s),
            Some(threads) if self.may_be_split => self.spin(s, threads),
            // Counting the whole block must not make it wait for warps that have ended.
            Some(threads) => {
                let all = s.block_threads();
                let is_whole = s.b.compare(Compare::UGe, threads, all);
                s.if_else(is_whole, ir::Hint::None, whole, |s| self.spin(s, threads))
            }
        };
    }

    fn spin(self, s: &mut Step, threads: Value) -> Values {
        let (before, word) = (self.arrive(s, threads), self.word(s, 0));
        s.repeat(&[], |s, _| {
            let now = word.load(s, Ordering::Acquire);
            let changes = s.b.binary(Binary::Xor, now, before);
            (
                s.b.compare_with(Compare::ULt, changes, 1 << ARRIVED_BITS),
                Values::new(),
                Values::new(),
            )
        })
    }

    fn reduce(self, s: &mut Step) -> Result<()> {
        let test =
            s.required(&[("popc", None), ("or", Some(Compare::Ne)), ("and", Some(Compare::Eq))])?;
        s.ty(&[if test.is_some() { Type::Pred } else { Type::U32 }])?;
        let vote = s.read(s.operand_count().max(3) - 1, Type::Pred)?;
        // All agree if none objects.
        let vote = if test == Some(Compare::Eq) { s.b.not(vote) } else { vote };
        let (votes, vote, zero) =
            (self.word(s, 1), s.b.cast(Cast::ZExt, vote, INT), s.b.int(INT, 0));

        votes.apply(s, Atomic::Update(Binary::Add), vote);
        self.wait(s);
        let count = votes.load(s, Ordering::Relaxed);
        self.wait(s);
        votes.store(s, zero);
        self.wait(s);
        let result = test.map_or(count, |test| s.b.compare(test, count, zero));
        s.write(0, result)
    }
}
