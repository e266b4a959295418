//! Checks the cases of a range of seeds, and reports those that fail.

use std::cell::RefCell;
use std::fmt::Write;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use heddle_abi::Target;

use crate::generate::generate;
use crate::shrink::shrink;
use crate::{Case, Configuration, Expected};

/// Once this many seeds have failed, more would tell nothing new.
const MAX_FAILURES: usize = 10;

/// The sizes are those of a quick run; the environment overrides them.
pub struct Campaign<'a> {
    pub seeds: Range<u64>,
    /// How many configurations each case gets.
    pub lowerings: usize,
    pub targets: &'a [Target],
}

/// One case under one configuration.
pub struct Trial<'a> {
    pub case: &'a Case,
    pub configuration: Configuration,
    pub(crate) expected: &'a Expected,
}

#[derive(Debug)]
pub struct Mismatch {
    pub summary: String,
    /// The code at fault. It is long, so it is shown only if one seed was asked for.
    pub listing: String,
}

impl From<String> for Mismatch {
    fn from(summary: String) -> Self {
        Self { summary, listing: String::new() }
    }
}

impl Campaign<'_> {
    /// Runs `check` on every trial. Each failing seed is printed when it is found, and the error
    /// has the first one's case, shrunk. A panic in `check` is a failure like any other.
    pub fn run(mut self, check: impl Fn(&Trial) -> Result<(), Mismatch>) -> Result<(), String> {
        self.read_environment()?;
        let check = |case: &Case, expected: &Expected, configuration| {
            catch_panic(|| check(&Trial { case, configuration, expected })).err()
        };
        let failures = self.seeds.clone().filter_map(|seed| {
            let (case, expected) = generate(seed);
            let mut configurations = Configuration::all(seed, self.targets).take(self.lowerings);
            configurations.find_map(|it| Some((seed, it, check(&case, &expected, it)?)))
        });
        let mut first = None;
        for (seed, configuration, mismatch) in failures.take(MAX_FAILURES) {
            let Configuration { lowering, target, .. } = configuration;
            let headline = mismatch.summary.lines().next().unwrap_or_default();
            eprintln!("seed {seed}, {lowering:?} on {target:?}: {headline}");
            first.get_or_insert((seed, configuration, mismatch));
        }
        let Some((seed, configuration, mut mismatch)) = first else { return Ok(()) };

        let case = shrink(generate(seed).0, |case| {
            let expected = case.expected().ok().filter(|expected| case.ignores_order(expected));
            let found = expected.and_then(|it| check(case, &it, configuration));
            found.map(|found| mismatch = found).is_some()
        });
        let direct = case.ir();
        let plan = configuration.plan(&case, &direct.description);
        let mut report = format!("seed {seed}, shrunk: {}\n\n{case}\n", mismatch.summary);
        _ = writeln!(report, "{:?}, {:?}\n{:?}", configuration.target, plan.variant, plan.boxes);
        match self.seeds.end - self.seeds.start {
            1 => _ = writeln!(report, "\n{}\n{}", direct.module, mismatch.listing),
            _ => _ = writeln!(report, "\nHEDDLE_FUZZ_SEEDS={seed} shows the IR too."),
        }
        Err(report)
    }

    fn read_environment(&mut self) -> Result<(), String> {
        let number = |name: &str, text: &str| {
            text.parse::<u64>().map_err(|error| format!("{name} has `{text}`: {error}"))
        };
        let name = "HEDDLE_FUZZ_SEEDS";
        if let Ok(text) = std::env::var(name) {
            self.seeds = match text.split_once("..") {
                Some((start, end)) => number(name, start)?..number(name, end)?,
                None => number(name, &text).map(|seed| seed..seed + 1)?,
            };
        }
        let name = "HEDDLE_FUZZ_LOWERINGS";
        if let Ok(text) = std::env::var(name) {
            self.lowerings = number(name, &text)? as usize;
        }
        match self.seeds.is_empty() || self.lowerings == 0 {
            true => Err("there is nothing to check".into()),
            false => Ok(()),
        }
    }
}

/// Turns a panic into a mismatch without printing it, as shrinking would repeat it many times.
pub fn catch_panic(run: impl FnOnce() -> Result<(), Mismatch>) -> Result<(), Mismatch> {
    thread_local! {
        /// `Some` while this thread catches panics.
        static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            CAUGHT.with_borrow_mut(|caught| match caught {
                Some(text) => *text = info.to_string().replacen('\n', " ", 1),
                None => usual(info),
            });
        }));
    });
    let outer = CAUGHT.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    let text = CAUGHT.replace(outer).unwrap_or_default();
    outcome.unwrap_or_else(|_| Err(text.into()))
}

#[cfg(test)]
mod tests {
    use heddle_ir::{Binary, Op};

    use super::*;
    use crate::Direct;

    fn run(check: impl Fn(&Trial) -> Result<(), Mismatch>) -> Result<(), String> {
        Campaign { seeds: 0..30, lowerings: 1, targets: &[Target::Avx2] }.run(check)
    }

    #[test]
    fn a_miscompilation_is_found_and_shrunk() {
        let report = run(|trial| {
            let Direct { mut module, kernel, .. } = trial.case.ir();
            let function = &mut module.functions[kernel];
            for inst in function.all_insts() {
                if function[inst].op == Op::Binary(Binary::FAdd) {
                    function[inst].op = Op::Binary(Binary::FSub);
                }
            }
            trial.check_kernel(&module, kernel)
        });
        let report = report.unwrap_err();
        let statements = report.lines().filter(|line| line.ends_with(';')).count();
        assert!(report.contains("shrunk: the kernel leaves") && statements <= 4, "{report}");
    }

    #[test]
    fn a_panic_is_a_failure() {
        let report = run(|trial| panic!("{:?} is broken", trial.configuration.target)).unwrap_err();
        assert!(report.starts_with("seed 0, shrunk: panicked at"), "{report}");
        assert!(report.contains("Avx2 is broken"), "{report}");
    }

    #[test]
    fn each_lowering_meets_each_target() {
        let targets = Target::ALL;
        let firsts = (0..33).flat_map(|seed| Configuration::all(seed, &targets).take(1));
        let pairs: std::collections::HashSet<_> =
            firsts.map(|it| (it.lowering, it.target)).collect();
        assert_eq!(pairs.len(), 9 * 3);
    }
}
