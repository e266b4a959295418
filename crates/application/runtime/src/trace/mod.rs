//! Records for `heddle run --trace`, in the Trace Event format, and the text of `HEDDLE_LOG=calls`.
//!
//! `heddle run` opens and closes the array. Each record is appended at once in one write, so
//! any number of processes may share the file, and a crash loses nothing.

mod calls;
mod commands;

use std::env;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

pub use serde_json::Value;
use serde_json::json;

pub use self::calls::*;
pub(crate) use self::commands::{Slice, Track};
use crate::now;

static FILE: LazyLock<Option<File>> =
    LazyLock::new(|| File::options().append(true).open(env::var_os("HEDDLE_TRACE_FILE")?).ok());

#[inline]
pub(crate) fn is_recording() -> bool {
    FILE.is_some()
}

/// Adds the process, and `time` in microseconds.
fn write(mut record: Value, time: u64) {
    let Some(mut file) = FILE.as_ref() else { return };
    (record["pid"], record["ts"]) = (std::process::id().into(), (time as f64 / 1e3).into());
    // A full disk must not fail the application. `heddle run` notices the gap.
    let _ = file.write_all(format!(",\n{record}").as_bytes());
}

fn write_slice(category: &str, name: &str, row: u64, [start, end]: [u64; 2], arguments: Value) {
    let duration = (end - start) as f64 / 1e3;
    write(
        json!({"ph": "X", "cat": category, "name": name, "tid": row, "dur": duration, "args": arguments}),
        start,
    );
}

fn this_thread() -> u64 {
    rustix::thread::gettid().as_raw_nonzero().get() as u64
}

/// Records a request to the compiler, or to its cache.
pub(crate) fn build<T>(name: impl FnOnce() -> String, work: impl FnOnce() -> T) -> T {
    let (start, result) = (now(), work());
    if is_recording() {
        write_slice("build", &name(), this_thread(), [start, now()], json!({}));
    }
    result
}
