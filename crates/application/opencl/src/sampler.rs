//! Samplers.

use opencl_sys::*;

use crate::context::Context;
use crate::edge::*;

pub struct Sampler {
    pub context: Shared<Context>,
    normalized: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    properties_as_given: Box<[cl_sampler_properties]>,
}

impl Kind for Sampler {
    const TAG: [u8; 4] = *b"smpl";
    const NOUN: &str = "a sampler";
    const INVALID: cl_int = CL_INVALID_SAMPLER;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this.get().context.handle())
    }
}

reference_counted!(sampler: Sampler, clRetainSampler, clReleaseSampler);

impl Sampler {
    fn checked(self) -> ClResult<Shared<Self>> {
        let Self { addressing, filter, .. } = self;
        require!(
            (CL_ADDRESS_NONE..=CL_ADDRESS_MIRRORED_REPEAT).contains(&addressing),
            CL_INVALID_VALUE,
            "addressing_mode {addressing:#x} is not an addressing mode"
        );
        require!(
            matches!(filter, CL_FILTER_NEAREST | CL_FILTER_LINEAR),
            CL_INVALID_VALUE,
            "filter_mode {filter:#x} is not a filter mode"
        );
        Ok(Shared::new(self))
    }

    /// The sampler as OpenCL C's `CLK_` constants spell it. They list the modes in the API's order.
    pub fn bits(&self) -> u32 {
        let filter = if self.filter == CL_FILTER_LINEAR { 0x20 } else { 0x10 };
        filter | (self.addressing - CL_ADDRESS_NONE) << 1 | u32::from(self.normalized)
    }
}

#[cl_entry(clCreateSampler)]
fn create(
    context: Handle<Context>,
    normalized_coords: bool,
    addressing_mode: cl_addressing_mode,
    filter_mode: cl_filter_mode,
) -> ClResult<Shared<Sampler>> {
    Sampler::checked(Sampler {
        context: context.share(),
        normalized: normalized_coords,
        addressing: addressing_mode,
        filter: filter_mode,
        properties_as_given: Box::default(),
    })
}

#[cl_entry(clCreateSamplerWithProperties)]
fn create_with_properties(
    context: Handle<Context>,
    properties: Properties<cl_sampler_properties>,
) -> ClResult<Shared<Sampler>> {
    let mut sampler = Sampler {
        context: context.share(),
        normalized: true,
        addressing: CL_ADDRESS_CLAMP,
        filter: CL_FILTER_NEAREST,
        properties_as_given: properties.as_given(),
    };
    for &[name, value] in properties.pairs(CL_INVALID_VALUE)? {
        match (name.try_into(), value.try_into()) {
            (Ok(CL_SAMPLER_NORMALIZED_COORDS), Ok(value @ (CL_FALSE | CL_TRUE))) => {
                sampler.normalized = value == CL_TRUE;
            }
            (Ok(CL_SAMPLER_ADDRESSING_MODE), Ok(mode)) => sampler.addressing = mode,
            (Ok(CL_SAMPLER_FILTER_MODE), Ok(mode)) => sampler.filter = mode,
            _ => refuse!(CL_INVALID_VALUE, "properties cannot have {name:#x} as {value:#x}"),
        }
    }
    sampler.checked()
}

#[cl_entry(clGetSamplerInfo)]
fn info(sampler: Handle<Sampler>, param_name: cl_sampler_info, out: InfoOut) -> ClResult<()> {
    match param_name {
        CL_SAMPLER_REFERENCE_COUNT => out.put(sampler.reference_count()),
        CL_SAMPLER_CONTEXT => out.put(sampler.context.raw()),
        CL_SAMPLER_NORMALIZED_COORDS => out.put_bool(sampler.normalized),
        CL_SAMPLER_ADDRESSING_MODE => out.put(sampler.addressing),
        CL_SAMPLER_FILTER_MODE => out.put(sampler.filter),
        CL_SAMPLER_PROPERTIES => out.put_slice(&sampler.properties_as_given),
        _ => unknown_query(param_name),
    }
}
