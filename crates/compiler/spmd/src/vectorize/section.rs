//! The part of the pipeline that works on one section at a time.

use heddle_abi::MEMORY_ALIGN;
use heddle_ir::{Block, Builder, Cast, Flags, Function, Inst, Op, Type};

use super::Context;
use crate::Remark;
use crate::analysis::dependence::LANE_AXIS;
use crate::cost::{Constraints, Form, Tiling, choose_tiling, sums_that_fit, wants_prefetch};
use crate::nested::insts_within;
use crate::passes::combine_accesses::combine_accesses;
use crate::passes::distribute::{distribute, find_crowded_loops};
use crate::passes::jam_rows::jam_rows;
use crate::passes::place_private::{Owners, place_private};
use crate::passes::prefetch::prefetch;
use crate::passes::simplify::simplify;
use crate::passes::split_guards::{Bounds, Guards, split_guards};
use crate::passes::tile::{Version, tile};
use crate::passes::unroll::unroll;
use crate::rewrite::{Renames, prepend};
use crate::team::{Scratch, Team};
use crate::widen::{Setting, widen};

pub struct Section {
    body: Block,
    guards: Guards,
    /// The body without its guards.
    interior: Block,
    pub tiling: Tiling,
}

impl Context<'_> {
    /// `None` if `inst` is not a section.
    pub(super) fn plan_section(
        &self,
        b: &mut Builder,
        inst: Inst,
        team: &Team,
        constraints: &Constraints,
    ) -> Option<Section> {
        let Op::ForItems(body) = b.function[inst].op else { return None };
        let corner = |first: usize| [0, 1, 2].map(|axis| b.function[inst].args[first + axis]);
        let whole = Bounds { start: corner(0), end: corner(3) };
        let guards = split_guards(b, body, whole, &self.dependence(b.function, body), self.effects);
        let mut interior = guards.copy_for_interior(b, body);
        let f = &mut *b.function;
        simplify(f, interior, self.effects);

        let is_trimmed = [0, 1, 2].map(|axis| guards.interior.end[axis] != whole.end[axis]);
        let choose = |f: &Function, body| {
            choose_tiling(f, body, &self.dependence(f, body), constraints, is_trimmed)
        };
        let mut tiling = choose(f, interior);
        if constraints.form == Form::Split
            && let Some(split) = self.distributed(b, interior)
        {
            let other = choose(b.function, split);
            if other.cost < tiling.cost {
                (interior, tiling) = (split, Tiling { is_edge_only: false, ..other });
            }
        }
        let f = &mut *b.function;
        if let Some([group, ..]) = team.group
            && tiling.rows == 1
            && wants_prefetch(constraints.extents)
        {
            let (_, shapes) = self.analyze(f, interior, (tiling.axes[0], tiling.width));
            prefetch(f, interior, &shapes, group);
        }
        Some(Section { body, guards, interior, tiling })
    }

    /// A copy of `body` whose crowded loops are split, if it has any.
    fn distributed(&self, b: &mut Builder, body: Block) -> Option<Block> {
        let share = sums_that_fit(self.job.target);
        let find = |f: &Function, body| {
            let dependence = self.dependence(f, body);
            (find_crowded_loops(f, body, share, (&dependence, self.effects)), dependence)
        };
        find(b.function, body).0.first()?;
        let copy = Renames::default().copy_block(b, body);
        let (loops, dependence) = find(b.function, copy);
        distribute(b.function, copy, &loops, share, &dependence);
        simplify(b.function, copy, self.effects);
        Some(copy)
    }

    pub(super) fn emit_section(
        &self,
        b: &mut Builder,
        section: &Section,
        scratch: &mut Scratch,
    ) -> Vec<Remark> {
        let &Section { body, ref guards, interior, ref tiling } = section;
        let mut lines =
            insts_within(b.function, body).into_iter().map(|it| b.function[it].location);
        let location = lines.find(|location| location.line != 0).unwrap_or_default();
        let mut remarks = vec![Remark { location, text: describe(tiling) }];
        let dummy = scratch.allocate(MEMORY_ALIGN as u64, MEMORY_ALIGN as u32);
        tile(b, guards, tiling, &mut |b, version, mut first| {
            let (body, width, count) = match version {
                Version::Main => (self.lengthen(b, interior, tiling), tiling.width, None),
                Version::Edge(_) if tiling.is_sub_group => {
                    first[LANE_AXIS] = b.int(Type::I32, 0);
                    (body, tiling.width, None)
                }
                Version::Edge(count) => (body, tiling.edge_width, count),
            };
            self.prepare(b.function, body, tiling, width, scratch);
            let setting = Setting {
                axis: tiling.axes[0],
                width,
                is_packed: tiling.form == Form::Packed,
                may_escape: tiling.is_light,
                shapes: &self.analyze(b.function, body, (tiling.axes[0], width)).1,
                effects: self.effects,
                target: self.job.target,
                small_buffers: self.job.variant.small_buffers,
                crosses_objects: self.job.crosses_objects,
                dummy,
            };
            let found = widen(b, body, &setting, first, count);
            // Remarks are about the version in which most work-items run.
            if version == Version::Main || tiling.is_edge_only {
                remarks.extend(found);
            }
        });
        remarks
    }

    /// Gives the main version its rows and its unrolled loops.
    fn lengthen(&self, b: &mut Builder, mut body: Block, tiling: &Tiling) -> Block {
        if tiling.rows > 1 {
            let dependence = self.dependence(b.function, body);
            body = jam_rows(b, body, (tiling.axes[1], tiling.rows), &dependence, self.effects);
        }
        if tiling.form == Form::Split {
            let (_, shapes) = self.analyze(b.function, body, (tiling.axes[0], tiling.width));
            unroll(b.function, body, &shapes);
        }
        body
    }

    /// Readies a version's body for `width` lanes.
    fn prepare(
        &self,
        f: &mut Function,
        body: Block,
        tiling: &Tiling,
        width: u32,
        scratch: &mut Scratch,
    ) {
        let lane = f.add_param(body, Type::I32);
        let index = prepend(f, body, |b| {
            b.flagged(Op::Cast(Cast::ZExt), &[lane], Type::I64, Flags::NON_NEGATIVE)
        });
        place_private(f, body, Owners { index, count: width, interleave: width > 1 }, scratch);
        if tiling.form == Form::Split {
            let (_, shapes) = self.analyze(f, body, (tiling.axes[0], width));
            combine_accesses(f, body, &shapes, self.effects, self.job.variant.small_buffers);
        }
        simplify(f, body, self.effects);
    }
}

fn describe(tiling: &Tiling) -> String {
    let Tiling { axes: [lanes, rows, _], width, .. } = *tiling;
    let mut text = match width {
        1 => return "width 1: the cost model expects no gain from vectors here".into(),
        _ if tiling.is_sub_group => return format!("width {width}: one sub-group in lock step"),
        _ => format!("width {width}, along dimension {lanes}"),
    };
    if tiling.rows > 1 {
        text += &format!(", for {} rows of dimension {rows} at once", tiling.rows);
    }
    if tiling.form == Form::Packed {
        text += ", with the kernel's own vectors kept whole";
    }
    text
}
