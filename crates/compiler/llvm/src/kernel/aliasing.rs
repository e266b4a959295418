//! Tells LLVM which arguments cannot overlap, without letting it move accesses across barriers.
//!
//! `noalias` says that no other code touches an argument's memory, yet during a barrier the other
//! work-items do. So the arguments are handed to an unknown function while LLVM optimizes: it must
//! then assume that a barrier, another unknown function, reaches them through that copy.

use heddle_abi::{ArgumentKind, Kernel};

use crate::Module;
use crate::handle::{Builder, Opcode::*, Unit, Value, space};

const SHARE: &str = "heddle.share_with_group";

/// `restrict` is a `noalias` without that protection. On a kernel's argument, [`promise`] restores it.
pub fn drop_restrict(module: &Module) {
    for function in Unit::of(module).defined_functions() {
        for param in 0..function.params().count() as u32 {
            function.remove_attribute(Some(param), "noalias");
        }
    }
}

/// Whether the kernel may reach device memory through a pointer that is not derived from an
/// argument or a variable. Such a pointer can lead into any buffer, an argument's included.
pub fn follows_pointers(module: &Module, description: &Kernel) -> bool {
    let params = super::function(module, &description.name).params().zip(&description.arguments);
    let images = params.filter(|(_, argument)| matches!(argument.kind, ArgumentKind::Image(..)));
    let images: Vec<_> = images.map(|(param, _)| param).collect();
    let is_foreign = |instruction: Value| {
        let ty = instruction.ty();
        let may_lead_out =
            matches!(ty.space(), Some(space::GLOBAL | space::CONSTANT | space::GENERIC));
        match instruction.opcode() {
            Some(LLVMLoad) if may_lead_out => !images.contains(&instruction.operand(0)),
            Some(LLVMLoad) => ty.is_aggregate(),
            Some(LLVMIntToPtr) => may_lead_out && !is_adjusted_address(instruction.operand(0)),
            Some(LLVMAtomicRMW) => may_lead_out,
            _ => false,
        }
    };
    Unit::of(module).defined_functions().flat_map(Value::instructions).any(is_foreign)
}

/// Whether `number` is a pointer's address, at most moved or aligned by constants.
fn is_adjusted_address(mut number: Value) -> bool {
    while matches!(number.opcode(), Some(LLVMAdd | LLVMSub | LLVMAnd | LLVMOr))
        && number.operand(1).as_signed().is_some()
    {
        number = number.operand(0);
    }
    number.opcode() == Some(LLVMPtrToInt)
}

/// `buffers_are_apart` if each buffer is reached through its own argument alone.
pub fn promise(module: &Module, description: &Kernel, buffers_are_apart: bool) {
    let (unit, entry) = (Unit::of(module), super::function(module, &description.name));
    let mut shared = Vec::new();
    for ((index, param), argument) in (0..).zip(entry.params()).zip(&description.arguments) {
        let add = |name| unit.add_attribute(entry, Some(index), name, 0);
        let disjoint = buffers_are_apart || argument.is_restrict;
        match argument.kind {
            ArgumentKind::ConstantPointer if disjoint => add("readonly"),
            ArgumentKind::GlobalPointer if disjoint => shared.push(param),
            ArgumentKind::LocalPointer => shared.push(param),
            _ => continue,
        }
        add("noalias");
    }

    if ["__heddle_barrier", super::sub_groups::BARRIER].iter().any(|it| unit.function(it).is_some())
    {
        let types: Vec<_> = shared.iter().map(|pointer| pointer.ty()).collect();
        let share = unit.add_function(SHARE, unit.void().function(&types));
        unit.add_attribute(share, None, "nounwind", 0);
        unit.add_attribute(share, None, "willreturn", 0);
        Builder::at_start_of(unit, entry).call_function(share, &shared);
    }
}

pub fn remove_scaffolding(module: &mut Module) {
    module.replace_calls(SHARE, |_, _| None);
}
