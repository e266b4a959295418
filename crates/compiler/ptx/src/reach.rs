//! What a kernel does, by itself or through the functions that it calls.

use std::collections::BTreeSet;

use heddle_abi::Pace;
use heddle_ir::FunctionId;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Uses {
    /// The indices of static shared variables.
    pub shared: BTreeSet<usize>,
    pub shared_in_callees: BTreeSet<usize>,
    pub callees: FxHashSet<FunctionId>,
    pub calls_pointers: bool,
    /// Whether it needs the state of the numbered barriers.
    pub counts_at_barriers: bool,
    /// Calls count too, since they may recurse.
    pub loops: bool,
    /// Whether it reads the time, or memory that may change under it.
    pub watches: bool,
}

impl Uses {
    /// Adds all that the callees use. `functions` has each function's own uses.
    pub fn close_over(&mut self, functions: &FxHashMap<FunctionId, &Self>) {
        let mut pending: Vec<_> = self.callees.iter().copied().collect();
        while let Some(callee) = pending.pop().filter(|_| !self.calls_pointers) {
            let uses = functions[&callee];
            self.add(uses);
            pending.extend(uses.callees.iter().filter(|&&next| self.callees.insert(next)));
        }
        if self.calls_pointers {
            functions.values().for_each(|uses| self.add(uses));
        }
    }

    fn add(&mut self, other: &Self) {
        self.shared_in_callees.extend(&other.shared);
        self.calls_pointers |= other.calls_pointers;
        self.counts_at_barriers |= other.counts_at_barriers;
        self.watches |= other.watches;
    }

    pub fn pace(&self) -> Pace {
        match (self.loops, self.watches) {
            (false, _) => Pace::Fixed,
            (true, false) => Pace::Looping,
            (true, true) => Pace::Waiting,
        }
    }
}
