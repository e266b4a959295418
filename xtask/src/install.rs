//! Getting what is missing. System packages come from apt; all else goes under `target/tools`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use anyhow::{Context, Result};

use crate::process::{Run, on_path};
use crate::root;

/// Installs those of Debian's `packages` that are missing. Without apt, only names them.
pub fn system(packages: &[&str]) -> Result<()> {
    if !on_path("apt-get") {
        eprintln!("This needs your system's equivalents of Debian's {}", packages.join(" "));
        return Ok(());
    }
    let missing: Vec<_> = packages.iter().copied().filter(|name| !is_installed(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing with apt: {}", missing.join(" "));
    update_apt();
    apt_get()?.args(["install", "--no-install-recommends"]).args(missing).run()
}

/// Whether apt exists, and has or can install all of `packages`.
pub fn apt_offers(packages: &[&str]) -> bool {
    if packages.iter().all(|name| is_installed(name)) {
        return true;
    }
    on_path("apt-get") && {
        update_apt();
        Command::new("apt-get").args(["install", "--simulate"]).args(packages).read().is_ok()
    }
}

fn is_installed(package: &str) -> bool {
    let query = ["--show", "--showformat=${db:Status-Status}\n", package];
    let states = Command::new("dpkg-query").args(query).read();
    states.is_ok_and(|states| states.lines().any(|state| state == "installed"))
}

fn update_apt() {
    static UPDATE: Once = Once::new();
    UPDATE.call_once(|| {
        // One dead source fails the update, though the others may have all that is needed.
        if let Err(error) = apt_get().and_then(|mut apt| apt.arg("update").run()) {
            eprintln!("warning: {error}");
        }
    });
}

fn apt_get() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").read()?.trim() == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    Ok(command)
}

pub fn conda_client() -> Option<&'static str> {
    ["micromamba", "mamba", "conda"].into_iter().find(|client| on_path(client))
}

/// Makes the conda environment `name`, and returns its prefix.
pub fn conda(name: &str, packages: &[&str]) -> Result<PathBuf> {
    tool(name, "conda-forge", packages, |prefix| conda_at(prefix, packages))
}

/// Makes a conda environment at `prefix`.
pub fn conda_at(prefix: &Path, packages: &[&str]) -> Result<()> {
    Command::new(conda_client().context("this needs micromamba, mamba or conda on PATH")?)
        .args(["create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge"])
        .arg("--prefix")
        .arg(prefix)
        .args(packages)
        .run()
}

/// Clang, Khronos's translator from LLVM to SPIR-V, and SPIR-V's assembler. Gives their folder.
pub fn spirv_tools() -> Result<PathBuf> {
    Ok(conda("spirv", &["clang-19", "llvm-spirv-19", "spirv-tools"])?.join("bin"))
}

/// Makes the Python environment `name`, and returns the path of its interpreter.
pub fn python(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = tool(name, "PyPI", packages, |prefix| {
        if Command::new("python3").args(["-c", "import ensurepip, venv"]).read().is_err() {
            system(&["python3-venv"])?;
        }
        Command::new("python3").args(["-m", "venv"]).arg(prefix).run()?;
        Command::new(prefix.join("bin/python"))
            .args(["-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
            .args(packages)
            .run()
    })?;
    Ok(prefix.join("bin/python"))
}

/// Puts the jar of `artifact` in the folder `name`, without a version in its file name.
pub fn jar(name: &str, artifact: &str) -> Result<PathBuf> {
    tool(name, "Maven Central", &[artifact], |folder| {
        if !on_path("mvn") {
            system(&["maven"])?;
        }
        fs::create_dir_all(folder)?;
        Command::new("mvn")
            .args(["--quiet", "--batch-mode", "dependency:copy", "-Dmdep.stripVersion=true"])
            .args([&format!("-Dartifact={artifact}"), "-DoutputDirectory=."])
            .current_dir(folder)
            .run()
    })
}

/// Has `install` make the folder `name`, unless an earlier run finished with the same `packages`.
fn tool(
    name: &str,
    source: &str,
    packages: &[&str],
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = root().join("target/tools").join(name);
    let (receipt, packages) = (folder.join("installed.txt"), packages.join(" "));
    if !fs::read_to_string(&receipt).is_ok_and(|installed| installed == packages) {
        eprintln!("Installing from {source} into {}: {packages}", folder.display());
        remove_folder(&folder)?;
        install(&folder)?;
        fs::write(receipt, packages)?;
    }
    Ok(folder)
}

pub fn remove_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}
