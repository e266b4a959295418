//! Functions, and the attributes of functions and calls.

use std::iter;
use std::ops::Range;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMCallConv};

use super::{Type, Value};

/// The part of a function or call that an attribute speaks of.
#[derive(Clone, Copy)]
pub(crate) enum Position {
    Whole,
    Result,
    Parameter(usize),
}

impl Position {
    fn index(self) -> u32 {
        match self {
            Self::Whole => LLVMAttributeFunctionIndex,
            Self::Result => LLVMAttributeReturnIndex,
            Self::Parameter(index) => index as u32 + 1,
        }
    }
}

/// For functions.
impl Value {
    pub fn is_kernel(self) -> bool {
        ffi!(LLVMGetFunctionCallConv(self.0)) == LLVMCallConv::LLVMSPIRKERNELCallConv as u32
    }

    /// Lets other functions call a kernel.
    pub fn make_callable(self) {
        ffi!(LLVMSetFunctionCallConv(self.0, LLVMCallConv::LLVMSPIRFUNCCallConv as u32));
    }

    pub fn parameters(self) -> Vec<Self> {
        let count = ffi!(LLVMCountParams(self.0));
        (0..count).map(|index| Self(ffi!(LLVMGetParam(self.0, index)))).collect()
    }

    pub fn instructions(self) -> impl Iterator<Item = Self> {
        let live = |block: LLVMBasicBlockRef| (!block.is_null()).then_some(block);
        let entry = live(ffi!(LLVMGetFirstBasicBlock(self.0)));
        let blocks =
            iter::successors(entry, move |&block| live(ffi!(LLVMGetNextBasicBlock(block))));
        blocks.flat_map(|block| {
            let first = Self::new(ffi!(LLVMGetFirstInstruction(block)));
            iter::successors(first, |previous| Self::new(ffi!(LLVMGetNextInstruction(previous.0))))
        })
    }

    pub fn calls(self) -> Vec<Self> {
        let mut users = self.users();
        users.retain(|user| user.callee() == Some(self));
        users.dedup();
        users
    }

    /// The operands of the attached metadata node of this name.
    pub fn metadata(self, name: &str) -> Option<Vec<Self>> {
        let (context, mut count) = (self.context(), 0);
        let kind = ffi!(LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32));
        let entries = ffi!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let node = (0..count as u32)
            .find(|&index| ffi!(LLVMValueMetadataEntriesGetKind(entries, index)) == kind)
            .map(|index| ffi!(LLVMValueMetadataEntriesGetMetadata(entries, index)));
        ffi!(LLVMDisposeValueMetadataEntries(entries));
        Some(Self(ffi!(LLVMMetadataAsValue(context, node?))).operands().collect())
    }

    /// The type and alignment of a parameter that is a pointer to a copy.
    pub fn copied_parameter(self, index: usize) -> Option<(Type, u32)> {
        let ty = self.attribute(Position::Parameter(index), "byval")?;
        let align = self.attribute(Position::Parameter(index), "align")?;
        Some(ffi!((Type(LLVMGetTypeAttributeValue(ty)), LLVMGetEnumAttributeValue(align) as u32)))
    }

    pub fn touches_no_memory(self) -> bool {
        let effects = self.attribute(Position::Whole, "memory");
        effects.is_some_and(|effects| ffi!(LLVMGetEnumAttributeValue(effects)) == 0)
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.attribute(Position::Whole, name).is_some()
    }

    fn attribute(self, position: Position, name: &str) -> Option<LLVMAttributeRef> {
        let (index, start, size) = (position.index(), name.as_ptr().cast(), name.len() as u32);
        let attribute = match known_attribute(name) {
            Some(kind) => ffi!(LLVMGetEnumAttributeAtIndex(self.0, index, kind)),
            None => ffi!(LLVMGetStringAttributeAtIndex(self.0, index, start, size)),
        };
        (!attribute.is_null()).then_some(attribute)
    }
}

/// For functions and calls.
impl Value {
    /// Adds one of LLVM's attributes, or under any other name a mark that LLVM ignores.
    pub fn add_attribute(self, position: Position, name: &str) {
        self.add_number_attribute(position, name, 0);
    }

    pub fn add_number_attribute(self, position: Position, name: &str, number: u64) {
        let (context, start, size) = (self.context(), name.as_ptr().cast(), name.len() as u32);
        let attribute = match known_attribute(name) {
            Some(kind) => ffi!(LLVMCreateEnumAttribute(context, kind, number)),
            None => ffi!(LLVMCreateStringAttribute(context, start, size, start, 0)),
        };
        self.attach(position, attribute);
    }

    /// Promises that the result, an `i64`, lies in a range that is not empty.
    pub fn set_result_range(self, Range { start, end }: Range<u64>) {
        let kind = known_attribute("range").expect("LLVM has the attribute");
        let range = ffi!(LLVMCreateConstantRangeAttribute(self.context(), kind, 64, &start, &end));
        self.attach(Position::Result, range);
    }

    pub fn remove_attribute(self, position: Position, name: &str) {
        let kind = known_attribute(name).expect("LLVM has the attribute");
        if self.is_function() {
            ffi!(LLVMRemoveEnumAttributeAtIndex(self.0, position.index(), kind));
        } else {
            ffi!(LLVMRemoveCallSiteEnumAttribute(self.0, position.index(), kind));
        }
    }

    fn attach(self, position: Position, attribute: LLVMAttributeRef) {
        if self.is_function() {
            ffi!(LLVMAddAttributeAtIndex(self.0, position.index(), attribute));
        } else {
            ffi!(LLVMAddCallSiteAttribute(self.0, position.index(), attribute));
        }
    }

    pub(super) fn context(self) -> LLVMContextRef {
        ffi!(LLVMGetTypeContext(self.ty().0))
    }
}

fn known_attribute(name: &str) -> Option<u32> {
    Some(ffi!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len())))
        .filter(|&kind| kind != 0)
}
