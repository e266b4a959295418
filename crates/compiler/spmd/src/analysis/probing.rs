//! Recognizes a loop that looks for an empty slot, as in a hash table.
//!
//! It goes round only after it has found its slot taken. Where nothing can free or change a taken
//! slot, it has nothing to wait for.

use heddle_ir::{Function, Inst, Op, Value};

use super::supposing::ends_supposing;
use crate::nested::{LoopParts, insts_within};

/// Whether the loop `inst` watches one slot in each round, and ends if that holds the constant `empty`.
pub fn probes(kernel: &mut Function, inst: Inst, watched: &[Inst], empty: Value) -> bool {
    let (parts, slot) = (LoopParts::of(kernel, inst), kernel[watched[0]].args[0]);
    let Some(bits) = kernel.as_bits(empty) else { return false };
    let mut known = Vec::new();
    for inner in insts_within(kernel, parts.body) {
        let data = &kernel[inner];
        let reads_slot = matches!(data.op, Op::Load(_) | Op::CompareExchange(_))
            && data.args[0] == slot
            && kernel.ty(data.results[0]) == kernel.ty(empty);
        let may_watch = match data.op {
            Op::Load(access) => !access.is_plain(),
            ref op => matches!(op, Op::Fence(_)) || watched.contains(&inner),
        };
        if reads_slot {
            // An exchange also gives whether it has succeeded.
            known.extend(data.results.iter().copied().zip([bits, 1]));
        } else if may_watch {
            return false;
        }
    }
    ends_supposing(kernel, &parts, &known)
}
