//! A trace's file, and its summary.
//!
//! The drivers append a line for each record to a file beside it. So a process that outlives the
//! program cannot write past the trace's end.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::NamedTempFile;

/// Makes the file's array one that each record can be appended to with a comma before it.
const START: &str =
    "[\n{\"ph\":\"M\",\"name\":\"process_labels\",\"pid\":0,\"args\":{\"labels\":\"Heddle\"}}";
const CATEGORIES: [&str; 3] = ["kernel", "transfer", "build"];
const ROWS_PER_CATEGORY: usize = 8;

pub struct Trace {
    path: PathBuf,
    file: File,
    records: NamedTempFile,
}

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
        ensure!(
            !is_program(path),
            "{} is a program; --trace needs the name of a file for the trace",
            path.display()
        );
        let create = || {
            let path = path::absolute(path)?;
            let (file, folder) = (File::create(&path)?, path.parent().unwrap_or(&path));
            let records = tempfile::Builder::new()
                .prefix("heddle-")
                .suffix(".part.json")
                .tempfile_in(folder)?;
            fs::write(&records, START).map(|()| Self { path, file, records })
        };
        create().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn records(&self) -> &Path {
        self.records.path()
    }

    pub fn conclude(self) -> Result<()> {
        let incomplete = || format!("the trace in {} is incomplete", self.path.display());
        let (mut totals, mut calls) = (BTreeMap::<(String, String), Total>::new(), 0);
        let (mut trace, length) =
            (BufWriter::new(&self.file), self.records.as_file().metadata()?.len());
        writeln!(trace, "[").with_context(incomplete)?;
        for line in BufReader::new(self.records.as_file().take(length)).lines().skip(1) {
            let line = line?;
            writeln!(trace, "{line}").with_context(incomplete)?;
            let record: Record =
                serde_json::from_str(line.trim_end_matches(',')).with_context(incomplete)?;
            calls += u64::from(record.cat == "call");
            if CATEGORIES.contains(&&*record.cat) {
                let total = totals.entry((record.cat, record.name)).or_default();
                *total = (total.0 + 1, total.1 + record.dur);
            }
        }
        writeln!(trace, "]").and_then(|()| trace.flush()).with_context(incomplete)?;

        eprintln!(
            "heddle: {calls} calls are in {}\n{:>12} {:>8}",
            self.path.display(),
            "ms",
            "count"
        );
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

/// It has taken the place of a forgotten name. On some file systems, an old trace is executable too.
fn is_program(path: &Path) -> bool {
    let first_byte = || BufReader::new(File::open(path).ok()?).bytes().next()?.ok();
    path.metadata().is_ok_and(|it| it.permissions().mode() & 0o111 != 0)
        && first_byte().is_some_and(|byte| byte != b'[')
}
