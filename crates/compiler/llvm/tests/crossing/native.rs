//! Emitted code writes what the interpreter writes, on each target that this processor can run.

use std::ffi::CString;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use std::ptr::{null, null_mut};

use heddle_abi::{Entry, Target};
use heddle_ir as ir;
use heddle_ir::interpret::{Machine, Settings};

use crate::{ENTRY_PARAMS, compile, parse};

/// The bytes of input, and of output, that one case has.
const CASE_BYTES: usize = 2048;

#[derive(Clone)]
#[repr(C, align(128))]
struct Block([u8; CASE_BYTES]);

/// Each case is the body of a function. It reads at `a`, `b` and `c`, writes at `out`, and may use
/// the slot `spare`.
fn check(shared: &str, cases: &[String]) {
    let (mut text, mut calls) = (shared.to_owned(), String::new());
    for (index, case) in cases.iter().enumerate() {
        let inputs = "slot spare size 16 align 4\n b = ptradd a, 512\n c = ptradd a, 1024";
        writeln!(
            text,
            "fn @case{index}(a: constant*, out: global*) {{\n {inputs}\n {case}\n return\n}}"
        )
        .unwrap();
        let offset = index * CASE_BYTES;
        writeln!(
            calls,
            "out{index} = ptradd output, {offset}\n call @case{index} input, out{index}"
        )
        .unwrap();
    }
    let module = parse(&format!("{text}fn @entry({ENTRY_PARAMS}) {{\n{calls} return\n}}"));
    let targets = [
        (Target::Sse42, true),
        (Target::Avx2, is_x86_feature_detected!("avx2")),
        (Target::Avx512, is_x86_feature_detected!("avx512bw")),
    ];
    for (target, can_run) in targets {
        let object = compile(&module, target, |machine, module| machine.object(module).unwrap());
        if !can_run {
            continue;
        }
        let entry = load(&object);
        for input in (0..24).map(input) {
            let mut output = vec![Block([0; CASE_BYTES]); cases.len()];
            let expected = interpret(&module, target, &input, cases.len() * CASE_BYTES);
            let (launch, range) = ([0_u64; 32], [0_u64; 6]);
            // SAFETY: the interpreter has shown that the code keeps to the input and the output.
            unsafe {
                let (launch, range) = (launch.as_ptr().cast(), range.as_ptr().cast());
                entry(launch, input.0.as_ptr(), range, null_mut(), output.as_mut_ptr().cast());
            }
            for ((case, actual), expected) in
                cases.iter().zip(output).zip(expected.chunks(CASE_BYTES))
            {
                let difference = actual.0.iter().zip(expected).position(|(a, b)| a != b);
                assert_eq!(difference, None, "on {target:?}:\n{case}");
            }
        }
    }
}

/// Random bytes, among which extreme numbers, zeros of both signs, and full and empty masks are common.
fn input(seed: u64) -> Block {
    const WORDS: [u32; 7] = [0, 1, 7, 1 << 31, u32::MAX >> 1, u32::MAX, u32::MAX - 2];
    let mut random = fastrand::Rng::with_seed(seed);
    let mut block = Block([0; CASE_BYTES]);
    for (index, word) in block.0.chunks_mut(4).enumerate() {
        let bits = match (seed, 4 * index) {
            (0, 1024..) => 0,
            (1, 1024..) => u32::MAX,
            (2, 0..8) | (3, 512..520) | (4, 0 | 512 | 516) | (5, 0 | 4 | 512) => 0,
            (2, 512) | (3, 0) | (4, 4) | (5, 516) => 1 << 31,
            _ if random.bool() => WORDS[random.usize(..WORDS.len())],
            _ => random.u32(..) >> random.u32(..3).pow(4),
        };
        word.copy_from_slice(&bits.to_le_bytes());
    }
    block
}

fn interpret(module: &ir::Module, target: Target, input: &Block, bytes: usize) -> Vec<u8> {
    let mut machine =
        Machine::new(module, Settings { fuses: target >= Target::Avx2, ..Settings::default() });
    let input = machine.memory.allocate(&input.0, 128);
    let output = machine.memory.allocate(&vec![0; bytes], 128);
    let args = [0, input, 0, 0, output].map(|address| vec![address.into()]);
    machine.call(module.function_named("entry").unwrap(), &args).unwrap();
    machine.memory.read(output, bytes as u64).unwrap()
}

/// Links an object with the system's tools, and keeps it loaded for good.
fn load(object: &[u8]) -> Entry {
    let folder = tempfile::tempdir().unwrap();
    let (input, library) = (folder.path().join("case.o"), folder.path().join("case.so"));
    std::fs::write(&input, object).unwrap();
    let linked =
        Command::new("cc").args(["-shared", "-o"]).args([&library, &input]).arg("-lm").status();
    assert!(linked.unwrap().success());
    let path = CString::new(library.as_os_str().as_bytes()).unwrap();
    // SAFETY: the library runs nothing as it loads, and its `entry` has this signature.
    unsafe {
        let entry = libc::dlsym(libc::dlopen(path.as_ptr(), libc::RTLD_NOW), c"entry".as_ptr());
        assert_ne!(entry.cast_const(), null());
        std::mem::transmute::<*mut libc::c_void, Entry>(entry)
    }
}

fn vector(element: &str, lanes: u32) -> String {
    if lanes == 1 { element.to_owned() } else { format!("{element}x{lanes}") }
}

#[test]
fn division_is_exact_and_never_traps() {
    let mut cases = Vec::new();
    for (bits, lanes) in [(8, 16), (16, 8), (32, 1), (32, 16), (64, 1), (64, 2), (64, 8)] {
        let (ty, lowest) = (vector(&format!("i{bits}"), lanes), 1_u64 << (bits - 1));
        let each = format!("y: {ty} = load b");
        let shared = (lanes > 1).then(|| format!("one: i{bits} = load b\n y: {ty} = splat one"));
        let divisors: Vec<_> = [each].into_iter().chain(shared).collect();
        let ops = ["sdiv", "udiv", "srem", "urem"];
        for (op, divisor) in ops.iter().flat_map(|op| divisors.iter().map(move |it| (op, it))) {
            cases.push(format!(
                "x: {ty} = load a\n {divisor}\n result = {op} x, y
                 by_zero = eq y, 0\n is_lowest = eq x, {lowest:#x}\n by_minus_one = eq y, -1
                 overflows = and is_lowest, by_minus_one\n arbitrary = or by_zero, overflows
                 kept = select arbitrary, 0, result\n store out, kept
                 unknown = ptradd out, 512\n store.volatile unknown, result\n store.volatile unknown, x"
            ));
        }
    }
    check("", &cases);
}

#[test]
fn wide_division_is_exact_at_every_size_and_beside_multiples() {
    let divisors = [
        "whole: i64x16 = load b\n by: i64x16 = load c\n count = and by, 63
         short = lshr whole, count\n y = umax short, 2",
        "y: i64x16 = splat 3",
        "y: i64x16 = splat -86400",
        "y: i64x16 = splat 0x7fffffffffffffe7",
    ];
    let mut cases = Vec::new();
    for op in ["sdiv", "udiv", "srem", "urem"] {
        for (divisor, offset) in divisors.iter().flat_map(|it| [(it, -1), (it, 0), (it, 1)]) {
            cases.push(format!(
                "any: i64x16 = load a\n {divisor}\n rest = urem any, y\n multiple = sub any, rest
                 x = add multiple, {offset}\n result = {op} x, y
                 by_minus_one = eq y, -1\n kept = select by_minus_one, 0, result\n store out, kept"
            ));
        }
    }
    check("", &cases);
}

#[test]
fn floats_do_not_depend_on_the_width() {
    let ops =
        ["fmin x, y", "fmax x, y", "fmin x, 0.0", "fmax -0.0, y", "muladd x, y, z", "fma x, y, z"];
    let mut cases = Vec::new();
    for ty in ["f32", "f32x16", "f64", "f64x4"] {
        for op in ops {
            cases.push(format!(
                "x: {ty} = load a\n y: {ty} = load b\n z: {ty} = load c\n result = {op}
                 is_nan = funo result, result\n kept = select is_nan, 1.0, result\n store out, kept"
            ));
        }
    }
    check("", &cases);
}

#[test]
fn masked_accesses_touch_their_lanes_in_order() {
    let mut cases = Vec::new();
    for (element, lanes) in
        [("i8", 16), ("i16", 4), ("i24", 8), ("i32", 2), ("i32", 16), ("i64", 8)]
    {
        let of = |element| vector(element, lanes);
        let (ty, narrow, wide) = (of(element), of("i32"), of("i64"));
        for mask in ["slt signs, 0".to_owned(), format!("eq 0:{narrow}, 0:{narrow}")] {
            let start = format!(
                "signs: {narrow} = load c\n mask = {mask}\n x: {ty} = load a\n any: {narrow} = load b
                 indices = and any, 15\n sources: {} = splat a\n targets: {} = splat out",
                of("constant*"),
                of("global*"),
            );
            let keep = "kept = select mask, loaded, 0\n store out, kept";
            cases.push(format!("{start}\n loaded: {ty} = masked_load b, mask\n {keep}"));
            cases.push(format!("{start}\n masked_store out, x, mask"));
            for offsets in [
                "long: $ = zext indices\n offsets = shl long, 3",
                "long: $ = sext indices\n offsets = mul long, 24",
            ] {
                let start = format!("{start}\n {}", offsets.replace('$', &wide));
                cases.push(format!(
                    "{start}\n near = ptradd sources, offsets\n from = ptradd near, 8
                     loaded: {ty} = gather from, mask\n {keep}"
                ));
                cases.push(format!(
                    "{start}\n places = ptradd targets, offsets\n scatter places, x, mask"
                ));
            }
            cases.push(format!(
                "{start}\n offsets: {wide} = zext indices\n other = ptradd sources, offsets
                 is_odd: {} = trunc any\n from = select is_odd, sources, other
                 loaded: {ty} = gather from, mask\n {keep}",
                of("i1"),
            ));
        }
    }
    check("", &cases);
}

#[test]
fn tables_of_bytes_are_looked_up_wherever_they_start() {
    let mut cases = Vec::new();
    for (lanes, last) in [(16, 255), (32, 15), (32, 63), (32, 255), (64, 127)] {
        for start in [0, 1, 200] {
            let [bytes, wide, pointers] = ["i8", "i64", "constant*"].map(|it| vector(it, lanes));
            cases.push(format!(
                "signs: {bytes} = load c\n mask = slt signs, 90\n any: {bytes} = load b
                 indices = and any, {last}\n offsets: {wide} = zext indices
                 table = ptradd a, {start}\n tables: {pointers} = splat table
                 from = ptradd tables, offsets\n loaded: {bytes} = gather from, mask
                 kept = select mask, loaded, 0\n store out, kept"
            ));
        }
    }
    check("", &cases);
}

#[test]
fn masks_cross_blocks_and_widths() {
    let mut cases = Vec::new();
    for (element, lanes) in
        [("i8", 32), ("i16", 16), ("i32", 3), ("i32", 8), ("i32", 32), ("i64", 16)]
    {
        let [ty, masks, bytes] = [element, "i1", "i8"].map(|element| vector(element, lanes));
        let reversed: Vec<_> = (0..lanes).rev().collect();
        cases.push(format!(
            "x: {ty} = load a\n y: {ty} = load c\n small: {bytes} = load b\n first = slt y, 0
             total, last = loop (active: {masks} = first, left: {ty} = x, sum: {ty} = 0, odd: {masks} = false) {{
               step: {ty} = zext active\n more = add sum, step\n halved = lshr left, 1
               remains = ugt halved, 5\n still = select active, remains, false
               all = reduce.and still
               flipped = if all {{\n yield odd\n }} else {{
                 negative = slt small, 0\n changed = xor odd, negative
                 mirrored = shuffle changed, changed {reversed:?}\n yield mirrored
               }}
               kept = select still, halved, 0\n again = reduce.or still
               repeat again next(still, kept, more, flipped) exit(more, flipped)
             }}
             store out, total
             chosen = select last, small, 3\n second = ptradd out, 512\n store second, chosen
             bits: i{lanes} = bitcast last\n word: i32 = {} bits\n third = ptradd out, 1024\n store third, word",
            if lanes == 32 { "freeze" } else { "zext" },
        ));
    }
    check("", &cases);
}

#[test]
fn graphs_calls_globals_and_atomics() {
    let shared = r#"
        global @text constant size 8 align 1 bytes "heddle"
        global @table constant size 32 align 8 bytes "\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" address 0 @text address 8 @fmaf
        fn @fmaf(x: i32) -> i32, i1 {
          is_negative = slt x, 0
          branch.unlikely is_negative, done(1), done(x)
        done(result: i32):
          return result, is_negative
        }
    "#;
    let cases = [
        "table: constant* = address @table\n text: constant* = load.align8 table\n memcopy out, text, 6
         second = ptradd table, 8\n callee: generic* = load.align8 second\n x: i32 = load a
         y: i32, is_negative: i1 = call_indirect callee, x\n z = select is_negative, 9, y
         rest = ptradd out, 8\n store.class1 rest, z",
        "x: i32 = load a\n y: i32 = load b\n store.release.align4 out, x\n fence.sequential
         old = atomic.smax.relaxed.align4 out, y
         seen: i32, replaced: i1 = compare_exchange.acquire_release.align4 out, y, old
         byte: i8 = zext replaced\n rest = ptradd out, 4\n memset rest, byte, 70\n prefetch rest",
        "spot: private* = address spare\n x: i32x4 = load a\n store spot, x
         any: i32 = load b\n lane = and any, 3\n y: i32x4 = load spot\n picked = extract y, lane
         sum = reduce.add y\n z = insert y, sum, lane\n w: i32x4 = build picked, 1, sum, any
         mixed = funnel_left z, w, x\n zeros = leading_zeros mixed\n store out, zeros",
    ];
    check(shared, &cases.map(str::to_owned));
}
