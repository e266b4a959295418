//! The two ways in which passes change code: in place, and by copying.

use heddle_ir::{Block, Builder, Function, Inst, InstData, Nest, Value, Values};
use rustc_hash::FxHashMap;

/// What has taken the place of each value. A value that is not listed stands for itself.
#[derive(Clone, Default)]
pub struct Renames(FxHashMap<Value, Value>);

impl Renames {
    pub fn set(&mut self, old: Value, new: Value) {
        self.0.insert(old, new);
    }

    pub fn set_all(&mut self, old: &[Value], new: &[Value]) {
        self.0.extend(old.iter().copied().zip(new.iter().copied()));
    }

    pub fn has(&self, old: Value) -> bool {
        self.0.contains_key(&old)
    }

    pub fn get(&self, old: Value) -> Value {
        self.0.get(&old).copied().unwrap_or(old)
    }

    pub fn get_all(&self, old: &[Value]) -> Values {
        old.iter().map(|&value| self.get(value)).collect()
    }

    /// Appends a copy of `inst`, with its nested blocks, and renames its results to the copy's.
    pub fn copy(&mut self, b: &mut Builder, inst: Inst) {
        let old = b.function[inst].clone();
        let op = old.op.map_blocks(|block| self.copy_block(b, block));
        let results = emit_like(b, &InstData { op, ..old.clone() }, &self.get_all(&old.args));
        self.set_all(&old.results, &results);
    }

    /// Appends copies of the instructions of `block`.
    pub fn copy_insts(&mut self, b: &mut Builder, block: Block) {
        for inst in b.function[block].insts.clone() {
            self.copy(b, inst);
        }
    }

    /// Gives a copy of a nested block that nothing reaches yet.
    pub fn copy_block(&mut self, b: &mut Builder, block: Block) -> Block {
        let old_params = b.function[block].params.clone();
        b.nest(&b.function.types(&old_params), |b, params| {
            self.set_all(&old_params, &params);
            self.copy_insts(b, block);
            let mut terminator = b.function[block].terminator.clone();
            terminator.operands_mut().for_each(|value| *value = self.get(*value));
            terminator
        })
    }

    /// Renames the operands in `block`, and offers `rule` each instruction after those nested in it.
    /// To replace one, `rule` builds what it likes and gives the values that stand for its results.
    /// If `rule` gives `None`, the instruction stays, after whatever `rule` built.
    pub fn rewrite(
        &mut self,
        function: &mut Function,
        block: Block,
        rule: &mut impl FnMut(&mut Builder, Inst) -> Option<Values>,
    ) {
        for inst in std::mem::take(&mut function[block].insts) {
            function[inst].args = self.get_all(&function[inst].args);
            for nested in function[inst].op.blocks() {
                self.rewrite(function, nested, rule);
            }
            let old_results = function[inst].results.clone();
            let mut b = Builder { location: function[inst].location, function, block };
            match rule(&mut b, inst) {
                Some(results) => self.set_all(&old_results, &results),
                None => function[block].insts.push(inst),
            }
        }
        function[block].terminator.operands_mut().for_each(|value| *value = self.get(*value));
    }
}

/// [`Renames::rewrite`] over a whole function.
pub fn rewrite(
    function: &mut Function,
    mut rule: impl FnMut(&mut Builder, Inst) -> Option<Values>,
) {
    let mut renames = Renames::default();
    let order = heddle_ir::Cfg::new(function).reverse_post_order().to_vec();
    for &block in &order {
        renames.rewrite(function, block, &mut rule);
    }
    function.layout = order;
}

/// Appends an instruction like `model` over other arguments, unless it folds.
pub fn emit_like(b: &mut Builder, model: &InstData, args: &[Value]) -> Values {
    b.location = model.location;
    match b.function.types(&model.results)[..] {
        [ty] => one(b.flagged(model.op.clone(), args, ty, model.flags)),
        ref types => b.results(model.op.clone(), args, types),
    }
}

/// Builds code at the start of `block`.
pub fn prepend(
    function: &mut Function,
    block: Block,
    build: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    let rest = std::mem::take(&mut function[block].insts);
    let value = build(&mut Builder::new(function, block));
    function[block].insts.extend(rest);
    value
}

pub fn one(value: Value) -> Values {
    Values::from_slice(&[value])
}
