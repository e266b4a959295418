//! What `heddle run --check` needs of the runtime: which memory exists, and a way to report.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::env;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use crate::locks::lock;
use crate::{Allocation, Memory, generation, tell};

/// Freed memory is kept from reuse up to these limits, so that a stale pointer is still known.
const QUARANTINE_BYTES: usize = 256 << 20;
const QUARANTINE_COUNT: usize = 1 << 16;

/// `heddle run` counts the lines that are added to this file.
static FINDINGS: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    env::var_os("HEDDLE_CHECK_FINDINGS").filter(|path| !path.is_empty()).map(PathBuf::from)
});

static STATE: Mutex<State> = Mutex::new(State {
    extents: BTreeMap::new(),
    quarantine: VecDeque::new(),
    quarantined_bytes: 0,
    reported: BTreeSet::new(),
});

struct State {
    extents: BTreeMap<u64, Extent>,
    quarantine: VecDeque<(Box<dyn Allocation>, usize)>,
    quarantined_bytes: usize,
    reported: BTreeSet<(u64, String)>,
}

/// Memory that a kernel may be pointed at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub start: u64,
    pub size: u64,
    pub is_read_only: bool,
    pub is_freed: bool,
}

impl Extent {
    pub fn of(memory: &Memory, is_read_only: bool) -> Self {
        Self { start: memory.address(), size: memory.size() as u64, is_read_only, is_freed: false }
    }

    #[inline]
    pub fn holds(&self, address: u64, size: u64) -> bool {
        size <= self.size && address.wrapping_sub(self.start) <= self.size - size
    }

    fn range(&self) -> Range<u64> {
        self.start..self.start + self.size.max(1)
    }
}

#[inline]
pub fn is_on() -> bool {
    FINDINGS.is_some()
}

/// Lists memory that the application knows by its address, and notes when it is gone.
pub fn watch(memory: &Memory, is_read_only: bool) {
    if is_on() {
        let extent = Extent::of(memory, is_read_only);
        add(extent);
        memory.on_destroy(move || mark_freed(extent.start));
    }
}

pub fn add(extent: Extent) {
    let extents = &mut lock(&STATE).extents;
    let before =
        extents.range(..extent.start).next_back().filter(|(_, it)| it.range().end > extent.start);
    let start = before.map_or(extent.start, |(&start, _)| start);
    extents.extract_if(start..extent.range().end, |_, _| true).for_each(drop);
    extents.insert(extent.start, extent);
}

pub fn mark_freed(start: u64) {
    lock(&STATE).extents.entry(start).and_modify(|extent| extent.is_freed = true);
}

/// The listed memory that `address` lies in, or just past.
pub fn extent_around(address: u64) -> Option<Extent> {
    let extent = *lock(&STATE).extents.range(..=address).next_back()?.1;
    extent.holds(address, 0).then_some(extent)
}

/// Frees the allocation only after many later ones.
pub fn quarantine(allocation: Box<dyn Allocation>, size: usize) {
    let (mut state, mut released) = (lock(&STATE), Vec::new());
    state.quarantine.push_back((allocation, size));
    state.quarantined_bytes += size;
    while state.quarantine.len() > 1
        && (state.quarantined_bytes > QUARANTINE_BYTES || state.quarantine.len() > QUARANTINE_COUNT)
    {
        let (oldest, size) = state.quarantine.pop_front().expect("there are several");
        let bytes = oldest.address()..oldest.address() + size as u64;
        state.extents.extract_if(bytes, |_, extent| extent.is_freed).for_each(drop);
        state.quarantined_bytes -= size;
        released.push(oldest);
    }
    drop(state);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// Leaves the exit status alone.
    Warning,
    Error,
}

/// Prints a fault, unless one with the same `heading` has been printed for the same `code`.
pub fn report(severity: Severity, code: u64, heading: &str, details: &str) {
    if !lock(&STATE).reported.insert((code, heading.to_owned())) {
        return;
    }
    if severity == Severity::Warning {
        return tell(format_args!("heddle: warning: {heading}\n{}", details.trim_end()));
    }
    tell(format_args!("heddle: error: {heading}\n{}", details.trim_end()));
    if let Some(Ok(mut file)) =
        FINDINGS.as_ref().map(|path| File::options().append(true).open(path))
    {
        let _ = file.write_all(b"\n");
    }
}

/// Runs `$count` after the application's own handlers at exit. It gives how many objects of each
/// kind were never released.
#[macro_export]
macro_rules! warn_of_leaks_at_exit {
    ($count:path) => {
        #[used]
        #[unsafe(link_section = ".fini_array")]
        static WARN_OF_LEAKS: extern "C" fn() = {
            extern "C" fn at_exit() {
                $crate::check::warn_of_leaks($count);
            }
            at_exit
        };
    };
}

pub fn warn_of_leaks(count: fn() -> Vec<(&'static str, usize)>) {
    // The child of a fork has its parent's objects.
    if is_on() && generation() == 0 {
        for (kind, count) in count().into_iter().filter(|&(_, count)| count > 0) {
            tell(format_args!("heddle: warning: never released: {kind} ({count})"));
        }
    }
}
