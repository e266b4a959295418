//! The messages between the two processes. Both come from one build, so the encoding may change.

use std::collections::BTreeMap;
use std::ffi::OsString;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Image, Kernel, Ptx, Target, Variables, Variant};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Compiles OpenCL C to a [`Program`] of kind `Object` or `Executable`.
    Compile { source: Bytes, options: Vec<String>, headers: Vec<Header>, kind: ProgramKind },
    /// Compiles SPIR-V like OpenCL C. `constants` has the bits of specialization constants by id.
    Spirv { module: Bytes, constants: BTreeMap<u32, u64>, options: Vec<String>, kind: ProgramKind },
    /// Checks that a SPIR-V module is one for this device, and gives its [`Product::Constants`].
    InspectSpirv { module: Bytes },
    /// Links portable code to a [`Program`]. With one input, this describes a stored binary.
    Link { inputs: Vec<Bytes>, options: Vec<String>, kind: ProgramKind },
    /// Links modules of PTX text to a [`Program`] of kind `Executable`. Kind `Object` only checks
    /// them, allows undefined symbols, and gives no code.
    ///
    /// After its own parameters, a kernel takes the number of bytes of dynamic shared memory, as a
    /// `u32`, and then one local pointer to its static and dynamic shared memory.
    Ptx { modules: Vec<Bytes>, kind: ProgramKind },
    /// Generates an [`Image`] for one kernel of an executable's portable code.
    Generate { portable: Bytes, kernel: String, variant: Variant, target: Target },
    /// The same as [`Ptx`], for a GPU of this compute capability.
    GeneratePtx { portable: Bytes, kernel: String, variant: Variant, capability: u32 },
}

pub type Bytes = serde_bytes::ByteBuf;

/// A header that the application supplies from memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub source: Bytes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response {
    pub outcome: Result<Product, Failure>,
    pub log: String,
    /// Every path that the compiler read or looked for. The outcome depends on all of them.
    pub consulted: Vec<ConsultedFile>,
    /// False if the same inputs can give another outcome, as with `__TIME__`.
    pub repeatable: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConsultedFile {
    pub path: OsString,
    /// The BLAKE3 hash of what was read, or `None` if there was no such file.
    pub digest: Option<[u8; 32]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Product {
    Program(Program),
    Image(Image),
    Ptx(Ptx),
    /// The size in bytes of each specialization constant, by its id.
    Constants(BTreeMap<u32, u32>),
}

/// Why a request failed. The log has the details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Failure {
    InvalidOptions,
    /// The source, or the set of modules to link, has errors.
    InvalidProgram,
    /// Portable code could not be read, or text that should be PTX is something else.
    InvalidBinary,
    /// PTX uses a symbol that none of its modules defines.
    Unresolved,
    /// PTX uses a feature that Heddle lacks.
    Unsupported,
    /// PTX is of a later version than Heddle knows.
    NewerLanguage,
    /// The kernel needs more memory than a device gives it.
    OutOfResources,
    /// The compiler could not start, crashed, or passed a limit.
    Compiler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProgramKind {
    Object,
    Library,
    Executable,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub kind: ProgramKind,
    /// LLVM bitcode for `spir64`, without the builtins. Options that affect code are inside it.
    pub portable: Bytes,
    pub kernels: Vec<Kernel>,
    /// Only an executable has any.
    pub variables: Variables,
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages hold only types that postcard can write")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, postcard::Error> {
    postcard::from_bytes(bytes)
}
