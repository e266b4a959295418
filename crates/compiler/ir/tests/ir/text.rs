use fastrand::Rng;
use heddle_ir::{MAX_NESTING, parse, verify};

const EVERY_FORM: &str = include_str!("every_form.hir");

#[test]
fn every_form_prints_as_it_was_read() {
    let module = parse(EVERY_FORM).unwrap();
    verify(&module).unwrap();
    assert_eq!(module.to_string(), EVERY_FORM);
}

#[test]
fn names_comments_and_line_endings_leave_no_trace() {
    let written = "\u{feff}// Doubles.\r\nfn @f(x: i32) -> i32 {\r\n\tsmall = ult x, 4294967295\r\n\r\n\
        y = if small { // mostly\r\n twice = shl x, 0x1\r\n yield twice\r\n } else {\r\n yield 0\r\n }\r\n\
        return y\r\n}";
    let printed = "fn @f(v0: i32) -> i32 {\n  v1: i1 = ult v0, -1\n  v2: i32 = if v1 {\n    \
        v3: i32 = shl v0, 1\n    yield v3\n  } else {\n    yield 0\n  }\n  return v2\n}\n";
    assert_eq!(parse(written).unwrap().to_string(), printed);
}

#[test]
fn symbols_that_share_a_name_print_apart() {
    let mut module = parse("fn @a()\nfn @b()\n").unwrap();
    module.functions.values_mut().for_each(|function| function.name.clear());
    assert_eq!(parse(&module.to_string()).unwrap().functions.len(), 2);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (line, message) in [
        ("y = add x, z", "`z` is not defined"),
        ("x = add x, 1", "`x` is defined twice"),
        ("y = add x, 256", "`256` is not a value of type i8"),
        ("y = add x, -129", "`-129` is not a value of type i8"),
        ("y = zext x", "`y` needs a type, as in `y: i32`"),
        ("store x, 1", "`1` needs a type, as in `1: i32`"),
        ("y = add.wide x, x", "`add.wide` is not an operation"),
        ("y: i8x0 = splat x", "expected a type, found `i8x0`"),
        ("call @g", "`@g` is not defined"),
        ("jump away\nhere:", "the block `away` is not defined"),
        ("y = add x x", "expected the end of the line, found `x`"),
        ("call @\"g", "the string is not closed"),
    ] {
        let error = parse(&format!("fn @f(x: i8) {{\n\n{line}\nreturn\n}}")).unwrap_err();
        assert_eq!(error.to_string(), format!("line 3: {message}"));
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| {
        let (open, close) = ("if true {\n".repeat(depth), "}\n".repeat(depth));
        parse(&format!("fn @f() {{\n{open}{close}return\n}}"))
    };
    verify(&nested(MAX_NESTING).unwrap()).unwrap();
    assert_eq!(nested(100_000).unwrap_err().line, MAX_NESTING + 2);
}

/// Whatever the text, nothing panics, and what is accepted prints as text that reads back the same.
#[test]
fn mutated_text_is_refused_or_round_trips() {
    let is_edge = |character: char| !character.is_alphanumeric();
    let pieces: Vec<_> = EVERY_FORM.split_inclusive(is_edge).collect();
    let strays = ["é", "\"", "\\", "-", "99999999999999999999", "i65535x65535", "at ", "\0"];
    let mut accepted = 0;
    for seed in 0..5000 {
        let mut random = Rng::with_seed(seed);
        let mut mutant = pieces.clone();
        for _ in 0..random.usize(1..3) {
            let (place, other) = (random.usize(..mutant.len() - 8), random.usize(..pieces.len()));
            match random.u8(..4) {
                0 => mutant[place] = pieces[other],
                1 => mutant.insert(place, pieces[other]),
                2 => mutant.insert(place, random.choice(strays).unwrap()),
                _ => drop(mutant.drain(place..place + random.usize(1..8))),
            }
        }
        let Ok(module) = parse(&mutant.concat()) else { continue };
        let printed = module.to_string();
        let again = parse(&printed).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(again.to_string(), printed, "seed {seed}");
        assert_eq!(verify(&again).is_ok(), verify(&module).is_ok(), "seed {seed}");
        accepted += 1;
    }
    assert!(accepted > 100, "only {accepted} mutants were accepted");
}
