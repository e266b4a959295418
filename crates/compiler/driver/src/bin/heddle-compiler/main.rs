//! The compiler executable. Without arguments it serves one request of Heddle's runtime, from its
//! input to its output. With arguments it is `heddle compile`.

mod command;
mod serve;

use std::process::ExitCode;
use std::{env, thread};

/// Clang and LLVM recurse as deeply as the source nests. Pages that are not used cost nothing.
const STACK_BYTES: usize = 512 << 20;

fn main() -> ExitCode {
    tune_allocator();
    let work = if env::args_os().len() > 1 { command::run } else { serve::one_request };
    let worker = thread::Builder::new().name("compiler".into()).stack_size(STACK_BYTES).spawn(work);
    match worker.map(thread::JoinHandle::join) {
        Ok(Ok(Ok(()))) => return ExitCode::SUCCESS,
        Ok(Ok(Err(error))) => eprintln!("{error:#}"),
        // The panic has printed its own message.
        Ok(Err(_)) => {}
        Err(error) => eprintln!("error: cannot start the compiler's thread: {error}"),
    }
    ExitCode::FAILURE
}

/// By default, a second thread's heap grows by one system call for every few pages.
fn tune_allocator() {
    // SAFETY: no other thread is allocating yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
    }
}
