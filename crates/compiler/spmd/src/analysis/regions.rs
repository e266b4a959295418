//! Sorts pointers into regions: two that may come from one origin share a region.

use heddle_ir::{Block, Cast, Function, Inst, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::nested::{Arms, LoopParts};

/// A region is named by one of its pointers.
#[derive(Default)]
pub struct Regions {
    parents: FxHashMap<Value, Value>,
    /// Regions with a pointer that was loaded, computed from an integer or given by a call.
    unknown: FxHashSet<Value>,
    /// Regions with a pointer that is used otherwise than to load, store or derive a pointer.
    escaping: FxHashSet<Value>,
}

impl Regions {
    /// Each pointer from outside `block` is an origin of its own, but those of `overlapping` are one.
    pub fn new(function: &Function, block: Block, overlapping: &[Value]) -> Self {
        let mut regions = Self::default();
        overlapping.windows(2).for_each(|pair| regions.join(pair[0], pair[1]));
        let mut origins = FxHashMap::default();
        function.walk(block, &mut |inst| {
            let data = &function[inst];
            if let Op::SlotAddress(_) | Op::GlobalAddress(_) = data.op {
                let first = *origins.entry(&data.op).or_insert(data.results[0]);
                regions.join(first, data.results[0]);
            } else {
                regions.visit(function, inst);
            }
        });
        regions.unknown = regions.unknown.iter().map(|&it| regions.of(it)).collect();
        regions.escaping = regions.escaping.iter().map(|&it| regions.of(it)).collect();
        regions
    }

    pub fn of(&self, mut pointer: Value) -> Value {
        while let Some(&parent) = self.parents.get(&pointer) {
            pointer = parent;
        }
        pointer
    }

    /// Whether all origins of the pointer's region are known.
    pub fn is_known(&self, pointer: Value) -> bool {
        !self.unknown.contains(&self.of(pointer))
    }

    /// Whether nothing can see the addresses in the pointer's region.
    pub fn is_sealed(&self, pointer: Value) -> bool {
        self.is_known(pointer) && !self.escaping.contains(&self.of(pointer))
    }

    fn join(&mut self, a: Value, b: Value) {
        let (a, b) = (self.of(a), self.of(b));
        if a != b {
            // Older values are nearer the origins, which keeps the trees flat.
            self.parents.insert(a.max(b), a.min(b));
        }
    }

    fn visit(&mut self, function: &Function, inst: Inst) {
        let data = &function[inst];
        let is_pointer = |value: &&Value| function.ty(**value).space().is_some();
        let mut flow = |to: &[Value], from: &[Value]| {
            for (&to, &from) in to.iter().zip(from).filter(|(to, _)| is_pointer(to)) {
                if function.as_bits(from).is_some() {
                    // Null can be told from a variable's address, so that must stay a real one.
                    self.escaping.insert(to);
                } else if !function.is_undefined(from) {
                    self.join(to, from);
                }
            }
        };
        match data.op {
            Op::PtrAdd | Op::Unary(_) => flow(&data.results, &data.args),
            Op::Cast(Cast::Space) => {
                flow(&data.results, &data.args);
                self.escaping.insert(data.args[0]);
            }
            Op::Select => data.args[1..].iter().for_each(|&arm| flow(&data.results, &[arm])),
            Op::If { .. } => {
                Arms::of(function, inst).yields.iter().for_each(|arm| flow(&data.results, arm));
            }
            Op::Loop(_) => {
                let parts = LoopParts::of(function, inst);
                flow(&parts.params, &parts.first);
                flow(&parts.params, &parts.next);
                flow(&parts.results, &parts.exits);
            }
            _ => {
                let is_access = matches!(data.op, Op::Load(_) | Op::Store(_));
                self.escaping.extend(data.args[usize::from(is_access)..].iter().filter(is_pointer));
                self.unknown.extend(data.results.iter().filter(is_pointer));
            }
        }
    }
}
