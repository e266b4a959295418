//! Programs made from SPIR-V, and their specialization constants.

use std::collections::BTreeMap;
use std::sync::Mutex;

use heddle_abi::{Failure, ProgramKind};
use heddle_runtime::{self as runtime, BuildError};
use opencl_sys::*;

use super::{Origin, Program};
use crate::context::Context;
use crate::edge::*;
use crate::lock;

pub struct Spirv {
    pub module: Vec<u8>,
    /// The size in bytes of each specialization constant, by its id.
    sizes: BTreeMap<u32, u32>,
    /// The bits of those that the application has set.
    constants: Mutex<BTreeMap<u32, u64>>,
}

impl Spirv {
    pub fn compile(
        &self,
        device: &'static dyn runtime::Device,
        options: &[String],
        kind: ProgramKind,
    ) -> Result<runtime::Program, BuildError> {
        let constants = lock(&self.constants).clone();
        runtime::Program::from_spirv(device, &self.module, constants, options, kind)
    }
}

#[cl_entry(clCreateProgramWithIL)]
fn create(context: Handle<Context>, il: Host, length: usize) -> ClResult<Shared<Program>> {
    require!(length > 0, CL_INVALID_VALUE, "length is 0");
    // SAFETY: the module has this length.
    let module = unsafe { il.bytes(length) }?;
    let sizes = runtime::specialization_constants(module).map_err(|error| {
        let is_ours = error.failure == Failure::Compiler;
        let code = if is_ours { CL_OUT_OF_RESOURCES } else { CL_INVALID_VALUE };
        refusal!(code, "il: {}", error.log.trim_start_matches("error: ").trim_end())
    })?;
    let spirv = Spirv { module: module.to_vec(), sizes, constants: Mutex::default() };
    Ok(Program::new(context, Origin::Spirv(spirv)))
}

#[cl_entry(clSetProgramSpecializationConstant)]
fn specialize(
    program: Handle<Program>,
    spec_id: cl_uint,
    spec_size: usize,
    spec_value: Host,
) -> ClResult<()> {
    let Origin::Spirv(spirv) = &program.origin else {
        refuse!(CL_INVALID_PROGRAM, "program was not made from SPIR-V");
    };
    let Some(&size) = spirv.sizes.get(&spec_id) else {
        refuse!(CL_INVALID_SPEC_ID, "the module has no specialization constant {spec_id}");
    };
    require!(
        spec_size == size as usize,
        CL_INVALID_VALUE,
        "spec_size is {spec_size}, but constant {spec_id} has {size} bytes"
    );
    // SAFETY: the value has this size.
    let bytes = unsafe { spec_value.bytes(spec_size) }?;
    let bits = bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
    lock(&spirv.constants).insert(spec_id, bits);
    Ok(())
}
