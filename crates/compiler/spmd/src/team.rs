//! The work-items that run together, section by section, and the scratch memory that they use.
//!
//! A team is a work-group if the kernel can tell groups apart. Otherwise it is as much of the
//! range as is convenient, so that small groups merge into long rows.

use heddle_ir::{Access, AliasClass, Binary, Builder, Cast, Flags, Op, Space, Type, Value};

use crate::cost::CACHE_LINE;
use crate::frame::{Layout, address_in};

#[derive(Clone, Copy)]
pub struct Team {
    /// Stand-ins for a work-item's `i32` coordinates, until sections give them real ones.
    pub ids: [Value; 3],
    pub start: [Value; 3],
    pub end: [Value; 3],
    /// The work-items along each axis, where every team has the same number.
    pub size: [Option<u32>; 3],
    /// The id of the work-group, if that is what a team is.
    pub group: Option<[Value; 3]>,
    /// The most work-items that a team with per-item state can have.
    pub capacity: u32,
    /// How many of the team's places hold a work-item, as an `i64`, if the last may be padding.
    pub items: Option<Value>,
}

impl Team {
    /// The rank of the work-item at `ids` in its team, as an `i64`.
    pub fn index(&self, b: &mut Builder, ids: [Value; 3]) -> Value {
        let mut index = b.int(Type::I64, 0);
        for axis in (0..3).rev().filter(|&axis| self.size[axis] != Some(1)) {
            let [id, start, end] = [ids[axis], self.start[axis], self.end[axis]].map(|value| {
                b.flagged(Op::Cast(Cast::ZExt), &[value], Type::I64, Flags::NON_NEGATIVE)
            });
            let size = b.binary(Binary::Sub, end, start);
            let before = b.binary(Binary::Mul, index, size);
            let first = b.binary(Binary::Sub, before, start);
            index = b.binary(Binary::Add, first, id);
        }
        index
    }
}

/// Hands out scratch memory and alias classes.
pub struct Scratch {
    base: Value,
    layout: Layout,
    classes: u32,
}

/// A piece of scratch memory that no other overlaps.
#[derive(Clone, Copy)]
pub struct Area {
    base: Value,
    offset: u64,
    class: AliasClass,
}

impl Scratch {
    pub fn new(base: Value) -> Self {
        Self { base, layout: Layout::default(), classes: 0 }
    }

    pub fn size(&self) -> u64 {
        self.layout.padded_size()
    }

    pub fn new_class(&mut self) -> AliasClass {
        self.classes += 1;
        AliasClass(self.classes)
    }

    pub fn allocate(&mut self, size: u64, align: u32) -> Area {
        // An odd number of lines between arrays keeps their n-th elements in different cache sets.
        let padded = (size.div_ceil(CACHE_LINE.into()) | 1).saturating_mul(CACHE_LINE.into());
        let offset = self.layout.reserve(padded, align.max(CACHE_LINE));
        Area { base: self.base, offset, class: self.new_class() }
    }
}

impl Area {
    pub fn address(self, b: &mut Builder, space: Space) -> Value {
        address_in(b, self.base, self.offset, Type::ptr(space))
    }

    /// The address of the element at `index`, an `i64`.
    pub fn element(self, b: &mut Builder, index: Value, bytes: u64) -> Value {
        let first = self.address(b, Space::Private);
        let offset = b.binary_with(Binary::Mul, index, bytes as i64);
        b.ptr_add(first, offset)
    }

    pub fn access(self, align: u32) -> Access {
        Access { class: Some(self.class), ..Access::aligned(align) }
    }
}

/// Whether only the team's own thread can reach what a pointer of this type points to.
pub fn is_exclusive(pointer: Type) -> bool {
    matches!(pointer.space(), Some(Space::Local | Space::Private))
}
