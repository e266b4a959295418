//! Serves variables that ask for more alignment than the memory of a launch has.
//!
//! Each gets room to spare, and its address is rounded up when the kernel runs.

use std::mem::take;

use heddle_abi::MEMORY_ALIGN;
use heddle_ir::{Binary, Builder, Cast, Inst, Module, Op, Space, Type};

const GIVEN: u32 = MEMORY_ALIGN as u32;

pub fn realign_variables(module: &mut Module) {
    for function in module.functions.values_mut() {
        for block in function.layout.clone() {
            let insts = take(&mut function[block].insts);
            let b = &mut Builder::new(function, block);
            for inst in insts {
                let align = match b.function[inst].op {
                    Op::SlotAddress(slot) => b.function.slots[slot].align,
                    Op::GlobalAddress(id) if module.globals[id].space == Space::Local => {
                        module.globals[id].align
                    }
                    _ => GIVEN,
                };
                if align > GIVEN {
                    round_up(b, inst, align);
                }
                b.function[block].insts.push(inst);
            }
        }
        function.slots.values_mut().for_each(|slot| make_room(&mut slot.size, &mut slot.align));
    }
    for global in module.globals.values_mut().filter(|global| global.space == Space::Local) {
        make_room(&mut global.size, &mut global.align);
    }
}

/// Turns `inst`, which gives an address, into the sum of that and its padding.
fn round_up(b: &mut Builder, inst: Inst, align: u32) {
    let data = b.function[inst].clone();
    let start = b.value(data.op, &[], b.ty(data.results[0]));
    let (zero, address) = (b.int(Type::I64, 0), b.cast(Cast::PtrToInt, start, Type::I64));
    let negated = b.binary(Binary::Sub, zero, address);
    let padding = b.binary_with(Binary::And, negated, (align - 1).into());
    (b.function[inst].op, b.function[inst].args) = (Op::PtrAdd, [start, padding][..].into());
}

fn make_room(size: &mut u64, align: &mut u32) {
    *size = size.saturating_add(align.saturating_sub(GIVEN).into());
    *align = GIVEN.min(*align);
}
