//! The kernel's own short vectors, kept whole and laid side by side: `xyzwxyzw`.
//!
//! Arithmetic on whole vectors then needs no transposition on its way from and to memory.

use heddle_ir::{Access, Function, InstData, Nest, Op, Type, Value, Values};

use super::Widener;
use super::lanes::Addresses;
use super::shuffle::{concatenate, pick};

/// Whether every operation on a vector in `function` has a packed form, and there is one at all.
pub fn can_pack(function: &Function) -> bool {
    let insts = function.all_insts().into_iter().map(|inst| &function[inst]);
    let vectors = |inst: &InstData| {
        let types = inst.args.iter().chain(&inst.results).map(|&value| function.ty(value));
        types.filter(|ty| ty.is_vector()).collect::<Vec<_>>()
    };
    let mut with_vectors = insts.filter(|inst| !vectors(inst).is_empty()).peekable();
    with_vectors.peek().is_some()
        && with_vectors.all(|inst| {
            let has_form = match inst.op {
                Op::Extract | Op::Insert => inst
                    .args
                    .last()
                    .and_then(|&index| function.as_bits(index))
                    .is_some_and(|index| index < function.ty(inst.args[0]).lanes.into()),
                Op::Load(access) | Op::Store(access) => {
                    access.is_plain() && vectors(inst)[0].element_bits() % 8 == 0
                }
                Op::If { .. } | Op::Loop(_) => true,
                Op::Reduce(_) => false,
                ref op => op.is_pure(),
            };
            has_form && vectors(inst).iter().all(|ty| ty.lanes.is_power_of_two() && ty.lanes <= 16)
        })
}

impl Widener<'_, '_> {
    /// Each of a vector's lanes, `times` in a row.
    pub(super) fn stretch(&mut self, vector: Value, times: u32) -> Value {
        let lanes = self.b.ty(vector).lanes() * times;
        pick(&mut self.b, vector, (0..lanes).map(|lane| lane / times))
    }

    /// A work-item's vector, once for each lane.
    pub(super) fn repeat_for_lanes(&mut self, item: Value) -> Value {
        let (ty, width) = (self.b.ty(item), self.setting.width);
        match self.b.function.as_bits(item) {
            _ if !ty.is_vector() => self.b.splat(item, width),
            Some(bits) => self.b.function.constant(ty.with_lanes(ty.lanes() * width), bits),
            None if self.b.function.is_undefined(item) => {
                self.b.function.undefined(ty.with_lanes(ty.lanes() * width))
            }
            None => pick(&mut self.b, item, (0..ty.lanes() * width).map(|lane| lane % ty.lanes())),
        }
    }

    /// The packed form of an operation that moves components about. `args` are packed too.
    pub(super) fn rearrange(&mut self, data: &InstData, args: &[Value]) -> Option<Value> {
        let width = self.setting.width;
        let (from, to) =
            (self.b.ty(*data.args.first()?).lanes(), self.b.ty(data.results[0]).lanes());
        let index = data
            .args
            .last()
            .and_then(|&index| self.b.function.as_bits(index))
            .map(|index| index as u32);
        let lanes = (0..width * to).map(|lane| (lane / to, lane % to));
        Some(match data.op {
            Op::Splat => self.stretch(args[0], to),
            Op::Build => {
                let all = concatenate(&mut self.b, args);
                pick(&mut self.b, all, lanes.map(|(item, component)| component * width + item))
            }
            Op::Extract => {
                let index = index?;
                pick(&mut self.b, args[0], lanes.map(|(item, _)| item * from + index))
            }
            Op::Insert => {
                let new = self.stretch(args[1], to);
                let source = |(item, component)| {
                    item * to + component + if Some(component) == index { width * to } else { 0 }
                };
                self.b.shuffle(args[0], new, lanes.map(source))
            }
            Op::Shuffle(ref picks) => {
                let source = |(item, component): (u32, u32)| {
                    let pick = u32::from(picks[component as usize]);
                    pick / from * width * from + item * from + pick % from
                };
                self.b.shuffle(args[0], args[1], lanes.map(source))
            }
            Op::Select if from < to && !self.is_uniform(data.args[0]) => {
                let conditions = self.stretch(args[0], to);
                self.b.select(conditions, args[1], args[2])
            }
            _ => return None,
        })
    }

    /// Loads a `ty` for each lane, or stores `value`, with one access a lane.
    pub(super) fn move_items(
        &mut self,
        addresses: Addresses,
        ty: Type,
        access: Access,
        value: Option<Value>,
    ) -> Values {
        let mut loaded = Vec::new();
        for lane in 0..self.setting.width {
            let address = self.lane_address(addresses, lane);
            let b = self.builder();
            match value {
                Some(value) => {
                    let item = pick(b, value, lane * ty.lanes()..(lane + 1) * ty.lanes());
                    b.store(address, item, access);
                }
                None => loaded.push(b.load(ty, address, access)),
            }
        }
        (!loaded.is_empty()).then(|| concatenate(&mut self.b, &loaded)).into_iter().collect()
    }
}
