//! The order and dominators of the blocks that a function's entry reaches.

use cranelift_entity::SecondaryMap;

use crate::{Block, Function};

pub struct Cfg {
    order: Vec<Block>,
    nodes: SecondaryMap<Block, Node>,
}

#[derive(Clone, Default)]
struct Node {
    /// The index in reverse post-order; `None` if the block is unreachable.
    rank: Option<u32>,
    predecessors: Vec<Block>,
    dominator: Option<Block>,
    /// A block dominates exactly those whose `tree_start` lies in its `tree_start..+tree_size`.
    tree_start: u32,
    tree_size: u32,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let mut cfg = Self { order: reverse_post_order(function), nodes: SecondaryMap::new() };
        for (rank, &block) in (0..).zip(&cfg.order) {
            cfg.nodes[block].rank = Some(rank);
            for edge in function[block].terminator.edges() {
                cfg.nodes[edge.to].predecessors.push(block);
            }
        }
        cfg.find_dominators();
        cfg.number_tree();
        cfg
    }

    /// The reachable blocks, each before its successors apart from loop headers.
    pub fn reverse_post_order(&self) -> &[Block] {
        &self.order
    }

    /// The index of a reachable block in reverse post-order.
    pub fn rank(&self, block: Block) -> Option<u32> {
        self.nodes[block].rank
    }

    /// The source of each edge into `block`.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.nodes[block].predecessors
    }

    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.nodes[block].dominator
    }

    /// A reachable block dominates itself.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        b.rank.is_some() && (a.tree_start..a.tree_start + a.tree_size).contains(&b.tree_start)
    }

    /// The iteration of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                let visited =
                    |&from: &Block| from == self.order[0] || self.nodes[from].dominator.is_some();
                // From the latest back, a chain of early exits is climbed once and not for each.
                let sources = self.predecessors(block).iter().rev().copied().filter(visited);
                let dominator = sources.reduce(|a, b| self.common_dominator(a, b));
                changed |= self.nodes[block].dominator != dominator;
                self.nodes[block].dominator = dominator;
            }
        }
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
            *later = self.nodes[*later].dominator.expect("only the entry has no dominator");
        }
        a
    }

    fn number_tree(&mut self) {
        for &block in self.order.iter().rev() {
            self.nodes[block].tree_size += 1;
            if let Some(parent) = self.nodes[block].dominator {
                self.nodes[parent].tree_size += self.nodes[block].tree_size;
            }
        }
        let mut numbered = SecondaryMap::<Block, u32>::new();
        for &block in &self.order {
            if let Some(parent) = self.nodes[block].dominator {
                self.nodes[block].tree_start = self.nodes[parent].tree_start + 1 + numbered[parent];
                numbered[parent] += self.nodes[block].tree_size;
            }
        }
    }
}

fn reverse_post_order(function: &Function) -> Vec<Block> {
    let mut order = Vec::new();
    let mut seen = SecondaryMap::<Block, bool>::new();
    let mut path = vec![function.entry()];
    seen[function.entry()] = true;
    while let Some(&block) = path.last() {
        // Taking the last edge first puts a branch's `then` side first in the order.
        match function[block].terminator.edges().filter(|edge| !seen[edge.to]).last() {
            Some(edge) => {
                seen[edge.to] = true;
                path.push(edge.to);
            }
            None => order.extend(path.pop()),
        }
    }
    order.reverse();
    order
}
