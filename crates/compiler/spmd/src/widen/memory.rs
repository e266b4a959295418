//! Loads and stores, in the cheapest form that their addresses' shape allows.

use heddle_abi::{MEMORY_SLACK, Target};
use heddle_ir::{Access, Binary, Cast, Hint, Inst, Nest, Op, Type, Value, Values};

use super::lanes::Addresses;
use super::shuffle::{concatenate, pick, transpose};
use super::{Setting, Widener};
use crate::analysis::stride::{Certainty, Shape};
use crate::analysis::table::Lookup;
use crate::cost::{CACHE_LINE, MAX_SHUFFLED_STRIDE, prefers_gather_instruction};
use crate::rewrite::one;
use crate::team::is_exclusive;

/// One load or store of the source.
#[derive(Clone, Copy)]
struct Transfer<'a> {
    /// What one work-item moves.
    ty: Type,
    access: Access,
    /// The vectors to store. A load has none.
    values: &'a [Value],
}

impl Transfer<'_> {
    fn is_load(self) -> bool {
        self.values.is_empty()
    }
}

impl Widener<'_, '_> {
    pub(super) fn widen_load(&mut self, inst: Inst, access: Access) {
        let result = self.b.function[inst].results[0];
        let (function, Setting { shapes, width, .. }) = (&*self.b.function, self.setting);
        if let Some(lookup) = Lookup::of(function, &function[inst], shapes, *width) {
            self.remark("table of bytes: it is looked up in registers");
            let entries = self.look_up(lookup, access);
            return self.define(result, &[entries]);
        }
        let ty = self.b.ty(result);
        let vectors = self.transfer(inst, Transfer { ty, access, values: &[] });
        self.define(result, &vectors);
    }

    pub(super) fn widen_store(&mut self, inst: Inst, access: Access) {
        let value = self.b.function[inst].args[1];
        let (ty, values) = (self.b.ty(value), self.vectors_of(value));
        self.transfer(inst, Transfer { ty, access, values: &values });
    }

    /// Prefetches each cache line of a run of addresses. Scattered ones would cost more than they gain.
    pub(super) fn widen_prefetch(&mut self, pointer: Value) {
        let Some(stride @ 1..=16) = self.setting.shapes.stride(pointer) else { return };
        let first = self.extrapolate_first(pointer, stride);
        for offset in (0..stride * i64::from(self.setting.width)).step_by(CACHE_LINE as usize) {
            let address = self.b.ptr_offset(first, offset);
            self.b.inst(Op::Prefetch, &[address], &[]);
        }
    }

    fn is_packed(&self, transfer: Transfer) -> bool {
        self.setting.is_packed && transfer.ty.is_vector()
    }

    pub(super) fn is_in_small_object(&self, pointer: Value) -> bool {
        self.setting.small_buffers || is_exclusive(self.b.ty(pointer))
    }

    fn transfer(&mut self, inst: Inst, mut transfer: Transfer) -> Values {
        let pointer = self.b.function[inst].args[0];
        transfer.access.align = transfer.access.align.min(transfer.ty.element().bytes());
        if !matches!(transfer.ty.element_bits(), 8 | 16 | 32 | 64) {
            self.remark("this access runs lane by lane, because no vector holds its type");
            return self.for_each_lane(inst);
        }
        let (stride, certainty) = match self.setting.shapes.of(pointer) {
            Shape::Strided(stride, certainty) => (stride, certainty),
            Shape::Computed => {
                self.remark_scattered(
                    transfer,
                    "the distance between work-items is known only at run time",
                );
                return self.scattered(Addresses::Computed(pointer), transfer);
            }
            Shape::Irregular => {
                self.remark_scattered(transfer, "the address does not follow the work-item's id");
                let addresses = self.exact_addresses(pointer);
                return self.scattered(addresses, transfer);
            }
        };
        if certainty == Certainty::Always {
            let zero = self.b.int(Type::I32, 0);
            let first = self.lane(pointer, zero);
            return self.strided(first, stride, transfer);
        }
        let expected = |this: &mut Self| {
            let first = this.extrapolate_first(pointer, stride);
            this.strided(first, stride, transfer)
        };
        if certainty == Certainty::UnlessWrapped && self.is_in_small_object(pointer) {
            return expected(self);
        }
        let otherwise = |this: &mut Self| {
            let addresses = this.exact_addresses(pointer);
            if this.is_packed(transfer) {
                this.scattered(addresses, transfer)
            } else {
                this.gather_or_scatter(addresses, transfer)
            }
        };
        self.remark_scattered(
            transfer,
            "only where a test at run time finds that the addresses have a gap",
        );
        let holds = self.holds(pointer);
        self.if_else(
            holds,
            Hint::Likely,
            |this| this.scoped(expected),
            |this| this.scoped(otherwise),
        )
    }

    fn remark_scattered(&mut self, transfer: Transfer, reason: &str) {
        let kind = if transfer.is_load() { "gather" } else { "scatter" };
        self.remark(format!("{kind}: {reason}"));
    }

    fn strided(&mut self, first: Value, stride: i64, transfer: Transfer) -> Values {
        let (width, element) = (self.setting.width, i64::from(transfer.ty.element().bytes()));
        if self.is_packed(transfer) {
            let is_consecutive = stride == i64::from(transfer.ty.bytes());
            let lanes = self.mask.lanes.map(|lanes| self.stretch(lanes, transfer.ty.lanes()));
            return if is_consecutive {
                self.consecutive(first, lanes, transfer)
            } else {
                self.scattered(Addresses::Strided(first, stride), transfer)
            };
        }
        if stride == 0 {
            return self.at_one_address(first, transfer);
        }
        if stride.abs() == element && !transfer.ty.is_vector() {
            if stride > 0 {
                return self.consecutive(first, self.mask.lanes, transfer);
            }
            let lowest = self.b.ptr_offset(first, stride * i64::from(width - 1));
            let mut reverse = |vector| pick(&mut self.b, vector, (0..width).rev());
            let lanes = self.mask.lanes.map(&mut reverse);
            let values: Values = transfer.values.iter().copied().map(reverse).collect();
            let loaded = self.consecutive(lowest, lanes, Transfer { values: &values, ..transfer });
            return loaded.into_iter().map(|it| pick(&mut self.b, it, (0..width).rev())).collect();
        }
        let (period, components) = (stride / element, i64::from(transfer.ty.lanes()));
        let is_dense = if transfer.is_load() { period >= components } else { period == components };
        let can_shuffle = stride % element == 0
            && is_dense
            && period <= MAX_SHUFFLED_STRIDE.min(width.into())
            && transfer.ty.bytes() < 16;
        let shuffled = |this: &mut Self| this.interleaved(first, period as u32, transfer);
        let apart = |this: &mut Self| this.scattered(Addresses::Strided(first, stride), transfer);
        let reason = format!("neighbouring work-items are {stride} bytes apart");
        match self.mask.lanes {
            None if can_shuffle => shuffled(self),
            // A guard that could not be solved still lets most tiles through whole.
            Some(lanes) if can_shuffle && self.is_full_tile => {
                self.remark_scattered(transfer, &format!("only where some skip it, as {reason}"));
                let all_on = self.b.reduce(Binary::And, lanes);
                self.if_else(all_on, Hint::None, shuffled, |this| this.scoped(apart))
            }
            _ => {
                self.remark_scattered(transfer, &reason);
                apart(self)
            }
        }
    }

    fn at_one_address(&mut self, address: Value, transfer: Transfer) -> Values {
        if transfer.is_load() {
            let value = self.b.load(transfer.ty, address, transfer.access);
            let splat = |index| {
                let component = self.b.extract(value, index);
                self.b.splat(component, self.setting.width)
            };
            return (0..transfer.ty.lanes()).map(splat).collect();
        }
        // The work-items race, so any one of them may win.
        let winner =
            |&vector| self.b.value(Op::Extract, &[vector, self.mask.anchor], transfer.ty.element());
        let parts: Vec<_> = transfer.values.iter().map(winner).collect();
        let value = self.b.build(&parts);
        self.b.store(address, value, transfer.access);
        Values::new()
    }

    fn consecutive(&mut self, first: Value, lanes: Option<Value>, transfer: Transfer) -> Values {
        let (ty, access) =
            (transfer.ty.with_lanes(transfer.ty.lanes() * self.setting.width), transfer.access);
        let whole = |this: &mut Self| match transfer.values {
            &[value] => this.b.results(Op::Store(access), &[first, value], &[]),
            _ => one(this.b.load(ty, first, access)),
        };
        let Some(lanes) = lanes else { return whole(self) };
        if is_exclusive(self.b.ty(first)) && ty.bytes() as usize <= MEMORY_SLACK {
            // The lanes that are off may lie in another variable, of another class.
            let access = Access { class: None, ..access };
            let old = self.b.load(ty, first, access);
            let &[value] = transfer.values else { return one(old) };
            let blended = self.b.select(lanes, value, old);
            return self.b.results(Op::Store(access), &[first, blended], &[]);
        }
        let masked = |this: &mut Self| match transfer.values {
            &[value] => this.b.results(Op::MaskedStore(access), &[first, value, lanes], &[]),
            _ => this.b.results(Op::MaskedLoad(access), &[first, lanes], &[ty]),
        };
        if !transfer.is_load() {
            self.remark("masked store: some work-items may skip it");
        }
        if transfer.is_load() || self.setting.target == Target::Avx512 {
            return masked(self);
        }
        let all_on = self.b.reduce(Binary::And, lanes);
        self.if_else(all_on, Hint::None, whole, masked)
    }

    /// Moves whole registers and shuffles them, where each work-item has `period` elements.
    fn interleaved(&mut self, first: Value, period: u32, transfer: Transfer) -> Values {
        let (element, components) = (transfer.ty.element(), transfer.ty.lanes());
        let register =
            self.setting.width.min((self.setting.target.vector_bytes() / element.bytes()).max(4));
        let mut loaded = vec![Vec::new(); components as usize];
        for start in (0..self.setting.width).step_by(register as usize) {
            let address = |this: &mut Self, index: u32| {
                this.b.ptr_offset(first, i64::from((start * period + index) * element.bytes()))
            };
            if !transfer.is_load() {
                let slice = |&vector| pick(&mut self.b, vector, start..start + register);
                let slices: Vec<_> = transfer.values.iter().map(slice).collect();
                let all = concatenate(&mut self.b, &slices);
                let woven = pick(
                    &mut self.b,
                    all,
                    (0..register * period).map(|at| at % period * register + at / period),
                );
                let address = address(self, 0);
                self.b.store(address, woven, transfer.access);
                continue;
            }
            // The last load is pulled back so that it ends with the last work-item's data.
            let (pulled_back, last) = (period - components, (period - 1) * register);
            let load = |part: u32| {
                let address = address(
                    self,
                    part * register - if part == period - 1 { pulled_back } else { 0 },
                );
                self.b.load(element.with_lanes(register), address, transfer.access)
            };
            let parts: Vec<_> = (0..period).map(load).collect();
            let all = concatenate(&mut self.b, &parts);
            for (component, pieces) in (0..).zip(&mut loaded) {
                let sources = (0..register).map(|lane| lane * period + component);
                let sources = sources.map(|at| if at < last { at } else { at + pulled_back });
                pieces.push(pick(&mut self.b, all, sources));
            }
        }
        loaded
            .iter()
            .filter(|pieces| !pieces.is_empty())
            .map(|pieces| concatenate(&mut self.b, pieces))
            .collect()
    }

    /// A gather or a scatter, in the form that suits the target.
    fn scattered(&mut self, addresses: Addresses, transfer: Transfer) -> Values {
        let is_masked = self.mask.lanes.is_some();
        let is_in_registers = matches!(addresses, Addresses::Offsets(..) | Addresses::Vector(_));
        let (target, ty, is_load) = (self.setting.target, transfer.ty, transfer.is_load());
        if prefers_gather_instruction(target, ty, is_load, is_masked, is_in_registers) {
            if !ty.is_vector() {
                return self.gather_or_scatter(addresses, transfer);
            }
            if self.is_packed(transfer) && is_load && ty.bits() <= 64 {
                let as_words = Transfer { ty: Type::int(ty.bits()), ..transfer };
                let words = self.gather_or_scatter(addresses, as_words)[0];
                let packed = ty.with_lanes(ty.lanes() * self.setting.width);
                return one(self.b.cast(Cast::Bits, words, packed));
            }
        }
        if is_masked
            && transfer.is_load()
            && let Some(addresses) = self.filled_from_anchor(addresses)
        {
            return self.unmasked(|this| this.one_by_one(addresses, transfer));
        }
        self.one_by_one(addresses, transfer)
    }

    fn one_by_one(&mut self, addresses: Addresses, transfer: Transfer) -> Values {
        let access = Access {
            class: transfer.access.class.filter(|_| self.mask.lanes.is_none()),
            ..transfer.access
        };
        if self.is_packed(transfer) {
            return self.move_items(
                addresses,
                transfer.ty,
                access,
                transfer.values.first().copied(),
            );
        }
        if transfer.is_load() {
            let items = self.load_lanes(addresses, transfer.ty, access);
            return self.items_to_vectors(&items, transfer.ty);
        }
        self.at_suitable_pace(addresses, |this, pace| {
            for (lane, item) in (0..).zip(this.vectors_to_items(transfer.values, transfer.ty)) {
                let address = this.lane_address(addresses, lane);
                this.b.store(address, item, access);
                this.keep_pace(pace);
            }
            Values::new()
        })
    }

    pub(super) fn load_lanes(
        &mut self,
        addresses: Addresses,
        ty: Type,
        access: Access,
    ) -> Vec<Value> {
        let lanes = 0..self.setting.width;
        let load = |lane| {
            let address = self.lane_address(addresses, lane);
            self.b.load(ty, address, access)
        };
        lanes.map(load).collect()
    }

    /// The compact form, which suits paths that seldom run.
    fn gather_or_scatter(&mut self, addresses: Addresses, transfer: Transfer) -> Values {
        let (pointers, lanes) = (self.address_vector(addresses), self.active());
        let element = transfer.ty.element();
        let component = |index: u32| {
            let pointers = self.b.ptr_offset(pointers, i64::from(index * element.bytes()));
            match transfer.values.get(index as usize) {
                Some(&value) => {
                    self.b.results(Op::Scatter(transfer.access), &[pointers, value, lanes], &[])
                }
                None => self.b.results(
                    Op::Gather(transfer.access),
                    &[pointers, lanes],
                    &[element.with_lanes(self.setting.width)],
                ),
            }
        };
        (0..transfer.ty.lanes()).flat_map(component).collect()
    }

    /// The side of the squares that items of `ty` are transposed in, if they suit that.
    fn square_side(&self, ty: Type) -> Option<u32> {
        let side = 16 / ty.element().bytes();
        (ty.is_vector() && ty.lanes() <= side && side <= self.setting.width.min(4)).then_some(side)
    }

    fn items_to_vectors(&mut self, items: &[Value], ty: Type) -> Values {
        let Some(side) = self.square_side(ty) else {
            let b = &mut self.b;
            let component = |index| {
                let lanes: Vec<_> = items.iter().map(|&item| b.extract(item, index)).collect();
                b.build(&lanes)
            };
            return (0..ty.lanes()).map(component).collect();
        };
        let b = &mut self.b;
        let row = |row: u32| {
            let of_row = items.iter().skip(row as usize).step_by(side as usize);
            let padded: Vec<_> = of_row.map(|&item| pick(b, item, 0..side)).collect();
            concatenate(b, &padded)
        };
        let rows: Vec<_> = (0..side).map(row).collect();
        transpose(b, &rows)[..ty.lanes.into()].into()
    }

    fn vectors_to_items(&mut self, vectors: &[Value], ty: Type) -> Vec<Value> {
        let lanes = 0..self.setting.width;
        let Some(side) = self.square_side(ty) else {
            let item = |lane| {
                let parts: Vec<_> =
                    vectors.iter().map(|&vector| self.b.extract(vector, lane)).collect();
                self.b.build(&parts)
            };
            return lanes.map(item).collect();
        };
        let mut columns = vectors.to_vec();
        columns.resize(side as usize, self.b.function.undefined(self.b.ty(vectors[0])));
        let rows = transpose(&mut self.b, &columns);
        let item = |lane: u32| {
            let start = lane - lane % side;
            pick(&mut self.b, rows[(lane % side) as usize], start..start + ty.lanes())
        };
        lanes.map(item).collect()
    }
}
