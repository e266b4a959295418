//! Cuts a kernel at its barriers into sections, each a `ForItems` over the team.
//!
//! The branches and loops around barriers stay outside the sections, and so does all uniform work
//! that can. A value that a later section needs is recomputed there if it follows from the ids by
//! a few operations. Otherwise it is kept in scratch memory: once if uniform, else for each item.

use heddle_ir::{
    Binary, Block, Builder, Cast, Definition, Function, Inst, InstData, Nest, Op, Terminator, Type,
    Value, Values,
};
use rustc_hash::FxHashMap;

use crate::analysis::dependence::Dependence;
use crate::analysis::effects::Effects;
use crate::frame::stored_type;
use crate::nested::{Arms, LoopParts, has_barrier, inputs};
use crate::rewrite::Renames;
use crate::team::{Area, Scratch, Team};

/// The most operations that are worth repeating to save a store and a load.
const MAX_RECOMPUTED: u32 = 16;

/// Appends the sections of `body` to the builder's block. Barriers must be under uniform control.
pub fn cut_sections(
    b: Builder,
    body: Block,
    team: &Team,
    (dependence, effects): (&Dependence, &Effects),
    scratch: &mut Scratch,
) {
    let places = team.ids.iter().map(|&id| (id, Place::Recomputed(0))).collect();
    let (outside, sections, last_reader, same_as) = Default::default();
    let mut cutter = Cutter {
        b,
        team,
        dependence,
        effects,
        scratch,
        outside,
        places,
        sections,
        last_reader,
        same_as,
        open: None,
    };
    cutter.cut(body);
    cutter.close();
}

/// Where a value is that is not available outside the sections.
#[derive(Clone, Copy)]
enum Place {
    /// Nowhere: each section repeats this many operations.
    Recomputed(u32),
    /// In the section of this index, and perhaps copied to scratch memory.
    Section(usize, Option<Area>),
    Scratch(Area),
}

struct Section {
    body: Block,
    values: Renames,
    touches_memory: bool,
    writes: bool,
}

struct Cutter<'a, 'f> {
    /// Appends to the code outside the sections.
    b: Builder<'f>,
    team: &'a Team,
    dependence: &'a Dependence,
    effects: &'a Effects,
    scratch: &'a mut Scratch,
    /// The values that exist outside the sections. A value without a place is one of them.
    outside: Renames,
    places: FxHashMap<Value, Place>,
    sections: Vec<Section>,
    /// The section that is being filled. It will run after all code that `b` has appended by then.
    open: Option<usize>,
    last_reader: FxHashMap<Value, usize>,
    /// The recomputed value inside a loop that each such result of the loop equals.
    same_as: FxHashMap<Value, Value>,
}

impl<'f> Nest<'f> for Cutter<'_, 'f> {
    fn builder(&mut self) -> &mut Builder<'f> {
        &mut self.b
    }
}

impl Cutter<'_, '_> {
    fn cut(&mut self, block: Block) {
        for inst in self.b.function[block].insts.clone() {
            match self.b.function[inst].op {
                Op::Barrier => self.close(),
                Op::If { .. } if has_barrier(self.b.function, inst) => self.cut_if(inst),
                Op::Loop(_) if has_barrier(self.b.function, inst) => self.cut_loop(inst),
                _ => self.place(inst),
            }
        }
    }

    fn place(&mut self, inst: Inst) {
        let data = self.b.function[inst].clone();
        let inputs = inputs(self.b.function, inst);
        if self.can_hoist(inst, &inputs) {
            inputs.into_iter().for_each(|input| _ = self.fetch_outside(input));
            return self.outside.copy(&mut self.b, inst);
        }
        if let Some(cost) = self.cost_to_recompute(&data) {
            self.places.insert(data.results[0], Place::Recomputed(cost));
            return;
        }
        let index = self.open();
        inputs.into_iter().for_each(|input| _ = self.fetch(input));
        let effect = self.effects.of_inst(self.b.function, inst);
        let section = &mut self.sections[index];
        section.touches_memory |= effect.reads;
        section.writes |= effect.writes;
        section.values.copy(&mut Builder::new(self.b.function, section.body), inst);
        self.places
            .extend(data.results.iter().map(|&result| (result, Place::Section(index, None))));
    }

    /// Whether `inst` can run once for the team, ahead of the open section.
    fn can_hoist(&self, inst: Inst, inputs: &[Value]) -> bool {
        let (data, effect) = (&self.b.function[inst], self.effects.of_inst(self.b.function, inst));
        let open = self.open.map(|index| &self.sections[index]);
        let may_move = match data.op {
            Op::Store(access) if access.is_plain() => !open.is_some_and(|open| open.touches_memory),
            _ if effect.writes => false,
            _ => !effect.reads || open.is_none_or(|open| !open.writes),
        };
        let is_ready = |input: &Value| match self.places.get(input) {
            None => true,
            Some(&Place::Section(index, _)) => {
                Some(index) != self.open && self.dependence.is_uniform(*input)
            }
            Some(_) => false,
        };
        may_move
            && inputs.iter().all(is_ready)
            && data.results.iter().all(|&result| self.dependence.is_uniform(result))
    }

    fn cost_to_recompute(&self, data: &InstData) -> Option<u32> {
        use Binary::{SDiv, SRem, UDiv, URem};
        let is_slow = matches!(data.op, Op::Binary(SDiv | UDiv | SRem | URem))
            && self.b.function.as_bits(data.args[1]).is_none();
        if !data.op.is_pure() || is_slow || self.b.ty(data.results[0]).is_float() {
            return None;
        }
        let cost = data.args.iter().try_fold(1, |cost, arg| match self.places.get(arg) {
            None => Some(cost),
            Some(Place::Recomputed(more)) => Some(cost + more),
            Some(_) => None,
        });
        cost.filter(|&cost| cost <= MAX_RECOMPUTED)
    }

    fn open(&mut self) -> usize {
        *self.open.get_or_insert_with(|| {
            let body = self.b.function.add_block(&[Type::I32; 3]);
            self.b.function[body].terminator = Terminator::Yield(Values::new());
            let mut values = Renames::default();
            values.set_all(&self.team.ids, &self.b.function[body].params);
            self.sections.push(Section { body, values, touches_memory: false, writes: false });
            self.sections.len() - 1
        })
    }

    fn close(&mut self) {
        if let Some(index) = self.open.take() {
            let bounds = [self.team.start, self.team.end].concat();
            self.b.inst(Op::ForItems(self.sections[index].body), &bounds, &[]);
        }
    }

    /// Makes `value` available in the open section.
    fn fetch(&mut self, value: Value) -> Value {
        let index = self.open();
        if !self.sections[index].values.has(value) {
            match self.places.get(&value) {
                Some(Place::Recomputed(_)) => self.recompute(value, index),
                Some(_) if !self.dependence.is_uniform(value) => {
                    let area = self.area_of(value);
                    let b = &mut Builder::new(self.b.function, self.sections[index].body);
                    let item = item_index(b, self.team);
                    let loaded = load(b, area, item, b.ty(value));
                    self.sections[index].values.set(value, loaded);
                    self.last_reader.insert(value, index);
                }
                _ => {
                    let outside = self.fetch_outside(value);
                    self.sections[index].values.set(value, outside);
                }
            }
        }
        self.sections[index].values.get(value)
    }

    fn recompute(&mut self, value: Value, index: usize) {
        if let Some(&original) = self.same_as.get(&value) {
            let fetched = self.fetch(original);
            return self.sections[index].values.set(value, fetched);
        }
        let Definition::Result(inst, _) = self.b.function.definition(value) else {
            unreachable!("every section has the ids")
        };
        self.b.function[inst].args.clone().into_iter().for_each(|arg| _ = self.fetch(arg));
        let section = &mut self.sections[index];
        section.values.copy(&mut Builder::new(self.b.function, section.body), inst);
    }

    /// Collects the values from outside the sections that recomputing `value` reads.
    fn find_ingredients(&self, value: Value, found: &mut Vec<Value>) {
        if let Some(&original) = self.same_as.get(&value) {
            self.find_ingredients(original, found);
        } else if self.places.contains_key(&value) {
            let args = self.b.function.producer(value).into_iter().flat_map(|inst| &inst.args);
            args.for_each(|&arg| self.find_ingredients(arg, found));
        } else if !self.b.function.is_literal(value) {
            found.push(value);
        }
    }

    /// Makes a uniform value available outside the sections. Its own section must be closed.
    fn fetch_outside(&mut self, value: Value) -> Value {
        if !self.places.contains_key(&value) {
            return self.outside.get(value);
        }
        let (area, first) = (self.area_of(value), self.b.int(Type::I64, 0));
        let ty = self.b.ty(value);
        let loaded = load(&mut self.b, area, first, ty);
        self.outside.set(value, loaded);
        loaded
    }

    /// Where `value` is kept. If that is new, its section now stores it there.
    fn area_of(&mut self, value: Value) -> Area {
        match self.places[&value] {
            Place::Scratch(area) | Place::Section(_, Some(area)) => area,
            Place::Section(index, None) => {
                let is_uniform = self.dependence.is_uniform(value);
                let area = self.allocate(value, if is_uniform { 1 } else { self.team.capacity });
                self.store(index, value, area, is_uniform);
                self.places.insert(value, Place::Section(index, Some(area)));
                area
            }
            Place::Recomputed(_) => unreachable!("a recomputed value is not kept"),
        }
    }

    fn allocate(&mut self, like: Value, count: u32) -> Area {
        let bytes = stored_type(self.b.ty(like)).bytes();
        self.scratch.allocate(u64::from(bytes) * u64::from(count), 1)
    }

    /// Has a section, in which `value` is available, end by storing it.
    fn store(&mut self, index: usize, value: Value, area: Area, once: bool) {
        let section = &self.sections[index];
        let b = &mut Builder::new(self.b.function, section.body);
        let item = if once { b.int(Type::I64, 0) } else { item_index(b, self.team) };
        let ty = stored_type(b.ty(value));
        let stored = b.cast(Cast::ZExt, section.values.get(value), ty);
        let address = area.element(b, item, ty.bytes().into());
        b.store(address, stored, area.access(ty.element().bytes().min(8)));
    }

    /// Puts each value in its area, for every work-item, and closes the open section.
    /// A value's own section does that itself if it has at least the index `earliest` gives.
    fn deliver(&mut self, moves: &[(Value, Area)], earliest: impl Fn(&Self, usize) -> usize) {
        let wanted =
            |&(_, &(value, _)): &(usize, &(Value, Area))| !self.b.function.is_undefined(value);
        let moves: Vec<_> = moves.iter().enumerate().filter(wanted).collect();
        let is_made_in = |this: &Self, value| match this.places.get(&value) {
            Some(&Place::Section(index, _)) => Some(index),
            _ => None,
        };
        // All reads come before all writes, since a loop's variables can change places.
        loop {
            let is_late = |&&(nth, &(value, _)): &&(usize, &(Value, Area))| {
                is_made_in(self, value).is_none_or(|index| index < earliest(self, nth))
                    && self.open.is_none_or(|open| !self.sections[open].values.has(value))
            };
            let late: Vec<Value> = moves.iter().filter(is_late).map(|(_, it)| it.0).collect();
            if late.is_empty() {
                break;
            }
            late.into_iter().for_each(|value| _ = self.fetch(value));
        }
        for (nth, &(value, area)) in moves {
            let own = is_made_in(self, value).filter(|&index| index >= earliest(self, nth));
            let index = own.unwrap_or_else(|| self.open());
            self.store(index, value, area, false);
        }
        self.close();
    }

    /// Splits `receivers` into the uniform ones and the others, for which it makes areas.
    fn receive(&mut self, receivers: &[Value]) -> Channels {
        let mut channels = Channels::default();
        for (index, &receiver) in receivers.iter().enumerate() {
            if self.dependence.is_uniform(receiver) {
                channels.uniform.push(index);
            } else {
                channels.varying.push((index, self.allocate(receiver, self.team.capacity)));
            }
        }
        channels
    }

    fn uniform_values(&mut self, channels: &Channels, values: &[Value]) -> Values {
        channels.uniform.iter().map(|&index| self.fetch_outside(values[index])).collect()
    }

    fn arrive(&mut self, channels: &Channels, receivers: &[Value], uniform: &[Value]) {
        for (&index, &value) in channels.uniform.iter().zip(uniform) {
            self.outside.set(receivers[index], value);
        }
        for &(index, area) in &channels.varying {
            self.places.insert(receivers[index], Place::Scratch(area));
        }
    }

    fn cut_if(&mut self, inst: Inst) {
        self.close();
        let arms = Arms::of(self.b.function, inst);
        let condition = self.fetch_outside(arms.condition);
        let channels = self.receive(&arms.results);
        let arm = |this: &mut Self, arm: usize| {
            let first_section = this.sections.len();
            this.cut(arms.blocks[arm]);
            this.deliver(&channels.moves(&arms.yields[arm]), |_, _| first_section);
            this.uniform_values(&channels, &arms.yields[arm])
        };
        let results = self.if_else(condition, arms.hint, |this| arm(this, 0), |this| arm(this, 1));
        self.arrive(&channels, &arms.results, &results);
    }

    fn cut_loop(&mut self, inst: Inst) {
        let parts = LoopParts::of(self.b.function, inst);
        let carried = self.receive(&parts.params);
        // A section before the loop may be outside an outer one, so only the open one will do.
        let earliest = self.open.unwrap_or(self.sections.len());
        self.deliver(&carried.moves(&parts.first), |_, _| earliest);
        let first = self.uniform_values(&carried, &parts.first);

        let mut leaving = self.receive(&parts.results);
        // What leaves is often what would have been carried on, and then is in place already.
        let mut in_place = Channels::default();
        leaving.varying.retain(|&(index, _)| {
            let same =
                carried.varying.iter().find(|&&(at, _)| parts.next[at] == parts.exits[index]);
            in_place.varying.extend(same.map(|&(_, area)| (index, area)));
            same.is_none()
        });
        // What can be recomputed inside can be recomputed after, if its uniform inputs leave too.
        let mut ingredients = Vec::new();
        let results = self.repeat(&first, |this, params| {
            let first_section = this.sections.len();
            this.arrive(&carried, &parts.params, &params);
            this.cut(parts.body);
            leaving.varying.retain(|&(index, _)| {
                let (exit, result) = (parts.exits[index], parts.results[index]);
                let Some(&place @ Place::Recomputed(_)) = this.places.get(&exit) else {
                    return true;
                };
                this.find_ingredients(exit, &mut ingredients);
                this.places.insert(result, place);
                this.same_as.insert(result, exit);
                false
            });
            let moves = [carried.moves(&parts.next), leaving.moves(&parts.exits)].concat();
            this.deliver(&moves, |this, nth| {
                let overwritten = carried.varying.get(nth).map(|&(index, _)| parts.params[index]);
                overwritten.and_then(|it| this.last_reader.get(&it)).map_or(first_section, |&it| it)
            });
            let next = this.uniform_values(&carried, &parts.next);
            let exits = this.uniform_values(&leaving, &parts.exits);
            let exits = [exits, this.outside.get_all(&ingredients)].concat();
            (this.fetch_outside(parts.again), next, exits.into())
        });
        self.outside.set_all(&ingredients, &results[leaving.uniform.len()..]);
        self.arrive(&leaving, &parts.results, &results);
        self.arrive(&in_place, &parts.results, &[]);
    }
}

/// How each of a list of values crosses into or out of a nested block, by its index in the list.
#[derive(Default)]
struct Channels {
    uniform: Vec<usize>,
    varying: Vec<(usize, Area)>,
}

impl Channels {
    fn moves(&self, values: &[Value]) -> Vec<(Value, Area)> {
        self.varying.iter().map(|&(index, area)| (values[index], area)).collect()
    }
}

/// The rank in the team of the work-item that the builder's section runs.
fn item_index(b: &mut Builder, team: &Team) -> Value {
    let ids = section_ids(b.function, b.block);
    team.index(b, ids)
}

pub fn section_ids(function: &Function, body: Block) -> [Value; 3] {
    [0, 1, 2].map(|axis| function[body].params[axis])
}

fn load(b: &mut Builder, area: Area, index: Value, ty: Type) -> Value {
    let stored = stored_type(ty);
    let address = area.element(b, index, stored.bytes().into());
    let value = b.load(stored, address, area.access(stored.element().bytes().min(8)));
    b.cast(Cast::Trunc, value, ty)
}
