//! Makes one store out of several that go to the same address on different paths.
//!
//! Each is put off, as a flag and a value that flow out of the branches around it, until something
//! may touch its bytes. Stores under masks cost several times as much as blends and a whole store.

use std::{iter, mem};

use heddle_ir::{
    Access, Binary, Block, Builder, Function, Hint, Inst, InstData, Location, Nest, Op, Terminator,
    Type, Value, Values,
};
use rustc_hash::FxHashMap;

use crate::analysis::address::Address;
use crate::analysis::effects::{Effect, Effects};
use crate::analysis::recipes::Recipes;
use crate::nested::{any_within, insts_within};
use crate::rewrite::emit_like;
use crate::team::is_exclusive;

/// Bounds the work for each access, and the values that wait in registers.
const MAX_PENDING: usize = 16;

/// With `are_split`, no branch may give one of the kernel's own vectors. Returns whether there was
/// anything to merge.
pub fn merge_stores(
    function: &mut Function,
    block: Block,
    effects: &Effects,
    are_split: bool,
) -> bool {
    let recipes = Recipes::new(function, block);
    let mut totals = FxHashMap::default();
    for inst in insts_within(function, block) {
        if let Some(target) = target_of(function, &function[inst], &recipes) {
            *totals.entry(target).or_default() += 1;
        }
    }
    totals.retain(|_, total| *total > 1);
    let has_work = !totals.is_empty();
    if has_work {
        Merger { effects, recipes, totals, are_split }.visit(function, block, 0, false);
    }
    has_work
}

/// The name of a store's address, and the type of its value.
type Target = (Value, Type);

/// Memory that only one thread reaches is as cheap to store to under a mask as without.
fn target_of(function: &Function, data: &InstData, recipes: &Recipes) -> Option<Target> {
    let Op::Store(access) = data.op else { return None };
    (access.is_plain() && !is_exclusive(function.ty(data.args[0])))
        .then(|| (recipes.name(data.args[0]), function.ty(data.args[1])))
}

/// A store that has been put off. Those that wait together share no byte.
#[derive(Clone)]
struct Pending {
    target: Target,
    is_due: Value,
    /// The value, or its components.
    parts: Values,
    access: Access,
    location: Location,
    /// The stores of the source that it stands for.
    count: u32,
}

impl Pending {
    fn stand_for(&mut self, other: &Self) {
        self.access.align = self.access.align.min(other.access.align);
        self.access.class = self.access.class.filter(|&class| Some(class) == other.access.class);
        self.count += other.count;
    }
}

struct Merger<'a> {
    effects: &'a Effects,
    recipes: Recipes,
    /// How many stores there are to each target that has several.
    totals: FxHashMap<Target, u32>,
    are_split: bool,
}

impl Merger<'_> {
    /// Returns the stores that leave `block`, if it `is_arm`, to meet others.
    fn visit(
        &self,
        function: &mut Function,
        block: Block,
        depth: u32,
        is_arm: bool,
    ) -> Vec<Pending> {
        let (insts, mut pending) = (mem::take(&mut function[block].insts), Vec::new());
        let b = &mut Builder::new(function, block);
        for inst in insts {
            let data = b.function[inst].clone();
            if let Some(store) = self.put_off(b, &data) {
                self.add(b, &mut pending, store);
                continue;
            }
            let is_branch = matches!(data.op, Op::If { .. });
            let visit = |nested| self.visit(b.function, nested, depth + 1, is_branch);
            let leaving = Vec::from_iter(data.op.blocks().map(visit));
            self.settle(b, &mut pending, |function, store| {
                self.is_in_the_way(function, inst, store)
            });
            b.function[block].insts.push(inst);
            for stores in leaving.try_into().into_iter().flat_map(pair_up) {
                let store = pass_out(b.function, inst, stores);
                self.add(b, &mut pending, store);
            }
        }
        self.settle(b, &mut pending, |_, &Pending { target, count, .. }| {
            !is_arm || count == self.totals[&target] || self.recipes.depth(target.0) == depth
        });
        pending
    }

    fn put_off(&self, b: &mut Builder, data: &InstData) -> Option<Pending> {
        let target =
            target_of(b.function, data, &self.recipes).filter(|it| self.totals.contains_key(it))?;
        let (value, access, location) = (data.args[1], data.op.access()?, data.location);
        let parts = match self.are_split {
            true => (0..target.1.lanes()).map(|index| b.extract(value, index)).collect(),
            false => Values::from_slice(&[value]),
        };
        Some(Pending { target, is_due: b.bool(true), parts, access, location, count: 1 })
    }

    fn add(&self, b: &mut Builder, pending: &mut Vec<Pending>, mut store: Pending) {
        let (target, access) = (store.target, store.access);
        let is_full = pending.len() > MAX_PENDING;
        self.settle(b, pending, |function, other| {
            other.target != target && (is_full || !self.are_apart(function, other, target, access))
        });
        if let Some(index) = pending.iter().position(|it| it.target == target) {
            let earlier = pending.remove(index);
            for (part, &old) in store.parts.iter_mut().zip(&earlier.parts) {
                *part = b.select(store.is_due, *part, old);
            }
            store.is_due = b.binary(Binary::Or, earlier.is_due, store.is_due);
            store.stand_for(&earlier);
        }
        pending.push(store);
    }

    /// Carries out the stores that `cannot_wait`.
    fn settle(
        &self,
        b: &mut Builder,
        pending: &mut Vec<Pending>,
        cannot_wait: impl Fn(&Function, &Pending) -> bool,
    ) {
        for store in Vec::from_iter(pending.extract_if(.., |store| cannot_wait(b.function, store)))
        {
            let write = |b: &mut Builder| {
                let (address, value) = (self.compute(b, store.target.0), b.build(&store.parts));
                b.location = store.location;
                b.results(Op::Store(store.access), &[address, value], &[])
            };
            b.location = store.location;
            b.if_else(store.is_due, Hint::None, write, |_| Values::new());
        }
    }

    fn compute(&self, b: &mut Builder, name: Value) -> Value {
        let Some(recipe) = self.recipes.of(name) else { return name };
        let args: Values = recipe.step.args.iter().map(|&arg| self.compute(b, arg)).collect();
        emit_like(b, &recipe.step, &args)[0]
    }

    fn is_in_the_way(&self, function: &Function, inst: Inst, store: &Pending) -> bool {
        any_within(function, inst, &|inst| {
            let data = &function[inst];
            match data.op {
                Op::Load(access) | Op::Store(access) if access.is_plain() => {
                    let ty = function.ty(*data.args.get(1).unwrap_or_else(|| &data.results[0]));
                    !self.are_apart(function, store, (data.args[0], ty), access)
                }
                // The value would take up a register in it, to save little beside the loop's time.
                Op::Loop(_) => true,
                ref op => self.effects.of_op(op) != Effect::default(),
            }
        })
    }

    fn are_apart(
        &self,
        function: &Function,
        store: &Pending,
        other: Target,
        access: Access,
    ) -> bool {
        if store.access.class.zip(access.class).is_some_and(|(own, other)| own != other) {
            return true;
        }
        let [own_address, address] = [store.target, other].map(|(pointer, _)| {
            let mut address = Address::of(function, pointer, true);
            address
                .base
                .terms
                .iter_mut()
                .for_each(|term| term.value = self.recipes.name(term.value));
            address.base.terms.sort_by_key(|term| term.value);
            address
        });
        // The distance is known only up to multiples of 2³².
        let distance = address.offset.wrapping_sub(own_address.offset) as u32;
        own_address.base == address.base
            && distance >= store.target.1.bytes()
            && distance.wrapping_neg() >= other.1.bytes()
    }
}

/// For each target, what either arm of a branch stores to it.
fn pair_up([then, mut otherwise]: [Vec<Pending>; 2]) -> Vec<[Option<Pending>; 2]> {
    let with_partner = |store: Pending| {
        let partner = otherwise.extract_if(.., |it| it.target == store.target).next();
        [Some(store), partner]
    };
    let mut pairs = Vec::from_iter(then.into_iter().map(with_partner));
    pairs.extend(otherwise.into_iter().map(|store| [None, Some(store)]));
    pairs
}

/// One store for those of the arms, in terms of new results of their `branch`.
fn pass_out(function: &mut Function, branch: Inst, stores: [Option<Pending>; 2]) -> Pending {
    let mut merged = stores.iter().flatten().next().expect("some arm stores").clone();
    if let [Some(_), Some(second)] = &stores {
        merged.stand_for(second);
    }
    let types = function.types(&merged.parts);
    for (block, store) in function[branch].op.blocks().zip(stores) {
        let values: Values = match store {
            Some(store) => iter::once(store.is_due).chain(store.parts).collect(),
            None => {
                let never = function.constant(Type::BOOL, 0);
                iter::once(never).chain(types.iter().map(|&ty| function.undefined(ty))).collect()
            }
        };
        if let Terminator::Yield(yielded) = &mut function[block].terminator {
            yielded.extend(values);
        }
    }
    merged.is_due = function.add_result(branch, Type::BOOL);
    merged.parts = types.into_iter().map(|ty| function.add_result(branch, ty)).collect();
    merged
}
