//! Splits LLVM's types into the IR's.

use heddle_ir::{Scalar, Space, Type};

use super::{Result, unsupported};
use crate::handle::{self, TypeKind::*, Unit};

/// A scalar or a vector inside a value of any type.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: Type,
    /// Where it lies when the value is in memory.
    pub offset: u64,
}

/// The IR's type for a scalar or a vector.
pub fn simple(ty: handle::Type) -> Result<Type> {
    let element = ty.element();
    let too_large = || unsupported!("the type `{ty}`");
    let scalar = match (element.kind(), element.element_bits()) {
        (LLVMIntegerTypeKind, Some(bits)) => Scalar::Int(bits.try_into().map_err(|_| too_large())?),
        (LLVMHalfTypeKind, _) => Scalar::F16,
        (LLVMFloatTypeKind, _) => Scalar::F32,
        (LLVMDoubleTypeKind, _) => Scalar::F64,
        (LLVMPointerTypeKind, _) => Scalar::Ptr(space(element)?),
        // Events and the like are opaque words that a kernel can only pass around.
        (LLVMTargetExtTypeKind, _) => Scalar::Int(64),
        _ => return Err(unsupported!("the type `{ty}`")),
    };
    Ok(Type { scalar, lanes: ty.lanes().try_into().map_err(|_| too_large())? })
}

/// Follows SPIR's numbering.
pub fn space(pointer: handle::Type) -> Result<Space> {
    Ok(match pointer.address_space() {
        0 => Space::Private,
        1 => Space::Global,
        2 => Space::Constant,
        3 => Space::Local,
        4 => Space::Generic,
        other => return Err(unsupported!("address space {other}")),
    })
}

pub fn leaves<'m>(unit: Unit<'m>, ty: handle::Type<'m>) -> Result<Vec<Leaf>> {
    if ty.kind() == LLVMVoidTypeKind {
        return Ok(Vec::new());
    }
    if !ty.is_aggregate() {
        return Ok(vec![Leaf { ty: simple(ty)?, offset: 0 }]);
    }
    let mut all = Vec::new();
    for index in 0..ty.member_count() {
        let start = unit.member_offset(ty, index);
        let inner = leaves(unit, ty.member(index))?;
        all.extend(inner.into_iter().map(|leaf| Leaf { offset: start + leaf.offset, ..leaf }));
    }
    Ok(all)
}

pub fn flatten<'m>(unit: Unit<'m>, ty: handle::Type<'m>) -> Result<Vec<Type>> {
    Ok(leaves(unit, ty)?.into_iter().map(|leaf| leaf.ty).collect())
}

/// Which leaves of `ty` belong to the member at `path`.
pub fn leaf_range(mut ty: handle::Type, path: &[u32]) -> std::ops::Range<usize> {
    let mut start = 0;
    for &index in path {
        start += leaves_before(ty, index.into());
        ty = ty.member(index.into());
    }
    start..start + leaf_count(ty)
}

fn leaves_before(ty: handle::Type, member: u64) -> usize {
    (0..member).map(|index| leaf_count(ty.member(index))).sum()
}

fn leaf_count(ty: handle::Type) -> usize {
    if ty.is_aggregate() { leaves_before(ty, ty.member_count()) } else { 1 }
}
