//! `heddle doctor`. Drivers are tried in processes of their own, since another vendor's may crash.

#[allow(unsafe_code)]
mod probes;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use heddle_compile_client::Client;

pub use self::probes::Probe;
use crate::describe;
use crate::installation::Installation;
use crate::registration::System;

pub fn examine(installation: &Installation) -> Result<ExitCode> {
    let this = env::current_exe()?;
    let on_heddle =
        |name, always_cuda| probe(installation.command(this.as_os_str(), always_cuda)?, name);
    let checks: [(&str, &dyn Fn() -> Result<String>); 8] = [
        ("Installation", &|| files(installation)),
        ("CPU", &|| Ok(describe(heddle_cpu::device()?))),
        ("GPU", &gpus),
        ("Cache", &cache),
        ("Platforms", &|| probe(Command::new(&this), "platforms")),
        ("Registration", &|| registration(installation)),
        ("OpenCL", &|| on_heddle("opencl", false)),
        ("CUDA", &|| on_heddle("cuda", true)),
    ];
    let mut status = ExitCode::SUCCESS;
    for (topic, check) in checks {
        let (verdict, text) = match check() {
            Ok(text) => ("ok", text),
            Err(error) => {
                status = ExitCode::FAILURE;
                ("FAILED", format!("{error:#}"))
            }
        };
        println!(
            "{verdict:6} {topic:12} {}",
            text.trim_end().replace('\n', &format!("\n{:20}", ""))
        );
    }
    Ok(status)
}

fn files(installation: &Installation) -> Result<String> {
    let compiler = installation.compiler();
    let works = || {
        installation.opencl_driver().and(installation.cuda_folder())?;
        let cannot_run = || format!("cannot run {}", compiler.display());
        let output = Command::new(&compiler).arg("--help").output().with_context(cannot_run)?;
        ensure!(
            output.status.success(),
            "{}: {}",
            cannot_run(),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(format!("Heddle {} in {}", env!("CARGO_PKG_VERSION"), installation.folder().display()))
    };
    works().or_else(|error| {
        bail!("{error:#}\nInstall Heddle again, where programs may run, and unset HEDDLE_COMPILER")
    })
}

fn gpus() -> Result<String> {
    let Ok(cpu) = heddle_cpu::device() else { return Ok("not looked for".into()) };
    let found = Vec::from_iter(heddle_nvidia::devices(cpu).map(describe));
    Ok(match Path::new("/proc/driver/nvidia").exists() {
        _ if !found.is_empty() => found.join("\n"),
        true => "none is used; `HEDDLE_LOG=1 heddle devices` says why".into(),
        false => "none, as NVIDIA's driver is not loaded".into(),
    })
}

fn cache() -> Result<String> {
    let advice = "Every run builds its kernels anew. Name a folder of your own in HEDDLE_CACHE_DIR";
    let folder =
        Client::from_environment().cache.with_context(|| format!("HOME is not set\n{advice}"))?;
    match fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
        Ok(_) => Ok(folder.display().to_string()),
        Err(error) => bail!("cannot write in {}: {error}\n{advice}", folder.display()),
    }
}

fn registration(installation: &Installation) -> Result<String> {
    let Some(driver) = System::this().registered() else {
        return Ok("none, so use `heddle run`, or else `sudo heddle install`".into());
    };
    ensure!(
        driver.is_file(),
        "the system looks for Heddle at {}, which is gone\nRun `sudo heddle install` or `sudo heddle uninstall`",
        driver.display()
    );
    let is_this = installation.opencl_driver().is_ok_and(|own| own == driver);
    Ok(if is_this {
        "every program gets this Heddle".into()
    } else {
        format!("of another Heddle: {}", driver.display())
    })
}

fn probe(mut command: Command, name: &str) -> Result<String> {
    let output = command.args(["doctor", "--probe", name]).env("HEDDLE_LOG", "1").output()?;
    let errors = String::from_utf8_lossy(&output.stderr).replace("heddle: ", "");
    match output.status.code() {
        Some(0) => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Some(_) => bail!("{errors}"),
        None => bail!(
            "a driver crashed ({})\n{errors}`heddle run` hides the other vendors' from a program",
            output.status
        ),
    }
}
