//! Finds barriers that only some work-items of a group reach.
//!
//! A *round* lasts until every work-item has ended or waits at a barrier. In OpenCL all must then
//! wait at the same one. CUDA also lets a thread end early. One that has ended is at fault only if it
//! went past the barrier: it last ran later code, which those that waited then run as well.

use heddle_abi::{Action, Site};

use super::findings::{Fault, Step};

#[derive(Clone, Copy, Default)]
struct Item {
    is_waiting: bool,
    last_site: Option<u32>,
    last_barrier: Option<u32>,
}

/// A thread that has ended, and that went past a barrier if another comes to its last site.
#[derive(Clone, Copy)]
struct Suspect {
    last_site: u32,
    /// The first to wait at the barrier.
    waiter: Step,
    fault: Fault,
}

pub(super) struct Barriers<'a> {
    sites: &'a [Site],
    items: Vec<Item>,
    may_end_early: bool,
    /// The first to wait in this round.
    first: Option<Step>,
    /// At most one for each last site.
    suspects: Vec<Suspect>,
}

impl<'a> Barriers<'a> {
    pub(super) fn new(sites: &'a [Site], items: usize, may_end_early: bool) -> Self {
        let items = vec![Item::default(); items];
        Self { sites, items, may_end_early, first: None, suspects: Vec::new() }
    }

    pub(super) fn start_group(&mut self) {
        self.items.fill(Item::default());
        self.suspects.clear();
    }

    /// If one that waited takes a step, the round is over.
    #[inline]
    pub(super) fn is_waiting(&self, rank: u32) -> bool {
        self.items[rank as usize].is_waiting
    }

    #[inline]
    pub(super) fn take(&mut self, step: Step, site: &Site) -> Option<(Step, Fault)> {
        let item = &mut self.items[step.rank as usize];
        item.last_site = Some(step.site);
        if site.action == Action::Barrier {
            (item.is_waiting, item.last_barrier) = (true, Some(step.site));
            let first = *self.first.get_or_insert(step);
            return (first.site != step.site).then_some((first, Fault::OtherBarrier(step)));
        }
        let index = self.suspects.iter().position(|it| it.last_site == step.site)?;
        let suspect = self.suspects.swap_remove(index);
        Some((suspect.waiter, suspect.fault))
    }

    pub(super) fn end_round(&mut self) -> Option<(Step, Fault)> {
        let first = self.first.take()?;
        let mut absent = (0..).zip(&self.items).filter(|(_, item)| !item.is_waiting);
        let missing = if self.may_end_early {
            for (rank, item) in absent {
                if !self.suspects.iter().any(|it| Some(it.last_site) == item.last_site) {
                    self.suspects.extend(self.suspect(first, rank, item));
                }
            }
            None
        } else {
            absent.next().map(|(rank, _)| (first, Fault::MissedBarrier(rank)))
        };
        self.items.iter_mut().for_each(|item| item.is_waiting = false);
        missing
    }

    fn suspect(&self, waiter: Step, rank: u32, item: &Item) -> Option<Suspect> {
        let last_site = item.last_site.filter(|&site| site > waiter.site)?;
        let [last, barrier] = [last_site, waiter.site].map(|site| &self.sites[site as usize]);
        let has_waited = item.last_barrier == Some(waiter.site);
        let left_loop = barrier.innermost_loop.filter(|it| last_site >= it.end);
        // In PTX, what a thread does before it returns from within a loop lies after that loop.
        let stands_before = last.file == barrier.file && last.line < barrier.line;
        let may_return =
            left_loop.is_some_and(|it| it.has_several_exits || has_waited || stands_before);
        let fault = if last.may_be_merged || may_return {
            Fault::MaybeMissedBarrier(rank)
        } else {
            Fault::MissedBarrier(rank)
        };
        (left_loop.is_some() || !has_waited).then_some(Suspect { last_site, waiter, fault })
    }
}
