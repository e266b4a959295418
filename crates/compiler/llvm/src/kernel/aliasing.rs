//! Tells LLVM which arguments cannot overlap, without letting it move accesses across barriers.
//!
//! `noalias` says that no other code touches an argument's memory, yet during a barrier the other
//! work-items do. So the arguments are handed to an unknown function while LLVM optimizes: it must
//! then assume that a barrier, another unknown function, reaches them through that copy.

use heddle_abi::{ArgumentKind, Kernel};
use rustc_hash::FxHashSet;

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
    let instructions = || Unit::of(module).defined_functions().flat_map(Value::instructions);
    let mixed: FxHashSet<_> = instructions().flat_map(mixed_memory).collect();
    // A variable that is only ever given whole pointers holds none that the kernel did not have.
    let holds_known = |address: Value| {
        let base = base_of(address);
        images.contains(&address) || (base.opcode() == Some(LLVMAlloca) && !mixed.contains(&base))
    };
    let is_foreign = |value: Value| {
        let ty = value.ty();
        let may_lead_out =
            matches!(ty.element().space(), Some(space::GLOBAL | space::CONSTANT | space::GENERIC));
        match value.opcode() {
            Some(LLVMLoad) if may_lead_out => !holds_known(value.operand(0)),
            Some(LLVMLoad) => ty.is_aggregate(),
            Some(LLVMIntToPtr) => may_lead_out && !is_adjusted_address(value.operand(0)),
            Some(LLVMAtomicRMW) => may_lead_out,
            _ => false,
        }
    };
    let constant_bases = instructions().flat_map(Value::operands).filter(|it| it.is_constant());
    instructions().chain(constant_bases.map(base_of)).any(is_foreign)
}

/// The memory that `instruction` may fill with something else than a whole pointer, or let others fill.
fn mixed_memory<'m>(instruction: Value<'m>) -> Vec<Value<'m>> {
    let is_pointer = |value: &Value| value.ty().space().is_some();
    let used = match instruction.opcode() {
        Some(LLVMLoad | LLVMGetElementPtr) => 0,
        Some(LLVMStore) if is_pointer(&instruction.operand(0)) => 1,
        _ if instruction.called_intrinsic().is_some_and(|it| it.starts_with("lifetime.")) => 0,
        _ => usize::MAX,
    };
    instruction.operands().take(used).filter(is_pointer).map(base_of).collect()
}

fn base_of(mut pointer: Value) -> Value {
    while pointer.opcode() == Some(LLVMGetElementPtr) {
        pointer = pointer.operand(0);
    }
    pointer
}

/// Whether `number` is a pointer's address, at most moved or aligned.
fn is_adjusted_address(mut number: Value) -> bool {
    while matches!(number.opcode(), Some(LLVMAdd | LLVMSub | LLVMAnd | LLVMOr))
        && is_adjustment(number)
    {
        number = number.operand(0);
    }
    number.opcode() == Some(LLVMPtrToInt)
}

/// Whether the second operand is a constant or an index, rather than another address.
fn is_adjustment(operation: Value) -> bool {
    let by = operation.operand(1);
    by.as_signed().is_some() || matches!(by.opcode(), Some(LLVMZExt | LLVMSExt | LLVMMul | LLVMShl))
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
