//! Turns the lists in `api/` into tables, and defines the entry points that `src/` does not.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, error, fs};

type Result<T> = std::result::Result<T, Box<dyn error::Error>>;

fn main() -> Result<()> {
    // Threads outlive every CUDA object, so `dlclose` must leave their code in place.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    // `cuGetProcAddress` must give this library's functions, whatever else has the same names.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-Bsymbolic");
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libcuda.so.1");
    println!("cargo::rerun-if-changed=api");
    println!("cargo::rerun-if-changed=src");
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR")?);
    fs::write(folder.join("symbols.rs"), symbols()?)?;
    fs::write(folder.join("errors.rs"), errors()?)?;
    Ok(())
}

fn symbols() -> Result<String> {
    let mut defined = BTreeSet::new();
    find_entry_points(Path::new("src"), &mut defined)?;
    let (mut functions, mut table) = (String::new(), String::new());
    for line in fs::read_to_string("api/symbols.txt")?.lines() {
        let (name, since) = line.split_once(' ').unwrap_or((line, ""));
        match defined.remove(name) {
            false => writeln!(functions, "unsupported!({name});")?,
            true if since.is_empty() => {}
            true => writeln!(functions, "unsafe extern \"C\" {{ fn {name}() -> u32; }}")?,
        }
        if !since.is_empty() {
            let base = name.split('_').next().unwrap_or(name);
            let per_thread = name.ends_with("_ptsz") || name.ends_with("_ptds");
            writeln!(table, "Symbol::new({base:?}, {since}, {per_thread}, {name}),")?;
        }
    }
    if !defined.is_empty() {
        return Err(format!("the API has no {defined:?}").into());
    }
    Ok(format!("{functions}pub(super) static SYMBOLS: &[Symbol] = &[\n{table}];\n"))
}

/// Collects the names in each `#[cu_entry(...)]`.
fn find_entry_points(path: &Path, names: &mut BTreeSet<String>) -> Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| find_entry_points(&entry?.path(), names));
    }
    for rest in String::from_utf8_lossy(&fs::read(path)?).split("\n#[cu_entry(").skip(1) {
        let (list, _) = rest.split_once(')').ok_or("an attribute does not end")?;
        names.extend(list.replace(',', " ").split_whitespace().map(str::to_owned));
    }
    Ok(())
}

fn errors() -> Result<String> {
    let mut table = String::new();
    for line in fs::read_to_string("api/errors.txt")?.lines() {
        let (code, rest) = line.split_once(' ').ok_or("an error has no name")?;
        let (name, text) = rest.split_once(' ').ok_or("an error has no text")?;
        writeln!(table, "({code}, c{name:?}, c{text:?}),")?;
    }
    Ok(format!("&[\n{table}]\n"))
}
