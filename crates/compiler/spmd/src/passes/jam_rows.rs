//! Makes one run of a section do several neighbouring rows of work-items.
//!
//! What does not depend on the row is computed or loaded once for all of them, as in a matrix
//! product. The rows must take the same path through the section.

use heddle_ir::{
    Binary, Block, Builder, Flags, Function, Inst, Nest, Op, Terminator, Type, Value, Values,
};

use crate::analysis::dependence::Dependence;
use crate::analysis::effects::Effects;
use crate::nested::{LoopParts, insts_within};
use crate::rewrite::Renames;

pub fn can_jam(function: &Function, body: Block, dependence: &Dependence, axis: usize) -> bool {
    insts_within(function, body).into_iter().all(|inst| match function[inst].op {
        Op::If { .. } => !dependence.varies_along(function[inst].args[0], axis),
        Op::Loop(_) => !dependence.varies_along(LoopParts::of(function, inst).again, axis),
        Op::SlotAddress(_) => false,
        _ => true,
    })
}

/// Gives a section that runs `body` for `rows` work-items along `axis`, from its own onwards.
pub fn jam_rows(
    b: &mut Builder,
    body: Block,
    (axis, rows): (usize, u32),
    dependence: &Dependence,
    effects: &Effects,
) -> Block {
    let ids = b.function[body].params.clone();
    b.nest(&[Type::I32; 3], |b, params| {
        let row = |row: u32| {
            let mut renames = Renames::default();
            renames.set_all(&ids, &params);
            let args = [params[axis], b.int(Type::I32, row.into())];
            renames.set(
                ids[axis],
                b.flagged(Op::Binary(Binary::Add), &args, Type::I32, Flags::NO_WRAP),
            );
            renames
        };
        Jam { rows: (0..rows).map(row).collect(), axis, dependence, effects }.copy_insts(b, body);
        Terminator::Yield(Values::new())
    })
}

struct Jam<'a> {
    rows: Vec<Renames>,
    axis: usize,
    dependence: &'a Dependence,
    effects: &'a Effects,
}

impl Jam<'_> {
    fn copies(&self, value: Value) -> usize {
        if self.dependence.varies_along(value, self.axis) { self.rows.len() } else { 1 }
    }

    /// Each of `values` as many times as its counterpart in `receivers` exists.
    fn spread(&self, values: &[Value], receivers: &[Value]) -> Values {
        let copies = |(&value, &receiver)| {
            self.rows[..self.copies(receiver)].iter().map(move |row| row.get(value))
        };
        values.iter().zip(receivers).flat_map(copies).collect()
    }

    fn spread_types(&self, function: &Function, receivers: &[Value]) -> Vec<Type> {
        receivers
            .iter()
            .flat_map(|&it| std::iter::repeat_n(function.ty(it), self.copies(it)))
            .collect()
    }

    fn receive(&mut self, receivers: &[Value], mut spread: &[Value]) {
        for &receiver in receivers {
            let copies;
            (copies, spread) = spread.split_at(self.copies(receiver));
            self.rows
                .iter_mut()
                .zip(copies.iter().cycle())
                .for_each(|(row, &copy)| row.set(receiver, copy));
        }
    }

    fn copy_insts(&mut self, b: &mut Builder, block: Block) {
        for inst in b.function[block].insts.clone() {
            let data = b.function[inst].clone();
            let is_per_row = data.args.iter().any(|&arg| self.copies(arg) > 1)
                || self.effects.of_op(&data.op).writes;
            if data.op.blocks().next().is_some() {
                self.copy_nested(b, inst);
            } else if is_per_row {
                self.rows.iter_mut().for_each(|row| row.copy(b, inst));
            } else {
                self.rows[0].copy(b, inst);
                self.receive(&data.results, &self.rows[0].get_all(&data.results));
            }
        }
    }

    fn copy_nested(&mut self, b: &mut Builder, inst: Inst) {
        let data = b.function[inst].clone();
        let args = match data.op {
            Op::Loop(body) => self.spread(&data.args, &b.function[body].params),
            _ => self.rows[0].get_all(&data.args),
        };
        let op = data.op.map_blocks(|block| {
            let params = b.function[block].params.clone();
            b.nest(&self.spread_types(b.function, &params), |b, copies| {
                self.receive(&params, &copies);
                self.copy_insts(b, block);
                match &b.function[block].terminator {
                    Terminator::Repeat { again, next, results } => Terminator::Repeat {
                        again: self.rows[0].get(*again),
                        next: self.spread(next, &params),
                        results: self.spread(results, &data.results),
                    },
                    yields => Terminator::Yield(
                        self.spread(&yields.operands().collect::<Values>(), &data.results),
                    ),
                }
            })
        });
        b.location = data.location;
        let results = b.results(op, &args, &self.spread_types(b.function, &data.results));
        self.receive(&data.results, &results);
    }
}
