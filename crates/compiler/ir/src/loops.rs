//! The natural loops of a function's graph. A loop is named by its header.

use cranelift_entity::SecondaryMap;

use crate::{Block, Cfg};

pub struct Loops {
    innermost: SecondaryMap<Block, Option<Block>>,
    parent: SecondaryMap<Block, Option<Block>>,
}

impl Loops {
    /// `None` if the graph is irreducible: some cycle can be entered at two blocks.
    pub fn new(cfg: &Cfg) -> Option<Self> {
        let mut loops = Self { innermost: SecondaryMap::new(), parent: SecondaryMap::new() };
        // Inner headers come later in the order, so they claim their blocks first.
        for &header in cfg.reverse_post_order().iter().rev() {
            let retreats = |&from: &Block| cfg.rank(from) >= cfg.rank(header);
            let mut pending: Vec<_> =
                cfg.predecessors(header).iter().copied().filter(retreats).collect();
            if !pending.iter().all(|&latch| cfg.dominates(header, latch)) {
                return None;
            }
            if !pending.is_empty() {
                loops.innermost[header] = Some(header);
            }
            while let Some(block) = pending.pop() {
                let claimed = match loops.around(block).last() {
                    Some(outermost) if outermost == header => continue,
                    Some(inner) => {
                        loops.parent[inner] = Some(header);
                        inner
                    }
                    None => {
                        loops.innermost[block] = Some(header);
                        block
                    }
                };
                pending.extend(cfg.predecessors(claimed));
            }
        }
        Some(loops)
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.innermost[block] == Some(block)
    }

    /// The loops that contain `block`, from the innermost outwards.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(self.innermost[block], |&header| self.parent[header])
    }

    /// Sorts blocks in reverse post-order, but with all of a loop before what follows it.
    pub fn place(&self, cfg: &Cfg, block: Block) -> Vec<Option<u32>> {
        let mut place = Vec::from_iter(self.around(block).map(|header| cfg.rank(header)));
        place.reverse();
        place.push(cfg.rank(block));
        place
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.around(block).any(|around| around == header)
    }
}
