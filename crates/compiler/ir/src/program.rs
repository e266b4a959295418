//! What a front end makes of its input: a module, and how its symbols look from outside.
//!
//! Such a module uses what a work-item can do, and none of the vectorizer's own operations. It
//! calls a builtin through a declaration with the builtin's symbol as its name. Declarations may
//! share a name, which is how `printf` gets a signature for each call.
//!
//! An image is a constant pointer, a sampler is an `i32` of OpenCL C's `CLK_` bits, and an event is
//! an `i64`. A function's address is only good for calling and comparing, in any kernel of the program.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{FunctionId, Module, Symbol, Type};

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Its variables in `Global` space exist once for each loaded program, and the host can find
    /// them by name. Those in `Constant` space never change.
    pub module: Module,
    pub kernels: Vec<Kernel>,
    /// A symbol that is not listed is exported if it is a kernel, imported if it is a declared
    /// function, and otherwise seen by this module alone.
    pub linkage: FxHashMap<Symbol, Linkage>,
    /// The declared functions whose results depend on their arguments and the work-item alone.
    pub pure_functions: FxHashSet<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Exported,
    /// Exported, unless another module defines it too.
    Weak,
    /// Another module defines it.
    Imported,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    /// Has the kernel's name, returns nothing, and is called by no other function.
    pub function: FunctionId,
    /// One for each parameter of the function. The argument block has them in this order, each at
    /// the next multiple of its alignment.
    pub parameters: Vec<Parameter>,
    pub attributes: KernelAttributes,
}

#[derive(Clone, Debug, Default)]
pub struct KernelAttributes {
    pub required_local_size: Option<[u32; 3]>,
    pub local_size_hint: Option<[u32; 3]>,
    pub max_group_items: Option<u32>,
    pub required_sub_group_size: Option<u32>,
    pub required_sub_groups: Option<u32>,
    pub type_hint: Option<Type>,
    /// Whether the local size need not divide the global size.
    pub allows_partial_groups: bool,
    pub flush_denormals: bool,
    /// Whether an offset from one buffer may lead into another.
    pub crosses_objects: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub kind: ParameterKind,
    pub name: String,
    pub type_name: String,
    pub is_const: bool,
    /// Also promises that the kernel reaches this memory through no other pointer.
    pub is_restrict: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ParameterKind {
    /// A number, a vector, or a pointer into global, constant or local memory.
    #[default]
    Plain,
    /// A private pointer to the work-item's own copy of these bytes.
    Aggregate {
        size: u32,
        align: u32,
    },
    /// `shape` is OpenCL C's name for the type, such as `image2d_t`.
    Image {
        shape: &'static str,
        readable: bool,
        writable: bool,
    },
    Sampler,
}
