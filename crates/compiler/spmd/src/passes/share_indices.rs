//! Gives equal index arithmetic one name, so that addresses with equal parts can be compared.
//!
//! LLVM has merged its own instructions. These are the copies that splitting its addresses and
//! `canonicalize` have made.

use heddle_ir::{Block, Function, Inst, Op, Type, Values};
use rustc_hash::FxHashMap;

use crate::rewrite::Renames;

pub fn share_indices(function: &mut Function, block: Block) {
    Sharer::default().visit(function, block);
}

type Key = (Op, Values, Type);

#[derive(Default)]
struct Sharer {
    /// The instructions that are in scope.
    known: FxHashMap<Key, Inst>,
    renames: Renames,
}

impl Sharer {
    fn visit(&mut self, function: &mut Function, block: Block) {
        let mut added = Vec::new();
        for inst in std::mem::take(&mut function[block].insts) {
            function[inst].args = self.renames.get_all(&function[inst].args);
            function[inst].op.blocks().for_each(|nested| self.visit(function, nested));
            if let Some(key) = key_of(function, inst) {
                if let Some(&first) = self.known.get(&key) {
                    function[first].flags = function[first].flags & function[inst].flags;
                    self.renames.set_all(&function[inst].results, &function[first].results);
                    continue;
                }
                self.known.insert(key.clone(), inst);
                added.push(key);
            }
            function[block].insts.push(inst);
        }
        function[block].terminator.operands_mut().for_each(|it| *it = self.renames.get(*it));
        added.iter().for_each(|key| _ = self.known.remove(key));
    }
}

fn key_of(function: &Function, inst: Inst) -> Option<Key> {
    let data = &function[inst];
    let ty = function.ty(*data.results.first()?);
    let is_arithmetic = matches!(data.op, Op::Binary(_) | Op::Cast(_) | Op::PtrAdd);
    (is_arithmetic && !ty.is_float()).then(|| (data.op.clone(), data.args.clone(), ty))
}
