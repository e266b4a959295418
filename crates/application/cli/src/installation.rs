//! The folder that this program lies in, and the environment that selects it.
//!
//! Everything is found from the program's own path and nothing is written, so an installation can
//! be moved, or be read-only.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

pub struct Installation {
    folder: PathBuf,
}

impl Installation {
    pub fn of_this_program() -> Result<Self> {
        let program = env::current_exe().context("cannot find this program's own path")?;
        let folder = program.ancestors().nth(2).context("this program is not in a bin folder")?;
        Ok(Self { folder: folder.to_owned() })
    }

    pub fn compiler(&self) -> PathBuf {
        let chosen = env::var_os("HEDDLE_COMPILER").filter(|path| !path.is_empty());
        chosen.map_or_else(|| self.folder.join("libexec/heddle-compiler"), PathBuf::from)
    }

    /// The variables that make Heddle a program's only OpenCL platform.
    ///
    /// A folder of registrations is the one way to name a driver that all loaders share. Some also
    /// load what `OCL_ICD_FILENAMES` lists, even a driver that they have already, so that is unset.
    pub fn settings(&self) -> Result<[(&'static str, Option<OsString>); 3]> {
        let driver = self.folder.join("lib/libheddle_opencl.so");
        ensure!(driver.is_file(), "the installation is incomplete: no {}", driver.display());
        ensure!(
            !self.folder.as_os_str().as_bytes().iter().any(|byte| b":;".contains(byte)),
            "the dynamic linker splits paths at ':' and ';', so move Heddle out of {}",
            self.folder.display()
        );
        Ok([
            // Older versions of Khronos's loader need a slash at the end.
            ("OCL_ICD_VENDORS", Some(self.vendors(&driver).join("").into())),
            ("OCL_ICD_FILENAMES", None),
            ("LD_LIBRARY_PATH", Some(self.library_path()?)),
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

    fn library_path(&self) -> Result<OsString> {
        let own = [self.folder.join("lib"), self.aliases()];
        // An empty entry would stand for the working directory.
        let current = env::var_os("LD_LIBRARY_PATH").filter(|path| !path.is_empty());
        let others = current.iter().flat_map(env::split_paths).filter(|path| !own.contains(path));
        Ok(env::join_paths(own.iter().cloned().chain(others))?)
    }
}
