//! Counts the objects that the application holds, for the warnings of `heddle run --check`.

use std::collections::BTreeMap;
use std::sync::Mutex;

use heddle_runtime::{check, warn_of_leaks_at_exit};

use crate::lock;

static HELD: Mutex<BTreeMap<&str, usize>> = Mutex::new(BTreeMap::new());

warn_of_leaks_at_exit!(list);

/// `noun` starts with an article.
#[inline]
pub(super) fn count(noun: &'static str, change: isize) {
    if check::is_on() {
        let mut held = lock(&HELD);
        let count = held.entry(noun.split_once(' ').map_or(noun, |it| it.1)).or_default();
        *count = count.wrapping_add_signed(change);
    }
}

fn list() -> Vec<(&'static str, usize)> {
    HELD.try_lock().map_or(Vec::new(), |held| held.clone().into_iter().collect())
}
