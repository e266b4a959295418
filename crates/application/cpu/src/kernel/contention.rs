//! Learns whether a kernel with atomics runs faster on one thread than on all of them.
//!
//! Threads that update the same cache lines can be many times slower together than one is alone,
//! and only the data decides whether they do. So the way that is out of favour gets a trial now and
//! then, and more seldom each time that it loses. A trial alone is given up as soon as it falls
//! behind, so it costs little where threads do help.

use std::sync::Mutex;

use super::trials::Trials;

/// To be in favour, one thread may take at most this share of the time that all take.
const MARGIN: f32 = 0.8;

/// It only guides scheduling, so a launch that finds it locked goes without.
#[derive(Default)]
pub(super) struct Contention(Mutex<Standing>);

#[derive(Default)]
struct Standing {
    /// The wall time for a work-item when all threads last ran, in nanoseconds.
    together_ns: Option<f32>,
    favours_alone: bool,
    trials: Trials,
}

impl Contention {
    /// If the next launch is to start alone, the nanoseconds for a work-item that it must keep to.
    pub(super) fn pace_alone(&self) -> Option<f32> {
        let standing = self.0.try_lock().ok()?;
        let is_trial = standing.trials.is_due();
        standing.together_ns.filter(|_| standing.favours_alone != is_trial).map(|ns| MARGIN * ns)
    }

    pub(super) fn ran_together(&self, item_ns: f32) {
        let Ok(mut standing) = self.0.try_lock() else { return };
        standing.together_ns = Some(item_ns);
        match standing.favours_alone {
            true => standing.trials.put_off(),
            false => standing.trials.count_down(),
        }
    }

    pub(super) fn ran_alone(&self, kept_pace: bool) {
        let Ok(mut standing) = self.0.try_lock() else { return };
        if kept_pace != standing.favours_alone {
            standing.favours_alone = kept_pace;
            standing.trials.start_over();
        } else if kept_pace {
            standing.trials.count_down();
        } else {
            standing.trials.put_off();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 300 launches start alone, where a work-item takes these times.
    fn starts_alone(contention: &Contention, alone_ns: f32, together_ns: f32) -> usize {
        let launch = |_: &u32| {
            let pace = contention.pace_alone();
            match pace {
                Some(pace) => contention.ran_alone(alone_ns <= pace),
                None => contention.ran_together(together_ns),
            }
            pace.is_some()
        };
        (0..300).filter(launch).count()
    }

    #[test]
    fn the_faster_way_gets_nearly_all_launches_and_a_change_is_noticed() {
        let contention = Contention::default();
        assert!(starts_alone(&contention, 2.0, 1.0) <= 10);
        assert!(starts_alone(&contention, 2.0, 9.0) >= 225);
        assert!(starts_alone(&contention, 2.0, 9.0) >= 295);
        assert!(starts_alone(&contention, 2.0, 1.0) <= 75);
        assert!(starts_alone(&contention, 2.0, 1.0) <= 5);
    }
}
