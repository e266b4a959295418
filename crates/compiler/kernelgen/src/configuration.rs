//! The ways to compile and launch one case.

use std::mem::offset_of;

use fastrand::Rng;
use heddle_abi::{
    Extent, GroupRange, Kernel, Launch, Lowering, MEMORY_ALIGN, NARROW_ID_LIMIT,
    SMALL_BUFFER_LIMIT, Target, Variant,
};
use heddle_ir::interpret::NdRange;

use crate::Case;
use crate::case::Input;
use crate::syntax::{Ty, Var};

/// Choices that suit any case, so that they stay the same while a case shrinks.
#[derive(Clone, Copy, Debug)]
pub struct Configuration {
    pub lowering: Lowering,
    pub target: Target,
    /// Decides which true facts the variant states, and where the range is cut.
    pub seed: u64,
}

/// What a device would do with a case.
#[derive(Debug)]
pub struct Plan {
    pub variant: Variant,
    pub range: NdRange,
    /// Together they hold each group once.
    pub boxes: Vec<GroupRange>,
}

impl Configuration {
    pub(crate) const COUNT: usize = 11;

    /// The always-right lowering, each width, and the best one three times. Lowerings and targets
    /// take turns from seed to seed.
    pub(crate) fn all(seed: u64, targets: &[Target]) -> impl Iterator<Item = Self> {
        use Lowering::{Best, Serial, Width};
        let [one, two, four, eight, sixteen, wide, widest] = [1, 2, 4, 8, 16, 32, 64].map(Width);
        let lowerings: [_; Self::COUNT] =
            [Serial, Best, four, wide, Best, one, sixteen, two, Best, eight, widest];
        (0..Self::COUNT).map(move |turn| {
            let index = (seed as usize + turn) % Self::COUNT;
            Self {
                lowering: lowerings[index],
                target: targets[(seed as usize + index % 3 + index / 8) % targets.len()],
                seed: seed.wrapping_mul(Self::COUNT as u64).wrapping_add(index as u64),
            }
        })
    }

    pub fn plan(self, case: &Case, kernel: &Kernel) -> Plan {
        let random = &mut Rng::with_seed(self.seed);
        let (mut range, size) = (case.range, case.range.global_size());
        if !kernel.sees_groups {
            (range.local_size, range.group_count) = ([1; 3], size);
        }
        // Devices state all that they know, so that is the most common choice.
        let states_all = random.u8(..3) == 0;
        let mut states = || random.bool() | states_all;
        let is_narrow = |axis: usize| range.global_offset[axis] + size[axis] <= NARROW_ID_LIMIT;
        let is_small = case.buffers.iter().all(|buffer| buffer.size() <= SMALL_BUFFER_LIMIT);
        let variant = Variant {
            local_size: (states() || !kernel.sees_groups)
                .then(|| range.local_size.map(|it| it as u32)),
            narrow_ids: states() && (0..3).all(is_narrow),
            zero_offset: states() && range.global_offset == [0; 3],
            whole_groups: true,
            disjoint_buffers: states() && !case.has_aliases(),
            small_buffers: states() && is_small,
            small_reach: is_small,
            constants: if states() && !states_all { case.integer_arguments() } else { Vec::new() },
            extents: if states() { size.map(Extent::of) } else { Default::default() },
            lowering: self.lowering,
        };
        let mut boxes = vec![GroupRange { start: [0; 3], end: range.group_count }];
        for _ in 0..random.usize(..4) {
            let (index, axis) =
                (random.usize(..boxes.len()), random.usize(..range.dimensions as usize));
            let mut second = boxes[index];
            if second.end[axis] - second.start[axis] > 1 {
                second.start[axis] = random.u64(second.start[axis] + 1..second.end[axis]);
                boxes[index].end[axis] = second.start[axis];
                boxes.push(second);
            }
        }
        random.shuffle(&mut boxes);
        Plan { variant, range, boxes }
    }
}

impl Plan {
    /// The bytes of a [`Launch`] whose `print` is null.
    pub fn launch_bytes(&self) -> Vec<u8> {
        let (range, mut bytes) = (&self.range, vec![0; size_of::<Launch>()]);
        put(&mut bytes, offset_of!(Launch, dimensions), &[range.dimensions]);
        put(&mut bytes, offset_of!(Launch, global_offset), &range.global_offset);
        put(&mut bytes, offset_of!(Launch, global_size), &range.global_size());
        put(&mut bytes, offset_of!(Launch, local_size), &range.local_size);
        put(&mut bytes, offset_of!(Launch, group_count), &range.group_count);
        bytes
    }

    pub fn group_items(&self) -> u64 {
        self.range.local_size.iter().product()
    }
}

pub(crate) fn range_bytes(range: GroupRange) -> Vec<u8> {
    let mut bytes = vec![0; size_of::<GroupRange>()];
    put(&mut bytes, offset_of!(GroupRange, start), &range.start);
    put(&mut bytes, offset_of!(GroupRange, end), &range.end);
    bytes
}

fn put(bytes: &mut [u8], offset: usize, words: &[u64]) {
    let source = words.iter().flat_map(|word| word.to_le_bytes());
    bytes[offset..].iter_mut().zip(source).for_each(|(place, byte)| *place = byte);
}

impl Case {
    /// The index and the value of each argument that a variant's constant can stand for.
    fn integer_arguments(&self) -> Vec<(u32, u32)> {
        let constant = |(index, &(var, input)): (u32, &(Var, Input))| {
            let Input::Number(value) = input else { return None };
            let is_integer = [Ty::INT, Ty::UINT, Ty::LONG, Ty::ULONG].contains(&var.ty);
            Some((index, var.ty.encode(value).try_into().ok().filter(|_| is_integer)?))
        };
        (0..).zip(&self.params).filter_map(constant).collect()
    }

    /// The argument block for buffers at these `addresses`, and the size of the local memory that
    /// it refers to.
    pub fn argument_block(&self, kernel: &Kernel, addresses: &[u64]) -> (Vec<u8>, u64) {
        let (mut block, mut local_bytes) = (vec![0; kernel.argument_bytes as usize], 0);
        for (&(var, input), argument) in self.params.iter().zip(&kernel.arguments) {
            let (bits, width) = match input {
                Input::Number(value) => (var.ty.encode(value), var.ty.bits() as usize / 8),
                Input::Buffer { index, offset } => (addresses[index] + offset, 8),
                Input::Local { bytes } => {
                    let offset = local_bytes;
                    local_bytes += bytes.next_multiple_of(MEMORY_ALIGN as u64);
                    (offset, 8)
                }
            };
            for lane in
                block[argument.offset as usize..][..argument.size as usize].chunks_mut(width)
            {
                lane.copy_from_slice(&bits.to_le_bytes()[..width]);
            }
        }
        (block, local_bytes)
    }
}
