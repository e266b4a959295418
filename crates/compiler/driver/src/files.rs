//! The files that a compilation sees, and the record of those that it asked the disk for.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use heddle_abi::ConsultedFile;
use heddle_llvm::{OPENCL_HEADER, SourceFile, SourceFiles};

use crate::Source;

/// The most bytes in a program's source, or in one file that it includes.
pub const SOURCE_LIMIT: usize = 256 << 20;

pub const PRELUDE: &str = "/<heddle>/prelude.h";

/// The application's headers lie over the working directory. Searching this other name for it
/// finds them and nothing else, so they can come before every `-I`.
pub const HEADER_DIRECTORY: &str = "<headers>";

pub struct Files {
    in_memory: BTreeMap<PathBuf, Rc<SourceFile>>,
    on_disk: BTreeMap<PathBuf, Option<DiskFile>>,
    /// Why files that exist could not be read. Clang sees them as missing.
    pub problems: Vec<String>,
}

struct DiskFile {
    file: Rc<SourceFile>,
    digest: [u8; 32],
}

impl Files {
    pub fn new(source: Source) -> Self {
        let own: [(&str, &[u8]); 3] = [
            (source.name, source.text),
            (PRELUDE, include_bytes!("prelude.h")),
            ("/<heddle>/opencl-c-base.h", OPENCL_HEADER),
        ];
        let headers = source.headers.iter().map(|header| (&*header.name, &header.source[..]));
        let mut in_memory = BTreeMap::new();
        for (name, text) in own.into_iter().chain(headers) {
            // Of two headers with one name, the first counts.
            let path = simplified(Path::new(name));
            in_memory.entry(path).or_insert_with(|| source_file(tidied(text), name));
        }
        Self { in_memory, on_disk: BTreeMap::new(), problems: Vec::new() }
    }

    pub fn consulted(&self) -> Vec<ConsultedFile> {
        let record = |(path, file): (&PathBuf, &Option<DiskFile>)| ConsultedFile {
            path: path.into(),
            digest: file.as_ref().map(|file| file.digest),
        };
        self.on_disk.iter().map(record).collect()
    }
}

impl SourceFiles for Files {
    fn find(&mut self, path: &Path) -> Option<Rc<SourceFile>> {
        let among_headers = path.strip_prefix(HEADER_DIRECTORY).ok();
        let in_memory = self.in_memory.get(&simplified(among_headers.unwrap_or(path)));
        if in_memory.is_some() || among_headers.is_some() || Path::new(PRELUDE).starts_with(path) {
            return in_memory.cloned();
        }
        let on_disk = self.on_disk.entry(path.to_owned()).or_insert_with(|| {
            read(path).unwrap_or_else(|error| {
                self.problems.push(format!("cannot read '{}': {error}", path.display()));
                None
            })
        });
        on_disk.as_ref().map(|found| Rc::clone(&found.file))
    }
}

/// Only regular files count: a device or a pipe may never end.
fn read(path: &Path) -> io::Result<Option<DiskFile>> {
    let Some(metadata) = fs::metadata(path).ok().filter(|found| found.is_file()) else {
        return Ok(None);
    };
    if metadata.len() > SOURCE_LIMIT as u64 {
        return Err(io::Error::other(format!("it is larger than {} MiB", SOURCE_LIMIT >> 20)));
    }
    let mut text = Vec::new();
    File::open(path)?.read_to_end(&mut text)?;
    let digest = blake3::hash(&text).into();
    Ok(Some(DiskFile { file: source_file(text, (metadata.dev(), metadata.ino())), digest }))
}

/// Applications often count the NUL that ends a C string as part of the source. They also make one
/// long line of it, and Clang's time on a last line that has no end grows with its square.
fn tidied(text: &[u8]) -> Vec<u8> {
    let length = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    [&text[..length], b"\n"].concat()
}

fn source_file(text: Vec<u8>, identity: impl Hash) -> Rc<SourceFile> {
    let identity = BuildHasherDefault::<DefaultHasher>::new().hash_one(identity);
    Rc::new(SourceFile::new(text, identity))
}

/// Resolves `.` and `..`. Files in memory have no links, so the text of the path is enough.
fn simplified(path: &Path) -> PathBuf {
    let mut simple = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if simple.file_name().is_some() => _ = simple.pop(),
            _ => simple.push(component),
        }
    }
    simple
}
