//! Every LLVM pipeline that Heddle runs, and their settings.
//!
//! The passes are picked by hand. Build time matters, and much of `-O2` undoes what the vectorizer
//! looks for: it widens induction variables, makes library calls of loops and tables of switches,
//! threads jumps around barriers, and vectorizes within one work-item.

use std::ffi::CStr;

use llvm_sys::error::LLVMErrorRef;
use llvm_sys::prelude::LLVMModuleRef;

use crate::error::take_error;
use crate::{Error, Machine, Module, process};

/// LLVM's command line, for the settings that no pipeline can spell.
pub(crate) const SETTINGS: &[&CStr] = &[
    c"-unroll-peel-max-count=0",
    // Only code for GPUs is unrolled in part. With few warps, it hides their latency.
    c"-unroll-partial-threshold=400",
    c"-unroll-max-count=8",
    // A select costs the vectorizer much less than a branch.
    c"-phi-node-folding-threshold=6",
    c"-two-entry-phi-node-folding-threshold=12",
    // The scheduler compares each memory access of a block with up to this many others.
    c"-dag-maps-huge-region=100",
    // With this, CodeGenPrepare looks again only at the blocks that changed.
    c"-cgpp-huge-func=0",
    // No loop is copied for the sake of a forwarded store.
    c"-runtime-check-per-loop-load-elim=0",
    c"-loop-load-elimination-scev-check-threshold=0",
];

/// The greatest sizes, in instructions, to which a loop with a known trip count is unrolled.
#[repr(C)]
struct Unrolling {
    plain: u32,
    /// Unrolling such a loop lets the row's loads leave the loop around it.
    over_own_row: u32,
    /// Unrolling such a loop lets the array live in registers.
    over_private_array: u32,
    /// Each copy of a barrier makes one more region to vectorize.
    around_barrier: u32,
    /// A larger array is a table, which stays in memory however its loops are unrolled.
    largest_array_bytes: u32,
}

const UNROLLING: Unrolling = Unrolling {
    plain: 200,
    over_own_row: 800,
    over_private_array: 6000,
    around_barrier: 0,
    largest_array_bytes: 768,
};

const COMBINE: &str = "instcombine<no-verify-fixpoint>";

/// How much the code of a work-item may differ from its source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Freedom {
    Any,
    /// No access is added, moved or dropped, even one that is undefined, so that checks see them all.
    KeepAccesses,
}

pub(crate) fn shrink_before_inlining(module: &mut Module, freedom: Freedom) -> Result<(), Error> {
    let passes = match freedom {
        Freedom::Any => "sroa,early-cse,simplifycfg",
        Freedom::KeepAccesses => "mem2reg",
    };
    run_on_work_item(module, &format!("function(lower-expect,{passes})"))
}

/// Inlines the functions that are marked `alwaysinline`.
pub(crate) fn inline_marked(module: &mut Module, freedom: Freedom) -> Result<(), Error> {
    let promote = if freedom == Freedom::Any { "sroa" } else { "mem2reg" };
    run_on_work_item(module, &format!("always-inline,globaldce,function({promote})"))
}

/// Stands in for [`optimize_work_item`] where accesses must be kept.
pub(crate) fn fold_constants(module: &mut Module) -> Result<(), Error> {
    let passes = "instsimplify,sccp,lower-constant-intrinsics,sccp,lower-switch,fix-irreducible,loop-simplify";
    run_on_work_item(module, &format!("function({passes}),globaldce"))
}

pub(crate) fn merge_pure_calls(module: &mut Module) -> Result<(), Error> {
    run_on_work_item(module, "function(loop-mssa(licm),early-cse)")
}

pub(crate) fn infer_spaces(module: &mut Module) -> Result<(), Error> {
    run_on_work_item(module, "function(infer-address-spaces)")
}

/// Leaves a reducible graph without switches.
pub(crate) fn optimize_work_item(module: &mut Module) -> Result<(), Error> {
    let passes = [
        // Fold what the variant has made constant before anything costly sees it.
        "early-cse",
        "simplifycfg",
        COMBINE,
        "lower-constant-intrinsics",
        "simplifycfg",
        // Unroll, so that private arrays become values.
        "loop-mssa(loop-rotate,licm)",
        "loop(loop-deletion,loop-unroll-full)",
        "sroa",
        "infer-address-spaces",
        "early-cse",
        "simplifycfg",
        // One store after a branch costs much less than a masked one in each arm.
        "mldst-motion",
        "gvn<no-pre;no-load-pre>",
        "correlated-propagation",
        COMBINE,
        "dse",
        "loop-mssa(licm)",
        // What one round stores for the next can stay in a register.
        "loop-load-elim",
        "adce",
        "simplifycfg<hoist-common-insts>",
        COMBINE,
        "lower-switch",
        "fix-irreducible",
        "loop-simplify",
    ];
    run_on_work_item(module, &format!("function({}),globaldce", passes.join(",")))
}

/// For code that runs one work-item at a time: turns the flags of nested control flow back into
/// jumps, and runs independent rounds of a loop side by side.
pub fn optimize_scalar_loops(module: &mut Module, machine: &Machine) -> Result<(), Error> {
    unsafe extern "C" {
        fn heddle_keep_wrapping_loops_scalar(module: LLVMModuleRef);
    }
    let passes = [
        // This comes before `simplifycfg`, which would make a loop's next round wait for its exit test.
        "sroa",
        "jump-threading",
        "early-cse<memssa>",
        COMBINE,
        "aggressive-instcombine",
        "jump-threading",
        "correlated-propagation",
        "simplifycfg",
        "loop-mssa(loop-rotate,licm)",
        "loop(indvars)",
        "gvn",
        COMBINE,
        "loop-simplify",
    ];
    machine.run_passes(module, &format!("always-inline,function({})", passes.join(",")))?;
    // SAFETY: the module is live, and only gains metadata.
    unsafe { heddle_keep_wrapping_loops_scalar(module.raw()) };
    let passes = [
        "loop-vectorize",
        "slp-vectorizer",
        COMBINE,
        "simplifycfg<hoist-common-insts;sink-common-insts>",
        "adce",
    ];
    machine.run_passes(module, &format!("function({})", passes.join(",")))
}

/// Tidies what the vectorizer made.
pub fn optimize_vector_code(module: &mut Module, machine: &Machine) -> Result<(), Error> {
    let passes = [
        "sroa",
        "early-cse<memssa>",
        COMBINE,
        "simplifycfg",
        // Gathers the terms of a sum that are the same in each round, so that they leave the loop.
        "reassociate",
        "loop-mssa(licm)",
        "early-cse",
        "adce",
    ];
    machine.run_passes(module, &format!("function({})", passes.join(",")))
}

fn run_on_work_item(module: &mut Module, pipeline: &str) -> Result<(), Error> {
    unsafe extern "C" {
        fn heddle_run_work_item_passes(
            module: LLVMModuleRef,
            pipeline: *const u8,
            size: usize,
            unrolling: Unrolling,
        ) -> LLVMErrorRef;
    }
    process::configure();
    let (start, size) = (pipeline.as_ptr(), pipeline.len());
    // SAFETY: the module is live, and the shim reads that many bytes and hands over its error.
    unsafe { take_error(heddle_run_work_item_passes(module.raw(), start, size, UNROLLING))? };
    module.context().check(false)
}
