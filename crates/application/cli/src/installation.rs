//! The folder that this program lies in, and the environment that selects it.
//!
//! Everything is found from the program's own path and nothing is written, so an installation can
//! be moved, or be read-only.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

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
    pub fn settings(&self) -> Result<[(&'static str, OsString); 3]> {
        let driver = self.folder.join("lib/libheddle_opencl.so");
        ensure!(driver.is_file(), "the installation is incomplete: no {}", driver.display());
        ensure!(
            !self.folder.as_os_str().as_bytes().iter().any(|byte| b":;".contains(byte)),
            "loaders split paths at ':' and ';', so move Heddle out of {}",
            self.folder.display()
        );
        Ok([
            // ocl-icd loads this library and no other. Khronos's loader expects a folder here, so
            // it finds no registered driver, and is left with the list in the next variable.
            ("OCL_ICD_VENDORS", driver.clone().into()),
            ("OCL_ICD_FILENAMES", driver.into()),
            ("LD_LIBRARY_PATH", self.library_path()?),
        ])
    }

    /// The current search path, and then the folder of other names for the system's loader.
    fn library_path(&self) -> Result<OsString> {
        // An empty entry would stand for the working directory.
        let current = env::var_os("LD_LIBRARY_PATH").filter(|path| !path.is_empty());
        let mut folders: Vec<_> = current.iter().flat_map(env::split_paths).collect();
        let aliases = self.folder.join("lib/heddle-aliases");
        if !folders.contains(&aliases) {
            folders.push(aliases);
        }
        Ok(env::join_paths(folders)?)
    }
}
