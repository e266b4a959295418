//! Supplies the local memory in which the library's work-group collectives meet.

use heddle_abi::Kernel;

use crate::Module;
use crate::handle::{Unit, space};
use crate::program::{GROUP_SLOT_BYTES, group_slots_bytes};

pub fn supply(module: &Module, kernel: &Kernel) {
    let unit = Unit::of(module);
    let Some(request) = unit.function("__heddle_group_slots") else { return };
    let ty = unit.int(8).array(group_slots_bytes(kernel));
    let slots = unit.add_variable("heddle.group_slots", ty, space::LOCAL, GROUP_SLOT_BYTES, false);
    slots.set_initializer(ty.undef());
    request.calls().into_iter().for_each(|call| call.replace_uses(slots));
}
