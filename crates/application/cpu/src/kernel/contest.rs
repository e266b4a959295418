//! Learns which build of a kernel is fastest, where the cost model is in doubt.
//!
//! A rival is built only when the kernel has run for about as long as that takes. In a *heat*, the
//! champion and one challenger take turns on neighbouring pieces of one launch, so that both meet
//! the same kind of data and the same load on the machine. All builds give the same results.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use heddle_runtime::now;

use super::trials::Trials;

pub(super) const MAX_ENTRANTS: usize = 6;
/// About what a build takes: at least, and for each byte of code.
const LEAST_BUILD_NS: u64 = 20_000_000;
const BUILD_NS_PER_BYTE: u64 = 4_000;
/// To win, a challenger may take at most this share of the champion's time.
const MARGIN: f32 = 0.95;
/// The share of a launch's time that a challenger may lose before it is stopped.
const MOST_LOSS: f32 = 0.1;
/// A heat is cut into at least this many pieces.
const PIECES: u32 = 32;

/// Entrants go by number, and the cost model's choice is 0. This only guides scheduling, so a
/// launch that finds it locked goes without.
#[derive(Default)]
pub(super) struct Contest {
    champion: AtomicUsize,
    /// The rivals that have been asked for.
    entered: AtomicUsize,
    ran_ns: AtomicU64,
    /// The first rival is due after launches of this long, and each other twice as late.
    build_ns: u64,
    /// It takes two to tell which arguments are steady.
    launches: AtomicU64,
    /// When each entrant may challenge.
    trials: Mutex<[Trials; MAX_ENTRANTS]>,
}

impl Contest {
    pub(super) fn new(code_bytes: usize) -> Self {
        let build_ns = LEAST_BUILD_NS.max(code_bytes as u64 * BUILD_NS_PER_BYTE);
        Self { build_ns, ..Self::default() }
    }

    #[inline]
    pub(super) fn champion(&self) -> usize {
        self.champion.load(Acquire)
    }

    pub(super) fn crown(&self, number: usize) {
        self.champion.store(number, Release);
    }

    pub(super) fn ran_for(&self, wall_ns: u64) {
        self.launches.fetch_add(1, Relaxed);
        self.ran_ns.fetch_add(wall_ns, Relaxed);
    }

    /// The number of the next rival, if it is time to build it. One caller gets each.
    #[inline]
    pub(super) fn rival_due(&self) -> Option<usize> {
        let entered = self.entered.load(Relaxed);
        let is_due = entered + 1 < MAX_ENTRANTS
            && self.ran_ns.load(Relaxed) >= self.build_ns << entered
            && self.launches.load(Relaxed) >= 2
            && self.entered.compare_exchange(entered, entered + 1, Relaxed, Relaxed).is_ok();
        is_due.then_some(entered + 1)
    }

    /// The heat that the next launch is to be, if any. `fits` says which entrants may run it.
    pub(super) fn next_heat(&self, champion: usize, fits: impl Fn(usize) -> bool) -> Option<Heat> {
        let mut trials = self.trials.try_lock().ok()?;
        let due = (0..MAX_ENTRANTS).rfind(|&it| it != champion && trials[it].is_due() && fits(it));
        trials.iter_mut().for_each(Trials::count_down);
        due.map(|challenger| Heat { runners: [champion, challenger], ..Heat::default() })
    }

    /// If the challenger has won, its time over the champion's.
    pub(super) fn judge(&self, heat: &Heat) -> Option<f32> {
        let ([champion, challenger], mut trials) = (heat.runners, self.trials.try_lock().ok()?);
        let win = heat.ratio().filter(|&ratio| ratio <= MARGIN);
        if win.is_some() {
            self.crown(challenger);
            trials[champion].start_over();
        } else {
            trials[challenger].put_off();
        }
        win
    }
}

/// One launch that two entrants share.
#[derive(Default)]
pub(super) struct Heat {
    /// The champion's number and the challenger's.
    pub(super) runners: [usize; 2],
    units: [AtomicU64; 2],
    spent_ns: [AtomicU64; 2],
}

impl Heat {
    /// Cuts this thread's claims on `total` units into pieces, and has `run` give half of each to
    /// runner 0 and half to runner 1, who take turns to start. Once the challenger has lost much of
    /// the `expected_ns` of this thread, the champion runs the rest.
    pub(super) fn share(
        &self,
        claims: impl Iterator<Item = Range<u32>>,
        (total, expected_ns): (u32, f32),
        run: impl Fn(usize, Range<u32>),
    ) {
        let (mut units, mut spent_ns, mut is_stopped) = ([0; 2], [0; 2], false);
        let size = (total / PIECES).max(2);
        let cut = |Range { start, end }: Range<u32>| {
            (start..end).step_by(size as usize).map(move |at| at..end.min(at.saturating_add(size)))
        };
        for (turn, Range { start, end }) in claims.flat_map(cut).enumerate() {
            let loss_ns =
                spent_ns[1] as f32 - spent_ns[0] as f32 * units[1] as f32 / units[0] as f32;
            is_stopped |= loss_ns > MOST_LOSS * expected_ns;
            let (leader, middle) = match is_stopped {
                true => (0, end),
                false => (turn % 2, start + (end - start).div_ceil(2)),
            };
            let halves = [(leader, start..middle), (1 - leader, middle..end)];
            for (runner, half) in halves.into_iter().filter(|it| !it.1.is_empty()) {
                let started = now();
                run(runner, half.clone());
                spent_ns[runner] += now() - started;
                units[runner] += half.len() as u64;
            }
        }
        for runner in 0..2 {
            self.units[runner].fetch_add(units[runner], Relaxed);
            self.spent_ns[runner].fetch_add(spent_ns[runner], Relaxed);
        }
    }

    /// The challenger's time for a unit over the champion's, if both have run.
    fn ratio(&self) -> Option<f32> {
        let pace = |runner: usize| {
            self.spent_ns[runner].load(Relaxed) as f32 / self.units[runner].load(Relaxed) as f32
        };
        Some(pace(1) / pace(0)).filter(|ratio| ratio.is_normal())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::time::Duration;
    use std::{iter, thread};

    use super::*;

    /// How many of 300 launches are heats, where the entrants take these times for a unit.
    fn heats(contest: &Contest, paces: &[u64]) -> usize {
        let launch = |_: &u32| {
            let Some(mut heat) = contest.next_heat(contest.champion(), |it| it < paces.len())
            else {
                return false;
            };
            heat.units = [1, 1].map(AtomicU64::new);
            heat.spent_ns = heat.runners.map(|runner| AtomicU64::new(paces[runner]));
            contest.judge(&heat);
            true
        };
        (0..300).filter(launch).count()
    }

    #[test]
    fn the_fastest_becomes_champion_in_few_heats_and_a_change_is_noticed() {
        let contest = Contest::default();
        assert_eq!(heats(&contest, &[100]), 0);
        assert!(heats(&contest, &[100, 300, 50]) <= 24);
        assert_eq!(contest.champion(), 2);
        assert!(heats(&contest, &[20, 300, 50]) <= 24);
        assert_eq!(contest.champion(), 0);
    }

    #[test]
    fn each_rival_is_asked_for_once_and_later_than_the_last() {
        let contest = Contest::new(0);
        let due = |_| {
            contest.ran_for(LEAST_BUILD_NS / 2);
            contest.rival_due().unwrap_or(0)
        };
        assert_eq!((0..5).map(due).collect::<Vec<_>>(), [0, 1, 0, 2, 0]);
        contest.ran_for(1000 * LEAST_BUILD_NS);
        assert_eq!(iter::from_fn(|| contest.rival_due()).last(), Some(MAX_ENTRANTS - 1));
    }

    #[test]
    fn a_heat_runs_each_unit_once() {
        let ran = RefCell::new([Vec::new(), Vec::new()]);
        let run = |runner: usize, units| ran.borrow_mut()[runner].extend(units);
        Heat::default().share([0..7, 7..8].into_iter(), (4 * PIECES, f32::INFINITY), run);
        assert_eq!(ran.take(), [vec![0, 1, 6, 7], vec![2, 3, 4, 5]]);
    }

    #[test]
    fn a_heat_too_small_to_share_is_the_champion_s_and_is_put_off() {
        let contest = Contest::default();
        let heat = contest.next_heat(0, |it| it < 2).unwrap();
        heat.share(iter::once(0..1), (1, 1.0), |runner, _| assert_eq!(runner, 0));
        assert_eq!(contest.judge(&heat), None);
        assert!(contest.next_heat(0, |it| it < 2).is_none());
    }

    #[test]
    fn a_challenger_that_is_far_behind_is_stopped() {
        let heat = Heat::default();
        let run = |runner: usize, _| thread::sleep(Duration::from_millis(50 * runner as u64));
        heat.share(iter::once(0..1000), (1000, 1.0), run);
        assert!(heat.units[1].load(Relaxed) < 250);
        assert!(heat.ratio().is_some_and(|ratio| ratio > 1.0));
    }
}
