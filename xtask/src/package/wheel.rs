//! The wheel: an installation as the package `heddle`, registered with PyOpenCL's own loader.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Contents, SUMMARY, VERSION, open_to_all, write};
use crate::dist::make_alias;
use crate::process::Run;
use crate::{install, root};

pub(super) fn make(contents: &Contents, stage: &Path, output: &Path) -> Result<PathBuf> {
    let package = stage.join("heddle");
    let tag = format!("py3-none-manylinux_2_{}_x86_64", contents.put(&package)?);
    for name in ["__init__.py", "__main__.py"] {
        fs::copy(root().join("packaging/python/heddle").join(name), package.join(name))?;
    }
    // A wheel makes copies of links, and a process must not load two copies of the driver.
    let cuda = package.join("lib/heddle-cuda");
    fs::remove_file(cuda.join("libcuda.so"))?;
    make_alias(&cuda.join("libcuda.so"), cuda.join("libcuda.so.1"))?;
    // The loader lies in this folder too, and the dynamic linker expands the name.
    write(
        &stage.join("pyopencl/.libs/heddle.icd"),
        "$ORIGIN/../../heddle/lib/libheddle_opencl.so\n",
    )?;

    let info = stage.join(format!("heddle-{VERSION}.dist-info"));
    let (licence, readme) =
        (env!("CARGO_PKG_LICENSE"), fs::read_to_string(root().join("README.md"))?);
    let metadata = format!(
        "Metadata-Version: 2.1\nName: heddle\nVersion: {VERSION}\nSummary: {SUMMARY}\n\
         License: {licence}\nDescription-Content-Type: text/markdown\n\n{readme}"
    );
    write(&info.join("METADATA"), metadata)?;
    write(
        &info.join("WHEEL"),
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n"),
    )?;
    write(&info.join("entry_points.txt"), "[console_scripts]\nheddle = heddle.__main__:main\n")?;
    open_to_all(stage)?;

    let python = install::python("wheel", &["wheel"])?;
    Command::new(python)
        .args(["-I", "-m", "wheel", "pack", "--dest-dir"])
        .args([output, stage])
        .read()?;
    Ok(output.join(format!("heddle-{VERSION}-{tag}.whl")))
}
