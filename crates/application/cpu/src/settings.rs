//! The environment variables that shape the device.

use std::num::NonZero;
use std::{env, thread};

use heddle_abi::{Lowering, Target};
use heddle_runtime::check;

use crate::arch;

const MAX_THREADS: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) threads: usize,
    pub(crate) target: Target,
    pub(crate) lowering: Lowering,
    /// Whether a kernel that runs for long may get rival builds.
    pub(crate) tunes: bool,
}

impl Settings {
    pub(crate) fn from_environment() -> Result<Self, String> {
        let best = arch::best_target().ok_or("this processor lacks SSE4.2, which Heddle needs")?;
        let threads = variable("HEDDLE_THREADS", "a number from 1 to 1024", |text| {
            text.parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads))
        })?;
        let target = variable("HEDDLE_TARGET", Target::NAMES, Target::named)?;
        let lowering = variable("HEDDLE_WIDTH", Lowering::NAMES, Lowering::named)?;
        let tunes = variable("HEDDLE_TUNING", "0 or 1", |text| {
            ["0", "1"].contains(&text).then(|| text == "1")
        })?;
        if let Some(target) = target.filter(|&target| target > best) {
            let name = target.name();
            return Err(format!("HEDDLE_TARGET is {name}, which this processor cannot run"));
        }
        Ok(Self {
            threads: threads.unwrap_or_else(usable_cores),
            target: target.unwrap_or(best),
            lowering: if check::is_on() { Lowering::Checked } else { lowering.unwrap_or_default() },
            tunes: tunes.unwrap_or(true),
        })
    }
}

/// Takes both the affinity mask and the cgroup's quota into account.
fn usable_cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS)
}

/// An empty variable counts as unset.
fn variable<T>(
    name: &str,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let parsed = value.to_str().and_then(|text| parse(text.trim()));
    parsed.map(Some).ok_or_else(|| format!("{name} is {value:?}, and must be {expected}"))
}
