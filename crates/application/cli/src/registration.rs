//! The files that offer an installation to every program of the system.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};

use crate::installation::Installation;

const OPENCL: &str = "etc/OpenCL/vendors/heddle.icd";
/// The dynamic linker takes these files in the order of their names.
const CUDA: &str = "etc/ld.so.conf.d/000-heddle-cuda.conf";

#[derive(clap::Args)]
pub struct System {
    /// Change the system, or the conda environment, whose `etc` is in this folder
    #[arg(long, value_name = "FOLDER", default_value = "/")]
    root: PathBuf,
}

impl System {
    pub fn this() -> Self {
        Self { root: "/".into() }
    }

    /// The OpenCL driver that is registered as Heddle's.
    pub fn registered(&self) -> Option<PathBuf> {
        Some(fs::read_to_string(self.root.join(OPENCL)).ok()?.trim_end().into())
    }

    pub fn register(&self, installation: &Installation, with_cuda: bool) -> Result<()> {
        let driver = installation.opencl_driver()?;
        self.write(OPENCL, &driver)?;
        if with_cuda {
            self.write(CUDA, &installation.cuda_folder()?)?;
            self.update_linker()?;
        }
        let is_closed =
            |folder: &&Path| folder.metadata().is_ok_and(|it| it.permissions().mode() & 1 == 0);
        if let Some(folder) = driver.ancestors().skip(1).find(is_closed) {
            eprintln!(
                "heddle: other users cannot enter {}, so they will not get Heddle",
                folder.display()
            );
        }
        Ok(())
    }

    pub fn unregister(&self) -> Result<()> {
        let (had_opencl, had_cuda) = (self.remove(OPENCL)?, self.remove(CUDA)?);
        if had_cuda {
            self.update_linker()?;
        } else if !had_opencl {
            println!("Heddle is not registered");
        }
        Ok(())
    }

    fn write(&self, name: &str, target: &Path) -> Result<()> {
        let (path, line) = (self.root.join(name), [target.as_os_str().as_bytes(), b"\n"].concat());
        ensure!(
            !target.as_os_str().as_bytes().contains(&b'\n'),
            "a path with a line break cannot be registered"
        );
        fs::create_dir_all(path.parent().context("the file lies in a folder")?)
            .and_then(|()| fs::write(&path, line))
            .and_then(|()| fs::set_permissions(&path, Permissions::from_mode(0o644)))
            .map_err(|error| refusal("write", &path, &error))?;
        println!("Wrote {}", path.display());
        Ok(())
    }

    /// Says whether the file was there.
    fn remove(&self, name: &str) -> Result<bool> {
        let path = self.root.join(name);
        match fs::remove_file(&path) {
            Ok(()) => println!("Removed {}", path.display()),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            Err(error) => return Err(refusal("remove", &path, &error)),
        }
        Ok(true)
    }

    /// Another root's linker is left to whoever runs that system.
    fn update_linker(&self) -> Result<()> {
        if self.root == Path::new("/") {
            let status = Command::new("/sbin/ldconfig").status().context("cannot run ldconfig")?;
            ensure!(status.success(), "ldconfig failed");
        }
        Ok(())
    }
}

fn refusal(verb: &str, path: &Path, error: &io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::PermissionDenied => ". Use sudo, or `heddle run`, which needs no root",
        _ => "",
    };
    anyhow!("cannot {verb} {}: {error}{advice}", path.display())
}
