//! Native code generation.

mod nvptx;
mod x86;

pub(crate) use x86::{byte_shuffle, has_fma, has_rsqrt_estimate, rsqrt_estimate};

use std::ffi::CStr;
use std::ptr;

use heddle_abi::Target;
use llvm_sys::core::LLVMSetTarget;
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target::{LLVMDisposeTargetData, LLVMSetModuleDataLayout};
use llvm_sys::target_machine::*;

use crate::error::take_message;
use crate::handle::Unit;
use crate::module::take_buffer;
use crate::{Context, Error, Module, process};

/// Code generation takes time that grows with the square of a block's length, so a block of more
/// instructions than this is cut into pieces.
const LONGEST_BLOCK: u32 = 4000;
const BLOCK_PIECE: u32 = 1000;

pub(crate) fn register_targets() {
    x86::register_targets();
    nvptx::register_targets();
}

/// Generates position-independent code for one target.
pub struct Machine {
    raw: LLVMTargetMachineRef,
    triple: &'static CStr,
}

impl Machine {
    pub fn new(target: Target) -> Result<Self, Error> {
        unsafe extern "C" {
            fn heddle_record_frame_sizes(machine: LLVMTargetMachineRef);
        }
        let (processor, features) = x86::processor(target);
        let machine = Self::create(x86::TRIPLE, processor, features)?;
        // SAFETY: the machine is live.
        unsafe { heddle_record_frame_sizes(machine.raw) };
        Ok(machine)
    }

    pub(crate) fn for_gpu(capability: u32) -> Result<Self, Error> {
        Self::create(nvptx::TRIPLE, &nvptx::processor(capability), nvptx::FEATURES)
    }

    fn create(triple: &'static CStr, processor: &CStr, features: &CStr) -> Result<Self, Error> {
        process::configure();
        let (mut family, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: LLVM copies the strings, and sets either the family or the message.
        unsafe {
            if LLVMGetTargetFromTriple(triple.as_ptr(), &mut family, &mut message) != 0 {
                return Err(Error(take_message(message)));
            }
            let raw = LLVMCreateTargetMachine(
                family,
                triple.as_ptr(),
                processor.as_ptr(),
                features.as_ptr(),
                LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
                LLVMRelocMode::LLVMRelocPIC,
                LLVMCodeModel::LLVMCodeModelSmall,
            );
            Ok(Self { raw, triple })
        }
    }

    /// An empty module with this machine's triple and data layout.
    pub fn new_module<'c>(&self, context: &'c Context) -> Module<'c> {
        let module = Module::new(context);
        // SAFETY: both are live, and the module copies the layout.
        unsafe {
            LLVMSetTarget(module.raw(), self.triple.as_ptr());
            let layout = LLVMCreateTargetDataLayout(self.raw);
            LLVMSetModuleDataLayout(module.raw(), layout);
            LLVMDisposeTargetData(layout);
        }
        module
    }

    pub(crate) fn run_passes(&self, module: &mut Module, pipeline: &str) -> Result<(), Error> {
        // There is no C library for passes to call.
        let unit = Unit::of(module);
        unit.defined_functions().for_each(|function| unit.add_mark(function, "no-builtins", ""));
        // SAFETY: the machine is live.
        unsafe { module.run_passes_for(pipeline, self.raw) }
    }

    /// An ELF object, with the size of each stack frame in its `.stack_sizes` sections.
    pub fn object(&self, module: &Module) -> Result<Vec<u8>, Error> {
        self.generate(module, LLVMCodeGenFileType::LLVMObjectFile)
    }

    pub fn assembly(&self, module: &Module) -> Result<String, Error> {
        // SAFETY: the machine is live.
        unsafe { LLVMSetTargetMachineAsmVerbosity(self.raw, 1) };
        let text = self.generate(module, LLVMCodeGenFileType::LLVMAssemblyFile)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn generate(&self, module: &Module, form: LLVMCodeGenFileType) -> Result<Vec<u8>, Error> {
        unsafe extern "C" {
            fn heddle_cut_long_blocks(module: LLVMModuleRef, longest: u32, piece: u32);
        }
        let (mut buffer, mut message) = (ptr::null_mut(), ptr::null_mut());
        let (machine, code) = (self.raw, module.raw());
        // PTX has no addresses of blocks, with which the pieces are kept apart.
        if self.triple != nvptx::TRIPLE {
            // SAFETY: the module is live, and no instruction is freed.
            unsafe { heddle_cut_long_blocks(code, LONGEST_BLOCK, BLOCK_PIECE) };
        }
        // SAFETY: both are live, and LLVM hands over the message and the buffer.
        let bytes = unsafe {
            if LLVMTargetMachineEmitToMemoryBuffer(machine, code, form, &mut message, &mut buffer)
                != 0
            {
                return Err(Error(take_message(message)));
            }
            take_buffer(buffer)
        };
        module.context().check(false)?;
        Ok(bytes)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: this is the machine's only owner.
        unsafe { LLVMDisposeTargetMachine(self.raw) }
    }
}
