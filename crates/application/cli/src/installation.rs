//! The folder that this program lies in, and the environment that selects it.
//!
//! Everything is found from the program's own path and nothing is written, so an installation can
//! be moved, or be read-only.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const CUDA_DRIVER: &str = "libcuda.so.1";
const CUDA_FOLDER: &str = "heddle-cuda";

pub struct Installation {
    folder: PathBuf,
}

impl Installation {
    pub fn of_this_program() -> Result<Self> {
        let program = env::current_exe().context("cannot find this program's own path")?;
        let folder = program.ancestors().nth(2).context("this program is not in a bin folder")?;
        Ok(Self { folder: folder.to_owned() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn opencl_driver(&self) -> Result<PathBuf> {
        required(self.folder.join("lib/libheddle_opencl.so"))
    }

    pub fn cuda_folder(&self) -> Result<PathBuf> {
        let folder = self.folder.join("lib").join(CUDA_FOLDER);
        required(folder.join(CUDA_DRIVER)).map(|_| folder)
    }

    /// A command with the [`settings`](Self::settings).
    pub fn command(&self, program: &OsStr, always_cuda: bool) -> Result<Command> {
        let mut command = Command::new(program);
        for (name, value) in self.settings(always_cuda)? {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(command)
    }

    pub fn compiler(&self) -> PathBuf {
        let chosen = env::var_os("HEDDLE_COMPILER").filter(|path| !path.is_empty());
        chosen.map_or_else(|| self.folder.join("libexec/heddle-compiler"), PathBuf::from)
    }

    /// The variables that make Heddle a program's only OpenCL platform, and its CUDA driver too if
    /// it has no other or `always_cuda` says so.
    ///
    /// A folder of registrations is the one way to name a driver that all loaders share. Some also
    /// load what `OCL_ICD_FILENAMES` lists, even a driver that they have already, so that is unset.
    pub fn settings(&self, always_cuda: bool) -> Result<[(&'static str, Option<OsString>); 3]> {
        let driver = self.opencl_driver()?;
        ensure!(
            !self.folder.as_os_str().as_bytes().iter().any(|byte| b":;".contains(byte)),
            "the dynamic linker splits paths at ':' and ';', so move Heddle out of {}",
            self.folder.display()
        );
        Ok([
            // Older versions of Khronos's loader need a slash at the end.
            ("OCL_ICD_VENDORS", Some(self.vendors(&driver).join("").into())),
            ("OCL_ICD_FILENAMES", None),
            ("LD_LIBRARY_PATH", Some(self.library_path(always_cuda)?)),
        ])
    }

    /// The registration with an absolute path works even for a program that replaces its library
    /// path. After a move it is out of date, and the one among the aliases serves.
    fn vendors(&self, driver: &Path) -> PathBuf {
        let vendors = self.folder.join("etc/OpenCL/vendors");
        match fs::read(vendors.join("heddle.icd")) {
            Ok(path) if path.trim_ascii_end() == driver.as_os_str().as_bytes() => vendors,
            _ => self.aliases(),
        }
    }

    /// Holds other names for the system's loader, and registers the driver by its bare name.
    fn aliases(&self) -> PathBuf {
        self.folder.join("lib/heddle-aliases")
    }

    fn library_path(&self, always_cuda: bool) -> Result<OsString> {
        // An empty entry would stand for the working directory.
        let current = env::var_os("LD_LIBRARY_PATH").filter(|path| !path.is_empty());
        let mut others: Vec<_> = current.iter().flat_map(env::split_paths).collect();
        let mut own = vec![self.folder.join("lib"), self.aliases()];
        match self.cuda_folder() {
            folder if always_cuda => own.push(folder?),
            Ok(folder) if !has_nvidia_driver(&others) => own.push(folder),
            _ => {}
        }
        others.retain(|path| !own.contains(path));
        Ok(env::join_paths(own.into_iter().chain(others))?)
    }
}

fn required(file: PathBuf) -> Result<PathBuf> {
    ensure!(file.is_file(), "the installation is incomplete: no {}", file.display());
    Ok(file)
}

/// Whether the kernel has NVIDIA's module, or the dynamic linker would find NVIDIA's library.
fn has_nvidia_driver(library_path: &[PathBuf]) -> bool {
    let holds_it =
        |folder: &PathBuf| !folder.ends_with(CUDA_FOLDER) && folder.join(CUDA_DRIVER).exists();
    let cache = fs::read("/etc/ld.so.cache").unwrap_or_default();
    let mut cached = cache.split(|&byte| byte == 0).map(|text| Path::new(OsStr::from_bytes(text)));
    Path::new("/proc/driver/nvidia/version").exists()
        || library_path.iter().any(holds_it)
        || cached.any(|path| {
            path.is_absolute()
                && path.ends_with(CUDA_DRIVER)
                && !path.ends_with(Path::new(CUDA_FOLDER).join(CUDA_DRIVER))
        })
}
