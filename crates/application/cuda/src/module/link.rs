//! Linking. Its product is a bundle of the PTX, which loading links again, from the cache.

use std::ffi::{c_char, c_void};
use std::sync::Mutex;

use heddle_abi::{Failure, ProgramKind};
use heddle_fatbin::{Error, Format};
use heddle_runtime::{Device, Program};

use super::options::Reports;
use super::{build, image};
use crate::context::Context;
use crate::edge::sys::CUjitInputType::*;
use crate::edge::*;
use crate::lock;

pub struct Link {
    device: &'static dyn Device,
    state: Mutex<State>,
}

kind!(Link, "link");

#[derive(Default)]
struct State {
    reports: Reports,
    texts: Vec<Vec<u8>>,
    /// Every image that was given out. Each lasts as long as the link.
    products: Vec<Vec<u8>>,
}

impl Link {
    fn add(&self, kind: u32, input: &[u8]) -> CuResult<()> {
        require!(kind < CU_JIT_NUM_INPUT_TYPES as u32, "{kind} is no kind of input");
        let State { reports, texts, .. } = &mut *lock(&self.state);
        let added = reports.follow(|| {
            by_number!(kind, {
                CU_JIT_INPUT_PTX | CU_JIT_INPUT_FATBINARY => {},
                // What an earlier link gave as a cubin is a fat binary.
                CU_JIT_INPUT_CUBIN => require!(
                    Format::of(input) != Format::Text,
                    CUDA_ERROR_INVALID_IMAGE,
                    "the input is no cubin"
                ),
                CU_JIT_INPUT_NVVM => return Err(Error::OnlyMachineCode.into()),
            } else refuse!(CUDA_ERROR_NOT_SUPPORTED, "Heddle links no host objects or libraries"));
            let added = image::texts(input)?;
            for text in &added {
                build(self.device, &vec![text.clone()], ProgramKind::Object)?;
            }
            Ok(added)
        })?;
        texts.extend(added.into_iter().map(Vec::from));
        Ok(())
    }
}

#[cu_entry(cuLinkCreate, cuLinkCreate_v2)]
fn create(
    count: u32,
    options: In<u32>,
    values: In<*mut c_void>,
    link: Out<Handle<Link>>,
) -> CuResult<()> {
    let device = Context::current()?.device;
    // SAFETY: both lists have `count` entries.
    let reports = unsafe { Reports::of(count, &options, &values) }?;
    let state = Mutex::new(State { reports, ..State::default() });
    link.put_with(|| Ok(Handle::new(Link { device, state })))
}

/// The name and the options that follow only matter to a GPU's code.
#[cu_entry(cuLinkAddData, cuLinkAddData_v2)]
fn add_data(link: Handle<Link>, kind: u32, data: Untyped, size: usize) -> CuResult<()> {
    let link = link.get()?;
    require!(size > 0, "the input is empty");
    // SAFETY: the application says how large the input is.
    link.add(kind, unsafe { data.bytes(size) }?)
}

#[cu_entry(cuLinkAddFile, cuLinkAddFile_v2)]
fn add_file(link: Handle<Link>, kind: u32, path: In<c_char>) -> CuResult<()> {
    link.get()?.add(kind, &image::in_file(path.path()?)?)
}

#[cu_entry(cuLinkComplete)]
fn complete(link: Handle<Link>, image: Out<*const u8>, size: Out<usize>) -> CuResult<()> {
    /// Links without an input succeed.
    const NOTHING: &[u8] = b".version 7.0\n.target sm_80\n.address_size 64\n";
    let link = link.get()?;
    image.address()?;
    let State { reports, texts, products } = &mut *lock(&link.state);
    let mut texts: Vec<_> = texts.iter().map(Vec::as_slice).collect();
    if texts.is_empty() {
        texts.push(NOTHING);
    }
    let program = reports.follow(|| {
        Program::from_ptx(link.device, &texts, ProgramKind::Executable).map_err(|error| {
            // Each input is good by itself, so these are about their symbols.
            match (error.failure, Refusal::from(error)) {
                (Failure::Unresolved | Failure::InvalidProgram, refusal) => {
                    refusal.with_code(CUDA_ERROR_INVALID_SOURCE)
                }
                (_, refusal) => refusal,
            }
        })
    })?;
    reports.remark(program.log());
    let product = heddle_fatbin::bundle(&texts);
    image.offer(product.as_ptr());
    size.offer(product.len());
    products.push(product);
    Ok(())
}

#[cu_entry(cuLinkDestroy)]
fn destroy(link: Handle<Link>) -> CuResult<()> {
    link.remove().map(drop)
}
