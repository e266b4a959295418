//! Gives the names of several modules their meanings in one program.

use std::collections::hash_map::Entry;

use heddle_ir::{self as ir, FunctionId, GlobalId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Error, ErrorKind, Result};
use crate::function::declaration;
use crate::instructions::{BARRIERS, find_split_barriers};
use crate::shared::{SharedId, SharedMemory};
use crate::syntax::{Function, Linkage, Module, Variable};
use crate::types::StateSpace;

/// A parsed module, with the name that errors give it.
pub struct Unit<'t> {
    pub name: &'t str,
    pub module: Module<'t>,
}

#[derive(Clone, Copy)]
pub enum Symbol<'t> {
    Function(FunctionId, &'t Function<'t>),
    /// A function that no module defines.
    Outside(&'t Function<'t>),
    Global(GlobalId, &'t Variable<'t>),
    Shared(SharedId, &'t Variable<'t>),
    /// A variable that no module defines.
    Undefined,
}

pub type Symbols<'t> = FxHashMap<&'t str, Symbol<'t>>;

/// A function that needs lowering.
#[derive(Clone, Copy)]
pub struct Definition<'t> {
    pub unit: usize,
    pub id: FunctionId,
    pub function: &'t Function<'t>,
}

/// What all functions of a program share while they are lowered.
#[derive(Default)]
pub struct Linked<'t> {
    pub program: ir::Program,
    pub shared: SharedMemory,
    /// For each unit, what its names mean.
    pub symbols: Vec<Symbols<'t>>,
    pub definitions: Vec<Definition<'t>>,
    /// For each unit, the index in the program of its own name and of each `.file`.
    pub files: Vec<(u32, FxHashMap<u64, u32>)>,
    /// The `.const` variables.
    pub constants: Vec<GlobalId>,
    /// Whether some thread arrives at each numbered barrier without waiting there.
    pub split_barriers: [bool; BARRIERS],
    pub barrier_state: Option<GlobalId>,
    builtins: FxHashMap<String, FunctionId>,
    names: FxHashSet<String>,
}

#[derive(Clone, Copy)]
enum Item<'t> {
    Function(&'t Function<'t>),
    Variable(&'t Variable<'t>),
}

impl<'t> Item<'t> {
    fn all(unit: &'t Unit<'t>) -> impl Iterator<Item = Self> {
        let functions = unit.module.functions.iter().map(Self::Function);
        functions.chain(unit.module.variables.iter().map(Self::Variable))
    }

    fn header(self) -> (&'t str, Linkage, u32) {
        match self {
            // The host finds a kernel by its name, whatever its linkage.
            Self::Function(it) if it.is_kernel && it.linkage == Linkage::Internal => {
                (it.name, Linkage::Visible, it.line)
            }
            Self::Function(it) => (it.name, it.linkage, it.line),
            Self::Variable(it) => (it.name, it.linkage, it.line),
        }
    }

    fn is_definition(self) -> bool {
        match self {
            Self::Function(function) => function.body.is_some(),
            Self::Variable(variable) => variable.linkage != Linkage::Extern,
        }
    }
}

impl<'t> Linked<'t> {
    pub fn new(units: &'t [Unit<'t>]) -> Result<Self> {
        let mut linked = Self { symbols: vec![Symbols::default(); units.len()], ..Self::default() };
        let (mut exported, mut made) = (Symbols::default(), Vec::new());
        // Weak definitions yield to the others, and exported symbols get to keep their names.
        for linkage in [Linkage::Visible, Linkage::Extern, Linkage::Weak, Linkage::Internal] {
            for (index, unit) in units.iter().enumerate() {
                for item in Item::all(unit).filter(|it| it.is_definition()) {
                    let (name, own_linkage, line) = item.header();
                    if own_linkage != linkage {
                        continue;
                    }
                    let table = match linkage {
                        Linkage::Internal => &linked.symbols[index],
                        _ => &exported,
                    };
                    let symbol = match table.get(name) {
                        Some(&symbol) if linkage == Linkage::Weak => symbol,
                        Some(_) => return Err(defined_twice(line, name).in_file(unit.name)),
                        None => {
                            let symbol = linked.define(index, item);
                            let symbol = symbol.map_err(|error| error.in_file(unit.name))?;
                            made.push((index, symbol));
                            symbol
                        }
                    };
                    linked.symbols[index].insert(name, symbol);
                    if linkage != Linkage::Internal {
                        exported.insert(name, symbol);
                    }
                }
            }
        }

        for (index, unit) in units.iter().enumerate() {
            linked.add_files(unit);
            let aliases = linked.define_aliases(index, unit, &mut exported);
            aliases.map_err(|error| error.in_file(unit.name))?;
        }
        for (index, unit) in units.iter().enumerate() {
            for item in Item::all(unit).filter(|item| !item.is_definition()) {
                let name = item.header().0;
                let symbol = exported.get(name).copied().unwrap_or_else(|| linked.import(item));
                linked.symbols[index].entry(name).or_insert(symbol);
            }
        }
        for (index, symbol) in made {
            relocate(&mut linked, symbol, |linked, name| linked.symbols[index].get(name).copied())
                .map_err(|error| error.in_file(units[index].name))?;
        }
        Ok(linked)
    }

    fn add_files(&mut self, unit: &Unit) {
        let files = &mut self.program.module.files;
        let mut add = |name: &str| {
            files.push(name.to_owned());
            files.len() as u32 - 1
        };
        let own = add(unit.name);
        let sources = unit.module.files.iter().map(|&(number, name)| (number, add(name)));
        self.files.push((own, sources.collect()));
    }

    fn define(&mut self, unit: usize, item: Item<'t>) -> Result<Symbol<'t>> {
        match item {
            Item::Function(function) => {
                // CUDA C++ programs define functions with the symbols of OpenCL C's builtins.
                let prefix = if function.is_kernel { "" } else { "ptx." };
                let name = self.unique_name(format!("{prefix}{}", function.name));
                let id = self.program.module.functions.push(declaration(name, function));
                self.definitions.push(Definition { unit, id, function });
                find_split_barriers(function.statements(), &mut self.split_barriers);
                Ok(Symbol::Function(id, function))
            }
            Item::Variable(variable) => self.define_variable(variable),
        }
    }

    /// Defines a variable that outlives calls. Its initializer has yet to be relocated.
    pub fn define_variable(&mut self, variable: &'t Variable<'t>) -> Result<Symbol<'t>> {
        let &Variable { line, name, space, size, align, .. } = variable;
        match space {
            _ if variable.linkage == Linkage::Extern => Ok(self.import(Item::Variable(variable))),
            StateSpace::Shared => Ok(Symbol::Shared(self.shared.declare(size, align), variable)),
            StateSpace::Global | StateSpace::Const => {
                let (name, space) = (self.unique_name(name.to_owned()), space.ir());
                let (bytes, addresses) = (variable.initial.bytes.clone(), Vec::new());
                let global = ir::Global { name, space, size, align, bytes, addresses };
                let id = self.program.module.globals.push(global);
                self.constants.extend((variable.space == StateSpace::Const).then_some(id));
                Ok(Symbol::Global(id, variable))
            }
            _ => Err(Error::invalid(line, format_args!("'{name}' must be inside a function"))),
        }
    }

    fn define_aliases(
        &mut self,
        index: usize,
        unit: &'t Unit<'t>,
        exported: &mut Symbols<'t>,
    ) -> Result<()> {
        for alias in &unit.module.aliases {
            let Some(&symbol @ Symbol::Function(..)) = self.symbols[index].get(alias.target) else {
                let message = format_args!("this module defines no function '{}'", alias.target);
                return Err(Error::invalid(alias.line, message));
            };
            let Entry::Vacant(entry) = self.symbols[index].entry(alias.name) else {
                return Err(defined_twice(alias.line, alias.name));
            };
            entry.insert(symbol);
            exported.entry(alias.name).or_insert(symbol);
        }
        Ok(())
    }

    fn import(&mut self, item: Item<'t>) -> Symbol<'t> {
        match item {
            Item::Function(function) => Symbol::Outside(function),
            Item::Variable(variable) if variable.space == StateSpace::Shared => {
                Symbol::Shared(self.shared.dynamic(variable.align), variable)
            }
            Item::Variable(_) => Symbol::Undefined,
        }
    }

    fn unique_name(&mut self, mut name: String) -> String {
        if self.names.contains(&name) {
            name = format!("{name}.{}", self.names.len());
        }
        self.names.insert(name.clone());
        name
    }

    /// The declaration of a function of the built-in library.
    pub fn builtin(&mut self, symbol: &str, params: &[ir::Type], gives: &[ir::Type]) -> FunctionId {
        if let Some(&id) = self.builtins.get(symbol) {
            return id;
        }
        let id = self.program.module.functions.push(ir::Function::new(symbol, params, gives));
        self.builtins.insert(symbol.to_owned(), id);
        id
    }
}

/// Fills in the symbols whose addresses the initializer of a variable holds.
pub fn relocate<'t>(
    linked: &mut Linked<'t>,
    variable: Symbol<'t>,
    look_up: impl Fn(&Linked<'t>, &'t str) -> Option<Symbol<'t>>,
) -> Result<()> {
    let Symbol::Global(id, variable) = variable else { return Ok(()) };
    for &(offset, name) in &variable.initial.addresses {
        let target = match look_up(linked, name) {
            Some(Symbol::Global(id, _)) => ir::Symbol::Global(id),
            Some(Symbol::Function(id, function)) if !function.is_kernel => ir::Symbol::Function(id),
            // The table of an abstract class holds this for each function that it lacks.
            Some(Symbol::Outside(_)) if name == "__cxa_pure_virtual" => continue,
            Some(Symbol::Function(..) | Symbol::Shared(..)) => {
                let what = format_args!("the address of '{name}' in an initializer");
                return Err(Error::unsupported(variable.line, what));
            }
            _ => return Err(undefined(variable.line, name)),
        };
        linked.program.module.globals[id].addresses.push((offset, target));
    }
    Ok(())
}

pub fn defined_twice(line: u32, name: &str) -> Error {
    Error::invalid(line, format_args!("'{name}' is defined twice"))
}

pub fn undefined(line: u32, name: &str) -> Error {
    Error::invalid(line, format_args!("'{name}' is not defined")).of_kind(ErrorKind::Unresolved)
}
