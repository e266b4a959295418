//! Emits a section's body for many work-items at once, one a lane.
//!
//! A uniform value stays one scalar and any other becomes a vector. Addresses are not read from
//! those vectors where their shape lets scalar code find them, so unused vectors die afterwards.
//!
//! Invariant: wherever an instruction with an effect runs, at least one lane is on. Uniform loads,
//! stores and calls therefore need no mask.

mod collective;
mod control;
mod crowding;
mod escape;
mod guess;
mod lanes;
mod memory;
mod packed;
mod per_lane;
mod shuffle;
mod table;

use heddle_abi::Target;
use heddle_ir::{
    Binary, Block, Builder, Cast, Compare, Flags, Inst, InstData, Nest, Op, Type, Unary, Value,
    Values,
};
use rustc_hash::FxHashMap;

use crate::Remark;
use crate::analysis::dependence::LANE_PARAM;
use crate::analysis::effects::Effects;
use crate::analysis::stride::Shapes;
use crate::collective::to_bits;
use crate::rewrite::Renames;
use crate::scalar::emit_scalar;
use crate::team::Area;
use lanes::Derived;
pub use packed::can_pack;

/// What is the same for every tile of a section's version.
pub struct Setting<'a> {
    pub axis: usize,
    pub width: u32,
    /// Whether the kernel's own vectors are whole, rather than split into components.
    pub is_packed: bool,
    /// Whether a tile whose addresses have gaps is better run one work-item at a time.
    pub may_escape: bool,
    pub shapes: &'a Shapes,
    pub effects: &'a Effects,
    pub target: Target,
    pub small_buffers: bool,
    pub crosses_objects: bool,
    /// Memory that lanes which are off may read and write.
    pub dummy: Area,
}

/// Appends `body` for the work-items from `first` along the axis: all lanes, or the first `count`.
pub fn widen(
    b: &mut Builder,
    body: Block,
    setting: &Setting,
    first: [Value; 3],
    count: Option<Value>,
) -> Vec<Remark> {
    let params = b.function[body].params.clone();
    let zero = b.int(Type::I32, 0);
    let mut widener = Widener {
        b: Builder::new(b.function, b.block),
        setting,
        scalars: Renames::default(),
        vectors: FxHashMap::default(),
        components: FxHashMap::default(),
        first_ids: FxHashMap::default(),
        derived: Derived::default(),
        mask: Mask { lanes: None, anchor: zero },
        is_full_tile: count.is_none(),
        remarks: Vec::new(),
    };
    let numbers = widener.lane_numbers();
    for (index, (&param, first)) in params.iter().zip(first.into_iter().chain([zero])).enumerate() {
        if setting.width > 1 && (index == setting.axis || index == LANE_PARAM) {
            let firsts = widener.b.splat(first, setting.width);
            let ids = widener.b.flagged(
                Op::Binary(Binary::Add),
                &[firsts, numbers],
                widener.b.ty(firsts),
                Flags::NO_WRAP,
            );
            widener.vectors.insert(param, ids);
            widener.first_ids.insert(param, first);
        } else {
            widener.scalars.set(param, first);
        }
    }
    widener.mask.lanes = count.map(|count| {
        let counts = widener.b.splat(count, setting.width);
        widener.b.compare(Compare::SLt, numbers, counts)
    });
    if setting.may_escape && count.is_none() {
        widener.widen_or_escape(body);
    } else {
        widener.widen_insts(body);
    }
    widener.remarks
}

#[derive(Clone, Copy)]
struct Mask {
    /// The lanes that are on, unless all are.
    lanes: Option<Value>,
    /// The number of the first lane that is on.
    anchor: Value,
}

struct Widener<'a, 'f> {
    b: Builder<'f>,
    setting: &'a Setting<'a>,
    /// The uniform values.
    scalars: Renames,
    vectors: FxHashMap<Value, Value>,
    /// For a varying value that is itself a short vector, one vector of lanes for each component.
    components: FxHashMap<Value, Values>,
    /// The first lane of each id that runs along the lanes.
    first_ids: FxHashMap<Value, Value>,
    derived: Derived,
    mask: Mask,
    /// Whether every lane holds a work-item.
    is_full_tile: bool,
    remarks: Vec<Remark>,
}

impl<'f> Nest<'f> for Widener<'_, 'f> {
    fn builder(&mut self) -> &mut Builder<'f> {
        &mut self.b
    }
}

impl Widener<'_, '_> {
    fn widen_insts(&mut self, block: Block) {
        for inst in self.b.function[block].insts.clone() {
            self.widen_inst(inst);
        }
    }

    fn widen_inst(&mut self, inst: Inst) {
        let data = self.b.function[inst].clone();
        self.b.location = data.location;
        let is_uniform = data.args.iter().chain(&data.results).all(|&value| self.is_uniform(value));
        let is_shared = matches!(data.op, Op::Store(access) if access.is_plain())
            || !self.setting.effects.of_op(&data.op).writes;
        match data.op {
            Op::If { .. } => self.widen_if(inst),
            Op::Loop(_) if self.is_retry_loop(inst) => self.widen_effect(inst),
            Op::Loop(_) => self.widen_loop(inst),
            Op::Collective(collective) => self.widen_collective(collective, &data),
            _ if self.setting.width == 1 || (is_uniform && is_shared) => {
                let results = emit_scalar(&mut self.b, &data, &self.scalars.get_all(&data.args));
                self.scalars.set_all(&data.results, &results);
            }
            Op::Load(access) if access.is_plain() => self.widen_load(inst, access),
            Op::Store(access) if access.is_plain() => self.widen_store(inst, access),
            Op::Build if !self.setting.is_packed => {
                let components = data.args.iter().map(|&arg| self.vector(arg)).collect();
                self.components.insert(data.results[0], components);
            }
            Op::Extract if !self.setting.is_packed => {
                let index = self.b.function.as_bits(data.args[1]).expect("vectors have been split");
                self.vectors
                    .insert(data.results[0], self.components[&data.args[0]][index as usize]);
            }
            Op::Prefetch => self.widen_prefetch(data.args[0]),
            ref op if op.is_pure() => {
                let vector = self.widen_pure(&data, Self::vector);
                self.vectors.insert(data.results[0], vector);
            }
            _ => self.widen_effect(inst),
        }
    }

    /// The vector form of a pure instruction, whose operands' vectors come from `operand`.
    fn widen_pure(&mut self, data: &InstData, operand: fn(&mut Self, Value) -> Value) -> Value {
        let mut args: Values = data.args.iter().map(|&arg| operand(self, arg)).collect();
        if self.setting.is_packed
            && let Some(rearranged) = self.rearrange(data, &args)
        {
            return rearranged;
        }
        if data.op == Op::Select
            && self.is_uniform(data.args[0])
            && !self.b.ty(data.args[0]).is_vector()
        {
            args[0] = self.scalars.get(data.args[0]);
        }
        // Lanes that are off, and so any that a guess extrapolates to, have promised nothing.
        let flags =
            if self.mask.lanes.is_none() { data.flags } else { data.flags & Flags::FAST_MATH };
        self.b.flagged(data.op.clone(), &args, self.wide(data.results[0]), flags)
    }

    fn is_uniform(&self, value: Value) -> bool {
        self.setting.shapes.is_uniform(value)
    }

    /// The type that holds all lanes of `value`, or of one of its components if they are split.
    fn wide(&self, value: Value) -> Type {
        let components = if self.setting.is_packed { self.b.ty(value).lanes() } else { 1 };
        self.b.ty(value).with_lanes(self.setting.width * components)
    }

    fn vector(&mut self, value: Value) -> Value {
        match self.vectors.get(&value) {
            Some(&vector) => vector,
            None => self.repeat_for_lanes(self.scalars.get(value)),
        }
    }

    /// One vector of lanes for each component of `value`.
    fn vectors_of(&mut self, value: Value) -> Values {
        if let Some(components) = self.components.get(&value) {
            return components.clone();
        }
        if !self.b.ty(value).is_vector() || self.setting.is_packed {
            return [self.vector(value)][..].into();
        }
        (0..self.b.ty(value).lanes())
            .map(|index| {
                let component = self.b.extract(self.scalars.get(value), index);
                self.b.splat(component, self.setting.width)
            })
            .collect()
    }

    fn define(&mut self, value: Value, vectors: &[Value]) {
        match vectors {
            &[vector] => _ = self.vectors.insert(value, vector),
            _ => _ = self.components.insert(value, vectors.into()),
        }
    }

    fn lane_numbers(&mut self) -> Value {
        let numbers: Vec<_> =
            (0..self.setting.width).map(|lane| self.b.int(Type::I32, lane.into())).collect();
        self.b.build(&numbers)
    }

    /// The lanes that are on.
    fn active(&mut self) -> Value {
        self.mask.lanes.unwrap_or_else(|| self.b.int(Type::BOOL.with_lanes(self.setting.width), 1))
    }

    /// The lanes that are on and for which `condition` holds.
    fn active_and(&mut self, condition: Value) -> Value {
        self.mask.lanes.map_or(condition, |lanes| self.b.and_then(lanes, condition))
    }

    /// One bit a lane, in an integer of at least 32 bits.
    fn bits_of(&mut self, lanes: Value) -> Value {
        to_bits(&mut self.b, lanes, Type::int(self.setting.width.max(32)))
    }

    fn first_set(&mut self, bits: Value) -> Value {
        let zeros = self.b.unary(Unary::TrailingZeros, bits);
        self.b.cast(Cast::Trunc, zeros, Type::I32)
    }

    /// Emits a nested block's code. What is derived in it is forgotten after it.
    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, mask) = (self.derived.mark(), self.mask);
        let result = emit(self);
        self.derived.forget_since(mark);
        self.mask = mask;
        result
    }

    /// Emits code for just `lanes`, of which one must be on if the code has any effect.
    fn under<T>(&mut self, lanes: Value, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            let bits = this.bits_of(lanes);
            this.mask = Mask { lanes: Some(lanes), anchor: this.first_set(bits) };
            emit(this)
        })
    }

    /// Emits code for where all lanes are known to be on.
    fn unmasked<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.mask = Mask { lanes: None, anchor: this.b.int(Type::I32, 0) };
            emit(this)
        })
    }

    fn remark(&mut self, text: impl Into<String>) {
        self.remarks.push(Remark { location: self.b.location, text: text.into() });
    }
}
