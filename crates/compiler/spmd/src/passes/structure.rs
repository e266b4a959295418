//! Turns a reducible graph into one block of nested `If` and `Loop`, without copying any code.
//!
//! Each block is emitted inside the code of its dominator. A jump to a block that is not emitted
//! on the spot becomes data: a flag that says that the edge was taken, and the edge's arguments.
//! These flow out through the results of the enclosing instructions until the target's turn comes.

use std::collections::{BTreeMap, BTreeSet};

use heddle_ir::{
    Block, Builder, Cfg, Edge, Function, Hint, Loops, Nest, Op, Terminator, Type, Value, Values,
};
use rustc_hash::FxHashMap;

use crate::rewrite::Renames;

/// Gives false, and changes nothing, if the graph is irreducible.
pub fn structure(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let Some(loops) = Loops::new(&cfg) else { return false };
    let placement = Placement::new(function, &cfg, &loops);
    let entry = function.entry();
    let params = function[entry].params.clone();
    let block = function.add_block(&[]);
    let b = Builder::new(function, block);
    let mut structurer = Structurer { b, loops, placement, renames: Renames::default() };
    structurer.enter(entry, &params);
    function.set_params(block, params);
    function[block].terminator = Terminator::Return(Values::new());
    function.layout = vec![block];
    true
}

/// Where a block's code goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// In the arm of its only predecessor's branch.
    OnEdge,
    AfterBlock(Block),
    AfterLoop(Block),
}

struct Placement {
    places: FxHashMap<Block, Place>,
    /// The blocks of each place, in reverse post-order.
    blocks: FxHashMap<Place, Vec<Block>>,
    /// For a value used outside the loop that makes it, the outermost loop that it leaves.
    escapes: FxHashMap<Value, Block>,
}

impl Placement {
    fn new(function: &Function, cfg: &Cfg, loops: &Loops) -> Self {
        let left_for = |from, to| loops.around(from).filter(|&it| !loops.contains(it, to)).last();
        let (places, blocks, escapes) = Default::default();
        let mut placement = Self { places, blocks, escapes };
        let mut homes = FxHashMap::default();
        for &block in cfg.reverse_post_order() {
            let data = &function[block];
            let insts = data.insts.iter().map(|&inst| &function[inst]);
            let defined = insts.clone().flat_map(|inst| &inst.results).chain(&data.params);
            homes.extend(defined.map(|&value| (value, block)));
            for value in insts.flat_map(|inst| inst.args.clone()).chain(data.terminator.operands())
            {
                if let Some(left) = homes.get(&value).and_then(|&home| left_for(home, block)) {
                    let outermost = placement.escapes.entry(value).or_insert(left);
                    *outermost = std::cmp::min_by_key(*outermost, left, |&it| cfg.rank(it));
                }
            }

            let Some(dominator) = cfg.immediate_dominator(block) else { continue };
            let is_forward = |&&from: &&Block| cfg.rank(from) < cfg.rank(block);
            let entries = cfg.predecessors(block).iter().filter(is_forward).count();
            let place = match left_for(dominator, block) {
                Some(header) => Place::AfterLoop(header),
                None if entries == 1 => Place::OnEdge,
                None => Place::AfterBlock(dominator),
            };
            placement.places.insert(block, place);
            placement.blocks.entry(place).or_default().push(block);
        }
        placement
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    /// Whether control is on its way to this block. False where absent.
    Taken(Block),
    /// The argument for this block parameter. Undefined where absent.
    Argument(Value),
    /// This value, on its way out of a loop. Undefined where absent.
    Escaping(Value),
}

/// What flows out of a piece of code. At most one `Taken` is true; a return sets none.
#[derive(Default)]
struct Outflow {
    values: BTreeMap<Key, Value>,
    may_return: bool,
}

impl Outflow {
    fn targets(&self) -> impl Iterator<Item = Key> {
        self.values.keys().copied().take_while(|key| matches!(key, Key::Taken(_)))
    }
}

struct Structurer<'f> {
    b: Builder<'f>,
    loops: Loops,
    placement: Placement,
    renames: Renames,
}

impl<'f> Nest<'f> for Structurer<'f> {
    fn builder(&mut self) -> &mut Builder<'f> {
        &mut self.b
    }
}

impl Structurer<'_> {
    /// Emits `block` and everything that is placed in or after it.
    fn enter(&mut self, block: Block, args: &[Value]) -> Outflow {
        if self.loops.is_header(block) {
            let outflow = self.emit_loop(block, args);
            self.emit_placed(Place::AfterLoop(block), outflow)
        } else {
            self.emit_block(block, args)
        }
    }

    fn emit_block(&mut self, block: Block, args: &[Value]) -> Outflow {
        let data = self.b.function[block].clone();
        self.renames.set_all(&data.params, args);
        self.renames.copy_insts(&mut self.b, block);
        let results = data.insts.iter().flat_map(|&inst| &self.b.function[inst].results);
        let escaping: Vec<_> = (results.chain(&data.params))
            .filter(|value| self.placement.escapes.contains_key(value))
            .map(|&value| (Key::Escaping(value), self.renames.get(value)))
            .collect();
        let mut outflow = match &data.terminator {
            Terminator::Jump(edge) => self.follow(block, edge),
            &Terminator::Branch { condition, ref then, ref otherwise, hint } => self.branch(
                self.renames.get(condition),
                hint,
                |this| this.follow(block, then),
                |this| this.follow(block, otherwise),
            ),
            _ => Outflow { may_return: true, ..Outflow::default() },
        };
        outflow.values.extend(escaping);
        self.emit_placed(Place::AfterBlock(block), outflow)
    }

    fn follow(&mut self, from: Block, edge: &Edge) -> Outflow {
        let args = self.renames.get_all(&edge.args);
        if self.placement.places[&edge.to] == Place::OnEdge && !self.loops.contains(edge.to, from) {
            return self.enter(edge.to, &args);
        }
        let params = self.b.function[edge.to].params.iter().map(|&param| Key::Argument(param));
        let mut values: BTreeMap<_, _> = params.zip(args).collect();
        values.insert(Key::Taken(edge.to), self.b.bool(true));
        Outflow { values, may_return: false }
    }

    /// Emits each block of `place`, under its flag unless control can be going nowhere else.
    fn emit_placed(&mut self, place: Place, mut outflow: Outflow) -> Outflow {
        for block in self.placement.blocks.remove(&place).unwrap_or_default() {
            let (taken, args) = self.take_edge(&mut outflow, block);
            let next = if outflow.may_return || outflow.targets().next().is_some() {
                let passing = Outflow { values: outflow.values.clone(), may_return: false };
                self.branch_past(taken, passing, |this| this.enter(block, &args))
            } else {
                self.enter(block, &args)
            };
            outflow.values.extend(next.values);
            outflow.may_return |= next.may_return;
        }
        outflow
    }

    /// Removes the flag and the arguments of the edges to `block`.
    fn take_edge(&mut self, outflow: &mut Outflow, block: Block) -> (Value, Values) {
        let params = self.b.function[block].params.clone();
        let mut take = |key| outflow.values.remove(&key).unwrap_or_else(|| self.absent(key));
        let args = params.iter().map(|&param| take(Key::Argument(param))).collect();
        (take(Key::Taken(block)), args)
    }

    fn absent(&mut self, key: Key) -> Value {
        match key {
            Key::Taken(_) => self.b.bool(false),
            Key::Argument(value) | Key::Escaping(value) => {
                self.b.function.undefined(self.b.ty(value))
            }
        }
    }

    /// Runs `then` if `condition` holds. Otherwise, what it would have set comes from `passing`.
    fn branch_past(
        &mut self,
        condition: Value,
        mut passing: Outflow,
        then: impl FnOnce(&mut Self) -> Outflow,
    ) -> Outflow {
        let then = self.arm(then);
        passing.values.retain(|key, _| then.1.values.contains_key(key));
        let otherwise = self.arm(|_| passing);
        self.join(condition, Hint::None, then, otherwise)
    }

    fn branch(
        &mut self,
        condition: Value,
        hint: Hint,
        then: impl FnOnce(&mut Self) -> Outflow,
        otherwise: impl FnOnce(&mut Self) -> Outflow,
    ) -> Outflow {
        let (then, otherwise) = (self.arm(then), self.arm(otherwise));
        self.join(condition, hint, then, otherwise)
    }

    fn arm(&mut self, fill: impl FnOnce(&mut Self) -> Outflow) -> (Block, Outflow) {
        let mut outflow = Outflow::default();
        let block = self.nest(&[], |this, _| {
            outflow = fill(this);
            Terminator::Unreachable
        });
        (block, outflow)
    }

    fn join(
        &mut self,
        condition: Value,
        hint: Hint,
        then: (Block, Outflow),
        otherwise: (Block, Outflow),
    ) -> Outflow {
        let keys: BTreeSet<Key> =
            then.1.values.keys().chain(otherwise.1.values.keys()).copied().collect();
        let mut types = Vec::new();
        for (block, outflow) in [&then, &otherwise] {
            let value_of =
                |key| outflow.values.get(key).copied().unwrap_or_else(|| self.absent(*key));
            let values: Values = keys.iter().map(value_of).collect();
            types = self.b.function.types(&values);
            self.b.function[*block].terminator = Terminator::Yield(values);
        }
        self.locate_at(condition);
        let op = Op::If { then: then.0, otherwise: otherwise.0, hint };
        let results = self.b.results(op, &[condition], &types);
        let may_return = then.1.may_return || otherwise.1.may_return;
        Outflow { values: keys.into_iter().zip(results).collect(), may_return }
    }

    fn emit_loop(&mut self, header: Block, args: &[Value]) -> Outflow {
        let mut exits = Outflow::default();
        let results = self.repeat(args, |this, params| {
            exits = this.emit_block(header, &params);
            let (again, next) = this.take_edge(&mut exits, header);
            this.locate_at(again);
            (again, next, exits.values.values().copied().collect())
        });
        let mut outflow = Outflow { values: BTreeMap::new(), may_return: exits.may_return };
        let is_only_exit = !exits.may_return && exits.targets().count() == 1;
        for (key, mut result) in exits.values.into_keys().zip(results) {
            match key {
                Key::Taken(_) if is_only_exit => result = self.b.int(Type::BOOL, 1),
                Key::Escaping(value) => {
                    self.renames.set(value, result);
                    if self.placement.escapes[&value] == header {
                        continue;
                    }
                }
                _ => {}
            }
            outflow.values.insert(key, result);
        }
        outflow
    }

    fn locate_at(&mut self, condition: Value) {
        if let Some(inst) = self.b.function.producer(condition) {
            self.b.location = inst.location;
        }
    }
}
