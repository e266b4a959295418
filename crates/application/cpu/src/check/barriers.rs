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

pub(super) struct Barriers {
    items: Vec<Item>,
    may_end_early: bool,
    /// The first to wait in this round.
    first: Option<Step>,
    /// The first to wait at a barrier, and the last step of one that may have gone past it.
    suspect: Option<(Step, Step)>,
}

impl Barriers {
    pub(super) fn new(items: usize, may_end_early: bool) -> Self {
        Self { items: vec![Item::default(); items], may_end_early, first: None, suspect: None }
    }

    pub(super) fn start_group(&mut self) {
        self.items.fill(Item::default());
        self.suspect = None;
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
        let (barrier, passer) = self.suspect.take_if(|(_, passer)| passer.site == step.site)?;
        let fault =
            if site.may_be_merged { Fault::MaybeMissedBarrier } else { Fault::MissedBarrier };
        Some((barrier, fault(passer.rank)))
    }

    pub(super) fn end_round(&mut self) -> Option<(Step, Fault)> {
        let first = self.first.take()?;
        let mut absent = (0..).zip(&self.items).filter(|(_, item)| !item.is_waiting);
        let missing = if self.may_end_early {
            let went_on = |(rank, item): (u32, &Item)| {
                let site = item
                    .last_site
                    .filter(|&site| site > first.site && item.last_barrier != Some(first.site))?;
                Some((first, Step { site, rank }))
            };
            self.suspect = absent.find_map(went_on);
            None
        } else {
            absent.next().map(|(rank, _)| (first, Fault::MissedBarrier(rank)))
        };
        self.items.iter_mut().for_each(|item| item.is_waiting = false);
        missing
    }
}
