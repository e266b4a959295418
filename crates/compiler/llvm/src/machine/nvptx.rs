//! All that code generation knows about NVIDIA's GPUs.

use std::ffi::{CStr, CString};

use heddle_abi::OLDEST_CAPABILITY;
use llvm_sys::target::*;

pub const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";
/// The first version in which a kernel's parameters may pass 4 KiB.
pub const FEATURES: &CStr = c"+ptx81";

/// Those that this version of PTX can name. The driver compiles for any later one as well.
const CAPABILITIES: [u32; 6] = [OLDEST_CAPABILITY, 75, 80, 86, 89, 90];

pub fn register_targets() {
    // SAFETY: these take nothing, and `process::configure` calls this once.
    unsafe {
        LLVMInitializeNVPTXTargetInfo();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
    }
}

pub fn processor(capability: u32) -> CString {
    let known = CAPABILITIES.into_iter().rfind(|&known| known <= capability);
    CString::new(format!("sm_{}", known.unwrap_or(OLDEST_CAPABILITY))).expect("it has no zero byte")
}
