//! What stands outside the bodies of functions.

mod constants;
mod functions;
mod kernels;
mod types;
mod variables;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use functions::Definition;
use heddle_ir::{FunctionId, Linkage, Program};
use rspirv::spirv::{AddressingModel, LinkageType, MemoryModel, Op};
use rustc_hash::{FxHashMap, FxHashSet};
pub use types::space_of;

use crate::Options;
use crate::annotations::{Annotations, Mark};
use crate::budget::Budget;
use crate::constant::Typed;
use crate::error::{Result, error, refuse, require};
use crate::read::{self, Id, Instruction};
use crate::types::{Kind, Type};

const ALIGNMENT_LIMIT: u32 = 4096;

pub struct Module<'w> {
    pub options: &'w Options,
    pub budget: Budget,
    pub annotations: Annotations<'w>,
    pub program: Program,
    types: FxHashMap<Id, Rc<Type>>,
    /// A variable is the constant that is its address.
    constants: FxHashMap<Id, Typed>,
    functions: FxHashMap<Id, functions::Declared<'w>>,
    /// The builtins declared so far, by symbol.
    builtins: FxHashMap<String, FunctionId>,
    /// The names that the module defines for others to see.
    exported: FxHashSet<String>,
    instruction_sets: FxHashMap<Id, InstructionSet>,
    strings: FxHashMap<Id, String>,
    /// The index in the IR's files of each string that has named one.
    files: FxHashMap<Id, u32>,
    entry_points: Vec<Instruction<'w>>,
    execution_modes: FxHashMap<Id, Vec<Instruction<'w>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionSet {
    OpenCl,
    /// Debug information and the like, which changes no result.
    Ignored,
}

impl<'w> Module<'w> {
    pub fn new(options: &'w Options, words: usize) -> Self {
        Self {
            options,
            budget: Budget::for_words(words),
            annotations: Annotations::default(),
            program: Program::default(),
            types: FxHashMap::default(),
            constants: FxHashMap::default(),
            functions: FxHashMap::default(),
            builtins: FxHashMap::default(),
            exported: FxHashSet::default(),
            instruction_sets: FxHashMap::default(),
            strings: FxHashMap::default(),
            files: FxHashMap::default(),
            entry_points: Vec::new(),
            execution_modes: FxHashMap::default(),
        }
    }

    /// Takes in everything but the bodies of functions, which it gives back.
    pub fn declare(&mut self, mut rest: &'w [Instruction<'w>]) -> Result<Vec<Definition<'w>>> {
        let mut functions = Vec::new();
        while let Some(inst) = rest.split_off_first() {
            if inst.op == Op::Function {
                let Some(end) = rest.iter().position(|inst| inst.op == Op::FunctionEnd) else {
                    return Err(inst.blame(error!("the function has no end")));
                };
                functions.push((inst, &rest[..end]));
                rest = &rest[end + 1..];
            } else {
                self.take(inst).map_err(|cause| inst.blame(cause))?;
            }
        }
        let mut definitions = Vec::new();
        for (inst, inside) in functions {
            definitions.extend(self.function(inst, inside).map_err(|cause| inst.blame(cause))?);
        }
        Ok(definitions)
    }

    pub fn finish(mut self) -> Result<Program> {
        let arguments = kernels::ArgumentTexts::new(std::mem::take(&mut self.strings));
        for inst in std::mem::take(&mut self.entry_points) {
            self.kernel(&inst, &arguments).map_err(|cause| inst.blame(cause))?;
        }
        Ok(self.program)
    }

    fn take(&mut self, inst: &Instruction<'w>) -> Result<()> {
        match inst.op {
            _ if self.annotations.take(inst)? || is_hint(inst.op) => {}
            Op::MemoryModel => check_models(inst)?,
            Op::ExtInstImport => self.import_set(inst)?,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let set = self.instruction_set(inst.id(0)?)?;
                require!(set == InstructionSet::Ignored, "it stands outside any function");
            }
            Op::String => _ = self.strings.insert(inst.result, inst.string(0)?),
            Op::EntryPoint => {
                let name = inst.string(2)?;
                require!(
                    !name.is_empty() && !is_reserved(&name),
                    "a kernel cannot be named '{name}'"
                );
                self.export(name)?;
                self.entry_points.push(*inst);
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.execution_modes.entry(inst.id(0)?).or_default().push(*inst);
            }
            Op::TypeForwardPointer => self.forward_pointer(inst)?,
            op if op.is_type() => self.define_type(inst)?,
            _ => {
                let ty = match inst.result_type {
                    Id(0) => refuse!("the instruction is not supported outside a function"),
                    id => self.ty(id)?,
                };
                let constant = match inst.op {
                    Op::Variable => self.variable(inst, ty)?,
                    _ => self.new_constant(inst, ty)?,
                };
                let is_new = self.constants.insert(inst.result, constant).is_none();
                require!(is_new, "the id is defined twice");
            }
        }
        Ok(())
    }

    fn import_set(&mut self, inst: &Instruction) -> Result<()> {
        let set = match &*inst.string(0)? {
            "OpenCL.std" => InstructionSet::OpenCl,
            "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => InstructionSet::Ignored,
            name if name.starts_with("NonSemantic.") => InstructionSet::Ignored,
            name => refuse!("the instruction set '{name}' is not supported"),
        };
        self.instruction_sets.insert(inst.result, set);
        Ok(())
    }

    pub fn instruction_set(&self, id: Id) -> Result<InstructionSet> {
        let set = self.instruction_sets.get(&id).copied();
        set.ok_or_else(|| error!("{id} is not an instruction set"))
    }

    pub fn ty(&self, id: Id) -> Result<Rc<Type>> {
        self.types.get(&id).cloned().ok_or_else(|| error!("{id} is not a type"))
    }

    pub fn pointee(&self, pointer: &Type) -> Result<Rc<Type>> {
        match pointer.kind {
            Kind::Pointer(_, Some(id)) => self.ty(id),
            _ => refuse!("a pointer to a known type is expected"),
        }
    }

    pub fn find_constant(&self, id: Id) -> Option<&Typed> {
        self.constants.get(&id)
    }

    pub fn constant(&self, id: Id) -> Result<Typed> {
        self.find_constant(id).cloned().ok_or_else(|| error!("{id} is not a constant"))
    }

    /// The bits of a scalar constant.
    pub fn integer(&self, id: Id) -> Result<u64> {
        self.constant(id)?.value.bits()
    }

    /// The index among the IR's files of the one that a string names.
    pub fn file(&mut self, id: Id) -> Result<u32> {
        let name = self.strings.get(&id).ok_or_else(|| error!("{id} is not a string"))?;
        let files = &mut self.program.module.files;
        Ok(*self.files.entry(id).or_insert_with(|| {
            files.push(name.clone());
            files.len() as u32 - 1
        }))
    }

    /// The alignment of a variable, or of what a parameter points to.
    pub fn alignment(&self, id: Id, ty: &Type) -> Result<u32> {
        let stated = match self.annotations.word(id, Mark::AlignmentId) {
            Some(constant) => self.integer(Id(constant))? as u32,
            None => self.annotations.word(id, Mark::Alignment).unwrap_or(1),
        };
        let align = stated.max(ty.align);
        let is_valid = align.is_power_of_two() && align <= ALIGNMENT_LIMIT;
        require!(is_valid, "the alignment {align} is not a power of two up to {ALIGNMENT_LIMIT}");
        Ok(align)
    }

    fn text(&self, words: &[u32]) -> Result<String> {
        self.budget.spend(size_of_val(words) as u64)?;
        read::string(words)
    }

    /// The name that `OpName` gives, or an empty one.
    fn debug_name(&self, id: Id) -> Result<String> {
        self.annotations.name(id).map_or(Ok(String::new()), |words| self.text(words))
    }

    fn export(&mut self, name: String) -> Result<()> {
        require!(!self.exported.contains(&name), "the name '{name}' is defined twice");
        self.exported.insert(name);
        Ok(())
    }

    /// The name and the linkage of a function or a variable.
    fn symbol(&mut self, id: Id) -> Result<(String, Option<Linkage>)> {
        let internal = |name: &str| Ok((format!("{name}{id}").replace('.', "_"), None));
        let Some([name @ .., kind]) = self.annotations.operands(id, Mark::Linkage) else {
            return internal(&self.debug_name(id)?);
        };
        let name = self.text(name)?;
        let linkage = match LinkageType::from_u32(*kind) {
            Some(LinkageType::Import) => {
                require!(!name.is_empty() && !is_reserved(&name), "'{name}' cannot be imported");
                return Ok((name, Some(Linkage::Imported)));
            }
            Some(LinkageType::Export) => Linkage::Exported,
            Some(_) => Linkage::Weak,
            None => refuse!("the linkage {kind} is unknown"),
        };
        // Producers export a kernel's body under the name of the kernel.
        if name.is_empty() || is_reserved(&name) || !self.exported.insert(name.clone()) {
            return internal(&name);
        }
        Ok((name, Some(linkage)))
    }
}

/// The compiler would take such a symbol for one of LLVM's own.
fn is_reserved(name: &str) -> bool {
    name.starts_with("llvm.")
}

fn check_models(inst: &Instruction) -> Result<()> {
    let addressing = inst.choice(0, AddressingModel::from_u32)?;
    require!(
        addressing == AddressingModel::Physical64,
        "the addressing model is {addressing:?}, and the device needs Physical64"
    );
    let memory = inst.choice(1, MemoryModel::from_u32)?;
    require!(memory == MemoryModel::OpenCL, "the memory model is {memory:?}, not OpenCL");
    Ok(())
}

/// Whether leaving the instruction out changes no result.
pub fn is_hint(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Nop | Capability
            | Extension
            | Source
            | SourceContinued
            | SourceExtension
            | ModuleProcessed
            | Line
            | NoLine
            | LoopMerge
            | SelectionMerge
            | LifetimeStart
            | LifetimeStop
            | AssumeTrueKHR
            | LoopControlINTEL
            | AliasDomainDeclINTEL
            | AliasScopeDeclINTEL
            | AliasScopeListDeclINTEL
    )
}

/// Also refuses a module that is meant for another kind of device.
pub fn specialization_constants(instructions: &[Instruction]) -> Result<BTreeMap<u32, u32>> {
    let mut annotations = Annotations::default();
    let (mut scalars, mut sizes) = (FxHashMap::default(), BTreeMap::new());
    for inst in instructions {
        let mut take = || {
            match inst.op {
                _ if annotations.take(inst)? => {}
                Op::MemoryModel => check_models(inst)?,
                Op::TypeBool => _ = scalars.insert(inst.result, 1),
                Op::TypeInt | Op::TypeFloat => _ = scalars.insert(inst.result, inst.word(0)? / 8),
                Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                    let id = annotations.word(inst.result, Mark::SpecId);
                    sizes.extend(id.zip(scalars.get(&inst.result_type).copied()));
                }
                _ => {}
            }
            Ok(())
        };
        take().map_err(|cause| inst.blame(cause))?;
    }
    Ok(sizes)
}
