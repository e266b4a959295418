//! Installs the two peers, and runs `bench/harness` on them and on Heddle.

use std::path::PathBuf;
use std::process::Command;
use std::{env, path};

use anyhow::{Context, Result, ensure};

use crate::dist::{Choice, Platform};
use crate::process::Run;
use crate::{applications, install, root};

/// Each peer's folder, and its package on conda-forge.
const PEERS: [(&str, &str); 2] = [("pocl", "pocl-cpu"), ("intel", "intel-opencl-rt")];

const PROGRAMS: &[&str] = &["clpeak", "darktable", "hashcat", "libclblast1", "libclfft2"];

#[derive(clap::Args)]
pub struct Options {
    /// The suites to run; all by default
    #[arg(value_name = "SUITE", value_parser = ["kernels", "overheads", "scaling", "programs", "cuda", "spirv", "check", "widths"])]
    suites: Vec<String>,
    /// Run only the benchmarks whose names match, such as `classic/`, `nbody` or `hashcat_md5`
    #[arg(long, value_name = "REGEX")]
    only: Option<String>,
    #[command(flatten)]
    platform: Choice,
}

impl Options {
    fn includes(&self, suite: &str) -> bool {
        self.suites.is_empty() || self.suites.iter().any(|chosen| chosen == suite)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let platform = Platform::choose(&options.platform)?;
    let peers = install_peers()?;
    let python = install::python("applications", applications::PYTHON_PACKAGES)?;
    install::system(&["ocl-icd-opencl-dev"])?;
    if options.includes("programs") {
        install::system(PROGRAMS)?;
    }
    if options.includes("check") {
        install::system(&["oclgrind"])?;
    }
    let spirv_tools = options.includes("spirv").then(install::spirv_tools).transpose()?;

    let folders = ["bench", "tests/applications", "tests/suite/recorded"];
    let mut modules = Vec::from(folders.map(|folder| root().join(folder)));
    if options.includes("cuda") {
        modules.push(install_nvrtc()?);
    }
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
        .envs(spirv_tools.map(|folder| ("SPIRV_TOOLS", folder)))
        // NumPy's idle threads would spin on the cores that are being measured.
        .env("OPENBLAS_NUM_THREADS", "1")
        // Intel's runtime does not load once NumPy has brought in the system's older C++ library.
        .env("LD_PRELOAD", peers.join("intel/lib/libstdc++.so.6"))
        .status()?;
    ensure!(status.success(), "the benchmark failed");
    Ok(())
}

/// Gives the folder that holds the Python package `nvidia`.
fn install_nvrtc() -> Result<PathBuf> {
    let python = install::python("nvrtc", &["nvidia-cuda-nvrtc==13.0.*"])?;
    let script = "import sysconfig; print(sysconfig.get_path('platlib'), end='')";
    Ok(Command::new(python).args(["-c", script]).read()?.into())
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
