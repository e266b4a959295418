//! Tells each site about the loop around it, so that the host can judge who has left that loop.

use std::ops::Range;

use heddle_abi::{Site, SiteLoop};
use heddle_ir::{Block, Function, Loops};
use rustc_hash::{FxHashMap, FxHashSet};

/// `blocks` has the sites of each block, with all of a loop before what follows it.
pub fn describe_loops(
    function: &Function,
    loops: &Loops,
    blocks: &[(Block, Range<usize>)],
    sites: &mut [Site],
) {
    let mut found = FxHashMap::<Block, (usize, FxHashSet<Block>)>::default();
    for &(block, ref own) in blocks {
        for header in loops.around(block) {
            let (end, exits) = found.entry(header).or_default();
            let targets = function[block].terminator.edges().map(|edge| edge.to);
            exits.extend(targets.filter(|&target| !loops.contains(header, target)));
            *end = own.end;
        }
    }
    for (block, own) in blocks {
        let innermost = loops.around(*block).next().map(|header| SiteLoop {
            end: found[&header].0 as u32,
            has_several_exits: loops.around(*block).any(|header| found[&header].1.len() > 1),
        });
        sites[own.clone()].iter_mut().for_each(|site| site.innermost_loop = innermost);
    }
}
