//! Numbers values by how they are computed, even where neither computation dominates the other.

use heddle_ir::{Block, Cast, Flags, Function, InstData, Op, Type, Unary, Value, Values};
use rustc_hash::FxHashMap;

/// A value that takes more steps than this is an ingredient, and is never computed again.
const MAX_STEPS: u32 = 48;

pub struct Recipe {
    /// An instruction that can stand for all that share the recipe. Its operands are names.
    pub step: InstData,
    /// How deeply the innermost ingredient is nested.
    depth: u32,
    steps: u32,
}

/// Values of one *name* are equal wherever both are defined. The name is the first of them.
#[derive(Default)]
pub struct Recipes {
    names: FxHashMap<Value, Value>,
    known: FxHashMap<(Op, Values, Type, u16), Value>,
    recipes: FxHashMap<Value, Recipe>,
    ingredient_depths: FxHashMap<Value, u32>,
}

impl Recipes {
    /// `block`, and all outside it, has a depth of 0.
    pub fn new(function: &Function, block: Block) -> Self {
        let mut recipes = Self::default();
        recipes.visit(function, block, 0);
        recipes
    }

    pub fn name(&self, value: Value) -> Value {
        self.names.get(&value).copied().unwrap_or(value)
    }

    /// An ingredient has none.
    pub fn of(&self, name: Value) -> Option<&Recipe> {
        self.recipes.get(&name)
    }

    /// The outermost level of nesting at which a value of this name can be computed.
    pub fn depth(&self, name: Value) -> u32 {
        let of_ingredient = || self.ingredient_depths.get(&name).copied().unwrap_or(0);
        self.of(name).map_or_else(of_ingredient, |recipe| recipe.depth)
    }

    fn visit(&mut self, function: &Function, block: Block, depth: u32) {
        self.ingredient_depths.extend(function[block].params.iter().map(|&param| (param, depth)));
        for data in function[block].insts.iter().map(|&inst| &function[inst]) {
            data.op.blocks().for_each(|nested| self.visit(function, nested, depth + 1));
            if self.add(function, data).is_none() {
                self.ingredient_depths.extend(data.results.iter().map(|&result| (result, depth)));
            }
        }
    }

    fn add(&mut self, function: &Function, data: &InstData) -> Option<()> {
        // Each freeze makes a choice of its own.
        let is_repeatable = data.op.is_pure() && data.op != Op::Unary(Unary::Freeze);
        let is_index =
            |&value: &Value| !function.ty(value).is_float() && !function.ty(value).is_vector();
        let &result = data.results.first().filter(|it| is_repeatable && is_index(it))?;
        let args: Values = data.args.iter().map(|&arg| self.name(arg)).collect();
        let steps = 1 + args.iter().filter_map(|&arg| Some(self.of(arg)?.steps)).sum::<u32>();
        (steps <= MAX_STEPS && data.args.iter().all(is_index)).then_some(())?;

        let depth = args.iter().map(|&arg| self.depth(arg)).max().unwrap_or(0);
        let op = general_op(function, data);
        // An address is taken apart by the flags of its narrow sums, so all of one name must have them.
        let ty = function.ty(result);
        let promises = if ty.bits() < 32 { data.flags } else { Flags::NONE };
        let name = *self.known.entry((op.clone(), args.clone(), ty, promises.0)).or_insert(result);
        self.names.insert(result, name);
        let first = || Recipe { step: InstData { args, ..data.clone() }, depth, steps };
        let step = &mut self.recipes.entry(name).or_insert_with(first).step;
        step.flags = step.flags & data.flags;
        if step.op != data.op {
            step.op = op;
        }
        Some(())
    }
}

/// One operation for the two ways to extend a number that is not negative. A narrower number keeps
/// its own, since addresses are compared only up to multiples of 2³².
pub fn general_op(function: &Function, data: &InstData) -> Op {
    match data.op {
        Op::Cast(Cast::ZExt)
            if data.flags.contains(Flags::NON_NEGATIVE)
                && function.ty(data.args[0]) == Type::I32 =>
        {
            Op::Cast(Cast::SExt)
        }
        _ => data.op.clone(),
    }
}
