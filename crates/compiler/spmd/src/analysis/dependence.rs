//! Along which axes a value can differ between work-items.
//!
//! A value that depends on no axis is uniform: all work-items that reach it together agree on it.

use heddle_ir::{Block, Collective, Function, Inst, Op, Value};
use rustc_hash::FxHashMap;

use super::effects::Effects;
use crate::nested::{Arms, LoopParts};

type Axes = u8;
const ALL_AXES: Axes = 0b111;

/// After its three coordinates, a section's body may take the number of its lane.
pub const LANE_PARAM: usize = 3;

/// In a kernel with collectives, each row of a team along this axis is a sub-group.
pub const LANE_AXIS: usize = 0;

/// How to read an `If` that gives a value on one side and nothing in particular on the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OneSided {
    /// The work-items run in lock step, so all can share the value of those that took that side.
    Shared,
    /// The work-items run at different times, so those that took the other side cannot have it.
    Private,
}

pub struct Dependence {
    axes: FxHashMap<Value, Axes>,
    read: Axes,
}

impl Dependence {
    /// The block's parameters are the work-item's coordinates. Values from outside it are uniform.
    pub fn new(function: &Function, block: Block, effects: &Effects, one_sided: OneSided) -> Self {
        let axes: FxHashMap<_, _> = function[block]
            .params
            .iter()
            .zip([1, 2, 4, ALL_AXES])
            .map(|(&id, axis)| (id, axis))
            .collect();
        let mut read = 0;
        function.walk(block, &mut |inst| {
            read =
                function[inst].args.iter().filter_map(|arg| axes.get(arg)).fold(read, |a, b| a | b);
        });
        let found = Self { axes, read };
        let mut solver = Solver { function, effects, one_sided, found, loop_changed: true };
        while std::mem::take(&mut solver.loop_changed) {
            solver.visit(block);
        }
        solver.found
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.axes_of(value) == 0
    }

    pub fn varies_along(&self, value: Value, axis: usize) -> bool {
        self.axes_of(value) >> axis & 1 == 1
    }

    /// Whether anything is computed from the id along `axis`.
    pub fn is_read(&self, axis: usize) -> bool {
        self.read >> axis & 1 == 1
    }

    fn axes_of(&self, value: Value) -> Axes {
        self.axes.get(&value).copied().unwrap_or(0)
    }

    /// Gives whether that was news.
    fn add(&mut self, value: Value, axes: Axes) -> bool {
        let is_news = axes & !self.axes_of(value) != 0;
        if is_news {
            *self.axes.entry(value).or_default() |= axes;
        }
        is_news
    }
}

struct Solver<'a> {
    function: &'a Function,
    effects: &'a Effects,
    one_sided: OneSided,
    found: Dependence,
    loop_changed: bool,
}

impl Solver<'_> {
    fn visit(&mut self, block: Block) {
        for &inst in &self.function[block].insts {
            let data = &self.function[inst];
            let axes = match data.op {
                Op::If { .. } => {
                    self.visit_if(inst);
                    continue;
                }
                Op::Loop(_) => {
                    self.visit_loop(inst);
                    continue;
                }
                Op::SlotAddress(_) => ALL_AXES,
                Op::Collective(collective) if self.gives_one_result(collective, &data.args) => {
                    ALL_AXES & !(1 << LANE_AXIS)
                }
                ref op if self.effects.of_op(op).writes => ALL_AXES,
                _ => data.args.iter().fold(0, |axes, &arg| axes | self.found.axes_of(arg)),
            };
            for &result in &data.results {
                self.found.add(result, axes);
            }
        }
    }

    fn gives_one_result(&self, collective: Collective, args: &[Value]) -> bool {
        let has_one_source = matches!(
            collective,
            Collective::Shuffle | Collective::Ballot | Collective::Reduce(_, Collective::WHOLE)
        );
        has_one_source && !args[1..].iter().any(|&arg| self.found.varies_along(arg, LANE_AXIS))
    }

    fn visit_if(&mut self, inst: Inst) {
        let arms = Arms::of(self.function, inst);
        arms.blocks.into_iter().for_each(|block| self.visit(block));
        for (index, &result) in arms.results.iter().enumerate() {
            let (yes, no) = (arms.yields[0][index], arms.yields[1][index]);
            let mut axes = self.found.axes_of(yes) | self.found.axes_of(no);
            let is_one_sided = self.function.is_undefined(yes) || self.function.is_undefined(no);
            if !(is_one_sided && self.one_sided == OneSided::Shared) {
                axes |= self.found.axes_of(arms.condition);
            }
            self.found.add(result, axes);
        }
    }

    fn visit_loop(&mut self, inst: Inst) {
        let parts = LoopParts::of(self.function, inst);
        for (&param, &first) in parts.params.iter().zip(&parts.first) {
            self.found.add(param, self.found.axes_of(first));
        }
        self.visit(parts.body);
        for (&param, &next) in parts.params.iter().zip(&parts.next) {
            self.loop_changed |= self.found.add(param, self.found.axes_of(next));
        }
        // Work-items that leave in different rounds take different values with them.
        for (&result, &exit) in parts.results.iter().zip(&parts.exits) {
            self.found.add(result, self.found.axes_of(exit) | self.found.axes_of(parts.again));
        }
    }
}
