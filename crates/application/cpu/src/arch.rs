//! All that is particular to x86-64.

use std::arch::asm;
use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};
use std::ptr;

use heddle_abi::{Entry, GroupRange, Launch, Target};

pub(crate) const CACHE_LINE: usize = 64;
pub(crate) const PAGE: usize = 4 << 10;
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// Each target is a level of the x86-64 psABI, and needs all the features of that level.
pub(crate) fn best_target() -> Option<Target> {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let levels = [
        has!("sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b"),
        has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe"),
        has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"),
    ];
    Target::ALL.into_iter().zip(levels).map_while(|(target, has)| has.then_some(target)).last()
}

pub(crate) fn pci_vendor(vendor: &str) -> u32 {
    match vendor {
        "GenuineIntel" => 0x8086,
        "AuthenticAMD" => 0x1022,
        _ => 0,
    }
}

pub(crate) fn last_cache_bytes() -> Option<u64> {
    let size = |index| {
        let path = format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size");
        let kilobytes: u64 =
            std::fs::read_to_string(path).ok()?.strip_suffix("K\n")?.parse().ok()?;
        Some(kilobytes << 10)
    };
    // Index 3 is the third level, after two caches of the first level and one of the second.
    size(3).or_else(|| size(2))
}

/// The arguments of a call to a kernel's entry point, and the stack and mode to make it in.
pub(crate) struct KernelCall<'a> {
    pub(crate) entry: Entry,
    pub(crate) launch: &'a Launch,
    pub(crate) arguments: *const u8,
    pub(crate) local: *mut u8,
    pub(crate) scratch: *mut u8,
    pub(crate) stack_top: *mut u8,
    pub(crate) flush_denormals: bool,
}

impl KernelCall<'_> {
    /// Leaves the thread's floating-point mode and exception flags as they were.
    ///
    /// # Safety
    /// The memory is as [`Entry`] demands, and the stack is unused and aligned to 16 bytes.
    pub(crate) unsafe fn run(&self, range: &GroupRange) {
        const NEAREST_WITHOUT_TRAPS: u32 = 0x1f80;
        const FLUSH_INPUTS_AND_RESULTS: u32 = 0x8040;
        let flush = if self.flush_denormals { FLUSH_INPUTS_AND_RESULTS } else { 0 };
        let mut modes = [0, NEAREST_WITHOUT_TRAPS | flush];
        // SAFETY: the callee preserves r12 and r13, so the stack pointer and the mode come back.
        unsafe {
            asm!(
                "stmxcsr [r13]",
                "ldmxcsr [r13 + 4]",
                "xchg rsp, r12",
                "call rax",
                "mov rsp, r12",
                "ldmxcsr [r13]",
                inout("r12") self.stack_top => _,
                in("r13") modes.as_mut_ptr(),
                in("rax") self.entry,
                in("rdi") self.launch,
                in("rsi") self.arguments,
                in("rdx") range,
                in("rcx") self.local,
                in("r8") self.scratch,
                clobber_abi("C"),
            );
        }
    }
}

/// Copies past the caches. [`end_streaming`] must follow before the target is touched again.
///
/// # Safety
/// Both ranges are valid.
pub(crate) unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
    let head = to.align_offset(CACHE_LINE).min(bytes);
    let tail = bytes - (bytes - head) % CACHE_LINE;
    // SAFETY: every access is below `bytes`, and the streaming stores are aligned.
    unsafe {
        ptr::copy(from, to, head);
        for at in (head..tail).step_by(CACHE_LINE) {
            let (from, to) = (from.add(at).cast::<__m128i>(), to.add(at).cast::<__m128i>());
            let line = [0, 1, 2, 3].map(|part| _mm_loadu_si128(from.add(part)));
            for (part, value) in line.into_iter().enumerate() {
                _mm_stream_si128(to.add(part), value);
            }
        }
        ptr::copy(from.add(tail), to.add(tail), bytes - tail);
    }
}

pub(crate) fn end_streaming() {
    // SAFETY: every x86-64 processor has SSE.
    unsafe { _mm_sfence() };
}
