//! The size of a block, where the application gives none.

use heddle_abi::WARP_SIZE;

/// Large enough to fill a multiprocessor with few blocks, and small enough to leave many registers.
const ITEMS: u64 = 256;
const MAX_DEPTH: u64 = 64;

/// A range of many rows gets tiles, as its neighbouring rows often read the same memory.
fn widest(global: [u64; 3]) -> u64 {
    (ITEMS / global[1].min(4).next_power_of_two()).max(WARP_SIZE.into())
}

/// For a kernel that cannot tell groups apart. The last blocks may reach past the range.
pub(super) fn covering(global: [u64; 3]) -> [u64; 3] {
    let fit = |side: u64, room: u64| side.min(room).next_power_of_two();
    // Each size needs code of its own, so short rows share one.
    let width = if global[1..] == [1, 1] { ITEMS } else { fit(global[0], widest(global)) };
    let height = fit(global[1], ITEMS / width);
    [width, height, fit(global[2], (ITEMS / width / height).min(MAX_DEPTH))]
}

/// A size that divides the range, and has at most `limit` work-items.
pub(super) fn dividing(global: [u64; 3], limit: u64) -> [u64; 3] {
    let room = ITEMS.min(limit);
    let divisors = |side: u64, most: u64| {
        (1..=most.min(side)).rev().filter(move |&it| side.is_multiple_of(it))
    };
    let largest = |side, most| divisors(side, most).next().unwrap_or(1);
    let in_warps = divisors(global[0], room).find(|width| width.is_multiple_of(WARP_SIZE.into()));
    let width = in_warps.unwrap_or_else(|| largest(global[0], room));
    let height = largest(global[1], room / width);
    [width, height, largest(global[2], (room / width / height).min(MAX_DEPTH))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_choice_is_a_block_that_the_gpu_can_run() {
        let sides = [1, 2, 3, 31, 64, 100, 257, 4096, 1 << 40];
        for global in (0..729).map(|n| [sides[n % 9], sides[n / 9 % 9], sides[n / 81]]) {
            let exact = dividing(global, 100);
            assert!((0..3).all(|axis| global[axis] % exact[axis] == 0));
            for (local, limit) in [(exact, 100), (covering(global), ITEMS)] {
                assert!((1..=limit).contains(&local.iter().product()) && local[2] <= MAX_DEPTH);
            }
        }
        assert_eq!(dividing([4800, 1, 1], 1024), [192, 1, 1]);
    }
}
