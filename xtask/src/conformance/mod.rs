//! Runs the programs of Khronos's OpenCL-CTS, a process a test, so that a crash costs one result.

mod suite;

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use self::suite::{Suite, matches};
use crate::dist::{Choice, Platform};
use crate::process::Run;
use crate::root;

#[derive(clap::Args)]
pub struct Options {
    /// The folder that the CTS was built in
    #[arg(long, value_name = "FOLDER")]
    cts: PathBuf,
    /// What to run, such as `api`, `images/fill` or `basic:vload_*`; everything by default
    #[arg(value_name = "SUITE[:TEST]")]
    selections: Vec<String>,
    /// How many tests run at once
    #[arg(long, default_value = "2")]
    jobs: NonZero<usize>,
    /// Test the first GPU, with the suites that are expected to pass there
    #[arg(long)]
    gpu: bool,
    /// Where each test's output goes [default: target/conformance]
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,
    #[command(flatten)]
    platform: Choice,
    /// Arguments for the test programs, in place of the checked-in ones
    #[arg(last = true)]
    arguments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Pass,
    Skip,
    Fail,
    Crash,
    Timeout,
}

/// The chosen tests of one suite.
struct Batch<'a> {
    name: &'a str,
    suite: &'a Suite,
    program: PathBuf,
    tests: Vec<String>,
}

fn gpu_suites() -> Result<BTreeMap<String, Suite>> {
    Ok(suite::load()?
        .into_iter()
        .filter_map(|(name, suite)| Some((name, suite.on_gpu()?)))
        .collect())
}

/// Their paths under `test_conformance`.
pub fn gpu_programs() -> Result<Vec<String>> {
    Ok(gpu_suites()?.into_values().map(|suite| suite.program).collect())
}

pub fn run(options: &Options) -> Result<()> {
    let suites = if options.gpu { gpu_suites()? } else { suite::load()? };
    let batches = select(&suites, options)?;
    let platform = Platform::choose(&options.platform)?;

    let (mut all, mut unexpected) = (Vec::new(), Vec::new());
    for batch in &batches {
        let start = Instant::now();
        let outcomes = batch.run(&platform, options)?;
        for &(test, outcome) in &outcomes {
            if outcome != batch.suite.expectation(test) {
                unexpected.push(format!("{}:{test}", batch.name));
            }
        }
        println!("{}: {} in {} s", batch.name, tally(&outcomes), start.elapsed().as_secs());
        all.extend(outcomes);
    }
    println!("{}", tally(&all));
    ensure!(unexpected.is_empty(), "not as expected: {}", unexpected.join(" "));
    Ok(())
}

fn select<'a>(suites: &'a BTreeMap<String, Suite>, options: &Options) -> Result<Vec<Batch<'a>>> {
    let programs = options.cts.join("test_conformance").canonicalize();
    let programs = programs.context("--cts must name the folder that holds test_conformance")?;
    let mut selections: Vec<_> =
        options.selections.iter().map(|text| text.split_once(':').unwrap_or((text, "*"))).collect();
    if selections.is_empty() {
        selections.push(("*", "*"));
    }

    let mut unmatched = selections.clone();
    let mut batches = Vec::new();
    for (name, suite) in suites {
        let family = name.split_once('/').map_or(name.as_str(), |(family, _)| family);
        let mut chosen = selections.clone();
        chosen.retain(|(pattern, _)| matches(pattern, name) || matches(pattern, family));
        if chosen.is_empty() {
            continue;
        }
        let program = programs.join(&suite.program);
        let mut tests = suite.tests(&program)?;
        tests.retain(|test| chosen.iter().any(|(_, pattern)| matches(pattern, test)));
        chosen.retain(|(_, pattern)| tests.iter().any(|test| matches(pattern, test)));
        unmatched.retain(|selection| !chosen.contains(selection));
        if !tests.is_empty() {
            batches.push(Batch { name, suite, program, tests });
        }
    }
    ensure!(
        unmatched.is_empty(),
        "no test matches {}:{}; the suites are {}",
        unmatched[0].0,
        unmatched[0].1,
        suites.keys().cloned().collect::<Vec<_>>().join(", ")
    );
    Ok(batches)
}

impl Batch<'_> {
    fn run(&self, platform: &Platform, options: &Options) -> Result<Vec<(&str, Outcome)>> {
        let logs = options.logs.clone().unwrap_or_else(|| root().join("target/conformance"));
        let logs = std::path::absolute(logs.join(self.name))?;
        fs::create_dir_all(&logs)?;
        let next = AtomicUsize::new(0);
        let outcome_of = |test| {
            let attempt = || self.run_test(test, &logs, platform, options);
            (1..self.suite.tries(test)).fold(attempt(), |last, _| match last {
                Ok(Outcome::Fail) => attempt(),
                settled => settled,
            })
        };
        let work = || -> Result<Vec<_>> {
            std::iter::from_fn(|| self.tests.get(next.fetch_add(1, Ordering::Relaxed)))
                .map(|test| Ok((test.as_str(), outcome_of(test)?)))
                .collect()
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..options.jobs.get()).map(|_| scope.spawn(work)).collect();
            let mut outcomes = Vec::new();
            for worker in workers {
                outcomes.extend(worker.join().expect("a worker does not panic")?);
            }
            Ok(outcomes)
        })
    }

    fn run_test(
        &self,
        test: &str,
        logs: &Path,
        platform: &Platform,
        options: &Options,
    ) -> Result<Outcome> {
        let [log, report] = ["log", "json"].map(|kind| logs.join(format!("{test}.{kind}")));
        fs::write(&report, "")?;
        let arguments =
            if options.arguments.is_empty() { &self.suite.arguments } else { &options.arguments };
        let (mut command, device_type) = match options.gpu {
            true => (platform.gpu_command(&self.program), "gpu"),
            false => (platform.command(&self.program), "cpu"),
        };
        let status = command
            .args(arguments)
            .arg(test)
            .env("CL_DEVICE_TYPE", device_type)
            .env("CL_CONFORMANCE_RESULTS_FILENAME", &report)
            // The compiler suite includes files that lie beside its program.
            .current_dir(self.program.parent().context("a program lies in a folder")?)
            .run_logged(&log, Duration::from_secs(self.suite.seconds))?;

        let outcome = judge(status, &fs::read_to_string(&report)?);
        let expected = self.suite.expectation(test);
        if outcome != expected {
            println!("  {}:{test}: {outcome:?}, not {expected:?}: {}", self.name, log.display());
        }
        Ok(outcome)
    }
}

/// A skipped test exits as a passed one does, so only its JSON report tells them apart.
fn judge(status: Option<ExitStatus>, report: &str) -> Outcome {
    match status.map(|status| status.code()) {
        None => Outcome::Timeout,
        Some(None) => Outcome::Crash,
        Some(Some(0)) if report.contains(r#": "pass""#) => Outcome::Pass,
        Some(Some(0)) if report.contains(r#": "skip""#) => Outcome::Skip,
        Some(Some(_)) => Outcome::Fail,
    }
}

fn tally(outcomes: &[(&str, Outcome)]) -> String {
    let count = |wanted| outcomes.iter().filter(|(_, outcome)| *outcome == wanted).count();
    let (passed, skipped) = (count(Outcome::Pass), count(Outcome::Skip));
    format!("{passed} passed, {} failed, {skipped} skipped", outcomes.len() - passed - skipped)
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_pass_needs_both_the_report_and_a_clean_exit() {
        let [clean, failed, killed] = [0, 1 << 8, 11].map(|raw| Some(ExitStatus::from_raw(raw)));
        assert_eq!(judge(clean, r#""t": "pass""#), Outcome::Pass);
        assert_eq!(judge(clean, r#""t": "skip""#), Outcome::Skip);
        assert_eq!(judge(clean, ""), Outcome::Fail);
        assert_eq!(judge(failed, r#""t": "pass""#), Outcome::Fail);
        assert_eq!(judge(killed, r#""t": "pass""#), Outcome::Crash);
        assert_eq!(judge(None, ""), Outcome::Timeout);
    }
}
