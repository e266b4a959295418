//! Kernels: from the facts of a launch to code on the GPU.

mod burst;
mod chain;
mod code;
mod grid;
mod launch;
mod local_size;
mod print;

use std::sync::Arc;

use heddle_abi::{MAX_GPU_GROUP_ITEMS, Variant, WARP_SIZE};
use heddle_runtime::{
    ArgumentFacts, DeviceKernel, Error, Grid, KernelSource, Prepared, UnevenCode, Variants,
};

pub(crate) use self::burst::Burst;
use self::code::Code;
pub(crate) use self::launch::{issue, prints};
use crate::Gpu;

pub(crate) struct GpuKernel {
    gpu: &'static Gpu,
    source: KernelSource,
    variants: Variants<Code>,
}

impl GpuKernel {
    pub(crate) fn new(gpu: &'static Gpu, source: KernelSource) -> Self {
        Self { gpu, source, variants: Variants::default() }
    }

    fn code_for(&self, facts: &Variant) -> Result<Arc<Code>, Error> {
        // Even a kernel that cannot tell groups apart is built for the size of its blocks.
        self.variants.find_or_make(facts, true, |variant| {
            let ptx = self.source.generate_ptx(variant, self.gpu.card.capability)?;
            Code::load(self.gpu, ptx, self.source.description())
        })
    }
}

impl DeviceKernel for GpuKernel {
    /// Code is built for the size of its groups, so no number of registers limits that.
    fn max_group_items(&self) -> u64 {
        let kernel = self.source.description();
        let required = kernel
            .required_local_size
            .map(|size| size.into_iter().map(u64::from).fold(1, u64::saturating_mul));
        required
            .into_iter()
            .chain(kernel.max_group_items.map(u64::from))
            .fold(MAX_GPU_GROUP_ITEMS, u64::min)
    }

    fn preferred_multiple(&self) -> u64 {
        self.max_group_items().min(WARP_SIZE.into())
    }

    fn choose_local_size(&self, global: [u64; 3]) -> [u64; 3] {
        local_size::dividing(global, self.max_group_items())
    }

    fn prepare(&self, grid: &Grid, facts: &ArgumentFacts) -> Result<Prepared, Error> {
        let sees_groups = self.source.description().sees_groups;
        let local = match grid.local {
            Some(local) => local,
            None if sees_groups => self.choose_local_size(grid.global),
            None => local_size::covering(grid.global),
        };
        let whole_groups = (0..3).all(|axis| grid.global[axis].is_multiple_of(local[axis]));
        let exact = Variant {
            local_size: Some(local.map(|size| size as u32)),
            narrow_ids: grid.has_narrow_ids(),
            zero_offset: grid.offset == [0; 3]
                && (0..3).all(|axis| grid.global[axis] <= local[axis] * launch::MAX_GRID[axis]),
            whole_groups: whole_groups || sees_groups,
            disjoint_buffers: facts.disjoint,
            constants: facts.constants.to_vec(),
            ..Variant::default()
        };
        if whole_groups || !sees_groups {
            return Ok(Prepared { code: self.code_for(&exact)?, local });
        }
        let code = UnevenCode::new(grid.global, local, exact, |it| self.code_for(it))?;
        Ok(Prepared { code: Arc::new(code), local })
    }
}
