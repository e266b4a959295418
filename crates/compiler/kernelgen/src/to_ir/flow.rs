//! Blocks and edges. A block is opened only when code needs one, and gets a parameter only for a
//! variable on which its edges disagree.

use std::collections::BTreeMap;

use heddle_ir::{Block, Edge, Hint, Terminator, Value, Values};

use super::Emitter;
use crate::syntax::{Expr, Operator, Var};

/// The value of each variable, by its id.
pub(super) type Variables = BTreeMap<u32, Value>;

/// An edge that leads nowhere yet.
pub(super) struct Arrival {
    from: Block,
    edge: usize,
    pub variables: Variables,
}

impl Emitter<'_> {
    /// Makes sure that a block is open, unless nothing leads here.
    pub(super) fn open(&mut self) -> bool {
        match &self.arrivals {
            None => true,
            Some(_) => self.join(&[]).is_some(),
        }
    }

    /// Opens a loop's header. Gives it and the variables that its parameters stand for.
    pub(super) fn open_header(
        &mut self,
        assigned: impl Iterator<Item = Var>,
    ) -> Option<(Block, Vec<u32>)> {
        self.arrivals = Some(self.leave());
        self.join(&assigned.map(|var| var.id).collect::<Vec<_>>())
    }

    fn join(&mut self, changing: &[u32]) -> Option<(Block, Vec<u32>)> {
        let arrivals = self.arrivals.take_if(|arrivals| !arrivals.is_empty())?;
        let block = self.b.function.add_block(&[]);
        self.b.function.layout.push(block);
        self.b.block = block;
        self.variables = arrivals[0].variables.clone();
        self.variables.retain(|id, _| arrivals.iter().all(|it| it.variables.contains_key(id)));
        let mut carried = Vec::new();
        for (id, value) in &mut self.variables {
            if changing.contains(id) || arrivals.iter().any(|it| it.variables[id] != *value) {
                *value = self.b.function.add_param(block, self.b.ty(*value));
                carried.push(*id);
            }
        }
        self.connect(&arrivals, block, &carried);
        Some((block, carried))
    }

    pub(super) fn connect(&mut self, arrivals: &[Arrival], to: Block, carried: &[u32]) {
        for Arrival { from, edge, variables } in arrivals {
            let edge = self.b.function[*from].terminator.edges_mut().nth(*edge);
            let args = carried.iter().map(|id| variables[id]).collect();
            *edge.expect("an arrival is an edge") = Edge { to, args };
        }
    }

    /// Gives up the edges that lead here, so that nothing does any more.
    pub(super) fn leave(&mut self) -> Vec<Arrival> {
        self.arrivals.replace(Vec::new()).unwrap_or_else(|| {
            self.b.terminate(Terminator::Jump(self.loose_edge()));
            vec![self.arrival(0)]
        })
    }

    /// The edges on which `condition` holds, and those on which it does not.
    pub(super) fn branch(&mut self, condition: &Expr) -> (Vec<Arrival>, Vec<Arrival>) {
        if !self.open() {
            return (Vec::new(), Vec::new());
        }
        if let (Operator::And | Operator::Or, [first, second]) =
            (&condition.op, &condition.args[..])
            && !second.can_speculate()
        {
            let is_and = condition.op == Operator::And;
            let (mut holds, mut fails) = self.branch(first);
            self.arrivals = Some(std::mem::take(if is_and { &mut holds } else { &mut fails }));
            let (also_holds, also_fails) = self.branch(second);
            holds.extend(also_holds);
            fails.extend(also_fails);
            return (holds, fails);
        }
        let condition = self.value(condition);
        match self.b.function.as_bits(condition) {
            Some(0) => (Vec::new(), self.leave()),
            Some(_) => (self.leave(), Vec::new()),
            None => {
                let (then, otherwise, hint) = (self.loose_edge(), self.loose_edge(), Hint::None);
                self.b.terminate(Terminator::Branch { condition, then, otherwise, hint });
                self.arrivals = Some(Vec::new());
                (vec![self.arrival(0)], vec![self.arrival(1)])
            }
        }
    }

    pub(super) fn either(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (holds, fails) = self.branch(condition);
        self.arrivals = Some(holds);
        then(self);
        let mut ends = self.leave();
        self.arrivals = Some(fails);
        otherwise(self);
        ends.extend(self.leave());
        self.arrivals = Some(ends);
    }

    fn loose_edge(&self) -> Edge {
        Edge { to: self.b.block, args: Values::new() }
    }

    fn arrival(&self, edge: usize) -> Arrival {
        Arrival { from: self.b.block, edge, variables: self.variables.clone() }
    }
}
