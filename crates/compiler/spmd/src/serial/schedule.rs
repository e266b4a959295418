//! Schedules a group that has collectives: once all work-items have paused, chooses which run next.
//!
//! Within a sub-group:
//!
//! 1. Lanes whose collective has all its named members go on.
//! 2. If there are none, the lanes with the lowest state go on, which is what lock step would do.
//! 3. If that has long been a spinning loop, all other lanes go on too: it may be waiting for them.
//!
//! When no lane of any sub-group can go on, all pass their barrier.

use heddle_ir::{Binary, Builder, Cast, Compare, Nest, Type, Value, Values};

use super::pauses::{ENDED, REASON_MASK, Reason};
use super::table::{Column, Rows};
use super::{Step, for_each_item};
use crate::collective::{admitted, to_bits, to_lanes};
use crate::rewrite::one;

/// The rounds for which a spinning loop may hold up the rest of its sub-group.
const PATIENCE: i64 = 64;

pub struct Scheduler<'a> {
    pub rows: Rows<'a>,
    /// The work-items of a group, as an `i64`.
    pub items: Value,
}

impl Scheduler<'_> {
    /// Gives each work-item that is ready a `step`, until none is left.
    pub fn run(&self, b: &mut Builder, local_size: [Value; 3], step: impl Step) {
        let (rows, zero) = (self.rows, b.int(Type::I64, 0));
        self.start(b);
        b.repeat(&[], |b, _| {
            for_each_item(b, local_size, |b, id, rank| {
                let flag = rows.load(b, Column::IsReady, rank);
                let is_ready = b.compare(Compare::Ne, flag, zero);
                b.when(is_ready, |b| {
                    rows.store(b, Column::Members, rank, zero);
                    let state = rows.load(b, Column::State, rank);
                    let state = step(b, id, rank, state);
                    rows.store(b, Column::State, rank, state);
                });
            });
            (self.choose(b), Values::new(), Values::new())
        });
    }

    /// Makes every work-item ready to start, and the padding after them look ended.
    fn start(&self, b: &mut Builder) {
        let [zero, one, ended] = [0, 1, ENDED].map(|it| b.int(Type::I64, it));
        let last = b.binary_with(Binary::Sub, self.items, 1);
        let last = b.binary_with(Binary::Or, last, (self.rows.table.lanes - 1).into());
        let end = b.binary(Binary::Add, last, one);
        b.count(zero, end, 1, |b, row| {
            let is_item = b.compare(Compare::ULt, row, self.items);
            let state = b.select(is_item, zero, ended);
            self.rows.store(b, Column::State, row, state);
            self.rows.store(b, Column::IsReady, row, one);
            for column in [Column::Members, Column::Offered, Column::Stalls] {
                self.rows.store(b, column, row, zero);
            }
        });
    }

    /// Sets `IsReady`, and gives whether any work-item has not ended.
    fn choose(&self, b: &mut Builder) -> Value {
        let some_are_ready = self.ready_in_each_sub_group(b, |b, first, states| {
            let reasons = b.binary_with(Binary::And, states, REASON_MASK);
            let moving = lanes_where(b, Compare::Ne, reasons, Reason::Barrier as i64);
            self.choose_lanes(b, first, states, moving)
        });
        let pass_barrier = |b: &mut Builder| {
            let living = |b: &mut Builder, _, states| lanes_where(b, Compare::Ne, states, ENDED);
            one(self.ready_in_each_sub_group(b, living))
        };
        b.if_else(some_are_ready, Default::default(), |_| one(some_are_ready), pass_barrier)[0]
    }

    /// `choose` takes a sub-group's first row and its states, and gives a bit for each ready lane.
    /// Gives whether any is ready.
    fn ready_in_each_sub_group(
        &self,
        b: &mut Builder,
        choose: impl FnOnce(&mut Builder, Value, Value) -> Value,
    ) -> Value {
        let (zero, lanes) = (b.int(Type::I64, 0), self.rows.table.lanes);
        let any = b.repeat(&[zero, zero], |b, params| {
            let states = self.rows.load_sub_group(b, Column::State, params[0]);
            let ready = choose(b, params[0], states);
            let flags = to_lanes(b, ready, lanes);
            let flags = b.cast(Cast::ZExt, flags, Type::I64.with_lanes(lanes));
            self.rows.store(b, Column::IsReady, params[0], flags);
            let any = b.binary(Binary::Or, params[1], ready);
            let next = b.binary_with(Binary::Add, params[0], lanes.into());
            (b.compare(Compare::ULt, next, self.items), Values::from_slice(&[next, any]), one(any))
        });
        b.compare_with(Compare::Ne, any[0], 0)
    }

    fn choose_lanes(&self, b: &mut Builder, first: Value, states: Value, moving: Value) -> Value {
        let offered = self.rows.load_sub_group(b, Column::Offered, first);
        self.rows.store(b, Column::Settled, first, offered);
        let members = self.rows.load_sub_group(b, Column::Members, first);
        let unnamed = lanes_where(b, Compare::Eq, members, 0);
        let loose = b.binary(Binary::And, moving, unnamed);
        let complete = self.find_partners(b, first, [states, members], moving);
        let has_complete = b.compare_with(Compare::Ne, complete, 0);
        let earliest = |b: &mut Builder| one(self.earliest_lanes(b, first, states, loose));
        b.if_else(has_complete, Default::default(), |_| one(complete), earliest)[0]
    }

    /// Sets `Partners`, and gives the lanes whose named members have all come.
    fn find_partners(
        &self,
        b: &mut Builder,
        first: Value,
        [states, members]: [Value; 2],
        moving: Value,
    ) -> Value {
        let zero = b.int(Type::I64, 0);
        b.repeat(&[zero, zero], |b, params| {
            let (lane, row) = (params[0], b.binary(Binary::Add, first, params[0]));
            let [state, named] =
                [Column::State, Column::Members].map(|it| self.rows.load(b, it, row));
            let [same_place, same_members] =
                [(states, state), (members, named)].map(|(all, own)| lanes_equal_to(b, all, own));
            let is_loose = b.compare_with(Compare::Eq, named, 0);
            let (met, allowed) = (b.select(is_loose, same_place, same_members), admitted(b, named));
            let partners = b.binary(Binary::And, met, allowed);
            let partners = b.binary(Binary::And, partners, moving);
            self.rows.store(b, Column::Partners, row, partners);

            let awaited = b.binary(Binary::And, named, moving);
            let has_all = b.compare(Compare::Eq, awaited, partners);
            let is_named = b.not(is_loose);
            let is_complete = b.binary(Binary::And, is_named, has_all);
            let bit = b.cast(Cast::ZExt, is_complete, Type::I64);
            let bit = b.binary(Binary::Shl, bit, lane);
            let (complete, next) =
                (b.binary(Binary::Or, params[1], bit), b.binary_with(Binary::Add, lane, 1));
            let again = b.compare_with(Compare::ULt, next, self.rows.table.lanes.into());
            (again, Values::from_slice(&[next, complete]), one(complete))
        })[0]
    }

    /// Those of the `loose` lanes that have the lowest state, or all once patience has run out.
    fn earliest_lanes(&self, b: &mut Builder, first: Value, states: Value, loose: Value) -> Value {
        let (lanes, ended) =
            (to_lanes(b, loose, self.rows.table.lanes), b.int(b.ty(states), ENDED));
        let candidates = b.select(lanes, states, ended);
        let lowest = b.reduce(Binary::UMin, candidates);
        let earliest = lanes_equal_to(b, states, lowest);
        let earliest = b.binary(Binary::And, earliest, loose);

        let reason = b.binary_with(Binary::And, lowest, REASON_MASK);
        let spins = b.compare_with(Compare::Eq, reason, Reason::Spin as i64);
        let (spins, stalls) =
            (b.cast(Cast::ZExt, spins, Type::I64), self.rows.load(b, Column::Stalls, first));
        let stalls = b.binary(Binary::Add, stalls, spins);
        let is_over = b.compare_with(Compare::UGt, stalls, PATIENCE);
        let chosen = b.select(is_over, loose, earliest);
        let (nobody_waits, zero) = (b.compare(Compare::Eq, chosen, loose), b.int(Type::I64, 0));
        let stalls = b.select(nobody_waits, zero, stalls);
        self.rows.store(b, Column::Stalls, first, stalls);
        chosen
    }
}

fn lanes_where(b: &mut Builder, compare: Compare, vector: Value, constant: i64) -> Value {
    let lanes = b.compare_with(compare, vector, constant);
    to_bits(b, lanes, Type::I64)
}

fn lanes_equal_to(b: &mut Builder, vector: Value, scalar: Value) -> Value {
    let scalars = b.splat(scalar, b.ty(vector).lanes());
    let lanes = b.compare(Compare::Eq, vector, scalars);
    to_bits(b, lanes, Type::I64)
}
