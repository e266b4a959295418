//! Parses one conversion specification: `%[flags][width][.precision][vN][length]specifier`.

/// The largest width or precision.
const MAX_FIELD: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Signed,
    Unsigned,
    Float,
    Character,
    String,
    Pointer,
}

#[derive(Debug)]
pub(super) struct Conversion<'a> {
    /// The flags, width and precision, which mean what they do in C.
    pub(super) layout: &'a [u8],
    pub(super) lanes: Option<usize>,
    /// The size of a value or lane, if a length modifier gives it.
    pub(super) bytes: Option<usize>,
    pub(super) specifier: u8,
    pub(super) kind: Kind,
}

impl<'a> Conversion<'a> {
    /// Parses what follows a `%`, and moves `text` past it.
    pub(super) fn parse(text: &mut &'a [u8]) -> Option<Self> {
        let start = *text;
        skip_while(text, |byte| b"-+ #0".contains(&byte));
        number(text)?;
        if skip(text, b".") {
            number(text)?;
        }
        let layout = &start[..start.len() - text.len()];
        let lanes = if skip(text, b"v") { Some(number(text)? as usize) } else { None };
        let lengths: [(&[u8], usize); 7] =
            [(b"hh", 1), (b"hl", 4), (b"h", 2), (b"ll", 8), (b"l", 8), (b"z", 8), (b"t", 8)];
        let bytes = lengths.into_iter().find(|(name, _)| skip(text, name)).map(|(_, bytes)| bytes);
        let specifier = *text.split_off_first()?;
        let kind = match specifier {
            b'd' | b'i' => Kind::Signed,
            b'o' | b'u' | b'x' | b'X' => Kind::Unsigned,
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => Kind::Float,
            b'c' if lanes.is_none() => Kind::Character,
            b's' if lanes.is_none() => Kind::String,
            b'p' if lanes.is_none() => Kind::Pointer,
            _ => return None,
        };
        let valid = matches!(lanes, None | Some(2 | 3 | 4 | 8 | 16));
        valid.then_some(Self { layout, lanes, bytes, specifier, kind })
    }
}

pub(super) fn skip(text: &mut &[u8], prefix: &[u8]) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

pub(super) fn skip_while<'a>(text: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let skipped;
    (skipped, *text) = text.split_at(text.iter().take_while(|&&byte| wanted(byte)).count());
    skipped
}

/// No digits mean 0.
fn number(text: &mut &[u8]) -> Option<u32> {
    skip_while(text, |byte| byte.is_ascii_digit()).iter().try_fold(0, |number, digit| {
        Some(number * 10 + u32::from(digit - b'0')).filter(|&number| number <= MAX_FIELD)
    })
}
