//! Starts the compiler and owns the disk cache.

mod cache;
mod exchange;
mod supervisor;

use std::ffi::{CStr, OsStr};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs, io};

use heddle_abi::{Failure, Request, Response};

use crate::cache::{Cache, Key};

/// Where the compiler and the cache are, and how much each may use.
#[derive(Clone, Debug)]
pub struct Client {
    pub compiler: PathBuf,
    pub time_limit: Duration,
    pub memory_limit: u64,
    pub cache: Option<PathBuf>,
    pub cache_limit: u64,
}

impl Client {
    pub fn from_environment() -> Self {
        let cache = path_variable("HEDDLE_CACHE_DIR").or_else(|| {
            let home = || Some(path_variable("HOME")?.join(".cache"));
            let base = path_variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
            Some(base.or_else(home)?.join("heddle"))
        });
        Self {
            compiler: path_variable("HEDDLE_COMPILER").unwrap_or_else(installed_compiler),
            time_limit: Duration::from_secs(600),
            memory_limit: 8 << 30,
            cache,
            cache_limit: 1 << 30,
        }
    }

    /// Answers from the cache if it can. Whatever happens to the compiler, the result is a response.
    pub fn send(&self, request: &Request) -> Response {
        self.try_send(&heddle_abi::encode(request)).unwrap_or_else(|reason| Response {
            outcome: Err(Failure::Compiler),
            log: format!("error: the compiler {} {reason}\n", self.compiler.display()),
            consulted: Vec::new(),
            repeatable: false,
        })
    }

    pub fn cached_sizes(&self) -> io::Result<Vec<u64>> {
        Ok(self.cached()?.into_iter().map(|(size, _)| size).collect())
    }

    /// Other processes may go on using the cache meanwhile.
    pub fn clear_cache(&self) -> io::Result<()> {
        self.cached()?.into_iter().try_for_each(|(_, path)| match fs::remove_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        })
    }

    fn cached(&self) -> io::Result<Vec<(u64, PathBuf)>> {
        self.cache().map_or(Ok(Vec::new()), |cache| cache.list())
    }

    fn cache(&self) -> Option<Cache<'_>> {
        self.cache.as_deref().map(|folder| Cache::new(folder, self.cache_limit))
    }

    fn try_send(&self, request: &[u8]) -> Result<Response, exchange::Error> {
        let key = Key::new(&fs::metadata(&self.compiler)?, request);
        let cache = self.cache();
        if let Some(response) = cache.as_ref().and_then(|cache| cache.load(&key)) {
            return Ok(response);
        }
        let encoded = exchange::run(self, request)?;
        let response: Response =
            heddle_abi::decode(&encoded).map_err(|_| exchange::Error::Unreadable)?;
        let lasting = response.repeatable && !matches!(response.outcome, Err(Failure::Compiler));
        if let Some(cache) = cache.filter(|_| lasting) {
            // A cache that cannot be written costs only time.
            let _ = cache.store(&key, &encoded);
        }
        Ok(response)
    }
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn installed_compiler() -> PathBuf {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    let find = || {
        let file = own_file().or_else(|| env::current_exe().ok()).unwrap_or_default();
        // The CUDA driver lies one folder deeper than the other parts.
        let depth = if file.ends_with("heddle-cuda/libcuda.so.1") { 3 } else { 2 };
        file.ancestors().nth(depth).unwrap_or(Path::new("/")).join("libexec/heddle-compiler")
    };
    PATH.get_or_init(find).clone()
}

/// The shared library or executable that holds this code.
fn own_file() -> Option<PathBuf> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: a successful `dladdr` fills `info`, with a name that lives as long as this code.
    let name = unsafe {
        if libc::dladdr(own_file as *const libc::c_void, info.as_mut_ptr()) == 0 {
            return None;
        }
        CStr::from_ptr(info.assume_init().dli_fname)
    };
    fs::canonicalize(OsStr::from_bytes(name.to_bytes())).ok()
}
