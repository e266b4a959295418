//! Calls a code image as a device would, with a page that faults beside each piece of memory.
//!
//! Nothing here is unmapped: the process ends after one run.

use std::{mem, ptr, slice};

use heddle_abi::{Entry, Image, Kernel, MEMORY_ALIGN, MEMORY_SLACK, Target};
use heddle_kernelgen::{Buffer, Plan, Trial};

const PAGE: usize = 4096;

/// The targets that this processor runs.
pub fn targets() -> Vec<Target> {
    let levels = [
        (Target::Sse42, is_x86_feature_detected!("sse4.2")),
        (Target::Avx2, is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")),
        (Target::Avx512, is_x86_feature_detected!("avx512vl")),
    ];
    levels.into_iter().filter_map(|(target, runs)| runs.then_some(target)).collect()
}

/// Gives the contents of the buffers afterwards.
pub fn run(image: &Image, trial: &Trial, kernel: &Kernel, plan: &Plan) -> Vec<&'static [u8]> {
    let guards_start = trial.configuration.seed.is_multiple_of(4);
    let place = |buffer| place_buffer(buffer, guards_start);
    let buffers: Vec<_> = trial.case.buffers.iter().map(place).collect();
    let addresses: Vec<_> = buffers.iter().map(|it| it.expose_provenance() as u64).collect();
    let (block, local_bytes) = trial.case.argument_block(kernel, &addresses);
    let arguments = map(block.len(), MEMORY_ALIGN);
    arguments.copy_from_slice(&block);
    let [local, scratch] =
        [local_bytes, image.needs.scratch_bytes(plan.group_items())].map(|size| {
            let bytes = map(size as usize + 2 * MEMORY_SLACK, MEMORY_ALIGN);
            bytes.fill(0xa5);
            bytes.as_mut_ptr().wrapping_add(MEMORY_SLACK)
        });
    let launch = map(plan.launch_bytes().len(), 8);
    launch.copy_from_slice(&plan.launch_bytes());

    let entry = load(image);
    for range in &plan.boxes {
        // SAFETY: the memory is as `Entry` demands, and generated kernels do not print.
        unsafe { entry(launch.as_ptr().cast(), arguments.as_ptr(), range, local, scratch) };
    }
    // SAFETY: each buffer is still mapped, and nothing writes it any more.
    buffers.into_iter().map(|buffer| unsafe { &*buffer }).collect()
}

fn place_buffer(buffer: &Buffer, guards_start: bool) -> *mut [u8] {
    let align = if guards_start { PAGE } else { buffer.align as usize };
    let (bytes, (head, tail)) = (map(buffer.size() as usize, align), buffer.halves());
    bytes[..head.len()].copy_from_slice(head);
    bytes[head.len() + buffer.gap as usize..].copy_from_slice(tail);
    bytes
}

fn load(image: &Image) -> Entry {
    let code = map(image.bytes.len(), PAGE);
    code.copy_from_slice(&image.bytes);
    let base = code.as_ptr().expose_provenance() as u64;
    for &offset in &image.relocations {
        let word = code[offset as usize..].first_chunk_mut().unwrap();
        *word = (u64::from_le_bytes(*word).wrapping_add(base)).to_le_bytes();
    }
    let (start, access) = (code.as_mut_ptr(), libc::PROT_READ | libc::PROT_EXEC);
    // SAFETY: the pages are ours, and the compiler has put a function of this type at that offset.
    unsafe {
        assert_eq!(libc::mprotect(start.cast(), code.len(), access), 0);
        mem::transmute::<*mut u8, Entry>(start.add(image.entry as usize))
    }
}

/// Zeroed bytes that end as close to a faulting page as `align` allows.
fn map(size: usize, align: usize) -> &'static mut [u8] {
    let usable = size.next_multiple_of(PAGE);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the mapping is new, and the slice lies in the part that is made accessible.
    unsafe {
        let pages = libc::mmap(ptr::null_mut(), usable + 2 * PAGE, libc::PROT_NONE, flags, -1, 0);
        assert_ne!(pages, libc::MAP_FAILED);
        let start = pages.byte_add(PAGE);
        assert_eq!(libc::mprotect(start, usable, libc::PROT_READ | libc::PROT_WRITE), 0);
        slice::from_raw_parts_mut(
            start.cast::<u8>().add(usable - size.next_multiple_of(align)),
            size,
        )
    }
}
