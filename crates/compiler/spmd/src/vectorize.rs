//! The vectorizer's pipeline.

use heddle_abi::{Extent, Lowering, Needs};
use heddle_ir::{Block, Builder, Cast, Flags, Function, Inst, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::dependence::{Dependence, OneSided};
use crate::analysis::effects::Effects;
use crate::analysis::stride::Shapes;
use crate::cost::{Constraints, Form, Tiling, choose_tiling, wants_prefetch};
use crate::nested::insts_within;
use crate::passes::canonicalize::canonicalize;
use crate::passes::classify_accesses::classify_accesses;
use crate::passes::combine_accesses::combine_accesses;
use crate::passes::cut_sections::cut_sections;
use crate::passes::enter_teams::{Entered, STRIP_ITEMS, Teaming, enter_teams};
use crate::passes::expand_copies::expand_copies;
use crate::passes::free_barriers::{free_barriers, has_barrier};
use crate::passes::interchange::{StridedLoop, find_strided_loops, interchange};
use crate::passes::jam_rows::jam_rows;
use crate::passes::place_private::{Owners, place_private};
use crate::passes::prefetch::prefetch;
use crate::passes::rebase::rebase;
use crate::passes::simplify::simplify;
use crate::passes::split_guards::{Bounds, Guards, split_guards};
use crate::passes::split_vectors::split_vectors;
use crate::passes::tile::tile;
use crate::passes::unroll::unroll;
use crate::rewrite::{Renames, prepend};
use crate::team::{Area, Scratch};
use crate::widen::{Setting, can_pack, widen};
use crate::{Job, Remark};

pub struct Vectorized {
    pub entry: Function,
    pub needs: Needs,
    pub remarks: Vec<Remark>,
}

/// `kernel` is one block of nested instructions.
pub fn vectorize(kernel: &Function, module: &Module, job: &Job, effects: &Effects) -> Vectorized {
    let context = Context { module, job, effects };
    let teaming = Teaming::of(kernel, job);
    let forms = match job.variant.lowering {
        Lowering::Width(1) => &[Form::Scalar][..],
        Lowering::Width(_) => &[Form::Split, Form::Packed],
        _ => &[Form::Split, Form::Packed, Form::Scalar],
    };
    let forms = forms.iter().filter(|&&form| form != Form::Packed || can_pack(kernel));
    let plans = forms.map(|&form| context.plan(kernel, teaming, form));
    let plan = plans.min_by(|a, b| a.cost().total_cmp(&b.cost())).expect("there is always a plan");
    context.emit(plan)
}

struct Context<'a> {
    module: &'a Module,
    job: &'a Job<'a>,
    effects: &'a Effects,
}

/// An entry point whose sections are still `ForItems`, and what each is to become.
struct Plan {
    function: Function,
    teaming: Teaming,
    scratch: Scratch,
    sections: FxHashMap<Inst, Section>,
    remarks: Vec<Remark>,
}

struct Section {
    guards: Guards,
    /// The body without its guards.
    interior: Block,
    tiling: Tiling,
}

impl Plan {
    fn cost(&self) -> f64 {
        self.sections.values().map(|section| section.tiling.cost).sum()
    }
}

impl Context<'_> {
    fn dependence(&self, function: &Function, body: Block, one_sided: OneSided) -> Dependence {
        Dependence::new(function, body, self.effects, one_sided)
    }

    fn plan(&self, kernel: &Function, teaming: Teaming, form: Form) -> Plan {
        let mut function = kernel.clone();
        let f = &mut function;
        let Entered { team, team_block, body, overlapping, mut scratch } =
            enter_teams(f, self.module, self.job, teaming);
        let has_lanes = form != Form::Scalar;
        if has_lanes {
            expand_copies(f, body);
        }
        if form == Form::Split {
            split_vectors(f, body);
        }
        canonicalize(f, body);
        simplify(f, body, self.effects);
        classify_accesses(f, body, &overlapping, &mut scratch);
        rebase(f, body, &self.dependence(f, body, OneSided::Private));
        simplify(f, body, self.effects);
        free_barriers(f, body, &self.dependence(f, body, OneSided::Private), &mut scratch);

        let extents = self.extents(teaming, team.size);
        let mut remarks = Vec::new();
        for found in self.strided_loops(f, body, extents) {
            if teaming == Teaming::Range {
                return self.plan(kernel, Teaming::Strips, form);
            }
            interchange(f, body, &found, &mut scratch);
            let text =
                "the work-items take each round of this loop together, to walk memory in order";
            remarks.push(Remark { location: f[found.inst].location, text: text.into() });
        }
        if f[body].insts.iter().any(|&inst| has_barrier(f, inst)) {
            let index = prepend(f, body, |b| team.index(b, team.ids));
            // One more register's worth keeps the rows of an array out of each other's cache sets.
            let count = team.capacity.next_multiple_of(16) | 16;
            place_private(f, body, Owners { index, count, interleave: has_lanes }, &mut scratch);
        }
        simplify(f, body, self.effects);
        let dependence = self.dependence(f, body, OneSided::Private);
        cut_sections(
            Builder::new(f, team_block),
            body,
            &team,
            (&dependence, self.effects),
            &mut scratch,
        );
        simplify(f, f.entry(), self.effects);

        let constraints = Constraints {
            target: self.job.target,
            lowering: self.job.variant.lowering,
            form,
            extents,
            is_trimmed: [false; 3],
        };
        let mut sections = FxHashMap::default();
        Renames::default().rewrite(f, f.entry(), &mut |b, inst| {
            sections.insert(inst, self.plan_section(b, inst, &constraints, team.group)?);
            None
        });
        Plan { function, teaming, scratch, sections, remarks }
    }

    /// The work-items of a team along each axis, as far as the variant tells.
    fn extents(&self, teaming: Teaming, size: [Option<u32>; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| match (size[axis], self.job.variant.extents[axis]) {
            (Some(size), _) => size,
            (None, Extent::One) => 1,
            (None, Extent::Short) => 8,
            (None, Extent::Long) if teaming == Teaming::Groups && axis > 0 => 4,
            (None, Extent::Long) if teaming == Teaming::Groups => 128,
            (None, Extent::Long) => 1024,
        })
    }

    fn strided_loops(
        &self,
        function: &Function,
        body: Block,
        extents: [u32; 3],
    ) -> Vec<StridedLoop> {
        let has_slots = insts_within(function, body)
            .iter()
            .any(|&it| matches!(function[it].op, Op::SlotAddress(_)));
        if has_slots || extents[0] < 64 {
            return Vec::new();
        }
        let dependence = self.dependence(function, body, OneSided::Shared);
        let mut loops =
            find_strided_loops(function, body, &Shapes::new(function, body, &dependence, (0, 8)));
        // Memory that several rows share is better served by running those rows together.
        let has_rows = self.job.variant.extents[1] != Extent::One;
        loops.retain(|it| {
            !has_rows || it.far_pointers.iter().all(|&pointer| dependence.varies_along(pointer, 1))
        });
        loops
    }

    fn plan_section(
        &self,
        b: &mut Builder,
        inst: Inst,
        constraints: &Constraints,
        group: Option<[Value; 3]>,
    ) -> Option<Section> {
        let Op::ForItems(body) = b.function[inst].op else { return None };
        let corner = |first: usize| [0, 1, 2].map(|axis| b.function[inst].args[first + axis]);
        let whole = Bounds { start: corner(0), end: corner(3) };
        let dependence = self.dependence(b.function, body, OneSided::Shared);
        let guards = split_guards(b, body, whole, &dependence, self.effects);

        let mut copies = Renames::default();
        let interior = copies.copy_block(b, body);
        let mut outcomes = Renames::default();
        guards
            .known
            .iter()
            .for_each(|&(term, outcome)| outcomes.set(copies.get(term), b.bool(outcome)));
        outcomes.rewrite(b.function, interior, &mut |_, _| None);
        simplify(b.function, interior, self.effects);
        let dependence = self.dependence(b.function, interior, OneSided::Shared);
        let is_trimmed = [0, 1, 2].map(|axis| guards.interior.end[axis] != whole.end[axis]);
        let tiling = choose_tiling(
            b.function,
            interior,
            &dependence,
            &Constraints { is_trimmed, ..*constraints },
        );
        if let Some([group, ..]) =
            group.filter(|_| tiling.rows == 1 && wants_prefetch(constraints.extents))
        {
            let shapes =
                Shapes::new(b.function, interior, &dependence, (tiling.axes[0], tiling.width));
            prefetch(b.function, interior, &shapes, group);
        }
        Some(Section { guards, interior, tiling })
    }

    fn emit(&self, plan: Plan) -> Vectorized {
        let Plan { mut function, teaming, mut scratch, sections, mut remarks } = plan;
        let dummy = scratch.allocate(128, 128);
        let entry = function.entry();
        let mut granule = [1; 3];
        Renames::default().rewrite(&mut function, entry, &mut |b, inst| {
            let (Op::ForItems(body), Some(section)) =
                (b.function[inst].op.clone(), sections.get(&inst))
            else {
                return None;
            };
            granule = [0, 1, 2].map(|axis| section.tiling.side(axis).max(granule[axis]));
            remarks.extend(self.emit_section(b, body, section, &mut scratch, dummy));
            Some(Default::default())
        });
        simplify(&mut function, entry, self.effects);
        function.slots.clear();
        function.name.push_str(".range");

        let local_size = self.job.variant.local_size.unwrap_or([1; 3]);
        let granule = match teaming {
            Teaming::Groups => [1; 3],
            Teaming::Range => [0, 1, 2].map(|axis| granule[axis].div_ceil(local_size[axis])),
            Teaming::Strips => [(STRIP_ITEMS / 4).div_ceil(local_size[0]), 1, 1],
        };
        let needs = Needs {
            scratch_fixed: scratch.size(),
            scratch_per_item: 0,
            granule,
            flush_denormals: false,
        };
        remarks.sort();
        remarks.dedup();
        Vectorized { entry: function, needs, remarks }
    }

    fn emit_section(
        &self,
        b: &mut Builder,
        body: Block,
        section: &Section,
        scratch: &mut Scratch,
        dummy: Area,
    ) -> Vec<Remark> {
        let Section { guards, interior, tiling } = section;
        let mut main = *interior;
        if tiling.rows > 1 {
            let dependence = self.dependence(b.function, main, OneSided::Shared);
            main = jam_rows(b, main, (tiling.axes[1], tiling.rows), &dependence, self.effects);
        }
        let dependence = self.dependence(b.function, main, OneSided::Shared);
        if tiling.form == Form::Split {
            unroll(
                b.function,
                main,
                &Shapes::new(b.function, main, &dependence, (tiling.axes[0], tiling.width)),
            );
        }
        let location = insts_within(b.function, body)
            .iter()
            .map(|&inst| b.function[inst].location)
            .find(|it| it.line != 0);
        let mut remarks =
            vec![Remark { location: location.unwrap_or_default(), text: describe(tiling) }];

        let scratch = std::cell::RefCell::new(scratch);
        let version = |b: &mut Builder, body, width, first, count| {
            let shapes = self.prepare(b.function, body, tiling, width, &mut scratch.borrow_mut());
            let (target, small_buffers) = (self.job.target, self.job.variant.small_buffers);
            let setting = Setting {
                axis: tiling.axes[0],
                width,
                is_packed: tiling.form == Form::Packed,
                shapes: &shapes,
                effects: self.effects,
                target,
                small_buffers,
                dummy,
            };
            widen(b, body, &setting, first, count)
        };
        tile(
            b,
            guards,
            tiling,
            &mut |b, first, count| remarks.extend(version(b, main, tiling.width, first, count)),
            &mut |b, first, count| _ = version(b, body, tiling.edge_width, first, count),
        );
        remarks
    }

    /// Readies a section's body for `width` lanes along `axis`, and gives its shapes.
    fn prepare(
        &self,
        function: &mut Function,
        body: Block,
        tiling: &Tiling,
        width: u32,
        scratch: &mut Scratch,
    ) -> Shapes {
        let axis = tiling.axes[0];
        let lane = function.add_param(body, Type::I32);
        let index = prepend(function, body, |b| {
            b.flagged(Op::Cast(Cast::ZExt), &[lane], Type::I64, Flags::NON_NEGATIVE)
        });
        place_private(
            function,
            body,
            Owners { index, count: width, interleave: width > 1 },
            scratch,
        );
        let shapes = |function: &Function| {
            Shapes::new(
                function,
                body,
                &self.dependence(function, body, OneSided::Shared),
                (axis, width),
            )
        };
        if tiling.form == Form::Split {
            combine_accesses(
                function,
                body,
                &shapes(function),
                self.effects,
                self.job.variant.small_buffers,
            );
        }
        simplify(function, body, self.effects);
        shapes(function)
    }
}

fn describe(tiling: &Tiling) -> String {
    let Tiling { axes: [lanes, rows, _], width, .. } = *tiling;
    match (width, tiling.rows) {
        (1, _) => "width 1: the cost model expects no gain from vectors here".into(),
        (_, 1) => format!("width {width}, along dimension {lanes}"),
        (_, height) => format!(
            "width {width}, along dimension {lanes}, for {height} rows of dimension {rows} at once"
        ),
    }
}
