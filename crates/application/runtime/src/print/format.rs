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
    let width = value.len().next_power_of_two() / count.next_power_of_two();
    let whole = matches!(width, 1 | 2 | 4 | 8) && value.len() >= width * count;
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

#[cfg(test)]
mod tests {
    use super::*;

    fn text(format: &str, values: &[&[u8]]) -> Option<String> {
        // SAFETY: the tests pass real strings for `%s`.
        unsafe { render(format.as_bytes(), values) }.map(|text| String::from_utf8(text).unwrap())
    }

    #[test]
    fn scalars_print_as_in_c() {
        let (int, long, real) =
            ((-300i32).to_ne_bytes(), (1u64 << 40).to_ne_bytes(), 2.5f64.to_ne_bytes());
        let string = (c"loom".as_ptr().expose_provenance() as u64).to_ne_bytes();
        let cases: [(&str, &[u8], &str); 11] = [
            ("%d%%", &int, "-300%"),
            ("[%-+7i]", &int, "[-300   ]"),
            ("%u", &int, "4294966996"),
            ("%hhd", &int, "-44"),
            ("%#hx", &int, "0xfed4"),
            ("%ld", &long, "1099511627776"),
            ("%zX", &long, "10000000000"),
            ("%08.2f", &real, "00002.50"),
            ("%.1A", &real, "0X1.4P+1"),
            ("%3c", &65i32.to_ne_bytes(), "  A"),
            ("%5.3s", &string, "  loo"),
        ];
        for (format, value, expected) in cases {
            assert_eq!(text(format, &[value]).as_deref(), Some(expected), "{format}");
        }
    }

    #[test]
    fn each_lane_of_a_vector_is_converted() {
        let floats = [0.5f32, -1.5, f32::INFINITY, 9.0].map(f32::to_ne_bytes).concat();
        let halves = [0x3c00u16, 0xc100].map(u16::to_ne_bytes).concat();
        assert_eq!(text("%.1v3hlf", &[&floats]).unwrap(), "0.5,-1.5,inf");
        assert_eq!(text("%.1v3hlf", &[&floats[..12]]).unwrap(), "0.5,-1.5,inf");
        assert_eq!(text("%v2hg", &[&halves]).unwrap(), "1,-2.5");
        assert_eq!(text("%02v2hhx|%v2hhd", &[&[250, 7], &[250, 7]]).unwrap(), "fa,07|-6,7");
    }

    #[test]
    fn a_bad_format_prints_nothing() {
        for format in ["%", "%n", "%*d", "%v5hld", "%v2s", "%s", "%d %d", "%99999999999d", "%1$d"] {
            assert_eq!(text(format, &[&[0; 4]]), None, "{format}");
        }
    }

    #[test]
    fn any_format_is_refused_or_keeps_its_plain_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let letter = |_| char::from(random.choice(*b"%%%%-+ #0.1236vhlzdxfgacspn*").unwrap());
            let format: String = (0..7).map(letter).collect();
            let values = [(); 2].map(|()| &[0; 128][..random.usize(0..3) << random.u32(0..7)]);
            let text = text(&format!("<>{format}"), &values);
            assert!(text.is_none_or(|text| text.starts_with("<>")), "{format}");
        }
    }
}
