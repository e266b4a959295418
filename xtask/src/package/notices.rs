//! The licences of the code that is linked into Heddle's programs and libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::dist::CRATES;
use crate::process::Run;
use crate::root;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    authors: Vec<String>,
    source: Option<String>,
    manifest_path: PathBuf,
}

pub(super) fn collect() -> Result<String> {
    // Most crates have the same few texts.
    let mut users = BTreeMap::<String, Vec<String>>::new();
    for (name, text) in native_libraries()?.into_iter().chain(crates()?) {
        users.entry(text).or_default().push(name);
    }
    let rule = "=".repeat(80);
    let sections = users
        .iter()
        .map(|(text, names)| format!("\n{rule}\n{}\n{rule}\n\n{text}", names.join("\n")));
    Ok(sections
        .fold("Heddle includes the following software.\n".into(), |all: String, it| all + &it))
}

fn native_libraries() -> Result<Vec<(String, String)>> {
    let gcc = Command::new("c++").arg("-dumpversion").read()?;
    let rust = Command::new("rustc").args(["--print", "sysroot"]).current_dir(root()).read()?;
    let debian = |package: &str| Path::new("/usr/share/doc").join(package).join("copyright");
    let conda = root().join("target/tools/llvm/include/llvm/Support/LICENSE.TXT");
    let libraries = [
        (
            "LLVM and Clang",
            Some(debian("llvm-22-dev")).filter(|it| it.exists()).unwrap_or(conda),
            "Apache-2.0 WITH LLVM-exception",
        ),
        ("zlib", debian("zlib1g-dev"), "Zlib"),
        ("Zstandard", debian("libzstd-dev"), "BSD-3-Clause"),
        (
            "GCC's C++ library",
            debian(&format!("libstdc++-{}-dev", gcc.trim())),
            "GPL-3.0-or-later WITH GCC-exception-3.1",
        ),
        (
            "Rust's standard library",
            Path::new(rust.trim()).join("share/doc/rust/COPYRIGHT-library.html"),
            "MIT OR Apache-2.0",
        ),
    ];
    let notice = |(name, path, licence): (&str, PathBuf, &str)| {
        let text = fs::read_to_string(&path).unwrap_or_else(|error| {
            eprintln!(
                "warning: the notices only name the licence of {name}: {}: {error}",
                path.display()
            );
            format!("{licence}\n")
        });
        (format!("{name} ({licence})"), text)
    };
    Ok(libraries.map(notice).into())
}

fn crates() -> Result<Vec<(String, String)>> {
    let cargo =
        |arguments: &[&str]| Command::new(env!("CARGO")).args(arguments).current_dir(root()).read();
    let tree =
        cargo(&[&["tree", "--edges=normal,no-proc-macro", "--prefix=none"][..], &CRATES].concat())?;
    let linked = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)")));
    let metadata =
        cargo(&["metadata", "--format-version=1", "--filter-platform=x86_64-unknown-linux-gnu"])?;
    let mut notices = Vec::new();
    for package in serde_json::from_str::<Metadata>(&metadata)?.packages {
        let title = format!("{} v{}", package.name, package.version);
        if package.source.is_none() || !linked.contains(title.as_str()) {
            continue;
        }
        let licence = package.license.with_context(|| format!("{title} names no licence"))?;
        let (title, before) = (format!("{title} ({licence})"), notices.len());
        for entry in fs::read_dir(package.manifest_path.with_file_name(""))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_uppercase();
            if ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"]
                .iter()
                .any(|it| name.starts_with(it))
                && entry.path().is_file()
            {
                notices.push((title.clone(), fs::read_to_string(entry.path())?));
            }
        }
        if notices.len() == before {
            notices.push((title, format!("By {}, under {licence}.\n", package.authors.join(", "))));
        }
    }
    Ok(notices)
}
