//! Programs that reach the compiler as IR, as those in PTX and SPIR-V do.

use heddle_abi::{ArgumentKind, ImageAccess, ImageShape, Program, ProgramKind, Target, Variant};
use heddle_compiler::{Generation, from_ir, link};
use heddle_ir::{self as ir, Parameter, ParameterKind};

use crate::{compile_as, program};

/// The function `k` is the kernel.
fn parse(text: &str) -> ir::Program {
    let module = ir::parse(text).unwrap();
    let function = module.function_named("k").unwrap();
    let parameters = vec![Parameter::default(); module.functions[function].params().len()];
    let kernels = vec![ir::Kernel { function, parameters, attributes: Default::default() }];
    ir::Program { module, kernels, ..Default::default() }
}

fn executable(program: ir::Program) -> Program {
    from_ir(&[program], ProgramKind::Executable).unwrap()
}

/// The code of one work-item of `k`, which must also make native code.
fn optimized(program: &Program) -> String {
    let variant = Variant::default();
    let generation = Generation::new(&program.portable, "k", &variant, Target::Avx2);
    generation.image().unwrap();
    generation.scalar_llvm().unwrap()
}

#[test]
fn arguments_and_attributes_are_described() {
    let mut source = parse(
        "fn @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(v0: constant*, v1: i32, v2: i32x2) -> f32x4
        fn @k(v0: i8, v1: private*, v2: constant*, v3: i32, v4: global*) {
          v5: i32 = load.align4 v1
          v6: i32x2 = splat v5
          v7: f32x4 = call @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i v2, v3, v6
          store.align16 v4, v7
          barrier
          return
        }",
    );
    let ir::Kernel { parameters, attributes, .. } = &mut source.kernels[0];
    parameters[1].kind = ParameterKind::Aggregate { size: 12, align: 4 };
    parameters[2].kind =
        ParameterKind::Image { shape: "image2d_t", readable: true, writable: false };
    parameters[3].kind = ParameterKind::Sampler;
    parameters[4] = Parameter { name: "out".into(), is_restrict: true, ..Parameter::default() };
    attributes.required_local_size = Some([4, 2, 1]);
    attributes.max_group_items = Some(64);
    attributes.type_hint = Some(ir::Type::I16.with_lanes(4));

    let program = executable(source);
    let kernel = &program.kernels[0];
    let image = ArgumentKind::Image(ImageShape::TwoD, ImageAccess::ReadOnly);
    assert_eq!(
        Vec::from_iter(kernel.arguments.iter().map(|it| (it.kind, it.offset))),
        [
            (ArgumentKind::Value, 0),
            (ArgumentKind::Value, 4),
            (image, 16),
            (ArgumentKind::Sampler, 56),
            (ArgumentKind::GlobalPointer, 64),
        ]
    );
    assert!(kernel.arguments[4].is_restrict && kernel.arguments[4].name == "out");
    assert_eq!(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(short4)");
    assert_eq!(kernel.max_group_items, Some(64));
    assert!(kernel.sees_groups && !kernel.allows_partial_groups);
    assert!(!optimized(&program).contains("alloca"));
}

#[test]
fn it_links_with_opencl_c_or_names_the_line_that_cannot() {
    let source = parse(
        r#"file "main.ptx"
        file "helper.h"
        fn @twice(v0: i32) -> i32
        fn @k(v0: global*) {
          v1: i32 = call @twice 21:i32 at 1:9
          v2: i64 = global_id.x at 3
          v3: global* = ptradd v0, v2
          store v3, v1
          return
        }"#,
    );
    let object = from_ir(std::slice::from_ref(&source), ProgramKind::Object).unwrap();
    let helper = compile_as(ProgramKind::Object, b"int twice(int x) { return 2 * x; }", "", &[]);
    let inputs = [object.portable, program(helper).portable];
    let linked = link(&inputs, &[], ProgramKind::Executable).unwrap();
    assert!(optimized(&linked).contains("store i32 42,"));

    let log = from_ir(&[source], ProgramKind::Executable).unwrap_err().log;
    assert_eq!(log, "helper.h:9: error: the function 'twice' is not defined\n");
}

#[test]
fn a_table_of_functions_holds_numbers_and_calls_through_it_are_inlined() {
    let zeros = r"\x00".repeat(16);
    let program = executable(parse(&format!(
        r#"global @table global size 4096 align 8 bytes "{zeros}" address 0 @one address 8 @two
        global @cursor global size 16 align 8 bytes "{zeros}" address 8 @table
        fn @one() -> i32 {{
          return 1111
        }}
        fn @two() -> i32 {{
          return 2222
        }}
        fn @k(v0: global*, v1: i64) {{
          v2: global* = address @table
          v3: global* = ptradd v2, v1
          v4: generic* = load.align8 v3
          v5: i32 = call_indirect v4
          store v0, v5
          return
        }}"#
    )));
    let [table, cursor] = &program.variables.list[..] else { panic!("{:?}", program.variables) };
    assert_eq!((&*table.name, table.size), ("table", 4096));
    assert_eq!(table.bytes[..], [16u64, 32].map(u64::to_le_bytes).concat());
    assert_eq!(program.variables.addresses, [(cursor.offset + 8, table.offset)]);
    let code = optimized(&program);
    assert!(code.contains("1111") && code.contains("2222") && !code.contains(" call "), "{code}");
}
