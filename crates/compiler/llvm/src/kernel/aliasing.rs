//! Tells LLVM which arguments cannot overlap, without letting it move accesses across barriers.
//!
//! `noalias` says that no other code touches an argument's memory, yet during a barrier the other
//! work-items do. So the arguments are handed to an unknown function while LLVM optimizes: it must
//! then assume that a barrier, another unknown function, reaches them through that copy.

use heddle_abi::{ArgumentKind, Kernel, Variant};

use crate::Module;
use crate::handle::{Builder, Unit};

const SHARE: &str = "heddle.share_with_group";

/// `restrict` is a `noalias` without that protection. On a kernel's argument, [`promise`] restores it.
pub fn drop_restrict(module: &Module) {
    for function in Unit::of(module).defined_functions() {
        for param in 0..function.params().count() as u32 {
            function.remove_attribute(Some(param), "noalias");
        }
    }
}

pub fn promise(module: &Module, description: &Kernel, variant: &Variant) {
    let (unit, entry) = (Unit::of(module), super::function(module, &description.name));
    let mut shared = Vec::new();
    for ((index, param), argument) in (0..).zip(entry.params()).zip(&description.arguments) {
        let add = |name| unit.add_attribute(entry, Some(index), name, 0);
        let disjoint = variant.disjoint_buffers || argument.is_restrict;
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
