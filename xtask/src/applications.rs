//! Installs real applications and runs their scripts in `tests/applications`.
//!
//! A script checks the application's results, and its last line of output sums them up.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::dist::{Choice, Platform};
use crate::process::Run;
use crate::{install, root};

const TIME_LIMIT: Duration = Duration::from_secs(2 * 60 * 60);

/// Each application with its Debian packages, the quickest first.
const APPLICATIONS: &[(&str, &[&str])] = &[
    ("clfft", &["libclfft-dev"]),
    ("tinygrad", &[]),
    ("tinygrad_cuda", &[]),
    ("numba_cuda", &[]),
    ("opencv", &[]),
    ("ffmpeg", &["ffmpeg"]),
    ("hashcat", &["hashcat"]),
    ("darktable", &["darktable"]),
    ("pyopencl", &[]),
    ("piglit", &["piglit"]),
    ("clblast", &["clblast-tests"]),
];

pub const PYTHON_PACKAGES: &[&str] = &[
    "mako",
    "numpy==2.*",
    "opencv-python-headless==4.*",
    "pyopencl==2026.1.5",
    "pytest",
    "pytest-xdist",
    "scipy",
    "tifffile",
    "tinygrad==0.14.*",
];

/// Of the applications whose names end in `_cuda`. With nvJitLink, Numba would make machine code.
const CUDA_PACKAGES: &[&str] =
    &["cuda-toolkit[cccl,cudart,nvrtc,nvvm]==13.0.*", "numba-cuda==0.30.*", "tinygrad==0.14.*"];

#[derive(clap::Args)]
pub struct Options {
    /// The applications to run; all by default
    #[arg(value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(APPLICATIONS.iter().map(|(name, _)| name)))]
    names: Vec<String>,
    #[command(flatten)]
    platform: Choice,
}

pub fn run(options: &Options) -> Result<()> {
    let platform = Platform::choose(&options.platform)?;
    let (mut passed, mut failed) = (0, 0);
    for &(name, packages) in APPLICATIONS {
        if !options.names.is_empty() && !options.names.iter().any(|chosen| chosen == name) {
            continue;
        }
        install::system(packages)?;
        let python = match name.ends_with("_cuda") {
            true => install::python("cuda-applications", CUDA_PACKAGES)?,
            false => install::python("applications", PYTHON_PACKAGES)?,
        };

        // The folder stands in for the home too, so no cache or setting comes from another run.
        let folder = root().join("target/applications").join(name);
        install::remove_folder(&folder)?;
        fs::create_dir_all(&folder)?;
        let mut command = platform.command(&python);
        command.arg(root().join(format!("tests/applications/check_{name}.py")));
        for variable in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            command.env(variable, &folder);
        }

        let (log, start) = (folder.join("log.txt"), Instant::now());
        let status = command.current_dir(&folder).run_logged(&log, TIME_LIMIT)?;
        let seconds = start.elapsed().as_secs();
        let output = fs::read(&log)?;
        let output = String::from_utf8_lossy(&output);
        let summary = status.and(output.lines().last()).unwrap_or("no result");
        if status.is_some_and(|status| status.success()) {
            println!("{name}: ok in {seconds} s: {summary}");
            passed += 1;
        } else {
            println!("{name}: FAILED in {seconds} s: {summary} (see {})", log.display());
            failed += 1;
        }
    }
    println!("{passed} passed, {failed} failed");
    ensure!(failed == 0, "not every application gave the right results");
    Ok(())
}
