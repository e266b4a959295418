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
