//! A module: its symbols, its data layout, and the types and metadata of its context.

use std::ffi::CStr;
use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};

use super::{Type, TypeKind, Value};
use crate::Module;

#[derive(Clone, Copy)]
pub struct Unit<'m> {
    pub(super) raw: LLVMModuleRef,
    module: PhantomData<&'m ()>,
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Metadata<'m>(pub(super) LLVMMetadataRef, PhantomData<&'m ()>);

impl<'m> Metadata<'m> {
    pub fn of(constant: Value<'m>) -> Self {
        assert!(constant.is_constant());
        Self(ffi!(LLVMValueAsMetadata(constant.raw())), PhantomData)
    }
}

impl<'m> Unit<'m> {
    pub fn of(module: &'m Module) -> Self {
        Self { raw: module.raw(), module: PhantomData }
    }

    pub(super) fn context(self) -> LLVMContextRef {
        ffi!(LLVMGetModuleContext(self.raw))
    }

    /// The functions that have a body.
    pub fn defined_functions(self) -> impl Iterator<Item = Value<'m>> {
        self.functions().filter(|function| !function.is_declaration())
    }

    pub fn add_function(self, name: &str, signature: Type<'m>) -> Value<'m> {
        assert_eq!(signature.kind(), TypeKind::LLVMFunctionTypeKind);
        Value::new(ffi!(LLVMAddFunction(self.raw, c"".as_ptr(), signature.raw()))).named(name)
    }

    pub fn set_target(self, triple: &CStr, layout: &CStr) {
        ffi!(LLVMSetTarget(self.raw, triple.as_ptr()));
        ffi!(LLVMSetDataLayout(self.raw, layout.as_ptr()));
    }

    /// Adds a variable that has no initializer yet.
    pub fn add_variable(
        self,
        name: &str,
        ty: Type<'m>,
        space: u32,
        align: u32,
        constant: bool,
    ) -> Value<'m> {
        let variable = ffi!(LLVMAddGlobalInAddressSpace(self.raw, ty.raw(), c"".as_ptr(), space));
        ffi!(LLVMSetGlobalConstant(variable, constant.into()));
        ffi!(LLVMSetAlignment(variable, align));
        Value::new(variable).named(name)
    }

    /// Hides a symbol from other modules.
    pub fn make_internal(self, symbol: Value<'m>) {
        assert!(symbol.is(LLVMIsAGlobalValue));
        ffi!(LLVMSetLinkage(symbol.raw(), LLVMLinkage::LLVMInternalLinkage));
        ffi!(LLVMSetUnnamedAddress(symbol.raw(), LLVMUnnamedAddr::LLVMLocalUnnamedAddr));
    }

    /// Declares `llvm.NAME` for the types that it is overloaded on.
    pub fn intrinsic(self, name: &str, overloads: &[Type<'m>]) -> Value<'m> {
        let name = format!("llvm.{name}");
        let id = ffi!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert!(id != 0, "LLVM has no intrinsic {name}");
        let types = Type::raw_slice(overloads);
        Value::new(ffi!(LLVMGetIntrinsicDeclaration(self.raw, id, types, overloads.len())))
    }

    /// Adds an attribute to a function or a call, or to one of its parameters.
    pub fn add_attribute(self, to: Value<'m>, param: Option<u32>, name: &str, number: u64) {
        let index = param.map_or(llvm_sys::LLVMAttributeFunctionIndex, |param| param + 1);
        let attribute = ffi!(LLVMCreateEnumAttribute(self.context(), attribute_kind(name), number));
        if to.is(LLVMIsAFunction) {
            ffi!(LLVMAddAttributeAtIndex(to.raw(), index, attribute));
        } else {
            assert!(to.is(LLVMIsACallInst));
            ffi!(LLVMAddCallSiteAttribute(to.raw(), index, attribute));
        }
    }

    fn layout(self) -> LLVMTargetDataRef {
        ffi!(LLVMGetModuleDataLayout(self.raw))
    }

    /// The distance between the elements of an array of `ty`.
    pub fn stride(self, ty: Type<'m>) -> u64 {
        assert!(ty.is_sized());
        ffi!(LLVMABISizeOfType(self.layout(), ty.raw()))
    }

    pub fn natural_align(self, ty: Type<'m>) -> u32 {
        assert!(ty.is_sized());
        ffi!(LLVMABIAlignmentOfType(self.layout(), ty.raw()))
    }

    /// Where a member of a structure, an array or a vector starts.
    pub fn member_offset(self, ty: Type<'m>, index: u64) -> u64 {
        let member = ty.member(index);
        match ty.kind() {
            TypeKind::LLVMStructTypeKind => {
                ffi!(LLVMOffsetOfElement(self.layout(), ty.raw(), index as u32))
            }
            _ => self.stride(member) * index,
        }
    }

    pub fn void(self) -> Type<'m> {
        Type::new(ffi!(LLVMVoidTypeInContext(self.context())))
    }

    pub fn int(self, bits: u32) -> Type<'m> {
        Type::new(ffi!(LLVMIntTypeInContext(self.context(), bits)))
    }

    pub fn float(self, bits: u32) -> Type<'m> {
        let make = match bits {
            16 => LLVMHalfTypeInContext,
            32 => LLVMFloatTypeInContext,
            _ => LLVMDoubleTypeInContext,
        };
        Type::new(ffi!(make(self.context())))
    }

    pub fn pointer(self) -> Type<'m> {
        Type::new(ffi!(LLVMPointerTypeInContext(self.context(), 0)))
    }

    pub fn structure(self, members: &[Type<'m>], packed: bool) -> Type<'m> {
        let (types, count) = (Type::raw_slice(members), members.len() as u32);
        Type::new(ffi!(LLVMStructTypeInContext(self.context(), types, count, packed.into())))
    }

    pub fn byte_array(self, bytes: &[u8]) -> Value<'m> {
        let start = bytes.as_ptr().cast();
        Value::new(ffi!(LLVMConstStringInContext2(self.context(), start, bytes.len(), 1)))
    }

    pub fn packed_constant(self, members: &[Value<'m>]) -> Value<'m> {
        assert!(members.iter().all(|member| member.is_constant()));
        let (values, count) = (Value::raw_slice(members), members.len() as u32);
        Value::new(ffi!(LLVMConstStructInContext(self.context(), values, count, 1)))
    }

    pub fn metadata_text(self, text: &str) -> Metadata<'m> {
        let raw = ffi!(LLVMMDStringInContext2(self.context(), text.as_ptr().cast(), text.len()));
        Metadata(raw, PhantomData)
    }

    pub fn metadata_int(self, bits: u32, number: i64) -> Metadata<'m> {
        Metadata::of(self.int(bits).int(number))
    }

    pub fn metadata_node(self, members: &[Metadata<'m>]) -> Metadata<'m> {
        let start = members.as_ptr().cast_mut().cast();
        Metadata(ffi!(LLVMMDNodeInContext2(self.context(), start, members.len())), PhantomData)
    }

    /// Gives `instruction` a node of `members` as its metadata of this kind.
    pub fn attach(self, instruction: Value<'m>, kind: &str, members: &[Metadata<'m>]) {
        assert!(instruction.is_instruction());
        let node = ffi!(LLVMMetadataAsValue(self.context(), self.metadata_node(members).0));
        ffi!(LLVMSetMetadata(instruction.raw(), self.metadata_kind(kind), node));
    }

    pub fn has_attached(self, instruction: Value<'m>, kind: &str) -> bool {
        assert!(instruction.is_instruction());
        !ffi!(LLVMGetMetadata(instruction.raw(), self.metadata_kind(kind))).is_null()
    }

    /// The integers in an instruction's metadata of this kind.
    pub fn attached_ints(self, instruction: Value<'m>, kind: &str) -> Vec<u64> {
        assert!(instruction.is_instruction());
        let node = ffi!(LLVMGetMetadata(instruction.raw(), self.metadata_kind(kind)));
        if node.is_null() {
            return Vec::new();
        }
        let mut members = vec![std::ptr::null_mut(); ffi!(LLVMGetMDNodeNumOperands(node)) as usize];
        ffi!(LLVMGetMDNodeOperands(node, members.as_mut_ptr()));
        let ints = members.into_iter().filter_map(|member| Value::non_null(member)?.as_signed());
        ints.map(|int| u64::from(int as u32)).collect()
    }

    pub(super) fn metadata_kind(self, name: &str) -> u32 {
        ffi!(LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32))
    }
}

pub(super) fn attribute_kind(name: &str) -> u32 {
    let kind = ffi!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert!(kind != 0, "LLVM has no attribute {name}");
    kind
}
