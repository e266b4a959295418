//! Coverage-guided fuzzing of one reader, with libFuzzer on the stable toolchain.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::{install, root};

/// LLVM's instrumentation, which libFuzzer steers by.
const FLAGS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// What it learns, and any input that fails, stay in `target/fuzz`.
pub fn run(reader: &str, minutes: u32) -> Result<()> {
    install::system(&["g++"])?;
    let folder = root().join("target/fuzz");
    fs::create_dir_all(&folder)?;
    Command::new(env!("CARGO"))
        .current_dir(&folder)
        .env("RUSTFLAGS", FLAGS)
        .args(["run", "--package=heddle-fuzz", "--features=libfuzzer-sys", "--target-dir=."])
        // With a named target, build scripts and macros go without the flags.
        .args(["--target=host-tuple", "--", &format!("inputs/{reader}")])
        .args([&format!("-max_total_time={}", 60 * u64::from(minutes)), "-timeout=10"])
        .args(["-max_len=32768", "-print_final_stats=1"])
        .run()
}
