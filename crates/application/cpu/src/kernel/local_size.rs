//! Chooses the size of a work-group when the application does not.

/// Fills the vectors of every target.
pub(super) const PREFERRED_MULTIPLE: u64 = 32;
/// Larger groups gain little, and programs written for GPUs size their local arrays for this.
const LARGEST: u64 = 256;
const GROUPS_PER_THREAD: u64 = 4;

/// Prefers a long row that fills whole vectors and still leaves each thread several groups.
pub(super) fn choose(global: [u64; 3], max_items: u64, threads: usize) -> [u64; 3] {
    let items: u64 = global.iter().product();
    let balanced = items / (GROUPS_PER_THREAD * threads as u64);
    let limit = balanced.clamp(PREFERRED_MULTIPLE, LARGEST).min(max_items);
    let x = largest_divisor(global[0], limit, PREFERRED_MULTIPLE)
        .or_else(|| largest_divisor(global[0], limit, 1))
        .unwrap_or(1);
    // Short rows are stacked, so that a group is worth its overhead.
    let room = PREFERRED_MULTIPLE.min(limit) / x;
    let y = largest_divisor(global[1], room, 1).unwrap_or(1);
    let z = largest_divisor(global[2], room / y, 1).unwrap_or(1);
    [x, y, z]
}

fn largest_divisor(size: u64, limit: u64, multiple: u64) -> Option<u64> {
    let mut candidates = (1..=size.min(limit) / multiple).rev().map(|count| count * multiple);
    candidates.find(|&candidate| size.is_multiple_of(candidate))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_long_and_leave_several_groups_for_each_thread() {
        assert_eq!(choose([1 << 20, 1, 1], 4096, 2), [256, 1, 1]);
        assert_eq!(choose([1024, 1, 1], 4096, 4), [64, 1, 1]);
        assert_eq!(choose([1920, 1080, 1], 4096, 2), [192, 1, 1]);
        assert_eq!(choose([1000, 1000, 1], 4096, 2), [250, 1, 1]);
        assert_eq!(choose([4, 1000, 1], 4096, 2), [4, 8, 1]);
    }

    #[test]
    fn the_choice_divides_the_grid_and_keeps_to_the_limit() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let global = [3000, 50, 9].map(|limit| random.u64(1..limit));
            let limit = 1 << random.u32(0..13);
            let local = choose(global, limit, random.usize(1..100));
            assert!((0..3).all(|axis| global[axis] % local[axis] == 0), "{global:?} {local:?}");
            assert!(local.iter().product::<u64>() <= limit, "{local:?} {limit}");
        }
    }
}
