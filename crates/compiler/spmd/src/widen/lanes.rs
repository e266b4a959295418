//! Other forms of a varying value than its vector, derived where they are needed.
//!
//! Deriving at the place of use keeps the work for a rare path inside that path.

use heddle_ir::{Binary, Cast, Flags, InstData, Op, Type, Unary, Value, Values};
use rustc_hash::FxHashMap;

use super::Widener;
use crate::analysis::address::root_and_offsets;
use crate::analysis::stride::Shape;
use crate::team::is_exclusive;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// The scalar of the lane with this number.
    Lane(Value),
    /// A copy of the vector.
    Vector,
    /// The low 32 bits of each lane.
    Narrow,
    /// Whether the value has its usual stride on the lanes of this mask.
    Holds(Option<Value>),
}

/// The forms that are in scope.
#[derive(Default)]
pub(super) struct Derived {
    forms: FxHashMap<(Value, Form), Value>,
    order: Vec<(Value, Form)>,
}

impl Derived {
    pub fn mark(&self) -> usize {
        self.order.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.order.drain(mark..).for_each(|key| _ = self.forms.remove(&key));
    }
}

/// The addresses of all lanes.
#[derive(Clone, Copy)]
pub(super) enum Addresses {
    /// A first lane's address and the bytes from each lane to the next.
    Strided(Value, i64),
    /// The pointer to evaluate for each lane.
    Computed(Value),
    /// A scalar pointer and a vector of signed 32-bit offsets.
    Offsets(Value, Value),
    Vector(Value),
}

impl Widener<'_, '_> {
    pub(super) fn derive(
        &mut self,
        value: Value,
        form: Form,
        make: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if let Some(&known) = self.derived.forms.get(&(value, form)) {
            return known;
        }
        let made = make(self);
        self.derived.forms.insert((value, form), made);
        self.derived.order.push((value, form));
        made
    }

    /// The instruction that gives `value`, if scalar code can repeat it for one lane.
    pub(super) fn recipe(&self, value: Value) -> Option<InstData> {
        let is_regular =
            !self.is_uniform(value) && self.setting.shapes.of(value) != Shape::Irregular;
        self.b.function.producer(value).filter(|inst| is_regular && inst.op.is_pure()).cloned()
    }

    /// The scalar that `value` has in the lane with the `i32` number `lane`.
    pub(super) fn lane(&mut self, value: Value, lane: Value) -> Value {
        if self.is_uniform(value) {
            return self.scalars.get(value);
        }
        self.derive(value, Form::Lane(lane), |this| {
            let ty = this.b.ty(value);
            if let Some(&first) = this.first_ids.get(&value) {
                return this.b.flagged(Op::Binary(Binary::Add), &[first, lane], ty, Flags::NO_WRAP);
            }
            if let Some(inst) = this.recipe(value) {
                let args: Values = inst.args.iter().map(|&arg| this.lane(arg, lane)).collect();
                let is_on = this.mask.lanes.is_none() || lane == this.mask.anchor;
                return this.b.flagged(
                    inst.op,
                    &args,
                    ty,
                    if is_on { inst.flags } else { Flags::NONE },
                );
            }
            let vectors = this.vectors_of(value).into_iter();
            let parts: Vec<_> =
                vectors.map(|it| this.b.value(Op::Extract, &[it, lane], ty.element())).collect();
            this.b.build(&parts)
        })
    }

    /// What the first lane would hold if `value` kept its `stride` from the anchor backwards.
    pub(super) fn extrapolate_first(&mut self, value: Value, stride: i64) -> Value {
        let at_anchor = self.lane(value, self.mask.anchor);
        let ty = self.b.ty(value);
        let steps =
            self.b.resize(Cast::ZExt, self.mask.anchor, if ty.is_int() { ty } else { Type::I64 });
        let back = self.b.binary_with(Binary::Mul, steps, -stride);
        if ty.is_int() {
            self.b.binary(Binary::Add, at_anchor, back)
        } else {
            self.b.ptr_add(at_anchor, back)
        }
    }

    /// The vector of `value`, computed here as far as it follows from the ids.
    fn vector_here(&mut self, value: Value) -> Value {
        match self.recipe(value) {
            Some(inst) => {
                self.derive(value, Form::Vector, |this| this.widen_pure(&inst, Self::vector_here))
            }
            None => self.vector(value),
        }
    }

    /// The low 32 bits of each lane of an `i64`, computed in 32-bit lanes where that is possible.
    fn narrow(&mut self, value: Value) -> Value {
        let ty = Type::I32.with_lanes(self.setting.width);
        if self.is_uniform(value) {
            let scalar = self.b.cast(Cast::Trunc, self.scalars.get(value), Type::I32);
            return self.b.splat(scalar, ty.lanes());
        }
        self.derive(value, Form::Narrow, |this| {
            let inst = this.b.function.producer(value).cloned();
            let is_short_shift =
                |amount| this.b.function.as_bits(amount).is_some_and(|bits| bits < 32);
            match inst.as_ref().map(|inst| (&inst.op, &inst.args[..])) {
                Some((&Op::Binary(op), &[left, right]))
                    if matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::And)
                        || (op == Binary::Shl && is_short_shift(right)) =>
                {
                    let (left, right) = (this.narrow(left), this.narrow(right));
                    this.b.binary(op, left, right)
                }
                Some((&Op::Cast(cast @ (Cast::SExt | Cast::ZExt)), &[short])) => {
                    let short = this.vector_here(short);
                    this.b.resize(cast, short, ty)
                }
                _ => {
                    let wide = this.vector_here(value);
                    this.b.cast(Cast::Trunc, wide, ty)
                }
            }
        })
    }

    /// The addresses in `pointer`, without relying on any stride.
    pub(super) fn exact_addresses(&mut self, pointer: Value) -> Addresses {
        let (root, _) = root_and_offsets(self.b.function, pointer);
        // Such a root lies in its object, so in a small object all offsets from it fit in 32 bits.
        let is_origin = |inst: &InstData| {
            matches!(inst.op, Op::Load(_) | Op::Cast(Cast::Space) | Op::GlobalAddress(_))
        };
        if !self.is_in_small_object(pointer)
            || (self.setting.crosses_objects && !is_exclusive(self.b.ty(pointer)))
            || !self.is_uniform(root)
            || !self.b.function.producer(root).is_some_and(is_origin)
        {
            return Addresses::Vector(self.vector_here(pointer));
        }
        Addresses::Offsets(self.scalars.get(root), self.narrow_offset(pointer))
    }

    /// The low 32 bits of what a chain of `PtrAdd` has added to its root.
    fn narrow_offset(&mut self, pointer: Value) -> Value {
        let Some(step) =
            self.b.function.producer(pointer).filter(|it| it.op == Op::PtrAdd).cloned()
        else {
            return self.b.int(Type::I32.with_lanes(self.setting.width), 0);
        };
        self.derive(pointer, Form::Narrow, |this| {
            let (before, added) = (this.narrow_offset(step.args[0]), this.narrow(step.args[1]));
            this.b.binary(Binary::Add, before, added)
        })
    }

    pub(super) fn address_vector(&mut self, addresses: Addresses) -> Value {
        let wide = Type::I64.with_lanes(self.setting.width);
        let (base, offsets) = match addresses {
            Addresses::Vector(pointers) => return pointers,
            Addresses::Computed(pointer) => {
                let exact = self.exact_addresses(pointer);
                return self.address_vector(exact);
            }
            Addresses::Offsets(base, offsets) => (base, offsets),
            Addresses::Strided(first, stride) => {
                let numbers = self.lane_numbers();
                (first, self.b.binary_with(Binary::Mul, numbers, stride))
            }
        };
        let (bases, offsets) =
            (self.b.splat(base, wide.lanes()), self.b.cast(Cast::SExt, offsets, wide));
        self.b.ptr_add(bases, offsets)
    }

    /// Gives the lanes that are off the address of one that is on, if a vector holds the addresses.
    pub(super) fn filled_from_anchor(&mut self, addresses: Addresses) -> Option<Addresses> {
        let Addresses::Offsets(base, offsets) = addresses else { return None };
        let (lanes, b) = (self.mask.lanes?, &mut self.b);
        let valid = b.value(Op::Extract, &[offsets, self.mask.anchor], Type::I32);
        let valid = b.splat(valid, self.setting.width);
        Some(Addresses::Offsets(base, b.select(lanes, offsets, valid)))
    }

    /// Lanes leave a vector two at a time, as shifts cost less than moves between kinds of register.
    fn offset_in_lane(&mut self, offsets: Value, lane: u32) -> Value {
        let b = &mut self.b;
        // A lane that is off may hold poison, which must not reach its neighbour.
        let offsets = b.unary(Unary::Freeze, offsets);
        let pairs = b.cast(Cast::Bits, offsets, Type::I64.with_lanes(self.setting.width / 2));
        let pair = b.extract(pairs, lane / 2);

        if lane % 2 == 1 {
            return b.binary_with(Binary::AShr, pair, 32);
        }
        let low = b.cast(Cast::Trunc, pair, Type::I32);
        b.cast(Cast::SExt, low, Type::I64)
    }

    /// The address of one lane, or a harmless one if the lane is off.
    pub(super) fn lane_address(&mut self, addresses: Addresses, lane: u32) -> Value {
        let address = match addresses {
            Addresses::Strided(first, stride) => self.b.ptr_offset(first, stride * i64::from(lane)),
            Addresses::Computed(pointer) => {
                let lane = self.b.int(Type::I32, lane.into());
                self.lane(pointer, lane)
            }
            Addresses::Offsets(base, offsets) => {
                let offset = self.offset_in_lane(offsets, lane);
                self.b.ptr_add(base, offset)
            }
            Addresses::Vector(pointers) => self.b.extract(pointers, lane),
        };
        let Some(lanes) = self.mask.lanes else { return address };
        let bits = self.bits_of(lanes);
        let bit = self.b.binary_with(Binary::And, bits, 1 << lane);
        let is_on = self.b.compare_with(heddle_ir::Compare::Ne, bit, 0);
        let space = self.b.ty(address).space().expect("an address is a pointer");
        let dummy = self.setting.dummy.address(&mut self.b, space);
        self.b.select(is_on, address, dummy)
    }
}
