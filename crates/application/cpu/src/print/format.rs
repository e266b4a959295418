//! Turns a format and its values into text. The C library formats each scalar.

use std::ffi::{c_char, c_int};
use std::ptr;

use super::conversion::{Conversion, Kind, skip, skip_while};

/// Returns `None` if the format is invalid, or the values do not suit it.
///
/// # Safety
/// A value of 8 bytes for `%s` is null or the address of a string.
pub(super) unsafe fn render(mut format: &[u8], values: &[&[u8]]) -> Option<Vec<u8>> {
    let _locale = NeutralLocale::enter()?;
    let (mut text, mut values) = (Vec::new(), values.iter());
    loop {
        text.extend_from_slice(skip_while(&mut format, |byte| byte != b'%'));
        if skip(&mut format, b"%%") {
            text.push(b'%');
        } else if skip(&mut format, b"%") {
            let conversion = Conversion::parse(&mut format)?;
            for (lane, bytes) in lanes(&conversion, values.next()?)?.enumerate() {
                if lane > 0 {
                    text.push(b',');
                }
                // SAFETY: the caller's promise.
                unsafe { append(&mut text, &conversion, bytes) }?;
            }
        } else {
            return Some(text);
        }
    }
}

/// A vector's lanes are as wide as its size says, since programs often leave the modifier out.
fn lanes<'a>(conversion: &Conversion, value: &'a [u8]) -> Option<impl Iterator<Item = &'a [u8]>> {
    let count = conversion.lanes.unwrap_or(1);
    let stored = count.next_power_of_two();
    let width = value.len() / if value.len().is_multiple_of(stored) { stored } else { count };
    let whole = matches!(width, 1 | 2 | 4 | 8) && value.len().is_multiple_of(width);
    whole.then(|| value.chunks(width).take(count))
}

/// # Safety
/// As for [`render`].
unsafe fn append(text: &mut Vec<u8>, conversion: &Conversion, value: &[u8]) -> Option<()> {
    let bits = value.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let unused_bits = 64 - 8 * conversion.bytes.unwrap_or(4).min(value.len());
    let integer = matches!(conversion.kind, Kind::Signed | Kind::Unsigned);
    let length: &[u8] = if integer { b"ll" } else { b"" };
    let format = [b"%", conversion.layout, length, &[conversion.specifier, 0]].concat();
    let format = format.as_ptr().cast();
    // SAFETY: the format has one conversion, and each arm passes the type that it takes.
    let print = |to: *mut c_char, room: usize| unsafe {
        Some(match (conversion.kind, value.len()) {
            (Kind::Signed, _) => {
                libc::snprintf(to, room, format, (bits << unused_bits) as i64 >> unused_bits)
            }
            (Kind::Unsigned, _) => {
                libc::snprintf(to, room, format, bits << unused_bits >> unused_bits)
            }
            (Kind::Float, width) => libc::snprintf(to, room, format, float(bits, width)?),
            (Kind::Character, _) => libc::snprintf(to, room, format, bits as c_int),
            (Kind::String | Kind::Pointer, 8) => {
                libc::snprintf(to, room, format, ptr::with_exposed_provenance::<u8>(bits as usize))
            }
            (Kind::String | Kind::Pointer, _) => return None,
        })
    };
    let (start, size) = (text.len(), usize::try_from(print(ptr::null_mut(), 0)?).ok()?);
    text.resize(start + size + 1, 0);
    print(text[start..].as_mut_ptr().cast(), size + 1)?;
    text.pop().map(drop)
}

fn float(bits: u64, bytes: usize) -> Option<f64> {
    match bytes {
        2 => Some(half::f16::from_bits(bits as u16).to_f64_const()),
        4 => Some(f32::from_bits(bits as u32).into()),
        8 => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// While it lives, this thread's decimal point is a full stop, whatever the application chose.
struct NeutralLocale {
    own: libc::locale_t,
    before: libc::locale_t,
}

impl NeutralLocale {
    fn enter() -> Option<Self> {
        // SAFETY: the name is a C string, and only a valid locale is put to use.
        unsafe {
            let own = libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut());
            (!own.is_null()).then(|| Self { own, before: libc::uselocale(own) })
        }
    }
}

impl Drop for NeutralLocale {
    fn drop(&mut self) {
        // SAFETY: the locale is freed only once it is out of use.
        unsafe {
            libc::uselocale(self.before);
            libc::freelocale(self.own);
        }
    }
}
