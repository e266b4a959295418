//! Functions and the variables that they share.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{Function, Space};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "fn");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The source files that a [`Location`](crate::Location) indexes.
    pub files: Vec<String>,
}

/// A variable in `Local` space exists once for each work-group and has no initial bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub name: String,
    pub space: Space,
    pub size: u64,
    pub align: u32,
    /// The first bytes of the variable. The rest are zero.
    pub bytes: Vec<u8>,
    /// The offsets of the 64-bit words in `bytes` to which a symbol's address is added.
    pub addresses: Vec<(u64, Symbol)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    Function(FunctionId),
}

impl Module {
    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        self.functions.iter().find(|(_, function)| function.name == name).map(|(id, _)| id)
    }
}
