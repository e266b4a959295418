//! The OpenCL C library, compiled to bitcode at build time.
//!
//! The sources are in `cl/`; `cl/prelude.h` says how they are written. They become many small
//! `spir64` modules, so that a program pays only for loading the few that it calls into.

#![forbid(unsafe_code)]

pub use heddle_abi::LANGUAGE_EXTENSIONS as EXTENSIONS;

/// The modules and the names of their symbols.
static DATA: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/data"));

/// For each symbol, in order of name, the [`Span`] of the name and that of its module. Offsets,
/// unlike pointers, need no relocation when the compiler starts.
static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/index"));

/// A start and an end in [`DATA`], as little-endian `u32`s.
type Span = [[u8; 4]; 2];

/// The bitcode module that defines the function with this mangled name.
///
/// Its functions are `linkonce_odr`, so linking takes only those that are declared by then, and the
/// same module may be needed again. They may call functions of other modules.
pub fn module_defining(symbol: &str) -> Option<&'static [u8]> {
    let entries: &[[Span; 2]] = INDEX.as_chunks().0.as_chunks().0.as_chunks().0;
    let found = entries.binary_search_by_key(&symbol.as_bytes(), |&[name, _]| bytes(name)).ok()?;
    let [_, module] = entries[found];
    Some(bytes(module))
}

/// The same for the functions that a GPU has in place of those, or besides them.
pub fn gpu_module_defining(symbol: &str) -> Option<&'static [u8]> {
    module_defining(&format!("gpu:{symbol}"))
}

fn bytes(span: Span) -> &'static [u8] {
    let [start, end] = span.map(|offset| u32::from_le_bytes(offset) as usize);
    &DATA[start..end]
}
