//! Tells LLVM which arguments cannot overlap, without letting it move accesses across barriers.
//!
//! `noalias` says that no other code touches an argument's memory, yet during a barrier the other
//! work-items do. So the arguments are handed to an unknown function while LLVM optimizes: it must
//! then assume that a barrier, another unknown function, reaches them through that copy.

use heddle_abi::{ArgumentKind, Kernel, Variant};

use crate::edit::{Builder, Position, Value};
use crate::{Error, Module};

const SHARE: &str = "heddle.share_with_group";

pub fn while_promised(
    module: &Module,
    entry: Value,
    description: &Kernel,
    variant: &Variant,
    optimize: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    let mut shared = Vec::new();
    for (index, parameter) in entry.parameters().into_iter().enumerate() {
        let position = Position::Parameter(index);
        let argument = &description.arguments[index];
        let disjoint = variant.disjoint_buffers || argument.is_restrict;
        match argument.kind {
            ArgumentKind::ConstantPointer if disjoint => entry.add_attribute(position, "readonly"),
            ArgumentKind::GlobalPointer if disjoint => shared.push(parameter),
            ArgumentKind::LocalPointer => shared.push(parameter),
            _ => continue,
        }
        entry.add_attribute(position, "noalias");
    }

    if module.function("__heddle_barrier").is_none() {
        return optimize();
    }
    let share = module.declare(SHARE, module.void().variadic_function());
    share.add_attribute(Position::Whole, "nounwind");
    share.add_attribute(Position::Whole, "willreturn");
    Builder::at_start_of(entry).call(share, &shared);
    optimize()?;
    module.calls_of(SHARE).into_iter().for_each(Value::erase);
    module.run_passes("strip-dead-prototypes")
}
