//! Laying out an installation of Heddle, and running programs on one.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cargo::Cargo;
use crate::process::Run;
use crate::{install, root};

const DRIVER: &str = "libheddle_opencl.so";
/// Selects what an installation is made of.
pub const CRATES: [&str; 4] =
    ["-pheddle-cli", "-pheddle-compiler", "-pheddle-cuda", "-pheddle-opencl"];

pub struct Dist {
    folder: PathBuf,
}

impl Dist {
    /// Builds the release into `target/dist`.
    pub fn build(cargo: &Cargo) -> Result<Self> {
        cargo.run(&[&["build", "--release"][..], &CRATES].concat())?;
        let dist = Self::lay_out(&Cargo::products("release")?, root().join("target/dist"))?;
        eprintln!("Heddle is in {}", dist.folder.display());
        Ok(dist)
    }

    /// Makes `folder` anew from what Cargo left in `products`.
    pub fn lay_out(products: &Path, folder: PathBuf) -> Result<Self> {
        install::remove_folder(&folder)?;
        let subfolder = |name| {
            let path = folder.join(name);
            fs::create_dir_all(&path).map(|()| path)
        };
        for (from, name, to) in [
            (products, "heddle", "bin"),
            (products, DRIVER, "lib"),
            (products, "heddle-compiler", "libexec"),
            (root(), "LICENSE-APACHE", "share/doc/heddle"),
            (root(), "LICENSE-MIT", "share/doc/heddle"),
        ] {
            fs::copy(from.join(name), subfolder(to)?.join(name))
                .with_context(|| format!("cannot copy {name} from {}", from.display()))?;
        }
        // In a folder that is searched anyway, these names would hide NVIDIA's driver.
        let cuda = subfolder("lib/heddle-cuda")?;
        fs::copy(products.join("libheddle_cuda.so"), cuda.join("libcuda.so.1"))
            .with_context(|| format!("cannot copy the CUDA driver from {}", products.display()))?;
        symlink("libcuda.so.1", cuda.join("libcuda.so"))?;
        let registration =
            format!("{}\n", folder.canonicalize()?.join("lib").join(DRIVER).display());
        fs::write(subfolder("etc/OpenCL/vendors")?.join("heddle.icd"), registration)?;
        let aliases = subfolder("lib/heddle-aliases")?;
        fs::write(aliases.join("heddle.icd"), format!("{DRIVER}\n"))?;
        make_loader_aliases(&aliases)?;
        Ok(Self { folder })
    }

    /// Copies it to a new folder, without symbols and without this machine's paths.
    pub fn copy_for_shipping(&self, folder: &Path) -> Result<()> {
        Command::new("cp")
            .args(["--recursive", "--no-target-directory"])
            .args([&self.folder, folder])
            .run()?;
        install::remove_folder(&folder.join("etc"))?;
        Command::new("strip")
            .args(["bin/heddle", "libexec/heddle-compiler"])
            .current_dir(folder)
            .run()
    }

    /// A command that runs `program` on this installation's CPU device.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.run_with(&["--cuda"], program)
    }

    fn run_with(&self, options: &[&str], program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(self.folder.join("bin/heddle"));
        command.arg("run").args(options).arg("--").arg(program);
        command
    }
}

/// Makes an empty library that depends on `target`. It serves as another name for that, since a
/// symbol look-up searches a library's dependencies too.
pub fn make_alias(alias: &Path, target: impl AsRef<OsStr>) -> Result<()> {
    let options = ["-shared", "-nostdlib", "-Wl,-z,noexecstack,--no-as-needed", "-o"];
    Command::new("cc").args(options).arg(alias).arg(target).run()
}

/// Gives the system's loader the names that C# bindings import. A link to the loader would tie the
/// installation to one machine.
fn make_loader_aliases(folder: &Path) -> Result<()> {
    make_alias(&folder.join("libOpenCL.so"), "-lOpenCL")?;
    for name in ["OpenCL", "OpenCL.dll", "opencl.dll"] {
        symlink("libOpenCL.so", folder.join(name))?;
    }
    Ok(())
}

// The options that say what a long suite runs on. By default, `target/dist` is built.
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Choice {
    /// Use this installation of Heddle, and build nothing
    #[arg(long, value_name = "FOLDER")]
    dist: Option<PathBuf>,
    /// Use the OpenCL platform that the environment selects, and build nothing
    #[arg(long)]
    use_environment: bool,
}

/// An installation, or else whatever the environment selects.
pub struct Platform(Option<Dist>);

impl Platform {
    pub fn choose(choice: &Choice) -> Result<Self> {
        Ok(Self(match &choice.dist {
            Some(folder) => {
                ensure!(
                    folder.join("bin/heddle").is_file(),
                    "no bin/heddle in {}",
                    folder.display()
                );
                Some(Dist { folder: folder.canonicalize()? })
            }
            None if choice.use_environment => None,
            None => Some(Dist::build(&Cargo::set_up()?)?),
        }))
    }

    pub fn installation(self) -> Result<Dist> {
        self.0.context("this needs an installation, and cannot use the environment's")
    }

    pub fn command(&self, program: &Path) -> Command {
        self.0.as_ref().map_or_else(|| Command::new(program), |dist| dist.command(program))
    }

    /// Leaves out Heddle's CUDA driver, which would hide NVIDIA's.
    pub fn gpu_command(&self, program: &Path) -> Command {
        self.0.as_ref().map_or_else(|| Command::new(program), |dist| dist.run_with(&[], program))
    }
}
