//! The entry point's parameters, and how code reaches what they point to.

use std::mem::offset_of;

use heddle_abi::{ArgumentKind, GroupRange, Kernel, Launch, MEMORY_ALIGN, Variant};
use heddle_ir::{
    Access, AliasClass, Binary, Builder, Cast, Nest, Op, Query, Space, Type, Value, Values,
};

pub const POINTER: Type = Type::ptr(Space::Generic);

/// The launch, its arguments and its range, which nothing writes while a kernel runs.
const READ_ONLY: AliasClass = AliasClass(0);

#[derive(Clone, Copy)]
pub struct Frame {
    pub launch: Value,
    pub arguments: Value,
    pub range: Value,
    pub local: Value,
    pub scratch: Value,
}

impl Frame {
    pub const PARAMS: [Type; 5] = [POINTER; 5];

    pub fn new(params: &[Value]) -> Self {
        let &[launch, arguments, range, local, scratch] = params else {
            unreachable!("an entry point has five parameters")
        };
        Self { launch, arguments, range, local, scratch }
    }

    /// The values of a kernel's parameters, which have these `types`.
    pub fn load_arguments(&self, b: &mut Builder, kernel: &Kernel, types: &[Type]) -> Values {
        let arguments = kernel.arguments.iter().zip(types).map(|(argument, &ty)| {
            let offset = argument.offset as usize;
            match argument.kind {
                ArgumentKind::LocalPointer => {
                    let offset = read(b, Type::I64, self.arguments, offset);
                    let address = b.ptr_add(self.local, offset);
                    b.cast(Cast::Space, address, ty)
                }
                // An aggregate is passed by the address of its bytes.
                ArgumentKind::Value | ArgumentKind::Image(..) if ty.space().is_some() => {
                    address_in(b, self.arguments, offset as u64, ty)
                }
                _ => read(b, ty, self.arguments, offset),
            }
        });
        arguments.collect()
    }

    /// The first group of the range, and the one past its last, in each dimension.
    pub fn load_range(&self, b: &mut Builder) -> ([Value; 3], [Value; 3]) {
        let mut corner = |at| [0, 1, 2].map(|axis| read(b, Type::I64, self.range, at + 8 * axis));
        (corner(offset_of!(GroupRange, start)), corner(offset_of!(GroupRange, end)))
    }
}

/// Answers a query that is the same for the whole launch.
pub fn launch_query(
    b: &mut Builder,
    launch: Value,
    variant: &Variant,
    query: Query,
    axis: usize,
) -> Option<Value> {
    let offset = match (query, variant.local_size) {
        (Query::GlobalId | Query::LocalId | Query::GroupId, _) => return None,
        (Query::Launch, _) => return Some(b.cast(Cast::PtrToInt, launch, Type::I64)),
        (Query::SubGroupLane | Query::SubGroupId, _) => return None,
        (Query::LocalSize, Some(size)) => return Some(b.int(Type::I64, size[axis].into())),
        (Query::GlobalOffset, _) if variant.zero_offset => return Some(b.int(Type::I64, 0)),
        (Query::LocalSize, None) => offset_of!(Launch, local_size) + 8 * axis,
        (Query::GlobalOffset, _) => offset_of!(Launch, global_offset) + 8 * axis,
        (Query::GlobalSize, _) => offset_of!(Launch, global_size) + 8 * axis,
        (Query::GroupCount, _) => offset_of!(Launch, group_count) + 8 * axis,
        (Query::Dimensions, _) => offset_of!(Launch, dimensions),
    };
    Some(read(b, Type::I64, launch, offset))
}

/// The launch's answer to `query` in each dimension.
pub fn launch_triple(
    b: &mut Builder,
    launch: Value,
    variant: &Variant,
    query: Query,
) -> [Value; 3] {
    [0, 1, 2].map(|axis| {
        launch_query(b, launch, variant, query, axis).expect("the query is not for an id")
    })
}

pub fn product(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let plane = b.binary(Binary::Mul, x, y);
    b.binary(Binary::Mul, plane, z)
}

/// Calls the host's `printf` with the arguments of an [`Op::Print`].
pub fn print(b: &mut Builder, launch: Value, args: &[Value]) -> Value {
    let service = read(b, POINTER, launch, offset_of!(Launch, print));
    b.value(Op::CallIndirect, &[service, launch, args[0], args[1]], Type::I32)
}

/// `base + offset`, as a pointer of type `ty`.
pub fn address_in(b: &mut Builder, base: Value, offset: u64, ty: Type) -> Value {
    let address = b.ptr_offset(base, offset as i64);
    b.cast(Cast::Space, address, ty)
}

/// A type of whole bytes that can hold `ty`.
pub fn stored_type(ty: Type) -> Type {
    if ty.is_int() {
        Type::int(ty.element_bits().next_power_of_two().max(8)).with_lanes(ty.lanes())
    } else {
        ty
    }
}

fn read(b: &mut Builder, ty: Type, base: Value, offset: usize) -> Value {
    let address = b.ptr_offset(base, offset as i64);
    let align = ty.element().bytes().min(8);
    b.load(ty, address, Access { class: Some(READ_ONLY), ..Access::aligned(align) })
}

/// Runs `body` for each point of a box, with the first dimension innermost.
pub fn for_box<'f, N: Nest<'f>>(
    nest: &mut N,
    start: [Value; 3],
    end: [Value; 3],
    body: impl FnOnce(&mut N, [Value; 3]),
) {
    nest.count(start[2], end[2], 1, |nest, z| {
        nest.count(start[1], end[1], 1, |nest, y| {
            nest.count(start[0], end[0], 1, |nest, x| body(nest, [x, y, z]));
        });
    });
}

/// Hands out the offsets of one block of memory.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    size: u64,
}

impl Layout {
    pub fn reserve(&mut self, size: u64, align: u32) -> u64 {
        let offset = self.size.next_multiple_of(align.into());
        self.size = offset.saturating_add(size).min(1 << 62);
        offset
    }

    pub fn size(self) -> u64 {
        self.size
    }

    /// The size so far, padded so that another block can follow.
    pub fn padded_size(self) -> u64 {
        self.size.next_multiple_of(MEMORY_ALIGN as u64)
    }
}
