//! How integers and pointers change from one lane to the next.

use heddle_ir::{Binary, Block, Cast, Function, InstData, Op, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::address::commutes_with;
use super::dependence::{Dependence, LANE_PARAM};
use crate::nested::outputs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each lane is this much above the one before, in the wrapping arithmetic of its type.
    Strided(i64, Certainty),
    /// Each lane follows from its id and uniform values by a few scalar operations.
    Computed,
    /// Only a vector can hold the lanes.
    Irregular,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Always,
    /// Unless a 32-bit value wraps between two lanes on its way to 64 bits.
    UnlessWrapped,
    /// For most groups of lanes, as with an index that is clamped or taken modulo a size.
    Usually,
}

pub const UNIFORM: Shape = Shape::Strided(0, Certainty::Always);

/// Keeps the distance across all lanes far from overflow.
const MAX_STRIDE: u64 = 1 << 22;

pub struct Shapes {
    shapes: FxHashMap<Value, Shape>,
    /// The id along the lanes, and the lane's number if the section has one.
    ids: Vec<Value>,
    /// The varying values that do not follow from the ids alone.
    from_data: FxHashSet<Value>,
    /// Those whose stride holds between the multiples of a divisor that is known only at run time.
    periodic: FxHashSet<Value>,
    width: u32,
}

impl Shapes {
    /// The shapes in a section whose `width` lanes lie along `axis`.
    pub fn new(
        function: &Function,
        body: Block,
        dependence: &Dependence,
        (axis, width): (usize, u32),
    ) -> Self {
        let params = &function[body].params;
        let ids = [params[axis]].into_iter().chain(params.get(LANE_PARAM).copied()).collect();
        let (shapes, from_data, periodic) = Default::default();
        let mut shapes = Self { shapes, ids, from_data, periodic, width };
        if width == 1 {
            return shapes;
        }
        shapes
            .shapes
            .extend(shapes.ids.iter().map(|&id| (id, Shape::Strided(1, Certainty::Always))));
        shapes.visit(function, body, &|value| dependence.varies_along(value, axis));
        shapes
    }

    fn visit(&mut self, function: &Function, block: Block, varies: &impl Fn(Value) -> bool) {
        for &inst in &function[block].insts {
            let data = &function[inst];
            let mut is_from_data = data.args.iter().any(|arg| self.from_data.contains(arg));
            for nested in data.op.blocks() {
                for &param in function[nested].params.iter().filter(|&&param| varies(param)) {
                    self.shapes.insert(param, Shape::Irregular);
                    self.from_data.insert(param);
                }
                self.visit(function, nested, varies);
                if let Terminator::Repeat { again, .. } = function[nested].terminator {
                    is_from_data = self.from_data.contains(&again);
                }
            }
            for (index, &value) in data.results.iter().enumerate().filter(|it| varies(*it.1)) {
                let shape = match data.op {
                    // Only the cost model sees these. Once placed, the lanes will be adjacent.
                    Op::SlotAddress(_) => UNIFORM,
                    Op::If { .. } | Op::Loop(_) if !is_from_data => {
                        self.merge(function, data, index).unwrap_or(Shape::Irregular)
                    }
                    _ => self.derive(function, data, value),
                };
                self.shapes.insert(value, shape);
                if matches!(shape, Shape::Strided(..)) && self.has_period(function, data) {
                    self.periodic.insert(value);
                }
                if is_from_data || (!data.op.is_pure() && shape == Shape::Irregular) {
                    self.from_data.insert(value);
                }
            }
        }
    }

    fn has_period(&self, function: &Function, inst: &InstData) -> bool {
        use Binary::*;
        (matches!(inst.op, Op::Binary(SDiv | UDiv | SRem | URem))
            && !function.is_literal(inst.args[1]))
            || inst.args.iter().any(|&arg| self.is_periodic(arg))
    }

    pub fn is_periodic(&self, value: Value) -> bool {
        self.periodic.contains(&value)
    }

    /// The shape of a result of a branch or a loop that neighbouring lanes seldom leave apart.
    fn merge(&self, function: &Function, inst: &InstData, index: usize) -> Option<Shape> {
        let sources = inst.op.blocks().map(|block| outputs(&function[block].terminator)[index]);
        let mut strides =
            sources.filter(|&it| !function.is_undefined(it)).map(|it| self.stride(it));
        let stride = strides.next()?.filter(|&stride| stride != 0)?;
        strides.all(|it| it == Some(stride)).then_some(Shape::Strided(stride, Certainty::Usually))
    }

    pub fn of(&self, value: Value) -> Shape {
        self.shapes.get(&value).copied().unwrap_or(UNIFORM)
    }

    /// Whether one scalar serves all lanes.
    pub fn is_uniform(&self, value: Value) -> bool {
        !self.shapes.contains_key(&value)
    }

    pub fn stride(&self, value: Value) -> Option<i64> {
        match self.of(value) {
            Shape::Strided(stride, _) => Some(stride),
            _ => None,
        }
    }

    /// How surely the lanes of a volatile load or store of a number follow each other in memory.
    pub fn volatile_row(&self, function: &Function, inst: &InstData) -> Option<Certainty> {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        let ty = function.ty(*inst.results.first().or(inst.args.last())?);
        let Shape::Strided(stride, certainty) = self.of(inst.args[0]) else { return None };
        let is_number = !ty.is_vector() && matches!(ty.bits(), 8 | 16 | 32 | 64);
        (access.volatile && access.ordering.is_none() && is_number && stride == ty.bytes().into())
            .then_some(certainty)
    }

    fn derive(&self, function: &Function, inst: &InstData, result: Value) -> Shape {
        let ty = function.ty(result);
        let is_index = !ty.is_float() && !ty.is_vector() && (8..=64).contains(&ty.element_bits());
        let takes_vector = inst.args.iter().any(|&arg| function.ty(arg).is_vector());
        if !is_index || !inst.op.is_pure() || takes_vector {
            return Shape::Irregular;
        }
        if let Some((stride, own)) = self.stride_of(function, inst)
            && stride.unsigned_abs() <= MAX_STRIDE
            && u128::from(stride.unsigned_abs()) * u128::from(self.width) <= 1 << (ty.bits() - 1)
        {
            let inherited = inst.args.iter().filter_map(|&arg| match self.of(arg) {
                // Only sums and multiples keep the two sides of a wrap far apart.
                Shape::Strided(_, Certainty::UnlessWrapped) if ty.bits() < 64 => {
                    Some(Certainty::Usually)
                }
                Shape::Strided(_, certainty) => Some(certainty),
                _ => None,
            });
            return Shape::Strided(stride, inherited.fold(own, Certainty::max));
        }
        let is_cheap = matches!(
            inst.op,
            Op::PtrAdd
                | Op::Cast(_)
                | Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl)
        );
        let is_computed = |&arg: &Value| match self.of(arg) {
            Shape::Strided(_, certainty) => certainty != Certainty::Usually,
            shape => shape == Shape::Computed,
        };
        if (is_cheap || self.takes_field_of_id(function, inst)) && inst.args.iter().all(is_computed)
        {
            Shape::Computed
        } else {
            Shape::Irregular
        }
    }

    /// Whether `inst` is like `id % 4` or `id / 4`. In an aligned tile, LLVM finds each lane's value
    /// to be the first one's plus a constant.
    fn takes_field_of_id(&self, function: &Function, inst: &InstData) -> bool {
        let is_field = matches!(inst.op, Op::Binary(Binary::And | Binary::LShr))
            && function.as_bits(inst.args[1]).is_some();
        is_field && self.is_id_or_field(function, inst.args[0])
    }

    fn is_id_or_field(&self, function: &Function, value: Value) -> bool {
        self.ids.contains(&value)
            || function.producer(value).is_some_and(|inst| match inst.op {
                Op::Cast(_) => self.is_id_or_field(function, inst.args[0]),
                Op::Binary(Binary::Shl) if function.as_bits(inst.args[1]).is_some() => {
                    self.is_id_or_field(function, inst.args[0])
                }
                _ => self.takes_field_of_id(function, inst),
            })
    }

    /// The stride of an instruction's result, and how sure it is if its operands' strides hold.
    /// The widener's `holds` has the matching test for each rule that is not `Always`.
    fn stride_of(&self, function: &Function, inst: &InstData) -> Option<(i64, Certainty)> {
        use Certainty::*;
        let stride = |index: usize| self.stride(inst.args[index]);
        match inst.op {
            Op::PtrAdd => Some((stride(0)? + stride(1)?, Always)),
            Op::Cast(Cast::Trunc | Cast::Space | Cast::PtrToInt | Cast::IntToPtr)
                if function.ty(inst.args[0]).bits() >= function.ty(inst.results[0]).bits() =>
            {
                Some((stride(0)?, Always))
            }
            Op::Unary(heddle_ir::Unary::Freeze) => Some((stride(0)?, Always)),
            Op::Unary(heddle_ir::Unary::Abs) => Some((stride(0).filter(|&it| it > 0)?, Usually)),
            Op::Cast(cast @ (Cast::ZExt | Cast::SExt)) => {
                let certainty = match function.ty(inst.args[0]).bits() {
                    _ if stride(0)? == 0 || self.cannot_wrap(function, inst.args[0], cast) => {
                        Always
                    }
                    32 => UnlessWrapped,
                    _ => Usually,
                };
                Some((stride(0)?, certainty))
            }
            Op::Select => match (stride(1)?, stride(2)?) {
                (a, b) if a == b && self.is_uniform(inst.args[0]) => Some((a, Always)),
                // The arm that follows the id is the interior, and the other is a border's stand-in
                // or its mirror image.
                (a, b) if (a == 0) != (b == 0) || (a.abs() == b.abs() && a != 0) => {
                    Some((if takes_first_arm([a, b]) { a } else { b }, Usually))
                }
                _ => None,
            },
            Op::Binary(op) => self.binary_stride(function, inst, op),
            _ => None,
        }
    }

    fn binary_stride(
        &self,
        function: &Function,
        inst: &InstData,
        op: Binary,
    ) -> Option<(i64, Certainty)> {
        use {Binary::*, Certainty::*};
        let (left, right) = (self.stride(inst.args[0])?, self.stride(inst.args[1])?);
        let (stride, other) = match (left, right) {
            _ if op == Add => return Some((left + right, Always)),
            _ if op == Sub => return Some((left - right, Always)),
            (0, 0) => return Some((0, Usually)),
            (stride, 0) => (stride, inst.args[1]),
            (0, stride) if is_commutative(op) => (stride, inst.args[0]),
            _ => return None,
        };
        let constant = function.as_signed(other);
        let span = stride * i64::from(self.width);
        // A period shorter than the lanes' span would make the guess wrong every time.
        let spans_lanes = |period: Option<i64>| stride > 0 && period.is_none_or(|it| it >= span);
        let power = |bits: u32| 1_i64 << bits.min(62);
        match op {
            Mul => Some((stride.checked_mul(constant?)?, Always)),
            Shl => Some((stride.checked_mul(power(u32::try_from(constant?).ok()?))?, Always)),
            Xor if constant == Some(-1) => Some((-stride, Always)),
            SMin | SMax | UMin | UMax if stride > 0 => Some((stride, Usually)),
            SDiv | UDiv if spans_lanes(constant) => Some((0, Usually)),
            SRem | URem if spans_lanes(constant) => Some((stride, Usually)),
            LShr | AShr if spans_lanes(constant.map(|bits| power(bits as u32))) => {
                Some((0, Usually))
            }
            And if keeps_low_bits(function, other) => {
                spans_lanes(constant.map(|it| power(it.trailing_ones())))
                    .then_some((stride, Usually))
            }
            And | Or | Xor if spans_lanes(constant.map(|it| power(it.trailing_zeros()))) => {
                Some((if op == And { 0 } else { stride }, Usually))
            }
            _ => None,
        }
    }

    /// Whether `value` rises from the first lane to each lane that is on, without a wrap.
    fn cannot_wrap(&self, function: &Function, value: Value, extension: Cast) -> bool {
        self.ids.contains(&value)
            || function.producer(value).is_some_and(|inst| {
                inst.op == Op::Binary(Binary::Add)
                    && commutes_with(Some(extension), inst.flags)
                    && inst.args.iter().any(|arg| self.ids.contains(arg))
                    && inst.args.iter().any(|&arg| self.is_uniform(arg))
            })
    }
}

/// Whether a `Select` between values of these different strides usually takes the first.
pub fn takes_first_arm([first, second]: [i64; 2]) -> bool {
    second == 0 || (first != 0 && first > second)
}

fn is_commutative(op: Binary) -> bool {
    use Binary::*;
    matches!(op, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax)
}

/// Whether `mask` looks like `size - 1`, rather than like a flag or an alignment.
pub fn keeps_low_bits(function: &Function, mask: Value) -> bool {
    if let Some(constant) = function.as_signed(mask) {
        return constant & 1 == 1;
    }
    match function.producer(mask) {
        Some(InstData { op: Op::Cast(_), args, .. }) => keeps_low_bits(function, args[0]),
        Some(InstData { op: Op::Binary(Binary::Add | Binary::Xor), args, .. }) => {
            // LLVM drops the high bits of -1 where nothing needs them.
            function.as_signed(args[1]).is_some_and(|ones| ones & ones.wrapping_add(1) == 0)
        }
        // A mask that arrives ready-made is most often the argument that wraps an index.
        Some(InstData { op: Op::Load(_), .. }) => true,
        _ => false,
    }
}
