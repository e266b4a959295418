//! Where a work-item stops to let others run, and the state that it then returns.
//!
//! A state is the number of a pause, with its [`Reason`] in the low bits. Pauses are numbered in
//! the order in which lock step would reach them, with all of a loop before what follows it. Lanes
//! that have parted therefore come together again if those with the lowest state run first.

use heddle_ir::{
    Block, Builder, Cfg, Collective, Edge, Function, Inst, Loops, Op, Terminator, Type,
};
use rustc_hash::FxHashMap;

use super::rounds::Rounds;
use crate::rewrite::one;

/// The state of a work-item that has returned. Its reason reads as `Reason::Barrier`.
pub const ENDED: i64 = -1;
pub const REASON_MASK: i64 = 0b11;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// At a collective, or about to go round a loop that has one.
    Meeting = 1,
    /// About to go round a loop that may be waiting for another work-item.
    Spin = 2,
    Barrier = 3,
}

/// No state of the pause with this number is lower. Number 0 is the start.
pub fn least_state(number: usize) -> i64 {
    number as i64 * (REASON_MASK + 1)
}

/// Gives the blocks that follow the pauses. Pause `n` resumes at the one of index `n - 1`.
/// With `rounds`, a loop that may spin pauses only now and then.
pub fn split_at_pauses(function: &mut Function, rounds: Option<Rounds>) -> Vec<Block> {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    // Without natural loops, the whole function counts as one.
    let around = |block: Block| match &loops {
        Some(loops) => loops.around(block).collect(),
        None => vec![cfg.reverse_post_order()[0]],
    };
    let mut reasons = FxHashMap::default();
    for &block in cfg.reverse_post_order() {
        let needs = function[block].insts.iter().map(|&inst| reason_to_pause_round(function, inst));
        let need = needs.max().flatten();
        for header in around(block) {
            let reason = reasons.entry(header).or_insert(None);
            *reason = need.max(*reason);
        }
    }

    // The pause of a loop's back edges comes after all its blocks.
    let mut order = Vec::new();
    for &block in cfg.reverse_post_order() {
        let mut place =
            loops.as_ref().map_or(vec![cfg.rank(block)], |loops| loops.place(&cfg, block));
        order.push((place.clone(), block, None));
        let retreats = |&&from: &&Block| cfg.rank(from) >= cfg.rank(block);
        let latches: Vec<_> = cfg.predecessors(block).iter().filter(retreats).copied().collect();
        if !latches.is_empty()
            && let Some(reason) = reasons[&around(block)[0]]
        {
            let join = join_edges(function, &latches, block);
            *place.last_mut().expect("it ends in the block's own rank") = Some(u32::MAX);
            order.push((place, join, Some(reason)));
        }
    }
    order.sort();

    let mut resume_points = Vec::new();
    for (_, mut block, reason) in order {
        let terminator = std::mem::take(&mut function[block].terminator);
        let insts = std::mem::take(&mut function[block].insts);
        let mut pause = |function: &mut Function, block: &mut Block, reason: Reason| {
            let state = least_state(resume_points.len() + 1) + reason as i64;
            let state = function.constant(Type::I32, state as u128);
            function[*block].terminator = Terminator::Return(one(state));
            *block = add_graph_block(function);
            resume_points.push(*block);
        };
        if let Some(reason) = reason {
            if let (Some(rounds), Terminator::Jump(next_round)) = (rounds, &terminator) {
                block = rounds.go_on_unless_due(function, block, next_round.clone());
            }
            pause(function, &mut block, reason);
        }
        for inst in insts {
            match function[inst].op {
                Op::Barrier => pause(function, &mut block, Reason::Barrier),
                Op::Collective(_) => pause(function, &mut block, Reason::Meeting),
                _ => function[block].insts.push(inst),
            }
        }
        function[block].terminator = terminator;
    }
    resume_points
}

/// Why each round of a loop that holds `inst` must end in a pause.
fn reason_to_pause_round(function: &Function, inst: Inst) -> Option<Reason> {
    let data = &function[inst];
    match data.op {
        Op::Collective(_) => {
            let members = function.as_signed(data.args[data.args.len() - 1]);
            (members == Some(Collective::WHOEVER_IS_HERE)).then_some(Reason::Meeting)
        }
        Op::Fence(_) => Some(Reason::Spin),
        ref op => (op.access().is_some_and(|it| !it.is_plain()) && !data.results.is_empty())
            .then_some(Reason::Spin),
    }
}

/// Leads the edges from `sources` to `target` through a new block, and gives it.
fn join_edges(function: &mut Function, sources: &[Block], target: Block) -> Block {
    let join = function.add_block(&function.types(&function[target].params));
    function.layout.push(join);
    let args = function[join].params.clone();
    Builder::new(function, join).terminate(Terminator::Jump(Edge { to: target, args }));
    for &source in sources {
        let edges = function[source].terminator.edges_mut();
        edges.filter(|edge| edge.to == target).for_each(|edge| edge.to = join);
    }
    join
}

pub fn add_graph_block(function: &mut Function) -> Block {
    let block = function.add_block(&[]);
    function.layout.push(block);
    block
}
