//! Lets a faster loop do the first rounds of a loop, which then finishes what is left.
//!
//! The two meet in a *state*: the loop's variables, its results so far, and whether it has more to do.

use heddle_ir::{Builder, Hint, Inst, Nest, Value, Values};

use crate::nested::LoopParts;

/// The state before the first round.
pub fn not_started(b: &mut Builder, parts: &LoopParts) -> Values {
    let mut state = parts.first.clone();
    state.extend(parts.results.iter().map(|&result| b.function.undefined(b.ty(result))));
    state.push(b.bool(true));
    state
}

/// Appends the loop `inst` so that it carries on from `state`. Gives the results of the whole.
pub fn lead_in(b: &mut Builder, inst: Inst, state: &[Value]) -> Values {
    let (variables, rest) = state.split_at(b.function[inst].args.len());
    let (&has_more, finished) = rest.split_last().expect("a state ends in a flag");
    let finish = |b: &mut Builder| {
        b.location = b.function[inst].location;
        let types = b.function.types(finished);
        b.results(b.function[inst].op.clone(), variables, &types)
    };
    b.if_else(has_more, Hint::None, finish, |_| finished.into())
}
