//! Turns each collective into a pause, with an exchange through scratch memory around it.

use heddle_ir::{Binary, Builder, Cast, Collective, Function, InstData, Op, Type, Value, Values};

use super::context::Context;
use super::table::{Column, Table};
use crate::collective::{neutral_where_off, reduce_clusters, scan, to_bits, to_lanes};
use crate::rewrite::{one, rewrite};

/// What remains of a collective is a `Collective::Barrier`, which marks the pause.
pub fn exchange_through(function: &mut Function, scratch: Value, context: &Context, table: &Table) {
    rewrite(function, |b, inst| {
        let data = b.function[inst].clone();
        let Op::Collective(collective) = data.op else { return None };
        let (rank, members) = (context.load_rank(b, scratch), data.args[data.args.len() - 1]);
        let rows = table.at(scratch);
        rows.store(b, Column::Members, rank, members);
        if collective != Collective::Barrier {
            let bits = b.cast(Cast::Bits, data.args[0], Type::int(b.ty(data.args[0]).bits()));
            let bits = b.cast(Cast::ZExt, bits, Type::I64);
            rows.store(b, Column::Offered, rank, bits);
        }
        b.inst(Op::Collective(Collective::Barrier), &[members], &[]);
        if collective == Collective::Barrier {
            return Some(Values::new());
        }

        let lane = b.binary_with(Binary::URem, rank, table.lanes.into());
        let first = b.binary(Binary::Sub, rank, lane);
        let bits = rows.load_sub_group(b, Column::Settled, first);
        let ty = b.ty(data.args[0]).with_lanes(table.lanes);
        let bits = b.cast(Cast::Trunc, bits, Type::int(ty.element_bits()).with_lanes(table.lanes));
        let values = b.cast(Cast::Bits, bits, ty);
        let partners = rows.load(b, Column::Partners, rank);
        Some(one(result(b, collective, &data, values, partners, lane)))
    });
}

fn result(
    b: &mut Builder,
    collective: Collective,
    data: &InstData,
    values: Value,
    partners: Value,
    mut lane: Value,
) -> Value {
    let ty = b.ty(values);
    let taking_part = to_lanes(b, partners, ty.lanes());
    let results = match collective {
        Collective::Shuffle => {
            lane = b.binary_with(Binary::URem, data.args[1], ty.lanes().into());
            values
        }
        Collective::Ballot => {
            let votes = b.and_then(taking_part, values);
            return to_bits(b, votes, Type::I64);
        }
        Collective::Reduce(op, cluster) => {
            let operands = neutral_where_off(b, op, values, taking_part);
            reduce_clusters(b, op, operands, ty.lanes().min(cluster.into()))
        }
        Collective::Scan(op) => {
            let operands = neutral_where_off(b, op, values, taking_part);
            scan(b, op, operands)
        }
        Collective::Barrier => unreachable!("a barrier has no result"),
    };
    b.value(Op::Extract, &[results, lane], ty.element())
}
