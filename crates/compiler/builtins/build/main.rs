//! Compiles every `.cl` file under `cl/` to small bitcode modules, and indexes their symbols.
//!
//! A file is expanded ([`template`]), compiled and optimized ([`toolchain`]), and cut into modules
//! ([`split`]). The result is kept under a hash of all that went into it, so an edit recompiles
//! only the files that it reaches.

mod split;
mod template;
mod toolchain;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use toolchain::Toolchain;

/// The parts of this script that decide what a source file becomes.
const RECIPE: [&str; 2] = [include_str!("split.rs"), include_str!("toolchain.rs")];

/// One source file, and the folder that holds its modules.
struct Unit {
    path: PathBuf,
    text: String,
    folder: PathBuf,
}

impl Unit {
    /// Has a line of symbols for each module. It is written last, so it marks a finished folder.
    fn listing(&self) -> PathBuf {
        self.folder.join("symbols")
    }
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=cl");
    let out = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    let cache = out.join("modules");
    let toolchain = Toolchain::find(&out)?;
    let prelude = template::expand(Path::new("cl/prelude.h"))?;

    let mut units = Vec::new();
    for path in sources(Path::new("cl"))? {
        let text = template::expand(&path)?;
        let mut hasher = DefaultHasher::new();
        (RECIPE, toolchain.version(), &prelude, &text).hash(&mut hasher);
        units.push(Unit { path, text, folder: cache.join(format!("{:016x}", hasher.finish())) });
    }

    fs::create_dir_all(&cache)?;
    for entry in fs::read_dir(&cache)? {
        let folder = entry?.path();
        if !units.iter().any(|unit| unit.folder == folder) {
            fs::remove_dir_all(folder)?;
        }
    }

    let stale: Vec<_> = units.iter().filter(|unit| !unit.listing().exists()).collect();
    if !stale.is_empty() {
        toolchain.precompile(&prelude)?;
        in_parallel(&stale, |unit| {
            compile(&toolchain, unit).with_context(|| format!("in {}", unit.path.display()))
        })?;
    }
    write_library(&units, &out)
}

fn sources(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            paths.extend(sources(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "cl") {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    let jobs = env::var("NUM_JOBS")?.parse()?;
    let queue = Mutex::new(items.iter());
    let next = || queue.lock().ok()?.next();
    let failure = OnceLock::new();
    thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                if let Err(error) = std::iter::from_fn(next).try_for_each(&work) {
                    failure.get_or_init(|| error);
                }
            });
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

fn compile(toolchain: &Toolchain, unit: &Unit) -> Result<()> {
    fs::create_dir_all(&unit.folder)?;
    let assembly = toolchain.compile(&unit.text, &unit.folder)?;
    let mut listing = String::new();
    let mut files = Vec::new();
    for (number, module) in split::split(&assembly)?.iter().enumerate() {
        let file = unit.folder.join(format!("{number}.ll"));
        fs::write(&file, &module.assembly)?;
        files.push(file);
        listing += &(module.symbols.join(" ") + "\n");
    }
    toolchain.assemble(&files)?;
    Ok(fs::write(unit.listing(), listing)?)
}

/// Writes the two files that `src/lib.rs` embeds and describes.
fn write_library(units: &[Unit], out: &Path) -> Result<()> {
    let mut data = Vec::new();
    let mut append = |bytes: &[u8]| {
        let start = data.len();
        data.extend_from_slice(bytes);
        [start, data.len()]
    };

    let mut modules = BTreeMap::new();
    for unit in units {
        for (number, symbols) in fs::read_to_string(unit.listing())?.lines().enumerate() {
            let module = append(&fs::read(unit.folder.join(format!("{number}.bc")))?);
            for symbol in symbols.split(' ') {
                let prefix = if unit.path.starts_with("cl/gpu") { "gpu:" } else { "" };
                let earlier = modules.insert(format!("{prefix}{symbol}"), module);
                ensure!(earlier.is_none(), "{} defines {symbol} again", unit.path.display());
            }
        }
    }

    let mut index = Vec::new();
    for (symbol, module) in modules {
        for offset in [append(symbol.as_bytes()), module].concat() {
            let offset = u32::try_from(offset)?;
            index.extend(offset.to_le_bytes());
        }
    }
    fs::write(out.join("data"), data)?;
    Ok(fs::write(out.join("index"), index)?)
}
