//! Which functions and variables each function and variable names.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::handle::Value;

/// Looks into each function or variable once, and only when it is reached.
#[derive(Default)]
pub(crate) struct References<'m> {
    direct: FxHashMap<Value<'m>, Vec<Value<'m>>>,
}

impl<'m> References<'m> {
    /// `root` and all functions and variables that it can reach, in an order that the code decides.
    pub fn reached_from(&mut self, root: Value<'m>) -> Vec<Value<'m>> {
        let mut reached = vec![root];
        let mut seen = FxHashSet::from_iter([root]);
        let mut next = 0;
        while let Some(&symbol) = reached.get(next) {
            let named = self.direct.entry(symbol).or_insert_with(|| named_by(symbol));
            reached.extend(named.iter().filter(|&&named| seen.insert(named)));
            next += 1;
        }
        reached
    }
}

pub(super) fn named_by(symbol: Value) -> Vec<Value> {
    let mut pending: Vec<Value> = if symbol.is_function() {
        symbol.instructions().flat_map(Value::operands).filter(|used| used.is_constant()).collect()
    } else {
        symbol.operands().collect()
    };
    let (mut named, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(constant) = pending.pop() {
        if !seen.insert(constant) {
            continue;
        }
        if constant.is_function() || constant.is_variable() {
            named.push(constant);
        } else {
            pending.extend(constant.operands().filter(|part| part.is_constant()));
        }
    }
    named
}
