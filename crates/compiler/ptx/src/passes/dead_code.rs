//! Removes what nothing uses. An address that is still computed as an integer, even in vain, would
//! keep LLVM from turning a private array into values.

use heddle_ir::{Cfg, Definition, Function, Terminator, Value};
use rustc_hash::FxHashSet;

use super::all_blocks;

pub fn remove_dead_code(function: &mut Function) {
    let live = live_values(function);
    for block in all_blocks(function) {
        let mut data = std::mem::take(&mut function[block].insts);
        data.retain(|&inst| {
            !function[inst].op.is_pure() || live.contains(&function[inst].results[0])
        });
        function[block].insts = data;
    }
    for block in function.layout.clone() {
        let mut terminator = std::mem::take(&mut function[block].terminator);
        for edge in terminator.edges_mut() {
            let mut params = function[edge.to].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|param| live.contains(param)));
        }
        function[block].terminator = terminator;
    }
    for block in function.layout.clone().into_iter().skip(1) {
        let params = function[block].params.iter().copied().filter(|param| live.contains(param));
        function.set_params(block, params.collect());
    }
}

fn live_values(function: &Function) -> FxHashSet<Value> {
    let cfg = Cfg::new(function);
    let effects = function.all_insts().into_iter().filter(|&inst| !function[inst].op.is_pure());
    let mut pending: Vec<Value> = effects.flat_map(|inst| function[inst].args.clone()).collect();
    for block in all_blocks(function) {
        match &function[block].terminator {
            Terminator::Jump(_) => {}
            Terminator::Branch { condition, .. } => pending.push(*condition),
            terminator => pending.extend(terminator.operands()),
        }
    }

    let mut live = FxHashSet::default();
    while let Some(value) = pending.pop() {
        match function.definition(value) {
            _ if !live.insert(value) => {}
            Definition::Result(inst, _) => pending.extend(&function[inst].args),
            Definition::Param(block, index) => {
                let sources = cfg.predecessors(block).iter();
                let edges = sources.flat_map(|&source| function[source].terminator.edges());
                pending.extend(edges.filter(|it| it.to == block).map(|it| it.args[index as usize]));
            }
            Definition::Constant(_) | Definition::Undefined => {}
        }
    }
    live
}
