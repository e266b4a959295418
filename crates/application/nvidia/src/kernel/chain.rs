//! A CUDA graph that runs a fixed number of grids one after another.
//!
//! To give its nodes other arguments and start it costs a third of what starting each grid does. To
//! give them another [`Shape`](super::grid::Shape) costs no less than that, so they keep theirs.

use std::iter;
use std::sync::Arc;

use heddle_runtime::Error;

use super::code::Entry;
use super::grid::Grid;
use crate::context::Context;
use crate::driver::{Handle, call};
use crate::stream::Open;

pub(super) const LINKS: usize = 8;

pub(super) struct Chain {
    context: &'static Context,
    graph: Handle,
    runnable: Option<Handle>,
    nodes: [Handle; LINKS],
    /// The driver may look at a node's function at any time.
    _entries: [Arc<Entry>; LINKS],
}

impl Chain {
    pub(super) fn new(stream: &Open, grids: &[Grid; LINKS]) -> Result<Self, Error> {
        let (mut graph, mut runnable) = (Handle::default(), Handle::default());
        // SAFETY: the place is writable.
        unsafe { call!(stream, cuGraphCreate(&mut graph, 0)) }?;
        let mut chain = Self {
            context: stream.context,
            graph,
            runnable: None,
            nodes: Default::default(),
            _entries: grids.each_ref().map(|grid| grid.entry.clone()),
        };
        let mut previous = None;
        for (node, grid) in iter::zip(&mut chain.nodes, grids) {
            let after = previous.as_slice();
            // SAFETY: the graph and its nodes are live, and the place is writable.
            grid.describe(|grid| unsafe {
                call!(
                    stream,
                    cuGraphAddKernelNode_v2(node, graph, after.as_ptr(), after.len(), grid)
                )
            })?;
            previous = Some(*node);
        }
        // SAFETY: the graph is live, and the place is writable.
        unsafe { call!(stream, cuGraphInstantiateWithFlags(&mut runnable, graph, 0)) }?;
        chain.runnable = Some(runnable);
        Ok(chain)
    }

    /// Starts all of `grids`, or else none. Earlier starts keep the arguments that they had.
    pub(super) fn start(&self, stream: &Open, grids: &[Grid; LINKS]) -> Result<(), Error> {
        let runnable = self.runnable.expect("only a whole chain is handed out");
        for (node, grid) in iter::zip(self.nodes, grids) {
            // SAFETY: the node is of the graph that `runnable` was made from.
            grid.describe(|grid| unsafe {
                call!(stream, cuGraphExecKernelNodeSetParams_v2(runnable, node, grid))
            })?;
        }
        // SAFETY: the launches hold the code and the memory.
        unsafe { call!(stream, cuGraphLaunch(runnable, stream.handle)) }
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        let Ok(driver) = self.context.enter() else { return };
        // SAFETY: this is the last use of both. A graph that is running is freed when it has ended.
        unsafe {
            _ = self.runnable.map(|runnable| (driver.cuGraphExecDestroy)(runnable));
            _ = (driver.cuGraphDestroy)(self.graph);
        }
    }
}
