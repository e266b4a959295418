//! The buffer in which a launch leaves its calls of `printf`, for the host to format.

use std::ptr;

use heddle_abi::{PRINT_BUFFER_BYTES, PRINTED_STRING};
use heddle_runtime::{Allocation, Error, Side, log, print};

use crate::memory::Pooled;
use crate::staging;
use crate::stream::Open;

const WORD: usize = size_of::<u64>();

pub(super) struct PrintBuffer(Pooled);

impl PrintBuffer {
    pub(super) fn new(stream: &Open) -> Result<Self, Error> {
        let buffer = Self(Pooled::new(stream.context, PRINT_BUFFER_BYTES)?);
        // SAFETY: the buffer starts with its count.
        unsafe { stream.send(&[0; WORD], buffer.address()) }.map(|()| buffer)
    }

    pub(super) fn address(&self) -> u64 {
        self.0.address()
    }

    /// Waits for the stream, and prints.
    pub(super) fn write_out(self, stream: &Open) -> Result<(), Error> {
        let wanted = self.read(stream, 1)?[0] as usize;
        let words = wanted.saturating_add(1).min(PRINT_BUFFER_BYTES / WORD);
        if words <= wanted {
            log(format_args!(
                "a kernel printed more than the buffer of {PRINT_BUFFER_BYTES} bytes holds"
            ));
        }
        let mut contents = self.read(stream, words)?;
        let mut rest = &mut contents[1..];
        while let Some(&length @ 1..) = rest.first()
            && let Some((record, later)) = rest.split_at_mut_checked(length as usize)
        {
            print_record(record);
            rest = later;
        }
        print::flush();
        Ok(())
    }

    fn read(&self, stream: &Open, words: usize) -> Result<Vec<u64>, Error> {
        let mut contents = vec![0; words];
        let [from, to] =
            [self.address() as usize, contents.as_mut_ptr().expose_provenance()].map(Side::linear);
        // SAFETY: both are at least that long.
        unsafe { staging::read(stream, from, to, [words * WORD, 1, 1]) }.map(|()| contents)
    }
}

/// A kernel that writes out of bounds may have damaged the record, which is then left out.
fn print_record(record: &mut [u64]) -> Option<()> {
    // Every text ends within the record if its last one does.
    record.last()?.to_ne_bytes().contains(&0).then_some(())?;
    let (start, length) = (record.as_ptr().expose_provenance(), record.len() as u64);
    let text_at = |word: u64| (word < length).then(|| start + word as usize * WORD);
    let (format, mut at) = (text_at(*record.get(1)?)?, 3);
    for _ in 0..*record.get(2)? {
        let size = *record.get(at)?;
        record[at] &= !PRINTED_STRING;
        if size & PRINTED_STRING != 0 {
            let value = record.get_mut(at + 1)?;
            *value = text_at(*value)? as u64;
        }
        at = Some(at + 1 + (record[at] as usize).div_ceil(WORD))
            .filter(|&end| end <= record.len())?;
    }
    // SAFETY: the values and the texts lie in the record.
    unsafe {
        print::serve(ptr::null(), ptr::with_exposed_provenance(format), record[2..].as_ptr().cast())
    };
    Some(())
}
