//! Lets an atomic update do the work of a full fence that stands just before it.
//!
//! On x86 every locked update is a full fence already, and a second one costs as much again.

use heddle_ir::{Block, Function, Op, Ordering};

use crate::team::is_exclusive;

pub fn fuse_fences(function: &mut Function, block: Block) {
    let mut insts = function[block].insts.clone();
    insts.retain(|&inst| !function[inst].op.is_pure());
    for pair in insts.windows(2) {
        let (fence, update) = (pair[0], pair[1]);
        if function[fence].op == Op::Fence(Ordering::Sequential)
            && matches!(function[update].op, Op::Atomic(..) | Op::CompareExchange(_))
            && !is_exclusive(function.ty(function[update].args[0]))
        {
            // What remains of the fence holds LLVM back, and needs no instruction.
            function[fence].op = Op::Fence(Ordering::AcquireRelease);
            let access = function[update].op.access_mut().expect("an update is an access");
            access.ordering = Some(Ordering::Sequential);
        }
    }
    for nested in Vec::from_iter(insts.iter().flat_map(|&inst| function[inst].op.blocks())) {
        fuse_fences(function, nested);
    }
}
