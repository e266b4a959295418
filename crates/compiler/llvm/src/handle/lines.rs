//! Records which line of source each instruction comes from.

use std::ptr::null_mut;

use llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning;
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::{Builder, Unit, Value};

/// The module's line table, which is complete once this is dropped.
pub struct Lines<'m> {
    raw: LLVMDIBuilderRef,
    unit: Unit<'m>,
    files: Vec<LLVMMetadataRef>,
}

impl Drop for Lines<'_> {
    fn drop(&mut self) {
        ffi!(LLVMDIBuilderFinalize(self.raw));
        ffi!(LLVMDisposeDIBuilder(self.raw));
    }
}

impl<'m> Lines<'m> {
    /// Without files there are no lines.
    pub fn new(unit: Unit<'m>, names: &[String]) -> Option<Self> {
        if names.is_empty() {
            return None;
        }
        let (raw, none) = (ffi!(LLVMCreateDIBuilder(unit.raw)), c"".as_ptr());
        let file = |name: &String| {
            ffi!(LLVMDIBuilderCreateFile(raw, name.as_ptr().cast(), name.len(), none, 0))
        };
        let files: Vec<_> = names.iter().map(file).collect();
        let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageOpenCL;
        let kind = LLVMDWARFEmissionKind::LLVMDWARFEmissionKindLineTablesOnly;
        ffi!(LLVMDIBuilderCreateCompileUnit(
            raw, language, files[0], none, 0, 1, none, 0, 0, none, 0, kind, 0, 0, 0, none, 0, none,
            0
        ));
        // A reader drops the lines of a module that does not say this.
        let key = "Debug Info Version";
        let version = unit.metadata_int(32, ffi!(LLVMDebugMetadataVersion()).into());
        let (start, on_conflict) = (key.as_ptr().cast(), LLVMModuleFlagBehaviorWarning);
        ffi!(LLVMAddModuleFlag(unit.raw, on_conflict, start, key.len(), version.0));
        Some(Self { raw, unit, files })
    }

    /// Says where what `builder` makes next comes from.
    pub fn point(&self, builder: &Builder<'m>, file: u32, line: u32) {
        let (file, mut scope) = (self.files[file as usize], self.scope_of(builder.function));
        if file != self.files[0] {
            scope = ffi!(LLVMDIBuilderCreateLexicalBlockFile(self.raw, scope, file, 0));
        }
        let context = self.unit.context();
        let place = ffi!(LLVMDIBuilderCreateDebugLocation(context, line, 0, scope, null_mut()));
        ffi!(LLVMSetCurrentDebugLocation2(builder.raw, place));
    }

    fn scope_of(&self, function: Value<'m>) -> LLVMMetadataRef {
        let known = ffi!(LLVMGetSubprogram(function.raw()));
        if !known.is_null() {
            return known;
        }
        let (raw, file, name) = (self.raw, self.files[0], function.name());
        let ty = ffi!(LLVMDIBuilderCreateSubroutineType(raw, file, null_mut(), 0, 0));
        let (start, length) = (name.as_ptr().cast(), name.len());
        let scope = ffi!(LLVMDIBuilderCreateFunction(
            raw, file, start, length, start, 0, file, 0, ty, 0, 1, 0, 0, 1
        ));
        ffi!(LLVMSetSubprogram(function.raw(), scope));
        scope
    }
}
