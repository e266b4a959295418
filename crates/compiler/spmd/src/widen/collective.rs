//! Collectives. The lanes are one whole sub-group in lock step, so each is a register operation.

use heddle_ir::{Binary, Collective, InstData, Op, Type, Unary, Value};

use super::Widener;
use crate::collective::{admitted, neutral_where_off, reduce, reduce_clusters, scan, to_bits};

impl Widener<'_, '_> {
    pub(super) fn widen_collective(&mut self, collective: Collective, data: &InstData) {
        let (operand, members) = (data.args[0], data.args[data.args.len() - 1]);
        let computed = match collective {
            Collective::Barrier => return,
            Collective::Shuffle => self.shuffle(operand, data.args[1]),
            Collective::Ballot => self.ballot(operand, members),
            Collective::Reduce(op, cluster) => {
                let operands = self.operands(op, operand);
                match cluster {
                    Collective::WHOLE => reduce(&mut self.b, op, operands),
                    _ => reduce_clusters(&mut self.b, op, operands, cluster.into()),
                }
            }
            Collective::Scan(op) => {
                let operands = self.operands(op, operand);
                scan(&mut self.b, op, operands)
            }
        };
        let result = data.results[0];
        if self.is_uniform(result) {
            return self.scalars.set(result, computed);
        }
        let copies = if self.b.ty(computed).is_vector() { 1 } else { self.setting.width };
        let vector = self.b.splat(computed, copies);
        self.vectors.insert(result, vector);
    }

    /// LLVM makes one shuffle of the extractions where the sources are constants.
    fn shuffle(&mut self, value: Value, source: Value) -> Value {
        let (vector, ty) = (self.vector(value), self.b.ty(value));
        let vector = self.b.unary(Unary::Freeze, vector);
        let last = i64::from(self.setting.width) - 1;
        if self.is_uniform(source) {
            let source = self.b.binary_with(Binary::And, self.scalars.get(source), last);
            return self.b.value(Op::Extract, &[vector, source], ty);
        }
        let sources = self.vector(source);
        let sources = self.b.unary(Unary::Freeze, sources);
        let sources = self.b.binary_with(Binary::And, sources, last);
        let fetch = |lane| {
            let source = self.b.extract(sources, lane);
            self.b.value(Op::Extract, &[vector, source], ty)
        };
        let lanes: Vec<_> = (0..self.setting.width).map(fetch).collect();
        self.b.build(&lanes)
    }

    fn ballot(&mut self, vote: Value, members: Value) -> Value {
        let votes = self.vector(vote);
        let votes = self.active_and(votes);
        let bits = to_bits(&mut self.b, votes, Type::I64);
        let (bits, members) = match self.is_uniform(members) {
            true => (bits, self.scalars.get(members)),
            false => (self.b.splat(bits, self.setting.width), self.vector(members)),
        };
        let admitted = admitted(&mut self.b, members);
        self.b.binary(Binary::And, bits, admitted)
    }

    /// The vector of `value`, with the identity of `op` in the lanes that are off. Those that are on
    /// agree on the members, and each is one of them.
    fn operands(&mut self, op: Binary, value: Value) -> Value {
        let (vector, lanes) = (self.vector(value), self.active());
        neutral_where_off(&mut self.b, op, vector, lanes)
    }
}
