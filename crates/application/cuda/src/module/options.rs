//! The options of the JIT compiler. Those that tune a GPU's code have no effect.

use std::ffi::c_void;
use std::ptr;

use heddle_runtime::now;

use crate::edge::sys::CUjit_option::*;
use crate::edge::*;

/// Where the application wants to hear of a build. Its arrays and buffers outlive this, also when
/// a link keeps it: the API demands that of options with outputs.
#[derive(Default)]
pub(super) struct Reports {
    remarks: Log,
    errors: Log,
    /// The entry of the values that gets the milliseconds, or 0.
    time_entry: usize,
    spent_ns: u64,
}

#[derive(Default)]
struct Log {
    buffer: usize,
    room: usize,
    /// The entry of the values that gave the room, and gets the length.
    size_entry: usize,
    text: String,
}

impl Reports {
    /// # Safety
    /// Both lists have `count` entries, and the values are what the API asks for.
    pub(super) unsafe fn of(
        count: u32,
        names: &In<u32>,
        values: &In<*mut c_void>,
    ) -> CuResult<Self> {
        let mut reports = Self::default();
        for index in 0..count as usize {
            // SAFETY: the caller's promise.
            let (name, entry) = unsafe { (names.at(index).get()?, values.at(index)) };
            require!(name < CU_JIT_NUM_OPTIONS as u32, "{name} is no option of the compiler");
            let (value, entry) = (entry.get()?.expose_provenance(), entry.address()?);
            let (number, entry) = (value as u32 as usize, entry.expose_provenance().get());
            by_number!(name, {
                CU_JIT_INFO_LOG_BUFFER => reports.remarks.buffer = value,
                CU_JIT_ERROR_LOG_BUFFER => reports.errors.buffer = value,
                CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES => reports.remarks.set_room(number, entry),
                CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES => reports.errors.set_room(number, entry),
                CU_JIT_WALL_TIME => reports.time_entry = entry,
                CU_JIT_GLOBAL_SYMBOL_COUNT => require!(
                    number == 0,
                    CUDA_ERROR_NOT_SUPPORTED,
                    "symbols cannot be bound to the host's addresses"
                ),
            } else {});
        }
        reports.remarks.append("");
        reports.errors.append("");
        Ok(reports)
    }

    /// Runs a step of a build, and tells the application of its time and its failure.
    pub(super) fn follow<T>(&mut self, step: impl FnOnce() -> CuResult<T>) -> CuResult<T> {
        let start = now();
        let outcome = step();
        self.spent_ns += now() - start;
        // SAFETY: the entry is the application's, and has room for a pointer.
        unsafe { out(self.time_entry) }.offer(self.spent_ns as f32 / 1e6);
        outcome.inspect_err(|refusal| self.errors.append(refusal.reason().unwrap_or_default()))
    }

    pub(super) fn remark(&mut self, text: &str) {
        self.remarks.append(text.trim_end());
    }
}

impl Log {
    fn set_room(&mut self, room: usize, size_entry: usize) {
        (self.room, self.size_entry) = (room, size_entry);
    }

    fn append(&mut self, lines: &str) {
        let separator = if self.text.is_empty() || lines.is_empty() { "" } else { "\n" };
        self.text.extend([separator, lines]);
        // SAFETY: the buffer has this much room, and the entry has room for a pointer.
        unsafe {
            if out(self.buffer).put_text(&self.text, self.room).is_ok() {
                out(self.size_entry).offer(self.text.len().min(self.room));
            }
        }
    }
}

/// # Safety
/// The address is null, or has room for what is written there.
unsafe fn out<'a, T>(address: usize) -> Out<'a, T> {
    // SAFETY: the caller's promise.
    unsafe { Out::new(ptr::with_exposed_provenance_mut(address), "an option") }
}
