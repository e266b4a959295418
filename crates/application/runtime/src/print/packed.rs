//! Reads a call of CUDA's `printf`, where only the format says how large each value is.

use std::slice;

use super::conversion::{Conversion, Kind, skip, skip_while};

pub(super) struct Call<'a> {
    /// Has numbers in place of `*`, and shows a conversion that is not valid as text.
    pub(super) format: Vec<u8>,
    pub(super) values: Vec<&'a [u8]>,
    /// The values that were read, widths and precisions among them.
    pub(super) count: i32,
    next: *const u8,
}

impl<'a> Call<'a> {
    /// # Safety
    /// `values` holds what `format` asks for, each naturally aligned.
    pub(super) unsafe fn read(mut format: &[u8], values: *const u8) -> Self {
        let mut call = Self { format: Vec::new(), values: Vec::new(), count: 0, next: values };
        loop {
            call.format.extend(skip_while(&mut format, |byte| byte != b'%'));
            if skip(&mut format, b"%%") {
                call.format.extend(b"%%");
            } else if skip(&mut format, b"%") {
                // SAFETY: the caller's promise.
                unsafe { call.read_conversion(&mut format) };
            } else {
                return call;
            }
        }
    }

    /// # Safety
    /// As for [`read`](Self::read).
    unsafe fn read_conversion(&mut self, format: &mut &[u8]) {
        let mut text = Vec::new();
        for &byte in skip_while(format, |byte| b"-+ #.*0123456789hlzt".contains(&byte)) {
            if byte != b'*' {
                text.push(byte);
                continue;
            }
            // SAFETY: a `*` asks for an `int`.
            let number = unsafe { self.take(4).as_ptr().cast::<i32>().read() };
            // A negative precision counts as none.
            if text.pop_if(|last| *last == b'.' && number < 0).is_none() {
                text.extend(number.to_string().bytes());
            }
        }
        text.extend(skip_one_letter(format));
        self.format.push(b'%');
        match Conversion::parse(&mut &text[..]) {
            Some(Conversion { kind, bytes, .. }) => {
                let size = match kind {
                    Kind::Signed | Kind::Unsigned => bytes.unwrap_or(4).max(4),
                    Kind::Character => 4,
                    Kind::Float | Kind::String | Kind::Pointer => 8,
                };
                // SAFETY: the conversion asks for a value of this size.
                let value = unsafe { self.take(size) };
                self.values.push(value);
            }
            None => self.format.push(b'%'),
        }
        self.format.extend(text);
    }

    /// # Safety
    /// The next value has this size.
    unsafe fn take(&mut self, size: usize) -> &'a [u8] {
        let start = self.next.map_addr(|address| address.next_multiple_of(size));
        (self.next, self.count) = (start.wrapping_add(size), self.count + 1);
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(start, size) }
    }
}

fn skip_one_letter(format: &mut &[u8]) -> Option<u8> {
    format.first().filter(|byte| byte.is_ascii_alphabetic())?;
    format.split_off_first().copied()
}

#[cfg(test)]
mod tests {
    use super::super::format::render;
    use super::*;

    fn text(format: &str, values: &[u64]) -> (String, i32) {
        // SAFETY: the tests pass what their formats ask for.
        unsafe {
            let call = Call::read(format.as_bytes(), values.as_ptr().cast());
            (String::from_utf8(render(&call.format, &call.values).unwrap()).unwrap(), call.count)
        }
    }

    #[test]
    fn values_are_found_at_their_natural_alignment() {
        let values = [7 | 65 << 32, 0xffff_fffe, 1 << 40, 2.5f64.to_bits()];
        let expected = "7 A -2 1099511627776 2.50 %";
        assert_eq!(text("%d %c %hd %llu %.2lf %%", &values), (expected.into(), 5));
    }

    #[test]
    fn widths_and_precisions_may_be_values() {
        let values = [6 | 1 << 32, 2.5f64.to_bits(), u64::from(-4i32 as u32) * 0x1_0000_0001, 9];
        assert_eq!(text("[%*.*f][%*.*d]", &values), ("[   2.5][9   ]".into(), 6));
    }

    #[test]
    fn what_is_no_conversion_is_shown() {
        assert_eq!(text("%q %5%d 100%", &[3]), ("%q %53 100%".into(), 1));
    }
}
