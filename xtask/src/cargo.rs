//! Cargo, with everything in place that Heddle's build scripts need.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::Run;
use crate::{install, root};

const LLVM_PREFIX: &str = "HEDDLE_LLVM_PREFIX";
const LLVM_FROM_APT: &[&str] =
    &["llvm-22-dev", "libclang-22-dev", "libclang-common-22-dev", "libpolly-22-dev", "clang-22"];
const LLVM_FROM_CONDA: &[&str] = &["llvmdev=22", "clangdev=22"];

pub struct Cargo {
    /// Without one, the build scripts look for `llvm-config-22` on `PATH`.
    llvm_prefix: Option<PathBuf>,
}

impl Cargo {
    pub fn set_up() -> Result<Self> {
        install::system(&["g++", "zlib1g-dev", "libzstd-dev", "ocl-icd-opencl-dev"])?;
        let named = env::var_os(LLVM_PREFIX).filter(|prefix| !prefix.is_empty());
        let llvm_prefix = if let Some(prefix) = named {
            Some(checked_prefix(std::path::absolute(prefix)?)?)
        } else if install::apt_offers(LLVM_FROM_APT) {
            install::system(LLVM_FROM_APT)?;
            None
        } else {
            let advice = || format!("cannot get LLVM 22; name an installation in {LLVM_PREFIX}");
            Some(install::conda("llvm", LLVM_FROM_CONDA).with_context(advice)?)
        };
        Ok(Self { llvm_prefix })
    }

    /// Makes `command` ready to start Cargo, or be Cargo, on this source tree.
    pub fn prepare(&self, mut command: Command) -> Command {
        command.current_dir(root()).envs(self.llvm_prefix.iter().map(|path| (LLVM_PREFIX, path)));
        // These describe xtask, but some build scripts would see a change in them and run again.
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
                command.env_remove(name);
            }
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Result<()> {
        self.prepare(Command::new(env!("CARGO"))).args(arguments).run()
    }

    /// Where a profile's products are: beside the folder that holds this program.
    pub fn products(profile_folder: &str) -> Result<PathBuf> {
        let xtask = env::current_exe()?;
        let target = xtask.ancestors().nth(2).context("xtask is not in a target folder")?;
        Ok(target.join(profile_folder))
    }
}

fn checked_prefix(prefix: PathBuf) -> Result<PathBuf> {
    let version = Command::new(prefix.join("bin/llvm-config")).arg("--version").read();
    let version = version.with_context(|| format!("{LLVM_PREFIX} names no LLVM installation"))?;
    ensure!(version.starts_with("22."), "{LLVM_PREFIX} names LLVM {}, not 22", version.trim());
    Ok(prefix)
}
