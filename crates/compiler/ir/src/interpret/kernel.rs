//! Runs a kernel over an NDRange: group after group, and each work-item from barrier to barrier.

use std::fmt;

use super::thread::{Pause, Thread};
use super::{Fault, Machine, Problem};
use crate::{FunctionId, Query, Space};

/// Dimensions past `dimensions` have offset 0 and sizes 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dimensions: u64,
    pub global_offset: [u64; 3],
    pub local_size: [u64; 3],
    pub group_count: [u64; 3],
}

impl NdRange {
    pub fn global_size(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.local_size[axis] * self.group_count[axis])
    }
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// The bits of each lane.
    Value(Vec<u128>),
    /// A pointer to memory that each group has for itself.
    Local { size: u64, align: u32 },
}

pub(super) struct WorkItem {
    range: NdRange,
    group_id: [u64; 3],
    local_id: [u64; 3],
    sub_group_size: u64,
}

impl WorkItem {
    fn rank(&self) -> u64 {
        (0..3).rev().fold(0, |rank, axis| rank * self.range.local_size[axis] + self.local_id[axis])
    }

    pub fn query(&self, query: Query, dimension: u8) -> u64 {
        let (range, axis) = (&self.range, usize::from(dimension));
        match query {
            Query::GlobalId => {
                let first = self.group_id[axis] * range.local_size[axis];
                range.global_offset[axis] + first + self.local_id[axis]
            }
            Query::LocalId => self.local_id[axis],
            Query::GroupId => self.group_id[axis],
            Query::GlobalSize => range.global_size()[axis],
            Query::LocalSize => range.local_size[axis],
            Query::GroupCount => range.group_count[axis],
            Query::GlobalOffset => range.global_offset[axis],
            Query::Dimensions => range.dimensions,
            // No launch lies in this machine's memory, so reading one faults.
            Query::Launch => 0,
            Query::SubGroupLane => self.rank() % self.sub_group_size,
            Query::SubGroupId => self.rank() / self.sub_group_size,
        }
    }
}

impl fmt::Display for WorkItem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "item {:?} of group {:?}", self.local_id, self.group_id)
    }
}

fn points([x, y, z]: [u64; 3], backwards: bool) -> impl Iterator<Item = [u64; 3]> {
    let indices =
        (0..x * y * z).map(move |turn| if backwards { x * y * z - 1 - turn } else { turn });
    indices.map(move |index| [index % x, index / x % y, index / (x * y)])
}

impl<'m> Machine<'m> {
    /// A data race in [watched](super::Memory::watch) memory is a fault. A strict machine watches
    /// local memory.
    pub fn run_kernel(
        &mut self,
        kernel: FunctionId,
        arguments: &[Argument],
        range: NdRange,
    ) -> Result<(), Fault> {
        let backwards = self.settings.runs_backwards;
        for group_id in points(range.group_count, backwards) {
            let mut locals = Vec::new();
            let mut reserve = |size, align| {
                let address = self.memory.reserve(size, align);
                if self.settings.is_strict {
                    self.memory.watch(address);
                }
                locals.push(address);
                address
            };
            for (id, global) in self.module.globals.iter().filter(|it| it.1.space == Space::Local) {
                self.globals[id] = reserve(global.size, global.align);
            }
            let args: Vec<_> = (arguments.iter())
                .map(|argument| match *argument {
                    Argument::Value(ref lanes) => lanes.clone(),
                    Argument::Local { size, align } => vec![reserve(size, align).into()],
                })
                .collect();
            let start = |(index, local_id)| {
                let sub_group_size = self.settings.sub_group_size;
                let item = WorkItem { range, group_id, local_id, sub_group_size };
                Ok((index, self.start(kernel, &args, Some(item))?))
            };
            let threads = (0..).zip(points(range.local_size, backwards)).map(start);
            let threads = threads.collect::<Result<_, Problem>>()?;
            self.run_group(threads)?;
            locals.into_iter().for_each(|address| self.memory.release(address));
        }
        Ok(())
    }

    fn run_group(&mut self, mut running: Vec<(u32, Thread<'m>)>) -> Result<(), Fault> {
        self.memory.accessor = self.memory.accessor.next_call();
        let (mut at_barrier, mut at_collective) = (Vec::new(), Vec::new());
        while !running.is_empty() {
            for (index, mut thread) in running {
                self.memory.accessor.item = Some(index);
                match self.resume(&mut thread)? {
                    Pause::Barrier => at_barrier.push((index, thread)),
                    Pause::Collective => at_collective.push((index, thread)),
                    Pause::Returned(_) => {}
                }
            }
            if !at_collective.is_empty() {
                running = self.complete_collectives(&mut at_collective)?;
                continue;
            }
            running = std::mem::take(&mut at_barrier);

            if !running.iter().all(|(_, thread)| thread.is_level_with(&running[0].1)) {
                return Err(Problem::DivergentBarrier.into());
            }
            self.memory.accessor.phase += 1;
        }
        Ok(())
    }
}
