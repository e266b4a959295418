//! Finds work-items that may wait for each other in different places.
//!
//! PTX allows that: at two barriers, at two collectives that name their members, or at one such
//! collective in different rounds of a loop.

use std::mem::discriminant;

use heddle_ir::{Block, Collective, Function, Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::dependence::{Dependence, LANE_AXIS};
use crate::nested::{LoopParts, has_barrier};

/// An instruction at which that may happen.
pub fn find_meeting_across_paths(
    function: &Function,
    body: Block,
    dependence: &Dependence,
) -> Option<Inst> {
    Finder { function, dependence }.visit(body).err()
}

/// The collectives of a block that name their members, one of each kind and set of members.
#[derive(Default)]
struct Sites {
    all: Vec<Inst>,
    /// Those that some lanes of a sub-group may pass by.
    avoidable: Vec<Inst>,
}

struct Finder<'a> {
    function: &'a Function,
    dependence: &'a Dependence,
}

impl Finder<'_> {
    fn visit(&self, block: Block) -> Result<Sites, Inst> {
        let mut sites = Sites::default();
        for &inst in &self.function[block].insts {
            let data = &self.function[inst];
            let condition = matches!(data.op, Op::If { .. }).then(|| data.args[0]);
            let waits = |arm: Block| {
                self.function[arm].insts.iter().any(|&it| has_barrier(self.function, it))
            };
            if condition.is_some_and(|it| !self.dependence.is_uniform(it))
                && data.op.blocks().all(waits)
            {
                return Err(inst);
            }
            if self.names_members(inst) {
                self.add(&mut sites.all, inst);
            }
            let again =
                matches!(data.op, Op::Loop(_)).then(|| LoopParts::of(self.function, inst).again);
            let parts_lanes =
                condition.or(again).is_some_and(|it| self.dependence.varies_along(it, LANE_AXIS));
            for nested in data.op.blocks() {
                let inner = self.visit(nested)?;
                if again.is_some()
                    && let Some(found) = self.may_span_rounds(nested, &inner.avoidable)
                {
                    return Err(found);
                }
                let avoidable = if parts_lanes { &inner.all } else { &inner.avoidable };
                let has_partner =
                    |&&new: &&Inst| sites.avoidable.iter().any(|&it| self.pair(it, new));
                if let Some(&found) = avoidable.iter().find(has_partner) {
                    return Err(found);
                }
                sites.avoidable.extend(avoidable);
                inner.all.iter().for_each(|&site| self.add(&mut sites.all, site));
            }
        }
        Ok(sites)
    }

    /// One of a loop's `avoidable` sites, unless each round finds out anew who its members are.
    fn may_span_rounds(&self, body: Block, avoidable: &[Inst]) -> Option<Inst> {
        avoidable.first()?;
        let mut polled = FxHashSet::<Value>::default();
        self.function.walk(body, &mut |inst| {
            let data = &self.function[inst];
            if data.op == Op::Collective(Collective::Ballot)
                || (data.op.is_pure() && data.args.iter().any(|arg| polled.contains(arg)))
            {
                polled.extend(&data.results);
            }
        });
        let has_fixed_members =
            |&site: &Inst| self.function[site].args.last().is_none_or(|it| !polled.contains(it));
        avoidable.iter().copied().find(has_fixed_members)
    }

    fn add(&self, sites: &mut Vec<Inst>, new: Inst) {
        let is_alike = |&old: &Inst| self.pair(old, new) && self.members(old) == self.members(new);
        if !sites.iter().any(is_alike) {
            sites.push(new);
        }
    }

    /// A collective's members, if they are a constant.
    fn members(&self, inst: Inst) -> Option<i64> {
        self.function.as_signed(*self.function[inst].args.last()?)
    }

    fn names_members(&self, inst: Inst) -> bool {
        matches!(self.function[inst].op, Op::Collective(_))
            && !matches!(
                self.members(inst),
                Some(Collective::WHOEVER_IS_HERE | Collective::EVERY_LANE)
            )
    }

    fn pair(&self, a: Inst, b: Inst) -> bool {
        let kind = |inst: Inst| match &self.function[inst].op {
            Op::Collective(collective) => Some(discriminant(collective)),
            _ => None,
        };
        kind(a) == kind(b) && self.members(a).zip(self.members(b)).is_none_or(|(a, b)| a == b)
    }
}
