//! Appends instructions to a block.

use crate::fold::fold;
use crate::{
    Access, Binary, Block, Cast, Compare, Flags, Function, Hint, Inst, Location, Op, Terminator,
    Type, Unary, Value, Values,
};

pub struct Builder<'f> {
    pub function: &'f mut Function,
    /// Where new instructions go.
    pub block: Block,
    /// The source line of new instructions.
    pub location: Location,
}

impl<'f> Builder<'f> {
    pub fn new(function: &'f mut Function, block: Block) -> Self {
        Self { function, block, location: Location::default() }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// Appends an instruction exactly as given.
    pub fn inst(&mut self, op: Op, args: &[Value], results: &[Type]) -> Inst {
        let inst = self.function.add_inst(op, args, results);
        self.function[inst].location = self.location;
        self.function[self.block].insts.push(inst);
        inst
    }

    pub fn results(&mut self, op: Op, args: &[Value], results: &[Type]) -> Values {
        let inst = self.inst(op, args, results);
        self.function[inst].results.clone()
    }

    /// Gives the result of an operation, and appends it unless it folds.
    pub fn flagged(&mut self, op: Op, args: &[Value], ty: Type, flags: Flags) -> Value {
        fold(self.function, &op, args, ty).unwrap_or_else(|| {
            let inst = self.inst(op, args, &[ty]);
            self.function[inst].flags = flags;
            self.function[inst].results[0]
        })
    }

    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.flagged(op, args, ty, Flags::NONE)
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.function.constant(ty, i128::from(value) as u128)
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.int(Type::BOOL, value.into())
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.value(Op::Unary(op), &[a], self.ty(a))
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), &[a, b], self.ty(a))
    }

    /// `a op constant`.
    pub fn binary_with(&mut self, op: Binary, a: Value, constant: i64) -> Value {
        let b = self.int(self.ty(a), constant);
        self.binary(op, a, b)
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.binary_with(Binary::Xor, a, -1)
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.value(Op::Compare(op), &[a, b], Type::BOOL.with_lanes(self.ty(a).lanes()))
    }

    /// `a op constant`.
    pub fn compare_with(&mut self, op: Compare, a: Value, constant: i64) -> Value {
        let b = self.int(self.ty(a), constant);
        self.compare(op, a, b)
    }

    pub fn cast(&mut self, op: Cast, a: Value, to: Type) -> Value {
        self.value(Op::Cast(op), &[a], to)
    }

    /// Truncates `a`, or extends it with `extension`.
    pub fn resize(&mut self, extension: Cast, a: Value, to: Type) -> Value {
        let is_narrower = to.element_bits() < self.ty(a).element_bits();
        self.cast(if is_narrower { Cast::Trunc } else { extension }, a, to)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.value(Op::Select, &[condition, a, b], self.ty(a))
    }

    /// `a && b`, which is false where `a` is, even if `b` is poison there.
    pub fn and_then(&mut self, a: Value, b: Value) -> Value {
        let no = self.int(self.ty(b), 0);
        self.select(a, b, no)
    }

    pub fn ptr_add(&mut self, pointer: Value, bytes: Value) -> Value {
        self.value(Op::PtrAdd, &[pointer, bytes], self.ty(pointer))
    }

    pub fn ptr_offset(&mut self, pointer: Value, bytes: i64) -> Value {
        let bytes = self.int(Type::I64.with_lanes(self.ty(pointer).lanes()), bytes);
        self.ptr_add(pointer, bytes)
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.value(Op::Load(access), &[pointer], ty)
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.inst(Op::Store(access), &[pointer, value], &[]);
    }

    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        if lanes == 1 {
            return scalar;
        }
        self.value(Op::Splat, &[scalar], self.ty(scalar).with_lanes(lanes))
    }

    pub fn build(&mut self, lanes: &[Value]) -> Value {
        match lanes {
            &[only] => only,
            _ => self.value(Op::Build, lanes, self.ty(lanes[0]).with_lanes(lanes.len() as u32)),
        }
    }

    pub fn extract(&mut self, vector: Value, lane: u32) -> Value {
        if !self.ty(vector).is_vector() {
            return vector;
        }
        let index = self.int(Type::I32, lane.into());
        self.value(Op::Extract, &[vector, index], self.ty(vector).element())
    }

    pub fn shuffle(&mut self, a: Value, b: Value, picks: impl IntoIterator<Item = u32>) -> Value {
        let picks: Box<[u16]> = picks.into_iter().map(|pick| pick as u16).collect();
        let ty = self.ty(a).with_lanes(picks.len() as u32);
        if ty == self.ty(a) && picks.iter().copied().eq(0..ty.lanes) {
            return a;
        }
        self.value(Op::Shuffle(picks), &[a, b], ty)
    }

    pub fn reduce(&mut self, op: Binary, vector: Value) -> Value {
        if !self.ty(vector).is_vector() {
            return vector;
        }
        self.value(Op::Reduce(op), &[vector], self.ty(vector).element())
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.function[self.block].terminator = terminator;
    }
}

/// Builds nested instructions for anything that owns a [`Builder`], handing it back to closures.
pub trait Nest<'f>: Sized {
    fn builder(&mut self) -> &mut Builder<'f>;

    /// Fills a new nested block. `fill` gets its parameters and gives its terminator.
    fn nest(
        &mut self,
        params: &[Type],
        fill: impl FnOnce(&mut Self, Values) -> Terminator,
    ) -> Block {
        let builder = self.builder();
        let block = builder.function.add_block(params);
        let params = builder.function[block].params.clone();
        let outer = std::mem::replace(&mut builder.block, block);
        let terminator = fill(self, params);
        self.builder().terminate(terminator);
        self.builder().block = outer;
        block
    }

    /// Gives what the chosen arm gives. A constant condition builds that arm alone, in place.
    fn if_else(
        &mut self,
        condition: Value,
        hint: Hint,
        then: impl FnOnce(&mut Self) -> Values,
        otherwise: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        match self.builder().function.as_bits(condition) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let mut types = Vec::new();
        let then = self.nest(&[], |this, _| {
            let values = then(this);
            types = this.builder().function.types(&values);
            Terminator::Yield(values)
        });
        let otherwise = self.nest(&[], |this, _| Terminator::Yield(otherwise(this)));
        self.builder().results(Op::If { then, otherwise, hint }, &[condition], &types)
    }

    fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let then = |this: &mut Self| {
            then(this);
            Values::new()
        };
        self.if_else(condition, Hint::None, then, |_| Values::new());
    }

    /// A loop that runs at least once. `body` gives `(again, next, results)`.
    fn repeat(
        &mut self,
        first: &[Value],
        body: impl FnOnce(&mut Self, Values) -> (Value, Values, Values),
    ) -> Values {
        let params = self.builder().function.types(first);
        let mut types = Vec::new();
        let body = self.nest(&params, |this, params| {
            let (again, next, results) = body(this, params);
            types = this.builder().function.types(&results);
            Terminator::Repeat { again, next, results }
        });
        self.builder().results(Op::Loop(body), first, &types)
    }

    /// Runs `body` for `start`, `start + step` and so on, while that is less than `end` as a signed
    /// number. The counter must not overflow.
    fn count(&mut self, start: Value, end: Value, step: i64, body: impl FnOnce(&mut Self, Value)) {
        let function = &self.builder().function;
        let length = function.as_signed(end).zip(function.as_signed(start)).map(|(e, s)| e - s);
        if length.is_some_and(|length| (1..=step).contains(&length)) {
            return body(self, start);
        }
        let runs = self.builder().compare(Compare::SLt, start, end);
        self.when(runs, |this| {
            this.repeat(&[start], |this, params| {
                body(this, params[0]);
                let builder = this.builder();
                let ty = builder.ty(start);
                let args = [params[0], builder.int(ty, step)];
                let next =
                    builder.flagged(Op::Binary(Binary::Add), &args, ty, Flags::NO_SIGNED_WRAP);
                (builder.compare(Compare::SLt, next, end), [next][..].into(), Values::new())
            });
        });
    }
}

impl<'f> Nest<'f> for Builder<'f> {
    fn builder(&mut self) -> &mut Builder<'f> {
        self
    }
}
