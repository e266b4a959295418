//! Gives each access the alias class of the region that it touches, if its origins are known.

use heddle_ir::{Block, Function, Op, Value};
use rustc_hash::FxHashMap;

use crate::analysis::regions::Regions;
use crate::nested::insts_within;
use crate::team::Scratch;

/// Of the pointers from outside `block`, only those of `overlapping` may overlap each other.
pub fn classify_accesses(
    function: &mut Function,
    block: Block,
    overlapping: &[Value],
    scratch: &mut Scratch,
) {
    let regions = Regions::new(function, block, overlapping);
    let mut classes = FxHashMap::default();
    for inst in insts_within(function, block) {
        let data = &mut function[inst];
        // A copy touches two regions.
        if !matches!(data.op, Op::MemCopy(_))
            && let Some(access) = data.op.access_mut()
            && regions.is_known(data.args[0])
        {
            let class = classes.entry(regions.of(data.args[0]));
            access.class = Some(*class.or_insert_with(|| scratch.new_class()));
        }
    }
}
