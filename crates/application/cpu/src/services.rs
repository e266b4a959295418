//! What running kernels ask of the host.

use std::ffi::CStr;

use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use heddle_abi::{Launch, SMALL_BUFFER_LIMIT, Service};
use heddle_runtime::{Fault, now, print, tell};

use crate::check;

/// When an assertion fails in one work-item, it often fails in millions.
const MAX_REPORTED_ASSERTIONS: u32 = 1024;

/// What the services have seen of one launch.
#[derive(Default)]
pub(crate) struct Record {
    fault: OnceLock<Fault>,
    assertions: AtomicU32,
    printed: AtomicBool,
}

impl Record {
    /// For [`Launch::host`].
    pub(crate) fn address(&self) -> u64 {
        ptr::from_ref(self).expose_provenance() as u64
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.fault.get().is_some()
    }

    pub(crate) fn conclude(&self) -> Result<(), Fault> {
        if self.printed.load(Relaxed) {
            print::flush();
        }
        self.fault.get().map_or(Ok(()), |&fault| Err(fault))
    }

    fn fail(&self, fault: Fault) -> u64 {
        self.fault.get_or_init(|| fault);
        0
    }
}

/// Is an [`abi::Serve`](heddle_abi::Serve).
pub(crate) unsafe extern "C" fn serve(
    launch: *const Launch,
    service: Service,
    arguments: *const u64,
) -> u64 {
    // SAFETY: the record outlives the launch. Each service gets the arguments that it describes,
    // and addresses among them are as valid as any other that the kernel uses.
    unsafe {
        let record = &*pointer::<Record>((*launch).host);
        match service {
            Service::Trap => record.fail(Fault::Trap),
            Service::Assert => {
                if record.assertions.fetch_add(1, Relaxed) < MAX_REPORTED_ASSERTIONS {
                    report_assertion(*arguments.cast());
                }
                record.fail(Fault::Assertion)
            }
            Service::PrintPacked => {
                record.printed.store(true, Relaxed);
                print::serve_packed(pointer(*arguments), pointer(*arguments.add(1))) as u64
            }
            // Native code may rely on there being no larger object than the application's.
            Service::Allocate if *arguments > SMALL_BUFFER_LIMIT => 0,
            Service::Allocate => {
                let start = libc::malloc(*arguments as usize).expose_provenance() as u64;
                if start != 0 && heddle_runtime::check::is_on() {
                    check::allocate(start, *arguments);
                }
                start
            }
            Service::Free if heddle_runtime::check::is_on() => {
                check::free(*arguments);
                0
            }

            Service::Free => {
                libc::free(pointer(*arguments));
                0
            }
            Service::Clock => now(),
        }
    }
}

fn pointer<T>(address: u64) -> *mut T {
    ptr::with_exposed_provenance_mut(address as usize)
}

/// Writes the line that NVIDIA's driver does.
///
/// # Safety
/// The three texts are null or C strings.
unsafe fn report_assertion([test, file, line, function, ids @ ..]: [u64; 10]) {
    let [test, file, function] = [test, file, function].map(|address| match address {
        0 => "".into(),
        // SAFETY: the caller's promise.
        _ => unsafe { CStr::from_ptr(pointer(address)) }.to_string_lossy(),
    });
    let [block, thread] = [0, 3].map(|x| format!("[{},{},{}]", ids[x], ids[x + 1], ids[x + 2]));
    let place = format!("{file}:{line}: {function}: block: {block}, thread: {thread}");
    tell(format_args!("{place} Assertion `{test}` failed."));
}
