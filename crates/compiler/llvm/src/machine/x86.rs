//! All that code generation knows about x86-64.

use std::ffi::CStr;

use heddle_abi::Target;
use llvm_sys::target::*;

pub const TRIPLE: &CStr = c"x86_64-unknown-linux-gnu";

pub fn register_targets() {
    // SAFETY: these take nothing, and `process::configure` calls this once.
    unsafe {
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86AsmPrinter();
    }
}

/// LLVM's names for the processor and for changes to its features.
///
/// The vectorizer has already weighed each gather and chosen each width, so LLVM is told not to
/// take gathers apart or to halve vectors.
pub fn processor(target: Target) -> (&'static CStr, &'static CStr) {
    match target {
        Target::Sse42 => (c"x86-64-v2", c""),
        Target::Avx2 => (c"x86-64-v3", c"+fast-gather,+fast-vector-fsqrt,-slow-3ops-lea"),
        Target::Avx512 => {
            (c"x86-64-v4", c"+fast-gather,+fast-vector-fsqrt,-slow-3ops-lea,-prefer-256-bit")
        }
    }
}

pub fn has_fma(target: Target) -> bool {
    target >= Target::Avx2
}

/// The intrinsic that picks bytes within each 16, and how many of so many `lanes` it takes at once.
pub fn byte_shuffle(target: Target, lanes: u32) -> (&'static str, u32) {
    match lanes.min(target.vector_bytes()) {
        64.. => ("x86.avx512.pshuf.b.512", 64),
        32.. => ("x86.avx2.pshuf.b", 32),
        _ => ("x86.ssse3.pshuf.b.128", 16),
    }
}

pub fn has_rsqrt_estimate(target: Target) -> bool {
    target == Target::Avx512
}

/// The intrinsic that estimates `1 / sqrt(x)`, and its lanes. It also takes a fallback and a mask.
pub fn rsqrt_estimate(lanes: u32) -> (&'static str, u32) {
    match lanes {
        16.. => ("x86.avx512.rsqrt14.ps.512", 16),
        8.. => ("x86.avx512.rsqrt14.ps.256", 8),
        _ => ("x86.avx512.rsqrt14.ps.128", 4),
    }
}
