//! Kernels: from the facts of a launch to native code, and from there to running it.

mod code;
mod contention;
mod contest;
mod entrants;
mod launch;
mod local_size;
mod native;
mod steady;
mod trials;
mod workspace;

use std::sync::Arc;

use heddle_abi::{Extent, MAX_GROUP_ITEMS, Needs, Rivals, SMALL_BUFFER_LIMIT, Variant};
use heddle_runtime::{
    ArgumentFacts, DeviceKernel, Error, Grid, KernelSource, Prepared, UnevenCode, Variants,
};

use self::code::Code;
pub(crate) use self::launch::{is_brief, run};

use crate::settings::Settings;

/// The most scratch memory that a launch may need on each thread.
const MAX_SCRATCH_BYTES: u64 = 1 << 30;
/// A kernel advertises only groups whose private memory is within this.
const GROUP_PRIVATE_BYTES: u64 = 64 << 20;

pub(crate) struct CpuKernel {
    source: KernelSource,
    settings: Settings,
    variants: Variants<Code>,
}

impl CpuKernel {
    pub(crate) fn new(source: KernelSource, settings: Settings) -> Self {
        Self { source, settings, variants: Variants::default() }
    }

    /// All that holds for this launch.
    fn exact_variant(&self, grid: &Grid, local: [u64; 3], facts: &ArgumentFacts) -> Variant {
        Variant {
            local_size: Some(local.map(|size| size as u32)),
            narrow_ids: grid.has_narrow_ids(),
            zero_offset: grid.offset == [0; 3],
            whole_groups: true,
            disjoint_buffers: facts.disjoint,
            small_buffers: facts.largest_bytes as u64 <= SMALL_BUFFER_LIMIT,
            small_reach: facts.reach_bytes as u64 <= SMALL_BUFFER_LIMIT,
            constants: facts.constants.to_vec(),
            extents: self.extents(grid, local),
            lowering: self.settings.lowering,
        }
    }

    /// Code that is right for `facts`, in groups of at most `items` work-items.
    fn code_for(&self, facts: &Variant, items: u64) -> Result<Arc<Code>, Error> {
        let kernel = self.source.description();
        let generate = |variant: &Variant| self.source.generate(variant, self.settings.target);
        let code = self.variants.find_or_make(facts, kernel.sees_groups, |variant| {
            let mut image = generate(variant)?;
            if !self.settings.tunes {
                image.rivals = Rivals::default();
            }
            Code::load(kernel, variant, image)
        })?;
        self.check_scratch(&code.entrants.first().needs, items)?;
        code.entrants.add_due_rival(|variant| {
            let rival = generate(variant)?;
            self.check_scratch(&rival.needs, variant.most_group_items()).map(|()| rival)
        });
        Ok(code)
    }

    fn check_scratch(&self, needs: &Needs, items: u64) -> Result<(), Error> {
        let scratch = needs.scratch_bytes(items);
        if scratch > MAX_SCRATCH_BYTES {
            return Err(self.too_much(format!(
                "{scratch} bytes of private and local memory for a group, \
                 and the limit is {MAX_SCRATCH_BYTES}"
            )));
        }
        Ok(())
    }

    fn too_much(&self, what: String) -> Error {
        Error::OutOfResources(format!("kernel {} needs {what}", self.source.description().name))
    }

    /// Code that runs a group at a time cares only whether there is more than one row. Saying no
    /// more spares it a new build each time that the launch grows.
    fn extents(&self, grid: &Grid, local: [u64; 3]) -> [Extent; 3] {
        if local == [1; 3] && self.source.description().local_bytes == 0 {
            // Lanes would gather onto one thread the work-items that could keep all threads busy.
            let items = grid.global.into_iter().fold(1, u64::saturating_mul);
            let is_few = items <= 4 * self.settings.threads as u64;
            return if is_few { [Extent::One; 3] } else { grid.global.map(Extent::of) };
        }
        [Extent::Long, if grid.global[1] == 1 { Extent::One } else { Extent::Long }, Extent::Long]
    }
}

impl DeviceKernel for CpuKernel {
    fn max_group_items(&self) -> u64 {
        let kernel = self.source.description();
        let room = GROUP_PRIVATE_BYTES.checked_div(kernel.private_bytes);
        match (kernel.required_local_size, room) {
            (Some(size), _) => size.into_iter().map(u64::from).fold(1, u64::saturating_mul),
            (None, Some(room)) if kernel.sees_groups => 1 << room.max(1).ilog2(),
            (None, _) => MAX_GROUP_ITEMS,
        }
        .min(MAX_GROUP_ITEMS)
        .min(kernel.max_group_items.map_or(u64::MAX, u64::from))
    }

    fn preferred_multiple(&self) -> u64 {
        local_size::PREFERRED_MULTIPLE.min(self.max_group_items())
    }

    fn choose_local_size(&self, global: [u64; 3]) -> [u64; 3] {
        local_size::choose(global, self.max_group_items(), self.settings.threads)
    }

    fn prepare(&self, grid: &Grid, facts: &ArgumentFacts) -> Result<Prepared, Error> {
        let kernel = self.source.description();
        let local = match grid.local {
            _ if !kernel.sees_groups => [1; 3],
            Some(local) => local,
            None => self.choose_local_size(grid.global),
        };
        let items = local.into_iter().fold(1, u64::saturating_mul);
        if items > MAX_GROUP_ITEMS {
            return Err(
                self.too_much(format!("groups of {items}, and the limit is {MAX_GROUP_ITEMS}"))
            );
        }
        let exact = self.exact_variant(grid, local, facts);
        if (0..3).all(|axis| grid.global[axis].is_multiple_of(local[axis])) {
            return Ok(Prepared { code: self.code_for(&exact, items)?, local });
        }
        let code = UnevenCode::new(grid.global, local, exact, |it| self.code_for(it, items))?;
        Ok(Prepared { code: Arc::new(code), local })
    }
}
