//! The packages that users install: a tarball, a Debian package and a Python wheel.

mod notices;
mod wheel;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::dist::{Choice, Dist, Platform};
use crate::process::Run;
use crate::{install, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SUMMARY: &str = "Runs OpenCL and CUDA programs on every CPU core, and OpenCL on NVIDIA GPUs";
const MAX_BYTES: u64 = 50_000_000;
const PROGRAMS: [&str; 4] = [
    "bin/heddle",
    "libexec/heddle-compiler",
    "lib/libheddle_opencl.so",
    "lib/heddle-cuda/libcuda.so.1",
];

#[derive(clap::Args)]
pub struct Options {
    /// The packages to make; all by default
    formats: Vec<Format>,
    /// Where they go [default: target/packages]
    #[arg(long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    platform: Choice,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Tarball,
    Deb,
    Wheel,
}

pub fn run(options: &Options) -> Result<()> {
    let dist = Platform::choose(&options.platform)?.installation()?;
    let output = options.output.clone().unwrap_or_else(|| root().join("target/packages"));
    let formats =
        if options.formats.is_empty() { Format::value_variants() } else { &options.formats };
    make(&dist, formats, &output)
}

/// Prints the path of each package.
pub fn make(dist: &Dist, formats: &[Format], output: &Path) -> Result<()> {
    fs::create_dir_all(output)?;
    let (output, notices) = (path::absolute(output)?, notices::collect()?);
    for format in formats {
        let stage = tempfile::tempdir()?;
        let contents = Contents { dist, notices: &notices };
        let package = match format {
            Format::Tarball => tarball(&contents, stage.path(), &output),
            Format::Deb => deb(&contents, &stage.path().join("root"), &output),
            Format::Wheel => wheel::make(&contents, stage.path(), &output),
        }?;
        let bytes = package.metadata()?.len();
        ensure!(
            bytes <= MAX_BYTES,
            "{} has {bytes} bytes, and may have {MAX_BYTES}",
            package.display()
        );
        println!("{}", package.display());
    }
    Ok(())
}

struct Contents<'a> {
    dist: &'a Dist,
    notices: &'a str,
}

impl Contents<'_> {
    /// Gives the minor number of the oldest glibc that they run on.
    fn put(&self, folder: &Path) -> Result<u32> {
        fs::create_dir_all(folder)?;
        self.dist.copy_for_shipping(folder)?;
        write(&folder.join("share/doc/heddle/THIRD-PARTY-NOTICES"), self.notices)?;
        let needs = Command::new("objdump")
            .arg("--private-headers")
            .args(PROGRAMS)
            .current_dir(folder)
            .read()?;
        let minor = |word: &str| word.strip_prefix("GLIBC_2.")?.parse::<u32>().ok();
        needs
            .split_whitespace()
            .filter_map(minor)
            .max()
            .context("no program names a version of glibc")
    }
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("a file lies in a folder")?)?;
    Ok(fs::write(path, contents)?)
}

/// The packages' modes must not depend on the builder's umask.
fn open_to_all(folder: &Path) -> Result<()> {
    Command::new("chmod").args(["--recursive", "u=rwX,go=rX"]).arg(folder).run()
}

fn tarball(contents: &Contents, stage: &Path, output: &Path) -> Result<PathBuf> {
    let name = format!("heddle-{VERSION}");
    let glibc = contents.put(&stage.join(&name))?;
    open_to_all(stage)?;
    let package = output.join(format!("{name}-x86_64-linux-glibc2.{glibc}.tar.gz"));
    Command::new("tar")
        .args(["--owner=0", "--group=0", "-czf"])
        .arg(&package)
        .arg(name)
        .current_dir(stage)
        .run()?;
    Ok(package)
}

fn deb(contents: &Contents, stage: &Path, output: &Path) -> Result<PathBuf> {
    install::system(&["dpkg"])?;
    let installation = stage.join("usr/lib/heddle");
    let glibc = contents.put(&installation)?;
    let registration = "etc/OpenCL/vendors/heddle.icd";
    for folder in [stage, &installation] {
        write(&folder.join(registration), "/usr/lib/heddle/lib/libheddle_opencl.so\n")?;
    }
    for (shell, path) in [
        ("bash", "bash-completion/completions/heddle"),
        ("fish", "fish/vendor_completions.d/heddle.fish"),
        ("zsh", "zsh/vendor-completions/_heddle"),
    ] {
        let script =
            Command::new(installation.join("bin/heddle")).args(["completions", shell]).read()?;
        write(&stage.join("usr/share").join(path), script)?;
    }
    for (folder, target) in [
        ("usr/bin", "../lib/heddle/bin/heddle"),
        ("usr/share/doc", "../../lib/heddle/share/doc/heddle"),
    ] {
        fs::create_dir_all(stage.join(folder))?;
        symlink(target, stage.join(folder).join("heddle"))?;
    }
    let control = format!(
        "Package: heddle\nVersion: {VERSION}\nArchitecture: amd64\nSection: libs\nPriority: optional\n\
         Maintainer: The Heddle project\nProvides: opencl-icd\n\
         Depends: libc6 (>= 2.{glibc}), libgcc-s1, ocl-icd-libopencl1 | libopencl1\n\
         Description: {SUMMARY}\n"
    );
    write(&stage.join("DEBIAN/control"), control)?;
    open_to_all(stage)?;
    let package = output.join(format!("heddle_{VERSION}_amd64.deb"));
    Command::new("dpkg-deb")
        .args(["--root-owner-group", "-Zgzip", "-z6", "--build"])
        .args([stage, &package])
        .read()?;
    Ok(package)
}
