//! SPIR-V's types, laid out as in OpenCL C.
//!
//! In the IR a value is its *leaves*: the scalars and vectors inside it, in order. In memory a
//! boolean takes a byte.

use std::ops::Range;
use std::rc::Rc;

use heddle_ir::{self as ir, Space};
use rspirv::spirv::{AccessQualifier, Dim};

use crate::budget::Budget;
use crate::error::{Result, error, refuse, require};
use crate::read::Id;

/// SPIR-V's own limit for structures inside structures.
const NESTING_LIMIT: u32 = 255;
const SIZE_LIMIT: u64 = 1 << 47;

pub const IMAGE: ir::Type = ir::Type::ptr(Space::Constant);
pub const SAMPLER: ir::Type = ir::Type::I32;
pub const EVENT: ir::Type = ir::Type::I64;

pub struct Type {
    pub kind: Kind,
    /// The distance from one element of an array to the next.
    pub size: u64,
    pub align: u32,
    leaf_count: u64,
    /// How many types a walk over every member meets.
    pub weight: u64,
    depth: u32,
}

pub enum Kind {
    /// Void, a function, or a structure that is not described: none has values.
    Opaque,
    /// A boolean, a number, or a vector of them.
    Plain(ir::Type),
    /// The pointee is unknown while the pointer is only declared forward.
    Pointer(Space, Option<Id>),
    Array(Rc<Type>, u64),
    Struct(Vec<Member>),
    Image(Image),
    /// Its leaves are the image and the sampler.
    SampledImage(Image),
    Sampler,
    Event,
}

#[derive(Clone)]
pub struct Member {
    pub ty: Rc<Type>,
    pub offset: u64,
    first_leaf: u64,
}

#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: ir::Type,
    pub offset: u64,
}

#[derive(Clone, Copy)]
pub struct Image {
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_depth: bool,
    pub access: AccessQualifier,
}

impl Type {
    /// Any type but an array or a structure.
    pub fn simple(kind: Kind) -> Rc<Self> {
        let (size, leaf_count) = match (&kind, kind.single()) {
            (_, Some(ty)) => (in_memory(ty).bytes().next_power_of_two(), 1),
            (Kind::SampledImage(_), _) => (2 * IMAGE.bytes(), 2),
            _ => (0, 0),
        };
        Rc::new(Self {
            kind,
            size: size.into(),
            align: size.max(1),
            leaf_count,
            weight: 1,
            depth: 0,
        })
    }

    pub fn array(element: Rc<Self>, length: u64) -> Result<Rc<Self>> {
        Self {
            size: element.size.saturating_mul(length),
            align: element.align,
            leaf_count: element.leaf_count.saturating_mul(length),
            weight: element.weight.saturating_mul(length).saturating_add(1),
            depth: element.depth + 1,
            kind: Kind::Array(element, length),
        }
        .within_limits()
    }

    pub fn structure(types: Vec<Rc<Self>>, is_packed: bool) -> Result<Rc<Self>> {
        let (mut size, mut align, mut leaf_count, mut weight, mut depth) = (0u64, 1, 0, 1u64, 0);
        let mut members = Vec::new();
        // An instruction has under 2^16 operands, so sums of sizes within the limit cannot wrap.
        for ty in types {
            let member_align = if is_packed { 1 } else { ty.align };
            let offset = size.next_multiple_of(member_align.into());
            members.push(Member { ty: Rc::clone(&ty), offset, first_leaf: leaf_count });
            size = offset + ty.size;
            align = align.max(member_align);
            leaf_count += ty.leaf_count;
            weight = weight.saturating_add(ty.weight);
            depth = depth.max(ty.depth + 1);
        }
        let size = size.next_multiple_of(align.into());
        Self { kind: Kind::Struct(members), size, align, leaf_count, weight, depth }.within_limits()
    }

    fn within_limits(self) -> Result<Rc<Self>> {
        require!(self.depth <= NESTING_LIMIT, "types nest more than {NESTING_LIMIT} deep");
        require!(self.size < SIZE_LIMIT, "the type is larger than any memory");
        Ok(Rc::new(self))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array(..) | Kind::Struct(_))
    }

    /// The IR's type for one that is a single leaf.
    pub fn single(&self) -> Result<ir::Type> {
        self.kind.single().ok_or_else(|| error!("a scalar, a vector or a pointer is expected"))
    }

    pub fn vector(&self) -> Option<ir::Type> {
        self.kind.single().filter(|ty| ty.is_vector())
    }

    pub fn leaves(&self, budget: &Budget) -> Result<Vec<Leaf>> {
        budget.spend_instructions(self.weight)?;
        let mut leaves = Vec::new();
        self.collect_leaves(0, &mut leaves);
        Ok(leaves)
    }

    pub fn leaf_types(&self, budget: &Budget) -> Result<Vec<ir::Type>> {
        Ok(self.leaves(budget)?.into_iter().map(|leaf| leaf.ty).collect())
    }

    fn collect_leaves(&self, offset: u64, leaves: &mut Vec<Leaf>) {
        match &self.kind {
            Kind::Array(element, length) => {
                (0..*length)
                    .for_each(|at| element.collect_leaves(offset + at * element.size, leaves));
            }
            Kind::Struct(members) => {
                members.iter().for_each(|it| it.ty.collect_leaves(offset + it.offset, leaves));
            }
            Kind::SampledImage(_) => leaves.extend([
                Leaf { ty: IMAGE, offset },
                Leaf { ty: SAMPLER, offset: offset + u64::from(IMAGE.bytes()) },
            ]),
            kind => leaves.extend(kind.single().map(|ty| Leaf { ty, offset })),
        }
    }

    pub fn member_count(&self) -> u64 {
        match &self.kind {
            Kind::Array(_, length) => *length,
            Kind::Struct(members) => members.len() as u64,
            _ => self.vector().map_or(0, |ty| ty.lanes.into()),
        }
    }

    /// The type of every member of an array or a vector.
    pub fn element(&self) -> Option<Rc<Self>> {
        match &self.kind {
            Kind::Array(element, _) => Some(Rc::clone(element)),
            _ => self.vector().map(|ty| Self::simple(Kind::Plain(ty.element()))),
        }
    }

    pub fn member(&self, index: u64) -> Result<Member> {
        require!(index < self.member_count(), "the type has no member {index}");
        match (&self.kind, self.element()) {
            (Kind::Struct(members), _) => Ok(members[index as usize].clone()),
            (_, Some(ty)) => {
                Ok(Member { offset: index * ty.size, first_leaf: index * ty.leaf_count, ty })
            }
            _ => refuse!("the type has no members"),
        }
    }
}

impl Kind {
    fn single(&self) -> Option<ir::Type> {
        match *self {
            Self::Plain(ty) => Some(ty),
            Self::Pointer(space, _) => Some(ir::Type::ptr(space)),
            Self::Image(_) => Some(IMAGE),
            Self::Sampler => Some(SAMPLER),
            Self::Event => Some(EVENT),
            _ => None,
        }
    }
}

impl Member {
    /// Which of its array's or structure's leaves are the member's.
    pub fn leaf_range(&self) -> Range<usize> {
        self.first_leaf as usize..(self.first_leaf + self.ty.leaf_count) as usize
    }
}

impl Image {
    /// OpenCL C's name for the type, if it has one.
    pub fn name(self) -> Result<&'static str> {
        Ok(match (self.dim, self.is_arrayed, self.is_depth) {
            (Dim::Dim1D, false, false) => "image1d_t",
            (Dim::Dim1D, true, false) => "image1d_array_t",
            (Dim::DimBuffer, false, false) => "image1d_buffer_t",
            (Dim::Dim2D, false, false) => "image2d_t",
            (Dim::Dim2D, true, false) => "image2d_array_t",
            (Dim::Dim2D, false, true) => "image2d_depth_t",
            (Dim::Dim2D, true, true) => "image2d_array_depth_t",
            (Dim::Dim3D, false, false) => "image3d_t",
            _ => refuse!("OpenCL has no image of this shape"),
        })
    }

    pub fn axes(self) -> u32 {
        match self.dim {
            Dim::Dim2D => 2,
            Dim::Dim3D => 3,
            _ => 1,
        }
    }
}

/// The type that holds a leaf in memory.
pub fn in_memory(ty: ir::Type) -> ir::Type {
    if ty.is_bool() { ir::Type::I8.with_lanes(ty.lanes()) } else { ty }
}

/// The integers of the same width and lanes.
pub fn bits_of(ty: ir::Type) -> ir::Type {
    ir::Type::int(ty.element_bits()).with_lanes(ty.lanes())
}

pub fn float(bits: u32) -> Result<ir::Type> {
    Ok(match bits {
        16 => ir::Type::F16,
        32 => ir::Type::F32,
        64 => ir::Type::F64,
        _ => refuse!("the device has no floating-point type of {bits} bits"),
    })
}
