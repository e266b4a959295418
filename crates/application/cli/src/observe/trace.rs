//! The ends of a trace's file, and its summary. The drivers append a line for each record.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// Makes the file's array one that each record can be appended to with a comma before it.
const START: &str =
    "[\n{\"ph\":\"M\",\"name\":\"process_labels\",\"pid\":0,\"args\":{\"labels\":\"Heddle\"}}";
const CATEGORIES: [&str; 3] = ["kernel", "transfer", "build"];
const ROWS_PER_CATEGORY: usize = 8;

pub struct Trace(PathBuf);

#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    cat: String,
    name: String,
    #[serde(default)]
    dur: f64,
}

/// How many slices there are, and their microseconds.
type Total = (u64, f64);

impl Trace {
    pub fn create(path: &Path) -> Result<Self> {
        ensure!(
            path.is_file() || !path.exists(),
            "a trace needs a plain file, which {} is not",
            path.display()
        );
        fs::write(path, START).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self(path::absolute(path)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn conclude(self) -> Result<()> {
        let incomplete = || format!("the trace in {} is incomplete", self.0.display());
        let (mut totals, mut calls) = (BTreeMap::<(String, String), Total>::new(), 0);
        for line in BufReader::new(File::open(&self.0).with_context(incomplete)?).lines().skip(1) {
            let record: Record =
                serde_json::from_str(line?.trim_end_matches(',')).with_context(incomplete)?;
            calls += u64::from(record.cat == "call");
            if CATEGORIES.contains(&&*record.cat) {
                let total = totals.entry((record.cat, record.name)).or_default();
                *total = (total.0 + 1, total.1 + record.dur);
            }
        }
        File::options().append(true).open(&self.0)?.write_all(b"\n]\n").with_context(incomplete)?;

        eprintln!("heddle: {calls} calls are in {}\n{:>12} {:>8}", self.0.display(), "ms", "count");
        for category in CATEGORIES {
            let mut rows = Vec::from_iter(
                totals
                    .iter()
                    .filter(|(key, _)| key.0 == category)
                    .map(|(key, &total)| (&*key.1, total)),
            );
            rows.sort_by_key(|(_, total)| Reverse(total.1 as u64));
            let rest = rows.split_off(rows.len().min(ROWS_PER_CATEGORY));
            rows.extend(
                rest.into_iter()
                    .map(|row| row.1)
                    .reduce(|a, b| (a.0 + b.0, a.1 + b.1))
                    .map(|total| ("(others)", total)),
            );
            for (name, (count, time)) in rows {
                eprintln!("{:12.3} {count:8}  {category:8}  {}", time / 1e3, name.escape_debug());
            }
        }
        Ok(())
    }
}
