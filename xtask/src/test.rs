//! Every check that a change must pass.
//!
//! Heddle is built once, in the `dev` profile, whose assertions make the tests stricter. The
//! end-to-end tests run on an installation of that build.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use crate::cargo::Cargo;
use crate::dist::Dist;
use crate::process::{Run, on_path};
use crate::{demo, install, package, root};

const MPFR: &[&str] = &["libmpfr-dev", "libgmp-dev"];

/// NVIDIA's bindings, its compiler of CUDA C, and the headers that kernels include.
pub const CUDA_PYTHON: &[&str] = &[
    "cuda-bindings==13.*",
    "numpy==2.*",
    "nvidia-cuda-cccl==13.0.*",
    "nvidia-cuda-crt==13.0.*",
    "nvidia-cuda-nvrtc==13.0.*",
    "nvidia-cuda-runtime==13.0.*",
];

/// Parts of the names of the tests that need .NET, Khronos's loader or the SPIR-V tools.
const NEED_CONDA: &[&str] = &[
    "under_dotnet",
    "under_khronos_loader",
    "spirv::",
    "run_hides_every_other_platform_from_both_loaders",
];

pub fn run(filter: Option<&str>) -> Result<()> {
    let cargo = Cargo::set_up()?;
    let skipped = install_clients()?;
    install::system(MPFR)?;
    if filter.is_none() {
        lint_rust(&cargo)?;
        lint_python(&install::python("linters", &["ruff==0.15.*", "mypy==1.*", "mpmath"])?)?;
    }

    // Building the tests in the same call gives every dependency one set of features.
    cargo.run(&["build", "--workspace", "--all-targets"])?;
    let dist = Dist::lay_out(&Cargo::products("debug")?, root().join("target/test-dist"))?;
    if filter.is_none() {
        demo::run(&dist)?;
    }
    if filter.is_none_or(|filter| filter.starts_with("packages")) {
        let packages = root().join("target/test-packages");
        install::remove_folder(&packages)?;
        package::make(&dist, package::Format::value_variants(), &packages)?;
    }
    let cache = root().join("target/test-cache");
    install::remove_folder(&cache)?;
    cargo
        .prepare(dist.command(env!("CARGO")))
        .args(["test", "--workspace", "--no-fail-fast"])
        .args(filter)
        .arg("--")
        .args(skipped.iter().flat_map(|name| ["--skip", name]))
        .env("XDG_CACHE_HOME", cache)
        .run()
}

/// The tests of generated kernels, on many more kernels than usual.
pub fn fuzz(seeds: &str) -> Result<()> {
    Cargo::set_up()?
        .prepare(Command::new(env!("CARGO")))
        .args(["test", "--no-fail-fast", "-pheddle-spmd", "-pheddle-compiler", "--test=generated"])
        .env("HEDDLE_FUZZ_SEEDS", seeds)
        .run()
}

pub fn every_float(functions: &[String]) -> Result<()> {
    let cargo = Cargo::set_up()?;
    install::system(MPFR)?;
    cargo
        .prepare(Dist::build(&cargo)?.command(env!("CARGO")))
        .args(["run", "-pheddle-math-tests", "--bin=every-float", "--"])
        .args(functions)
        .run()
}

/// The programs that `tests/suite/clients.rs` and `cuda.rs` drive Heddle from. Gives the tests that cannot run.
fn install_clients() -> Result<&'static [&'static str]> {
    install::system(&[
        "clinfo",
        "libopenmpi-dev",
        "mono-mcs",
        "mono-runtime",
        "opencl-clhpp-headers",
        "openmpi-bin",
        "python3-venv",
    ])?;
    if !on_path("javac") {
        install::system(&["default-jdk-headless"])?;
    }
    install::python("pyopencl", &["dask[distributed]", "mako", "pyopencl==2026.1.5"])?;
    install::jar("jocl", "org.jocl:jocl:2.0.5")?;
    install::python("cuda-python", CUDA_PYTHON)?;
    install::python("ptxas", &["--no-deps", "nvidia-cuda-nvcc==13.0.*"])?;
    install::jar("jcuda", "org.jcuda:jcuda:12.6.0")?;
    install::jar("jcuda-natives", "org.jcuda:jcuda-natives:12.6.0:jar:linux-x86_64")?;
    if install::conda_client().is_none() && std::env::var_os("CI").is_none() {
        eprintln!("Without micromamba, mamba or conda, these tests are skipped: {NEED_CONDA:?}");
        return Ok(NEED_CONDA);
    }
    install::spirv_tools()?;
    install::conda("dotnet", &["dotnet-sdk=10"])?;
    // NVIDIA's build is the one form in which conda-forge has Khronos's loader for Linux.
    install::conda("khronos-loader", &["--no-deps", "cuda-opencl=13"])?;
    Ok(&[])
}

fn lint_rust(cargo: &Cargo) -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if Command::new(env!("CARGO")).args([subcommand, "--version"]).read().is_err() {
            eprintln!("Installing with rustup: {component}");
            Command::new("rustup").args(["component", "add", component]).run()?;
        }
    }
    cargo.run(&["fmt", "--all", "--check"])?;
    cargo.run(&["clippy", "--workspace", "--all-targets", "--", "--deny=warnings"])
}

/// `pyproject.toml` says which files each tool reads.
fn lint_python(python: &Path) -> Result<()> {
    for arguments in [&["ruff", "check"][..], &["ruff", "format", "--check"], &["mypy"]] {
        Command::new(python).arg("-m").args(arguments).current_dir(root()).run()?;
    }
    Ok(())
}
