//! SPIR-V that other tools have made. A kernel must give the same bits as from its source.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use heddle_tests::{CProgram, Context, Program, dist, run, suite_file, tool};
use tempfile::TempDir;

const LANGUAGE: &str = "-cl-std=CL2.0";
const ITEMS: usize = 64;
/// The words that `put.h` gives each work-item.
const ROW: usize = 256 * 8;

/// Compiles a file of `spirv/` with Clang and `llvm-spirv`, into `folder`.
fn translate(name: &str, flags: &[&str], folder: &Path) -> PathBuf {
    let (bitcode, module) = (folder.join("module.bc"), folder.join(format!("{name}.spv")));
    run(Command::new(tool("spirv/bin/clang-19"))
        .args(["-target", "spir64", "-c", "-emit-llvm", "-cl-kernel-arg-info", LANGUAGE])
        .args(flags)
        .arg(suite_file(&format!("spirv/{name}.cl")))
        .arg("-o")
        .arg(&bitcode));
    run(Command::new(tool("spirv/bin/llvm-spirv-19"))
        .args(["--spirv-max-version=1.4", "--preserve-ocl-kernel-arg-type-metadata-through-string"])
        .arg(concat!(
            "--spirv-ext=+SPV_KHR_no_integer_wrap_decoration,+SPV_KHR_bit_instructions,",
            "+SPV_KHR_integer_dot_product,+SPV_KHR_subgroup_rotate,+SPV_KHR_expect_assume,",
            "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max"
        ))
        .arg(&bitcode)
        .arg("-o")
        .arg(&module));
    module
}

fn assemble(name: &str, folder: &Path) -> PathBuf {
    let module = folder.join(format!("{name}.spv"));
    run(Command::new(tool("spirv/bin/spirv-as"))
        .args(["--target-env", "spv1.4", "-o"])
        .args([&module, &suite_file(&format!("spirv/{name}.spvasm"))]));
    module
}

fn results(cl: &Context, program: &Program, kernel: &str) -> Vec<u32> {
    let noise = (0..ITEMS as u32 * 16).map(|at| at.wrapping_mul(0x9e37_79b9).rotate_left(at));
    let (out, input) = (cl.zeros::<u32>(ITEMS * ROW), cl.buffer(&Vec::from_iter(noise)));
    program.kernel(kernel, &[&out, &input]).run_groups(&[ITEMS], &[ITEMS / 2]);
    out.read()
}

/// Compares each `TEST` of the file, as Clang leaves it with each set of flags.
#[track_caller]
fn agrees_with_source(name: &str, flag_sets: &[&[&str]]) {
    let (cl, folder) = (Context::new(), TempDir::new().unwrap());
    let source = fs::read_to_string(suite_file(&format!("spirv/{name}.cl"))).unwrap();
    let options = format!("{LANGUAGE} -I \"{}\"", suite_file("spirv").display());
    let original = cl.build_with(&source, &options);
    let kernels =
        source.lines().filter_map(|line| Some(line.strip_prefix("TEST(")?.split_once(')')?.0));
    let expected = Vec::from_iter(kernels.map(|kernel| (kernel, results(&cl, &original, kernel))));
    assert!(!expected.is_empty());
    for flags in flag_sets {
        let program = cl.build_spirv(&fs::read(translate(name, flags, folder.path())).unwrap());
        for (kernel, expected) in &expected {
            assert!(expected.iter().any(|&word| word != 0), "{kernel} has no results");
            for (at, (found, wanted)) in
                results(&cl, &program, kernel).iter().zip(expected).enumerate()
            {
                let (item, put) = (at / ROW, at % ROW / 8);
                assert_eq!(
                    found, wanted,
                    "{kernel} with {flags:?}: result {put} of work-item {item}"
                );
            }
        }
    }
}

#[test]
fn the_language() {
    agrees_with_source("language", &[&["-O0", "-g"], &["-O2"]]);
}

#[test]
fn the_standard_instructions() {
    agrees_with_source("standard", &[&["-O1"]]);
}

#[test]
fn groups_and_atomics() {
    agrees_with_source("groups", &[&["-O1"]]);
}

#[test]
fn the_api() {
    let folder = TempDir::new().unwrap();
    translate("api", &["-O2", "-fno-discard-value-names"], folder.path());
    assemble("constants", folder.path());
    let finished = run(CProgram::compile("spirv/api.c").command().current_dir(folder.path()));
    assert_eq!(finished.stdout, "7 2.50 1,2 text\n");
}

#[test]
fn the_command_compiles_a_module() {
    let folder = TempDir::new().unwrap();
    let module = translate("api", &["-O2", "-g"], folder.path());
    let mut heddle = Command::new(dist().join("bin/heddle"));
    let printed = run(heddle.args(["compile", "--explain", "--kernel=images"]).arg(module)).stdout;
    assert!(printed.starts_with("images: ") && printed.contains("api.cl:"), "{printed}");
}
