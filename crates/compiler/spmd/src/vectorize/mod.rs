//! The vectorizer's pipeline: a plan for each form of the kernel, and code for the cheapest.

mod section;

use heddle_abi::{Extent, Lowering, Needs, Rivals};
use heddle_ir::{Block, Builder, Function, Inst, Module, Op, Values};
use rustc_hash::FxHashMap;

use crate::analysis::dependence::{Dependence, OneSided};
use crate::analysis::effects::Effects;
use crate::analysis::stride::Shapes;
use crate::cost::{self, Constraints, Form, Tiling};
use crate::nested::{has_barrier, insts_within};
use crate::obstacle::check_meetings;
use crate::passes::canonicalize::canonicalize;
use crate::passes::carry_best::carry_best;
use crate::passes::classify_accesses::classify_accesses;
use crate::passes::cut_sections::cut_sections;
use crate::passes::enter_teams::{Entered, STRIP_ITEMS, Teaming, enter_teams};
use crate::passes::expand_copies::expand_copies;
use crate::passes::expect::expect;
use crate::passes::free_barriers::free_barriers;
use crate::passes::interchange::{StridedLoop, find_strided_loops, interchange};
use crate::passes::merge_stores::merge_stores;
use crate::passes::peek::peek;
use crate::passes::place_private::{Owners, place_private};
use crate::passes::rebase::rebase;
use crate::passes::share_indices::share_indices;
use crate::passes::simplify::simplify;
use crate::passes::skip_padding::skip_padding;
use crate::passes::split_vectors::split_vectors;
use crate::rewrite::{prepend, rewrite};
use crate::team::Scratch;
use crate::widen::can_pack;
use crate::{Job, Remark};
use section::Section;

pub struct Vectorized {
    pub entry: Function,
    pub needs: Needs,
    pub has_scalar_loops: bool,
    pub remarks: Vec<Remark>,
    pub rivals: Rivals,
}

/// `kernel` is one block of nested instructions. An error says why it cannot run in lock step.
pub fn vectorize(
    kernel: &Function,
    module: &Module,
    job: &Job,
    effects: &Effects,
) -> Result<Vectorized, Remark> {
    let context = Context { module, job, effects };
    let teaming = Teaming::of(kernel, job);
    let forms = match job.variant.lowering {
        _ if teaming == Teaming::SubGroups => &[Form::Split][..],
        Lowering::Width(1) => &[Form::Scalar],
        Lowering::Width(_) => &[Form::Split, Form::Packed],
        _ => &[Form::Split, Form::Packed, Form::Scalar],
    };
    let forms = forms.iter().filter(|&&form| form != Form::Packed || can_pack(kernel));
    let plans = forms.map(|&form| context.plan(kernel, teaming, form));
    let mut plans = plans.collect::<Result<Vec<_>, _>>()?;
    plans.sort_by(|a, b| a.cost().total_cmp(&b.cost()));
    let rivals = match job.variant.lowering {
        Lowering::Best => {
            cost::rivals(kernel, &Vec::from_iter(plans.iter().map(Plan::tilings)), job.target)
        }
        _ => Rivals::default(),
    };
    Ok(context.emit(plans.swap_remove(0), rivals))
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

impl Plan {
    fn tilings(&self) -> Vec<Tiling> {
        self.sections.values().map(|section| section.tiling).collect()
    }

    fn cost(&self) -> f64 {
        self.sections.values().map(|section| section.tiling.cost).sum()
    }
}

impl Context<'_> {
    fn plan(&self, kernel: &Function, teaming: Teaming, form: Form) -> Result<Plan, Remark> {
        let Self { module, job, effects } = *self;
        let dependence = |f: &Function, body| Dependence::new(f, body, effects, OneSided::Private);
        let mut function = kernel.clone();
        let f = &mut function;
        let Entered { team, team_block, body, overlapping, mut scratch } =
            enter_teams(f, module, job, teaming);
        if form != Form::Scalar {
            expand_copies(f, body);
        }
        if form == Form::Split {
            split_vectors(f, body);
        }
        canonicalize(f, body);
        share_indices(f, body);
        expect(f, body);
        carry_best(f, body, effects);
        peek(f, body, effects);
        simplify(f, body, effects);
        classify_accesses(f, body, &overlapping, &mut scratch);
        if form != Form::Scalar {
            if merge_stores(f, body, effects, form == Form::Split) {
                simplify(f, body, effects);
                share_indices(f, body);
            }
            rebase(f, body, &dependence(f, body));
            simplify(f, body, effects);
        }
        let divergence = dependence(f, body);
        check_meetings(f, body, &divergence)?;
        free_barriers(f, body, &divergence, &mut scratch);

        let extents = cost::team_extents(&team, job.variant.extents);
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
            // An odd number of cache lines keeps the rows of an array out of each other's sets.
            let count = team.capacity.next_multiple_of(16) | 16;
            let owners = Owners { index, count, interleave: form != Form::Scalar };
            place_private(f, body, owners, &mut scratch);
        }
        simplify(f, body, effects);
        let facts = (&dependence(f, body), effects);
        cut_sections(Builder::new(f, team_block), body, &team, facts, &mut scratch);
        if let Some(items) = team.items {
            skip_padding(f, &team, items);
        }
        simplify(f, f.entry(), effects);

        let constraints =
            Constraints { target: job.target, lowering: job.variant.lowering, form, extents };
        let mut sections = FxHashMap::default();
        rewrite(f, |b, inst| {
            sections.insert(inst, self.plan_section(b, inst, &team, &constraints)?);
            None
        });
        Ok(Plan { function, teaming, scratch, sections, remarks })
    }

    fn strided_loops(&self, f: &Function, body: Block, extents: [u32; 3]) -> Vec<StridedLoop> {
        let is_slot = |&inst: &Inst| matches!(f[inst].op, Op::SlotAddress(_));
        if extents[0] < cost::MIN_INTERCHANGED_ITEMS || insts_within(f, body).iter().any(is_slot) {
            return Vec::new();
        }
        let (dependence, shapes) = self.analyze(f, body, (0, 2));
        let mut loops = find_strided_loops(f, body, &dependence, &shapes);
        // Memory that several rows share is better served by running those rows together.
        if self.job.variant.extents[1] != Extent::One {
            loops.retain(|it| it.far_pointers.iter().all(|&at| dependence.varies_along(at, 1)));
        }
        loops
    }

    /// The facts about `body` when its work-items run in lock step.
    fn dependence(&self, function: &Function, body: Block) -> Dependence {
        Dependence::new(function, body, self.effects, OneSided::Shared)
    }

    fn analyze(&self, f: &Function, body: Block, lanes: (usize, u32)) -> (Dependence, Shapes) {
        let dependence = self.dependence(f, body);
        let shapes = Shapes::new(f, body, &dependence, lanes);
        (dependence, shapes)
    }

    fn emit(&self, plan: Plan, rivals: Rivals) -> Vectorized {
        let Plan { mut function, teaming, mut scratch, sections, mut remarks } = plan;
        rewrite(&mut function, |b, inst| {
            remarks.extend(self.emit_section(b, sections.get(&inst)?, &mut scratch));
            Some(Values::new())
        });
        let entry = function.entry();
        simplify(&mut function, entry, self.effects);
        function.slots.clear();
        function.name.push_str(".range");

        let local_size = self.job.variant.local_size.unwrap_or([1; 3]);
        let tile = |axis| sections.values().fold(1, |side, it| it.tiling.side(axis).max(side));
        let granule = match teaming {
            Teaming::Groups | Teaming::SubGroups => [1; 3],
            Teaming::Range => [0, 1, 2].map(|axis| tile(axis).div_ceil(local_size[axis])),
            Teaming::Strips => [(STRIP_ITEMS / 4).div_ceil(local_size[0]), 1, 1],
        };
        let scratch_fixed = scratch.size();
        let needs = Needs { scratch_fixed, scratch_per_item: 0, granule, ..Needs::default() };
        remarks.sort();
        remarks.dedup();
        let tilings = sections.values().map(|section| &section.tiling);
        let has_scalar_loops = cost::favours_loop_passes(tilings, function.all_insts().len());
        Vectorized { entry: function, needs, has_scalar_loops, remarks, rivals }
    }
}
