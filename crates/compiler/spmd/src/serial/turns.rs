//! Schedules a group that has no collectives: each work-item in turn, unless a barrier holds it.

use heddle_ir::{Access, Binary, Builder, Compare, Hint, Nest, Type, Value, Values};

use super::pauses::{ENDED, REASON_MASK, Reason};
use super::table::{Column, Rows};
use super::{Step, for_each_item};
use crate::rewrite::one;

const WORD: Access = Access::aligned(8);
/// Stands for the least reason to pause when all work-items have ended.
const NO_REASON: i64 = Reason::Barrier as i64 + 1;

/// A pass collects the least reason for which a work-item has paused in the `spare_word`.
pub fn take_turns(
    b: &mut Builder,
    rows: Rows,
    spare_word: Value,
    local_size: [Value; 3],
    step: impl Step,
) {
    let [start, none] = [0, NO_REASON].map(|it| b.int(Type::I64, it));
    let (yes, no) = (b.bool(true), b.bool(false));
    b.repeat(&[yes, no], |b, params| {
        let (is_first_pass, passes_barrier) = (params[0], params[1]);
        b.store(spare_word, none, WORD);
        for_each_item(b, local_size, |b, id, rank| {
            let saved = rows.load(b, Column::State, rank);
            let state = b.select(is_first_pass, start, saved);
            let is_ready = can_run(b, state, passes_barrier);
            let run = |b: &mut Builder| one(step(b, id, rank, state));
            let state = b.if_else(is_ready, Hint::None, run, |_| one(state))[0];
            rows.store(b, Column::State, rank, state);
            let has_paused = b.compare_with(Compare::Ne, state, ENDED);
            b.when(has_paused, |b| {
                let own = b.binary_with(Binary::And, state, REASON_MASK);
                let others = b.load(Type::I64, spare_word, WORD);
                let least = b.binary(Binary::UMin, own, others);
                b.store(spare_word, least, WORD);
            });
        });
        let least = b.load(Type::I64, spare_word, WORD);
        let all_have_come = b.compare_with(Compare::Eq, least, Reason::Barrier as i64);
        let again = b.compare(Compare::Ne, least, none);
        (again, Values::from_slice(&[no, all_have_come]), Values::new())
    });
}

/// One that has ended reads as waiting at a barrier, and never passes it.
fn can_run(b: &mut Builder, state: Value, passes_barrier: Value) -> Value {
    let is_alive = b.compare_with(Compare::Ne, state, ENDED);
    let reason = b.binary_with(Binary::And, state, REASON_MASK);
    let is_free = b.compare_with(Compare::Ne, reason, Reason::Barrier as i64);
    b.select(passes_barrier, is_alive, is_free)
}
