//! Names the builds that may beat the chosen one, for the device to time against it.
//!
//! An estimate cannot know how long a loop runs, how often lanes agree or where an index leads, and
//! a wrong guess can make vector code several times slower than scalar code, or the reverse.

use heddle_abi::{Lowering, Rivals, Target};
use heddle_ir::{Cast, Flags, Function, Inst, Op, Type, Value};
use rustc_hash::FxHashSet;

use super::Tiling;
use crate::analysis::waiting::{may_count_on_lock_step, watched};
use crate::nested::{LoopParts, any_within, has_barrier};
use crate::team::is_exclusive;

/// How far off an estimate may be between scalar code and AVX2's, and between two widths.
const DOUBT_OF_KIND: f64 = 11.0;
const DOUBT_OF_WIDTH: f64 = 1.25;
/// A rival is built while the application waits, so it must be short. This is for one register.
const MAX_RIVAL_OPS: usize = 2000;

/// The estimated cycles for a work-item at each width, by its logarithm.
#[derive(Clone, Copy, Debug)]
pub struct Costs([f64; 7]);

impl Costs {
    /// A width that is not among those `known` is out of the question.
    pub fn new(known: impl IntoIterator<Item = (u32, f64)>) -> Self {
        let mut costs = [f64::INFINITY; 7];
        for (width, cost) in known {
            let entry = &mut costs[width.ilog2() as usize];
            *entry = entry.min(cost);
        }
        Self(costs)
    }

    fn at(&self, width: u32) -> f64 {
        self.0[width.ilog2() as usize]
    }
}

/// Whether no launch can tell which build ran which of its groups.
fn has_one_result(kernel: &Function) -> bool {
    let is_exact = |&inst: &Inst| kernel[inst].flags & Flags::FAST_MATH == Flags::NONE;
    !may_count_on_lock_step(kernel) && kernel.all_insts().iter().all(is_exact)
}

/// Whether groups may take their work from a shared queue, or wait for each other. Their time then
/// says little about their code.
fn loops_with_other_groups(kernel: &Function) -> bool {
    let is_shared = |inst: Inst| {
        let data = &kernel[inst];
        data.op.access().is_some_and(|it| !it.is_plain()) && !is_exclusive(kernel.ty(data.args[0]))
    };
    let is_update = |inst: Inst| matches!(kernel[inst].op, Op::Atomic(..)) && is_shared(inst);
    let mut loops =
        kernel.all_insts().into_iter().filter(|&it| matches!(kernel[it].op, Op::Loop(_)));
    loops.any(|inst| {
        (has_barrier(kernel, inst) && any_within(kernel, inst, &is_shared))
            || watched(kernel, &LoopParts::of(kernel, inst)).into_iter().any(is_update)
    })
}

/// Each of the `plans` has a tiling for each section, and the first is the one chosen.
pub fn rivals(kernel: &Function, plans: &[Vec<Tiling>], target: Target) -> Rivals {
    let size = kernel.all_insts().len();
    if size > MAX_RIVAL_OPS || !has_one_result(kernel) || loops_with_other_groups(kernel) {
        return Rivals::default();
    }
    Rivals { lowerings: lowerings(size, plans, target), arguments: arguments(kernel) }
}

/// Known sizes let loops unroll, divisions become products, and addresses get constant strides.
fn arguments(kernel: &Function) -> Vec<u32> {
    let insts = kernel.all_insts().into_iter();
    let used: FxHashSet<Value> = insts.flat_map(|inst| kernel[inst].args.iter().copied()).collect();
    let converted = converted_alone(kernel);
    let is_size = |param: &Value| {
        matches!(kernel.ty(*param), Type::I32 | Type::I64)
            && used.contains(param)
            && !converted.contains(param)
    };
    (0..).zip(kernel.params()).filter(|it| is_size(it.1)).map(|it| it.0).collect()
}

/// What goes into a float that is made from parameters alone and converted to an integer. If that is
/// out of range, LLVM would give another value for it than the machine does.
fn converted_alone(kernel: &Function) -> FxHashSet<Value> {
    let mut fixed = FxHashSet::from_iter(kernel.params().iter().copied());
    let mut pending = Vec::new();
    for data in kernel.all_insts().into_iter().map(|inst| &kernel[inst]) {
        let is_fixed = |arg: &Value| fixed.contains(arg) || kernel.is_literal(*arg);
        if data.op.is_pure() && !matches!(data.op, Op::Query(..)) && data.args.iter().all(is_fixed)
        {
            fixed.extend(&data.results);
            if matches!(data.op, Op::Cast(Cast::FToS | Cast::FToU)) {
                pending.push(data.args[0]);
            }
        }
    }
    let mut inputs = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if inputs.insert(value) {
            pending.extend(kernel.producer(value).into_iter().flat_map(|data| &data.args));
        }
    }
    inputs
}

/// Scalar code, and the best vector width, unless one is the choice or is far behind it. Then a
/// wider one, since more lanes share the waits for memory and branches that no estimate sees.
fn lowerings(size: usize, plans: &[Vec<Tiling>], target: Target) -> Vec<Lowering> {
    let has_choice = !plans[0].iter().any(|tiling| tiling.is_sub_group);
    let main = plans[0].iter().max_by(|a, b| a.cost.total_cmp(&b.cost));
    let Some(main) = main.filter(|_| has_choice) else { return Vec::new() };
    let scale = target.vector_bytes().div_ceil(Target::Avx2.vector_bytes());
    let doubt_of_kind = DOUBT_OF_KIND * f64::from(scale);
    let is_short = |width: u32| size * width.div_ceil(8 * scale) as usize <= MAX_RIVAL_OPS;
    let chosen: f64 = plans[0].iter().map(|tiling| tiling.cost).sum();
    let cheapest_of = |widths: &[u32]| {
        let others = widths.iter().filter(|&&width| width != main.width && is_short(width));
        let priced = others.flat_map(|&width| {
            plans.iter().map(move |plan| (width, plan.iter().map(|it| it.costs.at(width)).sum()))
        });
        priced.min_by(|a: &(u32, f64), b| a.1.total_cmp(&b.1))
    };
    let vector_doubt = if main.width == 1 { doubt_of_kind } else { DOUBT_OF_WIDTH };
    let mut found: Vec<_> = [(&[1][..], doubt_of_kind), (&[2, 4, 8, 16, 32, 64], vector_doubt)]
        .into_iter()
        .filter_map(|(widths, doubt)| {
            let (width, cost) = cheapest_of(widths)?;
            (cost <= doubt * chosen).then_some((width, cost / doubt))
        })
        .collect();
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut widths = Vec::from_iter(found.into_iter().map(|(width, _)| width));
    let wider =
        if main.width == 1 { widths.first().map(|it| 4 * it) } else { Some(2 * main.width) };
    let is_new = |width: &u32| *width <= 64 && is_short(*width) && !widths.contains(width);
    widths.extend(wider.filter(is_new));
    widths.into_iter().map(Lowering::Width).collect()
}
