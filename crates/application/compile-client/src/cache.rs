//! The disk cache of compiler responses.
//!
//! An entry is named by its key and holds a checksum and an encoded response. It appears by a
//! rename, and the checksum covers the key, so a torn or misplaced file is a miss. A hit also needs
//! every file that the compiler consulted to be as it was. Relative paths are looked up afresh,
//! which is all that the working directory can affect.
//!
//! Entries are spread over [`SHELVES`] folders, each with its share of the limit, so that keeping
//! the limit never means listing the whole cache.

use std::fs::{self, DirBuilder, DirEntry, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use heddle_abi::{ConsultedFile, Response};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, geteuid, getrlimit};

const SHELVES: u8 = 64;
/// The least that an entry counts for, which bounds the number of files on a shelf.
const ENTRY_WEIGHT: u64 = 32 << 10;
/// How far an entry's modification time may lag behind its last use.
const AGE_PRECISION: Duration = Duration::from_secs(3600);

pub(crate) struct Key(blake3::Hash);

impl Key {
    /// The compiler's size and modification time stand for its build: hashing it takes too long.
    pub(crate) fn new(compiler: &Metadata, request: &[u8]) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&compiler.len().to_le_bytes());
        hasher.update(&compiler.mtime().to_le_bytes());
        hasher.update(&compiler.mtime_nsec().to_le_bytes());
        hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
        Self(hasher.update(request).finalize())
    }

    fn checksum(&self, response: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.0.as_bytes(), response)
    }
}

pub(crate) struct Cache<'a> {
    folder: &'a Path,
    shelf_limit: u64,
}

impl<'a> Cache<'a> {
    pub(crate) fn new(folder: &'a Path, limit: u64) -> Self {
        Self { folder, shelf_limit: limit / u64::from(SHELVES) }
    }

    pub(crate) fn load(&self, key: &Key) -> Option<Response> {
        let (mut file, metadata) = open_plain_file(&self.entry(key))?;
        // An entry may hold native code, so another user's is not to be run.
        if metadata.uid() != geteuid().as_raw() {
            return None;
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (checksum, encoded) = bytes.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        if key.checksum(encoded) != *checksum {
            return None;
        }
        let response: Response = heddle_abi::decode(encoded).ok()?;
        if metadata.modified().ok()?.elapsed().is_ok_and(|age| age > AGE_PRECISION) {
            // In a read-only cache nothing is evicted either.
            let _ = file.set_modified(SystemTime::now());
        }
        response.consulted.iter().all(is_unchanged).then_some(response)
    }

    pub(crate) fn store(&self, key: &Key, encoded: &[u8]) -> io::Result<()> {
        let size = (blake3::OUT_LEN + encoded.len()) as u64;
        // Writing past this limit would raise SIGXFSZ in the host.
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| size > limit) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let shelf = self.shelf(key);
        DirBuilder::new().recursive(true).mode(0o700).create(&shelf)?;
        evict(&shelf, self.shelf_limit.saturating_sub(size.max(ENTRY_WEIGHT)))?;
        let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(&shelf)?;
        file.write_all(key.checksum(encoded).as_bytes())?;
        file.write_all(encoded)?;
        file.persist(self.entry(key))?;
        Ok(())
    }

    /// The size and path of every entry.
    pub(crate) fn list(&self) -> io::Result<Vec<(u64, PathBuf)>> {
        let mut all = Vec::new();
        for number in 0..SHELVES {
            match entries(&self.numbered_shelf(number)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                entries => all.extend(entries?.into_iter().map(|(_, size, path)| (size, path))),
            }
        }
        Ok(all)
    }

    fn numbered_shelf(&self, number: u8) -> PathBuf {
        self.folder.join(format!("{number:02x}"))
    }

    fn shelf(&self, key: &Key) -> PathBuf {
        self.numbered_shelf(key.0.as_bytes()[0] % SHELVES)
    }

    fn entry(&self, key: &Key) -> PathBuf {
        self.shelf(key).join(format!("{}{FINISHED}", key.0))
    }
}

const UNFINISHED: &str = ".heddle-";
const FINISHED: &str = ".heddle";

/// When each entry of a shelf was last used, its size, and its path.
fn entries(shelf: &Path) -> io::Result<Vec<(SystemTime, u64, PathBuf)>> {
    let describe = |entry: io::Result<DirEntry>| {
        let entry = entry.ok()?;
        // The user may have named a folder that also holds other things.
        let name = entry.file_name().into_string().ok()?;
        (name.ends_with(FINISHED) || name.starts_with(UNFINISHED)).then_some(())?;
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    Ok(fs::read_dir(shelf)?.filter_map(describe).collect())
}

/// Removes the entries that were used longest ago, until the rest weigh at most `room`.
fn evict(shelf: &Path, room: u64) -> io::Result<()> {
    let mut entries = entries(shelf)?;
    entries.sort_unstable();
    let mut weight: u64 = entries.iter().map(|(_, size, _)| ENTRY_WEIGHT.max(*size)).sum();
    for (_, size, path) in entries {
        if weight <= room {
            break;
        }
        // Another process may have removed it first.
        let _ = fs::remove_file(path);
        weight -= size.max(ENTRY_WEIGHT);
    }
    Ok(())
}

fn is_unchanged(consulted: &ConsultedFile) -> bool {
    let digest = open_plain_file(Path::new(&consulted.path)).and_then(|(mut file, _)| {
        // `Hasher::update_reader` would need 64 KB of the caller's stack.
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        Some(*blake3::hash(&bytes).as_bytes())
    });
    digest == consulted.digest
}

/// Does not block on a pipe that stands where a file was.
fn open_plain_file(path: &Path) -> Option<(File, Metadata)> {
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    let metadata = file.metadata().ok().filter(Metadata::is_file)?;
    Some((file, metadata))
}
