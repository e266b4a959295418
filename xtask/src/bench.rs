//! Installs the two peers, and runs `bench/harness` on them and on Heddle.

use std::path::PathBuf;
use std::{env, path};

use anyhow::{Context, Result, ensure};

use crate::dist::{Choice, Platform};
use crate::{applications, install, root};

/// Each peer's folder, and its package on conda-forge.
const PEERS: [(&str, &str); 2] = [("pocl", "pocl-cpu"), ("intel", "intel-opencl-rt")];

const PROGRAMS: &[&str] = &["clpeak", "darktable", "hashcat", "libclblast1", "libclfft2"];

#[derive(clap::Args)]
pub struct Options {
    /// The suites to run; all by default
    #[arg(value_name = "SUITE", value_parser = ["kernels", "overheads", "scaling", "programs"])]
    suites: Vec<String>,
    /// Run only the benchmarks whose names match, such as `classic/`, `nbody` or `hashcat_md5`
    #[arg(long, value_name = "REGEX")]
    only: Option<String>,
    #[command(flatten)]
    platform: Choice,
}

pub fn run(options: &Options) -> Result<()> {
    let platform = Platform::choose(&options.platform)?;
    let peers = install_peers()?;
    let python = install::python("applications", applications::PYTHON_PACKAGES)?;
    install::system(&["ocl-icd-opencl-dev"])?;
    if options.suites.is_empty() || options.suites.iter().any(|suite| suite == "programs") {
        install::system(PROGRAMS)?;
    }

    let modules = ["bench", "tests/applications"].map(|folder| root().join(folder));
    let status = platform
        .command(&python)
        .args(["-m", "harness"])
        .args(&options.suites)
        .args(options.only.iter().map(|pattern| format!("--only={pattern}")))
        .arg("--results")
        .arg(root().join("target/bench"))
        .arg("--peers")
        .arg(&peers)
        .env("PYTHONPATH", env::join_paths(modules)?)
        // NumPy's idle threads would spin on the cores that are being measured.
        .env("OPENBLAS_NUM_THREADS", "1")
        // Intel's runtime does not load once NumPy has brought in the system's older C++ library.
        .env("LD_PRELOAD", peers.join("intel/lib/libstdc++.so.6"))
        .status()?;
    ensure!(status.success(), "the benchmark failed");
    Ok(())
}

/// The peers are large, so every checkout shares one copy.
fn install_peers() -> Result<PathBuf> {
    let folder = match env::var_os("OPENCL_PEERS").filter(|folder| !folder.is_empty()) {
        Some(folder) => path::absolute(folder)?,
        None => env::home_dir().context("set HOME or OPENCL_PEERS")?.join(".cache/opencl-peers"),
    };
    for (name, package) in PEERS {
        let prefix = folder.join(name);
        if !prefix.join("etc/OpenCL/vendors").is_dir() {
            eprintln!("Installing from conda-forge into {}: {package}", prefix.display());
            install::conda_at(&prefix, &[package])?;
        }
    }
    Ok(folder)
}
