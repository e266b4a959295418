//! What the work-items of a group do together, through shared memory and barriers.

use heddle_ir::{Binary, Compare, Space};

use super::index::Index;
use super::launch::Grid;
use super::loops::Header;
use super::memory::Region;
use super::{Generator, Shape};
use crate::case::Input;
use crate::syntax::{Expr, Stmt, Ty};

impl Generator {
    /// Needs convergent code.
    pub(super) fn group_statement(&mut self) {
        let (items, groups) = self.ids.grouped.clone().expect("convergent code sees groups");
        if self.has_collectives && self.chance(60) {
            return self.sub_group_statement(&items);
        }
        let ty = Ty { lanes: self.pick(&[1, 1, 1, 1, 1, 2, 4]), ..self.scalar_type() };
        // In a loop, a barrier must part the reads of one trip from the writes of the next.
        let is_in_loop = !self.scope.loops.is_empty();
        let closes = is_in_loop && self.chance(50);
        let region = match self.random.u8(..16) {
            0 => return self.push(Stmt::Barrier),
            1..4 if self.scope.depth < 2 => {
                return self.counted_loop(Self::group_statement_if_convergent);
            }
            kind => {
                if is_in_loop && !closes {
                    self.push(Stmt::Barrier);
                }
                match kind {
                    4 | 5 => self.tree_reduction(ty, &items, &groups),
                    6 => self.scan(ty, &items, &groups),
                    7 => self.broadcast(ty, &items, &groups),
                    8 | 9 => self.fill_together(ty, &items, &groups),
                    10 => self.local_histogram(&items, &groups),
                    11 => self.ping_pong(ty, &items, &groups),
                    _ => self.publish(ty, &items, &groups, true),
                }
            }
        };
        self.read_shared(&region);
        if closes {
            self.push(Stmt::Barrier);
        } else {
            self.scope.regions.push(region);
        }
    }

    fn group_statement_if_convergent(&mut self) {
        if self.scope.is_convergent {
            self.group_statement();
        }
        self.statements();
    }

    fn read_shared(&mut self, region: &Region) {
        let read = |this: &mut Self| {
            let shape = this.any_shape();
            let loaded = this.element(region, shape).load();
            if this.chance(15) { this.store_from_one_item(loaded) } else { this.accumulate(loaded) }
        };
        if self.chance(30) {
            let trips = self.number_in(1..=4);
            self.count_to(&trips, |this, _| read(this));
        } else {
            read(self);
        }
    }

    /// A local array, a local argument, or the group's part of a buffer.
    fn new_shared(&mut self, ty: Ty, length: i64, groups: &Grid) -> Region {
        let start = match self.random.u8(..8) {
            0 => {
                let first = groups.id.times(&self.number(length));
                Expr::from(self.new_written_buffer(ty, first.max + length)).offset(first.expr)
            }
            1..4 => {
                let bytes = length as u64 * u64::from(ty.bytes());
                self.parameter("tile", ty.pointer(Space::Local), Input::Local { bytes }).into()
            }
            _ => return self.new_array("tile", ty.pointer(Space::Local), length),
        };
        Region { start, length }
    }

    fn store_shared(&mut self, region: &Region, index: &Index) {
        let value = self.value(region.start.ty.pointee(), Shape::Varying, 1);
        self.push(Stmt::Store(region.start.clone().offset(index.expr.clone()), value));
    }

    /// Each work-item writes one element.
    fn publish(&mut self, ty: Ty, items: &Grid, groups: &Grid, may_permute: bool) -> Region {
        let mut own = self.permute(&items.id, &items.count);
        if !may_permute || own.max != items.id.max {
            own = items.id.clone();
        }
        let region = self.new_shared(ty, own.max + 1, groups);
        self.store_shared(&region, &own);
        if self.chance(30) {
            let condition = self.condition(Shape::Varying, 0);
            self.when(condition, |this| this.store_shared(&region, &own));
        }
        self.push(Stmt::Barrier);
        region
    }

    fn broadcast(&mut self, ty: Ty, items: &Grid, groups: &Grid) -> Region {
        let region = self.new_shared(ty, 1, groups);
        let chosen = if self.chance(60) { self.literal(0).expr } else { &items.count.expr - 1 };
        self.when(items.id.expr.clone().equals(chosen), |this| {
            this.store_shared(&region, &this.literal(0));
        });
        self.push(Stmt::Barrier);
        region
    }

    pub(super) fn fill_together(&mut self, ty: Ty, items: &Grid, groups: &Grid) -> Region {
        let length = self.number_in(1..=items.count.max * 2 + 2);
        let region = self.new_shared(ty, length.max, groups);
        if length.max <= items.count.max && self.chance(60) {
            let is_needed = items.id.expr.clone().less(length.expr);
            self.when(is_needed, |this| this.store_shared(&region, &items.id));
        } else {
            self.stride(&items.id, &length, &items.count, |this, i| this.store_shared(&region, &i));
        }
        self.push(Stmt::Barrier);
        region
    }

    fn tree_reduction(&mut self, ty: Ty, items: &Grid, groups: &Grid) -> Region {
        let region = self.publish(ty, items, groups, false);
        let (id, count) = (&items.id.expr, &items.count.expr);
        let (form, one) = (self.random.u8(..4), self.literal(1).expr);
        let advance = |s: Expr| match form {
            0 | 1 => (s.clone().compare(Compare::UGt, 0), s >> 1),
            _ => (s.clone().less(count), s * 2),
        };
        let start = if form < 2 { count / 2 } else { one };
        self.for_loop(Header { start, advance, most_trips: 7, is_convergent: true }, |this, s| {
            let (own, is_active) = match form {
                0 | 1 => (id.clone(), id.clone().less(&s)),
                2 => (id.clone(), (id % (&s * 2)).equals(0).and((id + &s).less(count))),
                _ => (id * 2 * &s, (id * 2 * &s + &s).less(count)),
            };
            let (place, other) =
                (region.start.clone().offset(own.clone()), region.start.clone().at(own + s));
            let sum = place.clone().load().wrapping(Binary::Add, other);
            this.when(is_active, |this| this.push(Stmt::Store(place, sum)));
            this.push(Stmt::Barrier);
        });
        region
    }

    /// Steps from one array into another and back, through pointers that change places.
    fn ping_pong(&mut self, ty: Ty, items: &Grid, groups: &Grid) -> Region {
        let first = self.publish(ty, items, groups, false);
        let second = loop {
            let second = self.new_shared(ty, first.length, groups);
            if second.start.ty == first.start.ty {
                break second;
            }
        };
        let (from, to) = (self.declare("from", first.start), self.declare("to", second.start));
        let [source, target] =
            [from, to].map(|it| Region { start: it.into(), length: first.length });
        let (start, end) = (self.literal(0).expr, self.number_in(1..=3).expr);
        let advance = |i: Expr| (i.clone().less(end), i + 1);
        self.for_loop(Header { start, advance, most_trips: 3, is_convergent: true }, |this, _| {
            let other = this.element(&source, Shape::Varying).load();
            let own = source.start.clone().at(items.id.expr.clone());
            let place = target.start.offset(items.id.expr.clone());
            this.case
                .body
                .extend([Stmt::Store(place, own.wrapping(Binary::Add, other)), Stmt::Barrier]);
            let old = this.declare("old", from.into());
            this.case.body.extend([Stmt::Assign(from, to.into()), Stmt::Assign(to, old.into())]);
        });
        source
    }

    /// A prefix sum, in which a value lives across a barrier.
    fn scan(&mut self, ty: Ty, items: &Grid, groups: &Grid) -> Region {
        let region = self.publish(ty, items, groups, false);
        let (id, start) = (&items.id.expr, self.literal(1).expr);
        let advance = |s: Expr| (s.clone().less(&items.count.expr), s << 1);
        self.for_loop(Header { start, advance, most_trips: 7, is_convergent: true }, |this, s| {
            let has_left = id.clone().compare(Compare::UGe, &s);
            let left = this.declare("left", has_left.choose(region.start.clone().at(id - s), 0));
            let place = region.start.clone().offset(id.clone());
            let sum = place.clone().load().wrapping(Binary::Add, left.into());
            this.case.body.extend([Stmt::Barrier, Stmt::Store(place, sum), Stmt::Barrier]);
        });
        region
    }
}
