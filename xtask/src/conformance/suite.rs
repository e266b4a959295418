//! The suites of `tests/conformance.toml`, whose opening comment explains the fields.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Outcome;
use crate::process::Run;

/// The names of tests, under the reason that they share.
type Reasons = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Suite {
    pub program: String,
    #[serde(default)]
    pub arguments: Vec<String>,
    #[serde(default = "default_seconds")]
    pub seconds: u64,
    name_parts: Option<Vec<Vec<String>>>,
    #[serde(default)]
    skips: Reasons,
    #[serde(default)]
    failures: Reasons,
    #[serde(default)]
    racy: Reasons,
    #[serde(default)]
    not_run: Reasons,
    /// Only a suite that has this table runs on a GPU.
    gpu_skips: Option<Reasons>,
}

fn default_seconds() -> u64 {
    600
}

pub fn load() -> Result<BTreeMap<String, Suite>> {
    // The program travels to GPU machines without the source tree.
    toml::from_str(include_str!("../../../tests/conformance.toml"))
        .context("in tests/conformance.toml")
}

impl Suite {
    /// The suite as it is expected to go on a GPU, if it runs there.
    pub fn on_gpu(mut self) -> Option<Self> {
        self.skips.extend(self.gpu_skips.take()?);
        Some(self)
    }

    /// The names of the tests to run.
    pub fn tests(&self, program: &Path) -> Result<Vec<String>> {
        let mut names = match &self.name_parts {
            Some(parts) => combinations(parts),
            None => {
                let list = Command::new(program).arg("--list").read()?;
                list.lines().filter_map(|line| line.strip_prefix('\t')).map(String::from).collect()
            }
        };
        ensure!(!names.is_empty(), "{} lists no tests", program.display());
        names.retain(|name| !mentions(&self.not_run, name));
        Ok(names)
    }

    pub fn tries(&self, test: &str) -> usize {
        if mentions(&self.racy, test) { 3 } else { 1 }
    }

    pub fn expectation(&self, test: &str) -> Outcome {
        if mentions(&self.failures, test) {
            Outcome::Fail
        } else if mentions(&self.skips, test) {
            Outcome::Skip
        } else {
            Outcome::Pass
        }
    }
}

fn mentions(reasons: &Reasons, test: &str) -> bool {
    reasons.values().flatten().any(|pattern| matches(pattern, test))
}

/// In a pattern, a `*` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, pattern)) => name.strip_prefix(start).is_some_and(|rest| {
            (0..=rest.len()).filter_map(|skip| rest.get(skip..)).any(|end| matches(pattern, end))
        }),
        None => pattern == name,
    }
}

/// Every name made of one choice from each part.
fn combinations(parts: &[Vec<String>]) -> Vec<String> {
    parts.iter().fold(vec![String::new()], |starts, choices| {
        starts.iter().flat_map(|start| choices.iter().map(move |end| start.clone() + end)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(matches("svm_*", "svm_copy") && matches("*_sat_*f", "ulong_sat_half"));
        assert!(!matches("svm", "svm_copy") && !matches("ab*ba", "aba"));
    }

    #[test]
    fn names_are_made_from_parts_less_those_not_run() {
        let text = r#"
            program = "p"
            name-parts = [["a", "b"], ["", "_sat"]]
            not-run = { "why" = ["b"] }
            skips = { "why" = ["b_*"] }
        "#;
        let suite: Suite = toml::from_str(text).unwrap();
        assert_eq!(suite.tests(Path::new("p")).unwrap(), ["a", "a_sat", "b_sat"]);
        assert_eq!(suite.expectation("a_sat"), Outcome::Pass);
        assert_eq!(suite.expectation("b_sat"), Outcome::Skip);
    }

    #[test]
    fn the_checked_in_expectations_load() {
        assert_eq!(load().unwrap()["api"].program, "api/test_api");
    }
}
