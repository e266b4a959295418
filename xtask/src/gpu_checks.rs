//! Packs all that checks the GPU device into one archive, for a machine that has no toolchain.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::dist::{Choice, Platform};
use crate::process::Run;
use crate::{conformance, install, root};

/// What the benchmark imports besides NumPy.
const PYTHON_PACKAGES: &[&str] =
    &["pyopencl==2026.1.5", "pytools", "platformdirs", "siphash24", "typing-extensions"];

#[derive(clap::Args)]
pub struct Options {
    /// The folder that Khronos's OpenCL-CTS was built in
    #[arg(long, value_name = "FOLDER")]
    cts: PathBuf,
    #[command(flatten)]
    platform: Choice,
}

pub fn pack(options: &Options) -> Result<()> {
    let dist = Platform::choose(&options.platform)?.installation()?;
    let folder = root().join("target/gpu-checks");
    install::remove_folder(&folder)?;
    fs::create_dir_all(folder.join("tests"))?;

    dist.copy_for_shipping(&folder.join("heddle"))?;
    fs::copy(root().join("tests/suite/gpu/run"), folder.join("run"))?;
    fs::copy(env::current_exe()?, folder.join("xtask"))?;
    for program in conformance::gpu_programs()? {
        let [from, to] = [&options.cts, &folder.join("cts")]
            .map(|it| it.join("test_conformance").join(&program));
        fs::create_dir_all(to.parent().context("a program lies in a folder")?)?;
        fs::copy(&from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    }

    Command::new("cp").arg("--recursive").args([root().join("bench"), folder.clone()]).run()?;
    // The harness imports these for its other suites.
    let modules = ["tests/suite/recorded/driver.py", "tests/applications/photograph.py"];
    Command::new("cp").args(modules).arg(folder.join("bench")).current_dir(root()).run()?;
    let compile = |source: String, program: String| {
        let paths = [root().join(source), "-o".into(), folder.join(program)];
        Command::new("cc").arg("-O2").args(paths).arg("-lOpenCL").run()
    };
    compile("bench/overheads.c".into(), "bench/overheads".into())?;
    for test in ["migration", "queues", "kernels", "faults", "bursts"] {
        compile(format!("tests/suite/gpu/{test}.c"), format!("tests/{test}"))?;
    }
    Command::new(install::python("wheel", &["wheel"])?)
        .args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"])
        .args([
            "--python-version=3.12",
            "--platform=manylinux_2_28_x86_64",
            "--platform=manylinux2014_x86_64",
            "--target",
        ])
        .arg(folder.join("python"))
        .args(PYTHON_PACKAGES)
        .run()?;

    Command::new("tar")
        .args(["-czf", "gpu-checks.tar.gz", "gpu-checks"])
        .current_dir(root().join("target"))
        .run()?;
    eprintln!("On the GPU machine, unpack target/gpu-checks.tar.gz and start gpu-checks/run");
    Ok(())
}
