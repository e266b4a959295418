//! Buffers and arrays, and accesses that stay inside them.

use heddle_ir::{Binary, Space};

use super::index::Index;
use super::launch::flatten;
use super::{Generator, Shape};
use crate::Buffer;
use crate::case::Input;
use crate::syntax::{Array, Expr, Number, Operator, Stmt, Ty, Var, encode_float};

/// Elements that can be read in any order.
#[derive(Clone)]
pub struct Region {
    pub start: Expr,
    pub length: i64,
}

/// The elements of a buffer that one work-item alone touches: `first + slot * step`.
#[derive(Clone)]
pub struct Cells {
    /// Pointers into the one buffer, each with the number of slots that it can reach.
    pointers: Vec<(Var, i64)>,
    first: Index,
    step: Index,
}

impl Generator {
    /// A pointer argument to a new buffer of `length` values of `ty`.
    pub(super) fn new_buffer(&mut self, stem: &'static str, ty: Ty, length: i64) -> Var {
        let index = self.case.buffers.len();
        let element = Ty::of(ty.number);
        let (bytes, align) = (Vec::new(), ty.bytes());
        self.case.buffers.push(Buffer { element, bytes, gap: 0, is_written: false, align });
        let var = self.parameter(stem, ty, Input::Buffer { index, offset: 0 });
        self.reserve(var, length);
        var
    }

    pub(super) fn new_written_buffer(&mut self, ty: Ty, length: i64) -> Var {
        let var = self.new_buffer("out", ty.pointer(Space::Global), length);
        self.buffer(var).0.is_written = true;
        var
    }

    /// The buffer that an argument points into, and where.
    pub(super) fn buffer(&mut self, pointer: Var) -> (&mut Buffer, usize, u64) {
        match self.case.params.iter().find(|(var, _)| *var == pointer) {
            Some(&(_, Input::Buffer { index, offset })) => {
                (&mut self.case.buffers[index], index, offset)
            }
            _ => unreachable!("{pointer} is not a buffer"),
        }
    }

    /// Another argument that points `elements` past `pointer`.
    fn alias(&mut self, pointer: Var, elements: i64) -> Var {
        let (_, index, offset) = self.buffer(pointer);
        let offset = offset + elements as u64 * u64::from(pointer.ty.bytes());
        self.parameter("alias", pointer.ty, Input::Buffer { index, offset })
    }

    /// Grows a buffer until `length` elements follow `pointer`.
    pub(super) fn reserve(&mut self, pointer: Var, length: i64) {
        let mut random = self.random.fork();
        let (buffer, _, offset) = self.buffer(pointer);
        let (ty, size) = (buffer.element, offset + length as u64 * u64::from(pointer.ty.bytes()));
        while (buffer.bytes.len() as u64) < size {
            let bits = match (ty.number, random.u8(..64)) {
                (Number::Float(bits), 0) => {
                    let rare = [f64::NAN, f64::INFINITY, -0.0, 1e-40, -3e9, 6e4];
                    encode_float(rare[random.usize(..rare.len())], bits)
                }
                (Number::Float(bits), 1..20) => encode_float(random.f64() * 20.0 - 10.0, bits),
                (Number::Float(_), _) | (_, 20..) => ty.encode(random.i64(-3..24)),
                (_, 0) => 1 << (ty.bits() - 1),
                _ => random.u64(..),
            };
            buffer.bytes.extend(&bits.to_le_bytes()[..ty.bytes() as usize]);
        }
    }

    /// A pointer to scalars that nothing writes, mostly of the kind in `wanted`.
    pub(super) fn input(&mut self, wanted: Ty) -> Var {
        let number = if self.chance(75) { wanted.number } else { self.scalar_type().number };
        let known = self.inputs.iter().copied().find(|input| input.ty.number == number);
        let space = if self.chance(15) { Space::Constant } else { Space::Global };
        let input = match known {
            Some(known) if self.chance(60) => return known,
            Some(known) if self.chance(10) => self.alias(known, 16),
            _ => self.new_buffer("in", Ty::of(number).pointer(space), 1),
        };
        self.inputs.insert(0, input);
        input
    }

    /// `input[index]`.
    pub(super) fn read_input(&mut self, input: Var, index: Index) -> Expr {
        self.reserve(input, index.max + 1);
        Expr::from(input).at(index.expr)
    }

    /// An entry of a small table of bytes, by an index that is data.
    fn look_up_byte(&mut self) -> Expr {
        let (table, row, last) = (
            self.input(Ty::UCHAR),
            self.index_below(Shape::Uniform, 300),
            self.pick(&[7, 63, 255]),
        );
        let data = self.value(Ty::UINT, Shape::Varying, 1);
        let index = match self.chance(50) {
            true => data & last,
            false => data >> i64::from((last as u32).leading_zeros()),
        };
        self.reserve(table, row.max + last + 1);
        Expr::from(table).offset(row.expr).at(index.to(self.index_ty))
    }

    /// A load of some type, which is often `wanted`.
    pub(super) fn load(&mut self, wanted: Ty, shape: Shape) -> Expr {
        let is_shared = |region: &&Region| region.start.ty.space != Some(Space::Private);
        let regions =
            self.scope.regions.iter().filter(|it| is_shared(it) || shape == Shape::Varying);
        let regions: Vec<_> = regions.cloned().collect();
        match self.random.u8(..20) {
            0..9 if !regions.is_empty() => {
                let region = self.pick(&regions);
                self.element(&region, shape).load()
            }
            9..12 if shape == Shape::Varying && !self.outputs.is_empty() => {
                let cells = self.pick(&self.outputs.clone());
                self.cell(&cells).load()
            }
            12 => self.load_across_wrap(shape),
            14 if shape == Shape::Varying && self.chance(50) => self.look_up_byte(),
            13 if self.chance(40) => {
                let ty = self.scalar_type().pointer(Space::Constant);
                let table = self.new_array("table", ty, 8);
                self.element(&table, shape).load()
            }
            _ => self.load_input(wanted, shape),
        }
    }

    fn load_input(&mut self, wanted: Ty, shape: Shape) -> Expr {
        let (input, index) = (self.input(wanted), self.index(shape, 2));
        let ty = input.ty.pointee().with_lanes(wanted.lanes);
        let lanes = i64::from(ty.lanes);
        if lanes == 1 && self.chance(10) {
            // The sum is in 64 bits, after the index has been extended.
            let rest = self.plain_index(shape);
            self.reserve(input, index.max + rest.max + 1);
            Expr::from(input).offset(rest.expr).at(index.expr)
        } else if lanes == 1 && self.chance(5) {
            let other = self.new_buffer("in", input.ty, index.max + 1);
            self.reserve(input, index.max + 1);
            self.condition(shape, 0).choose(input.into(), Expr::from(other)).at(index.expr)
        } else if lanes == 1 {
            self.read_input(input, index)
        } else if lanes == 3 || self.chance(30) {
            let first = if self.chance(70) { index.times(&self.literal(lanes)) } else { index };
            self.reserve(input, first.max + lanes);
            Expr::new(Operator::Load, ty, [Expr::from(input).offset(first.expr)])
        } else {
            self.reserve(input, (index.max + 1) * lanes);
            let buffer = self.buffer(input).0;
            buffer.align = buffer.align.max(ty.bytes());
            Expr::from(input).viewing(ty).at(index.expr)
        }
    }

    /// Reads some fields of a record, or some points of a stencil.
    pub(super) fn read_neighbours(&mut self) {
        let (ty, stride) = (self.scalar_type(), self.pick(&[1, 1, 2, 2, 3, 4, 4, 6, 8]));
        let (input, index) = (self.input(ty), self.index(Shape::Varying, 1));
        let first = index.times(&self.literal(stride));
        for field in 0..stride.clamp(3, 5) {
            let read = |this: &mut Self| {
                let loaded = this.read_input(input, first.plus(&this.literal(field)));
                this.accumulate(loaded);
            };
            match self.random.u8(..8) {
                0 | 1 => {}
                2 => {
                    let condition = self.index_test(Shape::Varying);
                    self.when(condition, read);
                }
                _ => read(self),
            }
        }
    }

    /// A load from a buffer with an element for each value of a narrow type, by an index that
    /// steps from the last element to the first.
    fn load_across_wrap(&mut self, shape: Shape) -> Expr {
        let (bits, element) = (self.pick(&[16, 32, 32]), self.scalar_type());
        let (index, before) = (self.index(shape, 1), self.number_in(1..=40));
        let (narrow, half) = (Ty::of(Number::Unsigned(bits)), 1_i64 << (bits - 1));
        let length = 2 * index.max.max(before.max) + 2;
        let ring = self.new_buffer("ring", element.pointer(Space::Global), length);
        self.buffer(ring).0.gap = (2 * half - length) as u64 * u64::from(element.bytes());
        let wrapped = index.expr.to(narrow) - before.expr.to(narrow);
        match self.chance(60) {
            true => Expr::from(ring).at(wrapped),
            false => {
                let middle = Expr::from(ring).offset(Expr::constant(Ty::LONG, half));
                middle.at((wrapped + half).to(Ty::of(Number::Signed(bits))))
            }
        }
    }

    pub(super) fn new_array(&mut self, stem: &'static str, ty: Ty, length: i64) -> Region {
        let var = self.new_var(stem, ty);
        self.case.arrays.push(Array { var, length: length as u32 });
        Region { start: var.into(), length }
    }

    /// A pointer to some element of `region`. Private integers may be seen at another size.
    pub(super) fn element(&mut self, region: &Region, shape: Shape) -> Expr {
        let ty = region.start.ty;
        let lanes = self.pick(&[1, 1, 1, 2, 4]);
        let view = self.integer_type().with_lanes(lanes);
        let views = region.length * i64::from(ty.bytes()) / i64::from(view.bytes());
        let can_pun = ty.space == Some(Space::Private) && !ty.is_float() && views > 0;
        let (start, length) = match can_pun && self.chance(30) {
            true => (region.start.clone().viewing(view), views),
            false => (region.start.clone(), region.length),
        };
        let constant = self.random.i64(0..length);
        let index =
            if self.chance(15) { self.literal(constant) } else { self.index_below(shape, length) };
        start.offset(index.expr)
    }

    /// New cells for values of `ty`.
    pub(super) fn new_output(&mut self, ty: Ty) -> Cells {
        let global = self.ids.global();
        let id = match (self.random.u8(..8), &self.ids.grouped) {
            (0, _) => flatten(global.axes.iter()).0,
            (1 | 2, Some((items, groups))) => groups.id.times(&items.count).plus(&items.id),
            (3, _) if global.id.max < 256 => self.transpose(&global.id),
            _ => self.permute(&global.id, &global.count),
        };
        let is_packed = ty.lanes == 3;
        let slots = if is_packed { 3 } else { self.pick(&[1, 1, 1, 1, 2, 3, 4]) };
        let (first, step) = match slots {
            1 => (id, self.literal(1)),
            _ if is_packed || self.chance(60) => (id.times(&self.literal(slots)), self.literal(1)),
            _ => (id.clone(), self.number(id.max + 1)),
        };
        let stored = if is_packed { ty.with_lanes(1) } else { ty };
        let pointer = self.new_written_buffer(stored, first.max + (slots - 1) * step.max + 1);
        let mut pointers = vec![(pointer, slots)];
        if self.chance(25) {
            let skipped = self.random.i64(0..slots);
            pointers.push((self.alias(pointer, skipped * step.max), slots - skipped));
        }
        let cells = Cells { pointers, first, step };
        self.outputs.push(cells.clone());
        cells
    }

    /// A pointer to one of the work-item's own cells.
    pub(super) fn cell(&mut self, cells: &Cells) -> Expr {
        let (pointer, slots) = self.pick(&cells.pointers);
        let constant = self.random.i64(0..slots);
        let index = match constant {
            _ if slots > 1 && self.chance(25) => {
                let slot = self.plain_index(Shape::Varying);
                cells.first.plus(&self.confine(slot, slots).times(&cells.step))
            }
            0 => cells.first.clone(),
            _ => cells.first.plus(&self.literal(constant).times(&cells.step)),
        };
        Expr::from(pointer).offset(index.expr)
    }

    /// Stores `value` to one of the cells, or to each.
    pub(super) fn store_cell(&mut self, cells: &Cells, value: Expr) {
        let (pointer, slots) = cells.pointers[0];
        let at = |index: &Index| Expr::from(pointer).offset(index.expr.clone());
        if value.ty == pointer.ty.pointee().with_lanes(3) && slots == 3 && cells.step.max == 1 {
            return self.push(Stmt::Store(at(&cells.first), value));
        }
        let value = self.convert(value, pointer.ty.pointee());
        if slots == 1 || self.chance(60) {
            let cell = self.cell(cells);
            return self.push(Stmt::Store(cell, value));
        }
        let value = Expr::from(self.declare("v", value));
        for slot in 0..slots {
            let index = cells.first.plus(&self.literal(slot).times(&cells.step));
            let offset = Expr::constant(value.ty, slot);
            let value = value.clone().wrapping(Binary::Add, offset);
            self.push(Stmt::Store(at(&index), value));
        }
    }
}
