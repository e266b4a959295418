//! When to try the way that is out of favour: more seldom each time that it loses.

/// The launches between two trials.
const SHORTEST_WAIT: u32 = 2;
const LONGEST_WAIT: u32 = 64;

/// At first a trial is due.
#[derive(Default)]
pub(super) struct Trials {
    until_next: u32,
    wait: u32,
}

impl Trials {
    pub(super) fn is_due(&self) -> bool {
        self.until_next == 0
    }

    pub(super) fn count_down(&mut self) {
        self.until_next = self.until_next.saturating_sub(1);
    }

    pub(super) fn put_off(&mut self) {
        self.wait = (2 * self.wait).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        self.until_next = self.wait;
    }

    /// Favour has changed, perhaps by chance, so the next trial comes soon.
    pub(super) fn start_over(&mut self) {
        self.wait = 0;
        self.put_off();
    }
}
