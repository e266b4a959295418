//! Makes a lowered function look like what a C compiler gives, which is what LLVM and the
//! vectorizer understand best.

mod dead_code;
mod global_ids;
mod pointers;
mod ranks;

use heddle_ir::{Block, Function, Value};
use rustc_hash::FxHashMap;

pub use self::dead_code::remove_dead_code;
pub use self::global_ids::find_global_ids;
pub use self::pointers::recover_pointers;

/// The blocks of the graph, and those nested in their instructions.
fn all_blocks(function: &Function) -> Vec<Block> {
    let nested = function.all_insts().into_iter().flat_map(|inst| function[inst].op.blocks());
    function.layout.iter().copied().chain(nested).collect()
}

/// Replaces each use of a key by its value.
pub fn substitute(function: &mut Function, values: &FxHashMap<Value, Value>) {
    let replace = |value: &mut Value| *value = values.get(value).copied().unwrap_or(*value);
    for inst in function.all_insts() {
        function[inst].args.iter_mut().for_each(replace);
    }
    for block in all_blocks(function) {
        function[block].terminator.operands_mut().for_each(replace);
    }
}
