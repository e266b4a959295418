//! Wraps a kernel in the entry point's loops over teams, and answers its queries.

use heddle_ir::{
    Binary, Block, Builder, Cast, Collective, Flags, Function, Inst, Module, Nest, Op, Query,
    Space, Terminator, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::Job;
use crate::frame::{self, Frame, for_box, launch_triple, product};
use crate::rewrite::{Renames, one};
use crate::team::{Scratch, Team};

/// The work-items of one row that keep state together when groups are merged.
pub const STRIP_ITEMS: u32 = 2048;

/// How work-items form teams.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Teaming {
    /// Coordinates are local ids.
    Groups,
    /// Groups, laid out with a sub-group in each row. Coordinates are its lane and its id.
    SubGroups,
    /// The whole range at once, for code that keeps no state between sections. Coordinates are
    /// global ids.
    Range,
    /// Up to [`STRIP_ITEMS`] of one row, by their global ids.
    Strips,
}

impl Teaming {
    /// `Range` if nothing in `function` ties a work-item to its group.
    pub fn of(function: &Function, job: &Job) -> Self {
        let sees_sub_groups = |&inst: &Inst| {
            let op = &function[inst].op;
            matches!(op, Op::Collective(_) | Op::Query(Query::SubGroupLane | Query::SubGroupId, _))
        };
        if function.all_insts().iter().any(sees_sub_groups) {
            return Self::SubGroups;
        }
        let is_single =
            |axis: u8| job.variant.local_size.is_some_and(|size| size[axis as usize] == 1);
        let needs_groups = function.all_insts().into_iter().any(|inst| match function[inst].op {
            Op::Barrier => true,
            Op::Query(Query::LocalId | Query::GroupId, axis) => !is_single(axis),
            _ => function[inst]
                .args
                .iter()
                .any(|&arg| function.ty(arg).space() == Some(Space::Local)),
        });
        if needs_groups || !job.variant.narrow_ids { Self::Groups } else { Self::Range }
    }
}

pub struct Entered {
    pub team: Team,
    /// The block that runs once for each team. Code may be added at its end.
    pub team_block: Block,
    /// The kernel's code, which nothing reaches yet.
    pub body: Block,
    /// The arguments that may overlap each other.
    pub overlapping: Vec<Value>,
    pub scratch: Scratch,
}

pub fn enter_teams(
    function: &mut Function,
    module: &Module,
    job: &Job,
    teaming: Teaming,
) -> Entered {
    let body = function.entry();
    let params = function[body].params.clone();
    let entry = function.add_block(&Frame::PARAMS);
    function.layout = vec![entry];
    let frame = Frame::new(function.params());
    let ids = function.add_block(&[Type::I32; 3]);
    let ids = [0, 1, 2].map(|axis| function[ids].params[axis]);

    let b = &mut Builder::new(function, entry);
    let arguments = frame.load_arguments(b, job.description, &b.function.types(&params));
    let geometry = Geometry {
        local_size: launch_triple(b, frame.launch, job.variant, Query::LocalSize),
        offset: launch_triple(b, frame.launch, job.variant, Query::GlobalOffset),
        narrow: job.variant.narrow_ids,
        teaming,
    };
    let (team, team_block) = geometry.loop_over_teams(b, &frame, job, ids);
    b.terminate(Terminator::Return(Default::default()));

    let mut scratch = Scratch::new(frame.scratch);
    let mut local_variables = FxHashMap::default();
    let mut renames = Renames::default();
    renames.set_all(&params, &arguments);
    function.set_params(body, ids[..].into());
    renames.rewrite(function, body, &mut |b, inst| {
        let data = b.function[inst].clone();
        // What is the same for the whole team is computed once, outside the kernel's code.
        let outside = &mut Builder::new(b.function, team_block);
        Some(one(match data.op {
            Op::Query(query, axis) => {
                let axis = usize::from(axis);
                frame::launch_query(outside, frame.launch, job.variant, query, axis)
                    .unwrap_or_else(|| geometry.id(b, team_block, query, axis, &team))
            }
            Op::GlobalAddress(id) if module.globals[id].space == Space::Local => {
                *local_variables.entry(id).or_insert_with(|| {
                    let global = &module.globals[id];
                    scratch.allocate(global.size, global.align).address(outside, Space::Local)
                })
            }
            Op::Print => frame::print(b, frame.launch, &data.args),
            Op::Collective(Collective::Reduce(op, cluster))
                if u32::from(cluster) >= job.description.sub_group_size() =>
            {
                b.function[inst].op = Op::Collective(Collective::Reduce(op, Collective::WHOLE));
                return None;
            }
            _ => return None,
        }))
    });

    Entered { team, team_block, body, overlapping: job.overlapping(&arguments), scratch }
}

struct Geometry {
    local_size: [Value; 3],
    offset: [Value; 3],
    narrow: bool,
    teaming: Teaming,
}

impl Geometry {
    /// Gives the team, and the block that runs for each.
    fn loop_over_teams(
        &self,
        b: &mut Builder,
        frame: &Frame,
        job: &Job,
        ids: [Value; 3],
    ) -> (Team, Block) {
        let (first, last) = frame.load_range(b);
        let mut inner = None;
        if let Teaming::Groups | Teaming::SubGroups = self.teaming {
            let team = self.team_of_group(b, job, ids);
            for_box(b, first, last, |b, group| {
                inner = Some((Team { group: Some(group), ..team }, b.block))
            });
            return inner.expect("the loops have a body");
        }
        let [start, end] = [first, last].map(|groups| {
            [0, 1, 2].map(|axis| {
                let id = self.first_id(b, axis, groups[axis]);
                b.cast(Cast::Trunc, id, Type::I32)
            })
        });
        let range =
            Team { ids, start, end, size: [None; 3], group: None, capacity: 0, items: None };
        if self.teaming == Teaming::Range {
            return (range, b.block);
        }
        b.count(start[2], end[2], 1, |b, z| {
            b.count(start[1], end[1], 1, |b, y| {
                b.count(start[0], end[0], STRIP_ITEMS.into(), |b, x| {
                    let full = b.binary_with(Binary::Add, x, STRIP_ITEMS.into());
                    let [y_end, z_end] = [y, z].map(|id| b.binary_with(Binary::Add, id, 1));
                    let end = [b.binary(Binary::SMin, full, end[0]), y_end, z_end];
                    let size = [None, Some(1), Some(1)];
                    let team = Team { start: [x, y, z], end, size, capacity: STRIP_ITEMS, ..range };
                    inner = Some((team, b.block));
                });
            });
        });
        inner.expect("the loops have a body")
    }

    fn team_of_group(&self, b: &mut Builder, job: &Job, ids: [Value; 3]) -> Team {
        let (known, most) = (job.variant.local_size, job.variant.most_group_items() as u32);
        let group = Team {
            ids,
            start: [b.int(Type::I32, 0); 3],
            end: self.local_size.map(|size| b.cast(Cast::Trunc, size, Type::I32)),
            size: [0, 1, 2].map(|axis| known.map(|size| size[axis])),
            group: None,
            capacity: most,
            items: None,
        };
        if self.teaming == Teaming::Groups {
            return group;
        }
        let (lanes, items) = (job.description.sub_group_size(), product(b, self.local_size));
        let rounded_up = b.binary_with(Binary::Add, items, (lanes - 1).into());
        let rows = b.binary_with(Binary::UDiv, rounded_up, lanes.into());
        let rows = b.cast(Cast::Trunc, rows, Type::I32);
        Team {
            end: [b.int(Type::I32, lanes.into()), rows, b.int(Type::I32, 1)],
            size: [Some(lanes), known.map(|_| most.div_ceil(lanes)), Some(1)],
            capacity: most.next_multiple_of(lanes),
            items: (known.is_none() || !most.is_multiple_of(lanes)).then_some(items),
            ..group
        }
    }

    /// The local id, as an `i32`, where teams are groups.
    fn local_id(&self, b: &mut Builder, axis: usize, team: &Team) -> Value {
        if self.teaming != Teaming::SubGroups {
            return team.ids[axis];
        }
        let rank = team.index(b, team.ids);
        let mut id = b.cast(Cast::Trunc, rank, Type::I32);
        let sides = self.local_size.map(|side| b.cast(Cast::Trunc, side, Type::I32));
        for &side in &sides[..axis] {
            id = b.binary(Binary::UDiv, id, side);
        }
        let is_last = sides[axis + 1..].iter().all(|&side| b.function.as_bits(side) == Some(1));
        if is_last { id } else { b.binary(Binary::URem, id, sides[axis]) }
    }

    /// The global id of a group's first work-item.
    fn first_id(&self, b: &mut Builder, axis: usize, group: Value) -> Value {
        let before = b.binary(Binary::Mul, group, self.local_size[axis]);
        b.binary(Binary::Add, before, self.offset[axis])
    }

    fn id(
        &self,
        b: &mut Builder,
        team_block: Block,
        query: Query,
        axis: usize,
        team: &Team,
    ) -> Value {
        let widen = |b: &mut Builder, id| {
            b.flagged(Op::Cast(Cast::ZExt), &[id], Type::I64, Flags::NON_NEGATIVE)
        };
        let add = |b: &mut Builder, first, id| {
            b.flagged(Op::Binary(Binary::Add), &[first, id], b.ty(id), Flags::NO_WRAP)
        };
        let is_single = b.function.as_bits(self.local_size[axis]) == Some(1);
        let local = if is_single { b.int(Type::I32, 0) } else { self.local_id(b, axis, team) };
        let coordinate = team.ids[axis];
        match (query, team.group) {
            (Query::SubGroupLane, _) => widen(b, team.ids[0]),
            (Query::SubGroupId, _) => widen(b, team.ids[1]),
            (Query::LocalId, _) => widen(b, local),
            (Query::GroupId, Some(group)) => group[axis],
            (Query::GroupId, None) => {
                let global = widen(b, coordinate);
                b.binary(Binary::Sub, global, self.offset[axis])
            }
            (_, None) => widen(b, coordinate),
            (_, Some(group)) => {
                let outside = &mut Builder::new(b.function, team_block);
                let first = self.first_id(outside, axis, group[axis]);
                if self.narrow {
                    let first = outside.cast(Cast::Trunc, first, Type::I32);
                    let global = add(b, first, local);
                    widen(b, global)
                } else {
                    let local = widen(b, local);
                    b.binary(Binary::Add, first, local)
                }
            }
        }
    }
}
