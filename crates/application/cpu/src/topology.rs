//! Which processors stand behind each compute unit, and what they share.

use std::fs;
use std::path::{Path, PathBuf};

use heddle_runtime::Domain;
use rustix::thread::CpuSet;

/// Outermost first.
const DOMAINS: [Domain; 5] =
    [Domain::Node, Domain::Cache(4), Domain::Cache(3), Domain::Cache(2), Domain::Cache(1)];

/// The processors that a compute unit's thread may run on. There is at least one.
pub(crate) type Unit = Vec<Processor>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Processor {
    /// For each of [`DOMAINS`], a number that those who share it have in common.
    domains: [Option<usize>; 5],
    number: usize,
}

/// Deals out the `allowed` processors to `count` units, so that neighbouring units share the most.
pub(crate) fn units(allowed: &CpuSet, count: usize) -> Vec<Unit> {
    let numbers = (0..CpuSet::MAX_CPU).filter(|&number| allowed.is_set(number));
    deal(numbers.map(Processor::read).collect(), count)
}

fn deal(mut processors: Vec<Processor>, count: usize) -> Vec<Unit> {
    processors.sort();
    let border = |unit: usize| unit * processors.len() / count;
    let unit = |unit| processors[border(unit)..border(unit + 1).max(border(unit) + 1)].to_vec();
    (0..count).map(unit).collect()
}

pub(crate) fn affinity(units: &[Unit]) -> CpuSet {
    let mut set = CpuSet::new();
    units.iter().flatten().for_each(|processor| set.set(processor.number));
    set
}

/// Gives nothing unless each unit lies in one such domain.
pub(crate) fn runs_sharing(units: &[Unit], domain: Domain) -> Vec<u32> {
    let level = DOMAINS.iter().position(|&known| known == domain);
    let home = |unit: &Unit| {
        let level = level?;
        let first = unit[0].domains[level];
        first.filter(|_| unit.iter().all(|processor| processor.domains[level] == first))
    };
    let homes: Vec<_> = units.iter().map(home).collect::<Option<_>>().unwrap_or_default();
    homes.chunk_by(usize::eq).map(|run| run.len() as u32).collect()
}

impl Processor {
    fn read(number: usize) -> Self {
        let folder = PathBuf::from(format!("/sys/devices/system/cpu/cpu{number}"));
        let caches: Vec<_> = entries(&folder.join("cache")).filter_map(data_cache).collect();
        let domains = DOMAINS.map(|domain| match domain {
            Domain::Node => entries(&folder)
                .find_map(|entry| entry.file_name()?.to_str()?.strip_prefix("node")?.parse().ok()),
            Domain::Cache(level) => caches.iter().find(|it| it.0 == level).map(|it| it.1),
        });
        Self { domains, number }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The level of a cache that holds data, and the first processor that uses it.
fn data_cache(folder: PathBuf) -> Option<(u8, usize)> {
    let read = |name| fs::read_to_string(folder.join(name)).ok();
    read("type").filter(|kind| kind.trim() != "Instruction")?;
    let first_user = read("shared_cpu_list")?.trim().split([',', '-']).next()?.parse().ok()?;
    Some((read("level")?.trim().parse().ok()?, first_user))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two nodes of two cores, whose second threads are numbered after all the first.
    fn machine() -> Vec<Processor> {
        let processor = |number: usize| {
            let (node, core) = (Some(number % 4 / 2), Some(number % 4));
            Processor { domains: [node, None, node, core, core], number }
        };
        (0..8).map(processor).collect()
    }

    fn numbers(units: &[Unit]) -> Vec<Vec<usize>> {
        units.iter().map(|unit| unit.iter().map(|it| it.number).collect()).collect()
    }

    #[test]
    fn units_that_share_a_domain_are_neighbours() {
        let units = deal(machine(), 8);
        assert_eq!(numbers(&units).concat(), [0, 4, 1, 5, 2, 6, 3, 7]);
        assert_eq!(runs_sharing(&units, Domain::Node), [4, 4]);
        assert_eq!(runs_sharing(&units[1..6], Domain::Cache(1)), [1, 2, 2]);
        assert!(runs_sharing(&units, Domain::Cache(4)).is_empty());
    }

    #[test]
    fn any_number_of_units_gets_processors() {
        let halves = deal(machine(), 2);
        assert_eq!(numbers(&halves), [[0, 4, 1, 5], [2, 6, 3, 7]]);
        assert_eq!(runs_sharing(&halves, Domain::Node), [1, 1]);
        assert!(runs_sharing(&halves, Domain::Cache(2)).is_empty());
        assert_eq!(numbers(&deal(machine(), 16))[..4], [[0], [0], [4], [4]]);
    }
}
