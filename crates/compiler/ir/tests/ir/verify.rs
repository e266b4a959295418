use heddle_ir::{Module, parse, verify};

fn function(body: &str) -> Module {
    let header = "fn @f(x: i32, c: i1, p: global*, v: f32x4, m: i1x8)";
    parse(&format!("fn @g(a: i64) -> i32\n{header} {{\n{}\n}}", body.replace("; ", "\n"))).unwrap()
}

fn assert_refused(cases: &[(&str, &str)]) {
    for (body, problem) in cases {
        let error = verify(&function(&format!("{body}; return"))).expect_err(body);
        assert_eq!(error.problem, *problem, "{body}");
    }
}

#[test]
fn an_error_shows_its_instruction() {
    let error = verify(&function("y = add x, c; return")).unwrap_err();
    let expected = "in @f: the operands must be (i32, i32), not (i32, i1)\n  v5: i32 = add v0, v1";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn types_are_checked() {
    assert_refused(&[
        ("y = add x", "the operands must be (i32, i32), not (i32)"),
        ("add x, x", "the results must be (i32), not ()"),
        ("y = fadd x, x", "the operation is not defined from i32 to i32"),
        ("y = slt v, v", "the operation is not defined from f32x4 to i1x4"),
        ("y: i32 = zext x", "the operation is not defined from i32 to i32"),
        ("y: i64 = bitcast p", "the operation is not defined from global* to i64"),
        ("y = reduce.sub m", "the operation is not defined from i1x8 to i1"),
        ("y = ptradd p, x", "the operands must be (global*, i64), not (global*, i32)"),
        (
            "y = select m, v, v",
            "the operands must be (i1x4, f32x4, f32x4), not (i1x8, f32x4, f32x4)",
        ),
        ("y: f32x8 = gather p, m", "the operands must be (global*x8, i1x8), not (global*, i1x8)"),
        ("y = shuffle v, v [0, 8]", "a pick is past the lanes of the operands"),
        ("store.align3 p, x", "an alignment must be a power of two"),
        ("y = atomic.add p, x", "an atomic access needs an ordering"),
        ("y = call @g x", "the operands must be (i64), not (i32)"),
    ]);
}

#[test]
fn a_value_is_visible_only_where_it_dominates() {
    let problem = "operand 2 is not defined on every path";
    assert_refused(&[
        ("y = add x, y", problem),
        ("branch c, a, b; a:; y = abs x; jump b; b:; z = add x, y", problem),
        ("if c {; y = abs x; }; z = add x, y", problem),
        ("if c {; y = abs x; } else {; z = add x, y; }", problem),
        ("loop (i = x) {; repeat c next(i); }; z = add x, i", problem),
        ("r = loop (i = x) {; repeat c next(r) exit(i); }", problem),
    ]);
}

#[test]
fn terminators_suit_their_places() {
    assert_refused(&[
        ("branch x, a, a; a:", "the condition must be (i1), not (i32)"),
        ("jump a(c); a(y: i32):", "the edge's arguments must be (i32), not (i1)"),
        ("return x; a:", "the returned values must be (), not (i32)"),
        ("yield; a:", "only a nested block can end in this"),
        ("if c {; return; }", "this nested block must end in `yield`"),
        ("y = if c {; yield x; }", "the yielded values must be (i32), not ()"),
        ("loop {; }", "a loop's body must end in `repeat`"),
        ("loop (i = x) {; repeat c; }", "the next values must be (i32), not ()"),
    ]);
}

#[test]
fn an_instruction_stands_in_one_place() {
    let mut module = function("barrier; return");
    let function = module.functions.values_mut().last().unwrap();
    let entry = function.entry();
    function[entry].insts.extend_from_within(..);
    assert_eq!(verify(&module).unwrap_err().problem, "the instruction stands in two places");
}

#[test]
fn initial_bytes_fit_their_global() {
    let module = parse("global @g constant size 1 align 1 bytes \"ab\"").unwrap();
    assert_eq!(verify(&module).unwrap_err().problem, "the initial bytes must fit the size");
}
