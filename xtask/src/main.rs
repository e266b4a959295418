//! Set-up, builds, tests and benchmarks. Each task installs what it needs.

mod applications;
mod bench;
mod cargo;
mod conformance;
mod demo;
mod dist;
mod fuzz_reader;
mod gpu_checks;
mod install;
mod package;
mod process;
mod test;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::cargo::Cargo;
use crate::dist::Dist;

/// Builds and tests Heddle
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build Heddle into target/dist
    Dist,
    /// Make a tarball, a Debian package and a Python wheel
    Package(package::Options),
    /// Build Heddle, and draw target/demo.png with a kernel
    Demo,
    /// Run the formatters' checks, the linters and the tests
    Test {
        /// Run only the tests whose names contain this, and no other check
        filter: Option<String>,
    },
    /// Compare every lowering of generated kernels with the interpreter
    Fuzz {
        /// One seed, or a range of them
        #[arg(default_value = "0..10000")]
        seeds: String,
    },
    /// Fuzz one of the readers of input, guided by coverage
    FuzzReader {
        /// ptx, fatbin or spirv
        reader: String,
        #[arg(long, default_value_t = 30)]
        minutes: u32,
    },
    /// Measure the error of one-argument float functions over all inputs
    EveryFloat {
        /// The functions; the common ones by default
        functions: Vec<String>,
    },
    /// Run Khronos's conformance tests against the checked-in expectations
    Conformance(conformance::Options),
    /// Install real OpenCL applications, run them and check their results
    Applications(applications::Options),
    /// Measure Heddle beside PoCL and Intel's CPU runtime
    Bench(bench::Options),
    /// Pack the GPU's tests, conformance suites and benchmark for a machine with no toolchain
    GpuChecks(gpu_checks::Options),
}

fn main() -> ExitCode {
    if let Err(error) = perform(Task::parse()) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn perform(task: Task) -> Result<()> {
    match task {
        Task::Dist => Dist::build(&Cargo::set_up()?).map(drop),
        Task::Package(options) => package::run(&options),
        Task::Demo => demo::run(&Dist::build(&Cargo::set_up()?)?),
        Task::Test { filter } => test::run(filter.as_deref()),
        Task::Fuzz { seeds } => test::fuzz(&seeds),
        Task::FuzzReader { reader, minutes } => fuzz_reader::run(&reader, minutes),
        Task::EveryFloat { functions } => test::every_float(&functions),
        Task::Conformance(options) => conformance::run(&options),
        Task::Applications(options) => applications::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::GpuChecks(options) => gpu_checks::pack(&options),
    }
}

/// The top of the source tree.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the source tree")
}
