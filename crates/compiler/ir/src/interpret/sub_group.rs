//! Collectives. Work-items are "together" if they are at one instruction when all have paused.

use super::arithmetic::Arithmetic;
use super::lane::Lane;
use super::thread::{Thread, finish};
use super::{Machine, Problem};
use crate::{Binary, Collective, InstData, Op, Query};

/// A work-item that has paused at a collective.
struct Waiter<'t, 'm> {
    thread: &'t Thread<'m>,
    inst: &'m InstData,
    sub_group: u64,
    lane: u64,
    members: i64,
}

impl<'t, 'm> Waiter<'t, 'm> {
    fn new(thread: &'t Thread<'m>) -> Result<Self, Problem> {
        let inst = thread.frame.inst().expect("the thread is at a collective");
        let item = thread.item.as_ref().ok_or(Problem::OutsideKernel)?;
        let members = thread.frame.scalar(inst.args[inst.args.len() - 1]);
        Ok(Self {
            thread,
            inst,
            sub_group: item.query(Query::SubGroupId, 0),
            lane: item.query(Query::SubGroupLane, 0),
            members: members.defined("a set of members")? as i64,
        })
    }

    fn operand(&self, index: usize) -> Lane {
        self.thread.frame.scalar(self.inst.args[index])
    }

    fn meets(&self, other: &Self) -> bool {
        self.members == other.members
            && match self.members {
                Collective::WHOEVER_IS_HERE | Collective::EVERY_LANE => {
                    self.thread.is_level_with(other.thread)
                }
                _ => self.inst.op == other.inst.op,
            }
    }
}

impl<'m> Machine<'m> {
    /// Takes out of `paused` the threads whose collective has all its members, and completes it.
    pub(super) fn complete_collectives(
        &mut self,
        paused: &mut Vec<(u32, Thread<'m>)>,
    ) -> Result<Vec<(u32, Thread<'m>)>, Problem> {
        let waiters = paused.iter().map(|(_, thread)| Waiter::new(thread));
        let waiters: Vec<_> = waiters.collect::<Result<_, _>>()?;
        let outcome = |waiter: &Waiter<'_, 'm>| {
            let neighbours = waiters.iter().filter(|other| other.sub_group == waiter.sub_group);
            let (met, absent): (Vec<_>, Vec<_>) = neighbours.partition(|it| waiter.meets(it));
            let is_awaited = |other: &&Waiter| waiter.members >> other.lane & 1 == 1;
            (!absent.iter().any(is_awaited)).then(|| self.result_for(waiter, &met))
        };
        let outcomes: Vec<_> = waiters.iter().map(outcome).collect();

        let mut ready = Vec::new();
        for ((index, mut thread), outcome) in std::mem::take(paused).into_iter().zip(outcomes) {
            match outcome {
                Some(result) => {
                    finish(&mut thread.frame, result.as_slice());
                    ready.push((index, thread));
                }
                None => paused.push((index, thread)),
            }
        }
        if ready.is_empty() { Err(Problem::MissingMember) } else { Ok(ready) }
    }

    fn result_for(&mut self, waiter: &Waiter, met: &[&Waiter]) -> Option<Lane> {
        let Op::Collective(collective) = waiter.inst.op else { unreachable!("not a collective") };
        let ty = waiter.thread.frame.function.ty(*waiter.inst.results.first()?);
        let size = self.settings.sub_group_size;
        let value_in = |lane| met.iter().find(|other| other.lane == lane).map(|it| it.operand(0));
        let neutral = |op: Binary| Lane::of(op.identity(ty).expect("it was verified"));
        let math = Arithmetic { flags: waiter.inst.flags, from: ty, to: ty };
        let noise = &mut self.noise;
        Some(match collective {
            Collective::Shuffle => {
                let source = waiter.operand(1);
                let value = value_in(source.bits as u64 % size).unwrap_or_else(|| noise.lane(ty));
                value.poisoned_if(source.is_poison)
            }
            Collective::Ballot => met.iter().fold(Lane::of(0_u8), |bits, voter| {
                let vote = voter.operand(0);
                let bit = Lane { bits: vote.bits << voter.lane, ..vote };
                math.binary(Binary::Or, bits, bit, noise)
            }),
            Collective::Reduce(op, cluster) => {
                let cluster = size.min(cluster.into());
                let lanes = (waiter.lane / cluster * cluster..).take(cluster as usize);
                let mut values: Vec<_> =
                    lanes.map(|lane| value_in(lane).unwrap_or(neutral(op))).collect();
                while values.len() > 1 {
                    let second = values.split_off(values.len() / 2);
                    let pairs = values.iter_mut().zip(second);
                    pairs.for_each(|(a, b)| *a = math.binary(op, *a, b, noise));
                }
                values[0]
            }
            Collective::Scan(op) => (0..waiter.lane)
                .filter_map(value_in)
                .fold(neutral(op), |sum, value| math.binary(op, sum, value, noise)),
            Collective::Barrier => unreachable!("a barrier has no result"),
        })
    }
}
