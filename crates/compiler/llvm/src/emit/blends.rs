//! Keeps a load, a blend and a store apart.
//!
//! LLVM's code generator would make one masked store of them, which AMD's processors take many
//! times longer over, and which cannot forward its data to a later load.

use crate::handle::{Opcode::*, Value};

pub fn keep_blended_stores(insts: &[Value]) {
    for &store in insts.iter().filter(|it| it.opcode() == Some(LLVMStore)) {
        let value = store.operand(0);
        let is_load = |arm: Value| arm.opcode() == Some(LLVMLoad);
        if value.ty().is_vector()
            && value.opcode() == Some(LLVMSelect)
            && value.operands().skip(1).any(is_load)
        {
            store.with_access(store.align(), true);
        }
    }
}
