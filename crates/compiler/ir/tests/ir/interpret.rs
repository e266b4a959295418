use heddle_ir::interpret::{Argument, Fault, Machine, NdRange, Printed, Problem, Settings};
use heddle_ir::{Module, parse, verify};

fn module(text: &str) -> Module {
    let module = parse(&text.replace("; ", "\n")).unwrap();
    verify(&module).unwrap();
    module
}

/// Runs `body`, which defines `r` and may use `p`, a pointer to the bytes 0 to 15.
fn evaluate(ty: &str, body: &str, settings: Settings) -> Result<Vec<u128>, Problem> {
    let module = module(&format!("fn @f(p: global*) -> {ty} {{; {body}; return r; }}"));
    let mut machine = Machine::new(&module, settings);
    let buffer = machine.memory.allocate(&Vec::from_iter(0..16), 4);
    let results = machine.call(module.function_named("f").unwrap(), &[vec![buffer.into()]]);
    results.map(|results| results.concat()).map_err(|fault| fault.problem)
}

fn single(ty: &str, inst: &str) -> Result<Vec<u128>, Problem> {
    evaluate(ty, &format!("r: {ty} = {inst}"), Settings::default())
}

#[test]
fn arithmetic_gives_exact_bits() {
    for (ty, inst, bits) in [
        ("i8", "abs -128", 0x80),
        ("i16", "leading_zeros 0", 16),
        ("i16", "trailing_zeros 0", 16),
        ("i32", "swap_bytes 0x01020304", 0x0403_0201),
        ("i8", "reverse_bits 3", 0xc0),
        ("i8", "add.nuw 127, 1", 0x80),
        ("i8", "add.nsw -1, 1", 0),
        ("i8", "shl.nsw -1, 7", 0x80),
        ("i8", "srem -7, 2", 0xff),
        ("i8", "funnel_left 0x12, 0x34, 12", 0x23),
        ("i8", "funnel_right 0x12, 0x34, 8", 0x34),
        ("i128", "funnel_left 5, -1, 0", 5),
        ("i8", "ftos -128.9:f32", 0x80),
        ("i8", "ftou -0.9:f64", 0),
        ("f32", "stof -16777217:i64", 0xcb80_0000),
        // Rounding to a double first would give a tie, and then the even neighbour.
        ("f32", "utof 0x8000008000000001:i64", 0x5f00_0001),
        ("f16", "ftrunc 0x3ff0020000000001:f64", 0x3c01),
        ("f32", "round_to_even 2.5", 0x4000_0000),
        ("f32", "fmin 0x7fc00000, 1.0", 0x3f80_0000),
        ("f32", "fmax 0.0, -0.0", 0x8000_0000),
        ("f16", "copysign 1.0, -0.0", 0xbc00),
        ("i1", "fune 0x7fc00000:f32, 0x7fc00000:f32", 1),
        ("i1", "fone 0x7fc00000:f32, 1.0:f32", 0),
        ("i16", "bitcast 0x12:i8x2", 0x1212),
        ("i8", "reduce.mul 3:i8x4", 81),
    ] {
        assert_eq!(single(ty, inst), Ok(vec![bits]), "{inst}");
    }
}

#[test]
fn a_multiply_add_fuses_as_the_settings_say() {
    let body = "r: f32 = muladd 0x3f800001, 0x3f800001, 0xbf800002";
    let result = |fuses| evaluate("f32", body, Settings { fuses, ..Settings::default() });
    assert_eq!((result(false), result(true)), (Ok(vec![0]), Ok(vec![(127 - 46) << 23])));
}

#[test]
fn broken_promises_give_poison() {
    for (ty, inst) in [
        ("i8", "add.nsw 127, 1"),
        ("i8", "sub.nuw 1, 2"),
        ("i64", "mul.nuw -1, 2"),
        ("i8", "shl.nsw 1, 7"),
        ("i8", "lshr 1, 8"),
        ("i8", "or.disjoint 3, 1"),
        ("i8", "trunc.nsw 128:i32"),
        ("i32", "zext.nneg -1:i8"),
        ("i8", "ftos 128.0:f32"),
        ("i8", "ftou -1.0:f32"),
        ("i32", "ftos 0x7fc00000:f32"),
        ("f32", "fdiv.nnan 0.0, 0.0"),
        ("f32", "fmin.ninf 0x7f800000, 0.0"),
        ("global*", "ptradd.inbounds p, 17"),
    ] {
        assert_eq!(single(ty, inst), Err(Problem::Poison("a result")), "{inst}");
    }
}

#[test]
fn poison_keeps_to_its_lane() {
    let start = "n: i8x2 = build 1, 9; v = shl 1, n; m = eq v, 2; first: i1x2 = build true, false";
    let run = |ty, rest| evaluate(ty, &format!("{start}; {rest}"), Settings::default());
    assert_eq!(run("i8x2", "r = select first, v, 7"), Ok(vec![2, 7]));
    assert_eq!(run("i1", "store p, m; back: i1x2 = load p; r = extract back, 0"), Ok(vec![1]));
    assert_eq!(run("i8x2", "f = freeze v; r = and f, 0"), Ok(vec![0, 0]));
    assert_eq!(run("i1x2", "r = and m, first"), Err(Problem::Poison("a result")));
    assert_eq!(run("i16", "store p, v; r: i16 = load p"), Err(Problem::Poison("a result")));
    assert_eq!(run("i8x2", "r: i8x2 = masked_load p, m"), Err(Problem::Poison("a mask")));
    assert_eq!(run("i1", "r = reduce.or m; if r {; }"), Err(Problem::Poison("a condition")));
}

#[test]
fn arbitrary_values_are_poison_only_when_strict() {
    for body in [
        "r: i8 = udiv 1, 0",
        "r: i8 = add undef, 1",
        "slot s size 1 align 1; a = address s; r: i8 = load a",
    ] {
        let run = |is_strict| evaluate("i8", body, Settings { is_strict, ..Settings::default() });
        assert!(run(false).is_ok() && run(true).is_err(), "{body}");
    }
}

#[test]
fn only_active_lanes_touch_memory() {
    let start = "q = ptradd p, 12; first: i1x2 = build true, false; both = build q, 0:global*";
    let run = |rest| evaluate("i32", &format!("{start}; {rest}"), Settings::default());
    let last_word = Ok(vec![0x0f0e_0d0c]);
    assert_eq!(run("v: i32x2 = masked_load.align4 q, first; r = extract v, 0"), last_word);
    assert_eq!(run("v: i32x2 = gather.align4 both, first; r = extract v, 0"), last_word);
    assert_eq!(run("masked_store q, 5:i32x2, first; r: i32 = load q"), Ok(vec![5]));
    assert_eq!(
        run("s: global*x2 = splat q; v: i32x2 = build 1, 2; scatter s, v, true; r: i32 = load q"),
        Ok(vec![2])
    );
    assert_eq!(run("scatter both, 1:i32x2, true; r: i32 = load q"), Err(Problem::Unallocated(0)));
    let past_end = Problem::OutOfBounds { offset: 16, bytes: 4, size: 16 };
    assert_eq!(run("v: i32x2 = masked_load q, true; r = extract v, 0"), Err(past_end));
    assert!(matches!(run("r: i32 = load.align8 p"), Err(Problem::Misaligned { align: 8, .. })));
    assert_eq!(run("store.class1 q, 1:i8; r: i32 = load.class2 q"), Err(Problem::AliasClass));
}

#[test]
fn copies_and_atomics_update_memory() {
    let body = "q = ptradd p, 1; memcopy q, p, 3; memset p, 9, 1; \
        a: i8 = atomic.add.relaxed p, 1; b: i8, failed = compare_exchange.relaxed p, a, 0; \
        c, done = compare_exchange.relaxed q, 0, b; r: i8x4 = load p";
    assert_eq!(evaluate("i8x4", body, Settings::default()), Ok(vec![10, 10, 1, 2]));
}

#[test]
fn nested_blocks_run_in_order() {
    let body = "store p, 0:i32; for_items (x = 1 to 3, y = 0 to 1, z = -1 to 2) {; \
        n = loop (i = 0:i32) {; j = add i, 1; again = slt j, x; repeat again next(j) exit(j); }; \
        old = atomic.add.relaxed p, n; }; \
        for_items (u = 0 to 1, v = 1 to 1, w = 0 to 1) {; store p, 0:i32; }; r: i32 = load p";
    assert_eq!(evaluate("i32", body, Settings::default()), Ok(vec![9]));
    let endless = "r: i32 = loop {; repeat true exit(0); }";
    let settings = Settings { max_steps: 100, ..Settings::default() };
    assert_eq!(evaluate("i32", endless, settings), Err(Problem::StepLimit));
}

#[test]
fn calls_recurse_through_a_table_and_print() {
    let module = module(
        r#"global @table constant size 8 align 8 bytes "\x00\x00\x00\x00\x00\x00\x00\x00" address 0 @factorial
        global @format constant size 3 align 1 bytes "%d"
        fn @factorial(n: i32) -> i32 {
          slot values size 24 align 8
          is_zero = eq n, 0; branch is_zero, last, more
        last:
          format = address @format; values = address values; store values, 1:i64
          size = ptradd values, 8; store size, 4:i64; value = ptradd values, 16; store value, 7:i32
          status = print format, values; return 1
        more:
          table = address @table; callee: generic* = load table; m = sub n, 1
          rest: i32 = call_indirect callee, m; product = mul n, rest; return product
        }"#,
    );
    let mut machine = Machine::new(&module, Settings::default());
    let factorial = module.function_named("factorial").unwrap();
    assert_eq!(machine.call(factorial, &[vec![5]]), Ok(vec![vec![120]]));
    assert_eq!(machine.printed, [Printed { format: b"%d".into(), values: vec![vec![7, 0, 0, 0]] }]);
    assert_eq!(machine.call(factorial, &[vec![1 << 20]]).unwrap_err().problem, Problem::CallDepth);
}

/// Two groups of three reverse their global ids through local memory, with `between` in the middle.
fn reverse(between: &str) -> Result<Vec<u8>, Fault> {
    let module = module(&format!(
        "global @tile local size 3 align 1; fn @k(out: global*) {{; \
         tile = address @tile; lid = local_id.x; gid = global_id.x; byte: i8 = trunc gid; \
         own = ptradd tile, lid; store own, byte; is_first = eq lid, 0; {between}; \
         mirror = sub 2, lid; other = ptradd tile, mirror; got: i8 = load other; \
         index = sub gid, 10; place = ptradd out, index; store place, got; return; }}"
    ));
    let mut machine = Machine::new(&module, Settings { is_strict: true, ..Settings::default() });
    let out = machine.memory.allocate(&[0; 6], 1);
    machine.memory.watch(out);
    let (global_offset, local_size, group_count) = ([10, 0, 0], [3, 1, 1], [2, 1, 1]);
    let range = NdRange { dimensions: 1, global_offset, local_size, group_count };
    let kernel = module.function_named("k").unwrap();
    machine.run_kernel(kernel, &[Argument::Value(vec![out.into()])], range)?;
    Ok(machine.memory.read(out, 6)?)
}

#[test]
fn barriers_order_a_group() {
    assert_eq!(reverse("barrier").unwrap(), [12, 11, 10, 15, 14, 13]);
    let problem = |between| reverse(between).unwrap_err().problem;
    assert_eq!(problem("if is_first {; barrier; } else {; barrier; }"), Problem::DivergentBarrier);
    assert_eq!(problem("barrier; if is_first {; early: i8 = load out; }"), Problem::Race);
    let message = "the access races with an earlier one for item [2, 0, 0] of group [0, 0, 0] in @k\n  store v5, v4";
    assert_eq!(reverse("").unwrap_err().to_string(), message);
}
