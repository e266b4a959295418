//! Compiles the C++ shim, and links Clang and LLVM statically.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const LLVM_COMPONENTS: &[&str] = &[
    "bitwriter",
    "coverage",
    "extensions",
    "frontenddriver",
    "frontendhlsl",
    "frontendopenmp",
    "irreader",
    "linker",
    "lto",
    "nvptxcodegen",
    "option",
    "passes",
    "plugins",
    "windowsdriver",
    "x86codegen",
];

/// Users come before what they use.
const CLANG_LIBRARIES: &[&str] = &[
    "CodeGen",
    "Frontend",
    "Driver",
    "Options",
    "Parse",
    "Serialization",
    "Sema",
    "APINotes",
    "AnalysisLifetimeSafety",
    "Analysis",
    "Edit",
    "ASTMatchers",
    "AST",
    "Lex",
    "Support",
    "Basic",
];

fn main() {
    println!("cargo::rerun-if-env-changed=HEDDLE_LLVM_PREFIX");
    println!("cargo::rerun-if-changed=shim");

    let library_dir = PathBuf::from(llvm_config(&["--libdir"]));
    let headers = library_dir.join("clang/22/include");
    println!("cargo::rustc-env=CLANG_HEADERS={}", headers.display());
    println!("cargo::rustc-link-search=native={}", library_dir.display());

    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None).opt_level(1).debug(false).warnings(false);
    build.flags(llvm_config(&["--cxxflags"]).split_whitespace()).flag("-fno-rtti");
    compile_shim(&build);

    for name in CLANG_LIBRARIES {
        println!("cargo::rustc-link-lib=static:-bundle=clang{name}");
    }
    let libraries = llvm_config(&[&["--link-static", "--libs"], LLVM_COMPONENTS].concat());
    for name in libraries.split_whitespace().filter_map(|flag| flag.strip_prefix("-lLLVM")) {
        println!("cargo::rustc-link-lib=static:-bundle=LLVM{name}");
    }
    for name in ["z", "zstd", "stdc++"] {
        link_system_library(&build, name);
    }
}

fn llvm_config(arguments: &[&str]) -> String {
    let program = match env::var_os("HEDDLE_LLVM_PREFIX").filter(|it| !it.is_empty()) {
        Some(prefix) => Path::new(&prefix).join("bin/llvm-config"),
        None => PathBuf::from("llvm-config-22"),
    };
    let output = Command::new(&program).args(arguments).output().unwrap_or_else(|error| {
        panic!(
            "cannot run {}: {error}. Install LLVM 22, or name its prefix in HEDDLE_LLVM_PREFIX.",
            program.display()
        )
    });
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// Clang's headers are slow to compile, so an object is kept while its source and flags stand.
fn compile_shim(build: &cc::Build) {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut archive = build.clone();
    let entries = fs::read_dir("shim").expect("the shim's folder exists");
    let (headers, sources): (Vec<_>, Vec<_>) = entries
        .map(|entry| entry.expect("the shim's folder is readable").path())
        .partition(|path| path.extension().is_some_and(|it| it == "h"));
    let read = |path: &PathBuf| fs::read_to_string(path).expect("the shim's source is readable");
    let headers: String = headers.iter().map(read).collect();
    for source in sources {
        let object = out.join(source.file_name().expect("an entry has a name")).with_extension("o");
        let mut command = build.get_compiler().to_command();
        command.arg("-c").arg(&source).arg("-o").arg(&object);

        let text = headers.clone() + &read(&source);
        let inputs = format!("{command:?}\n{}\n{text}", llvm_config(&["--version"]));
        let stamp = object.with_extension("inputs");
        if !fs::read_to_string(&stamp).is_ok_and(|previous| previous == inputs) {
            let status = command.status().expect("a C++ compiler is installed");
            assert!(status.success(), "cannot compile {}", source.display());
            fs::write(stamp, inputs).expect("OUT_DIR is writable");
        }
        archive.object(object);
    }
    archive.compile("heddle_shim");
}

/// Prefers the static library: the compiler then starts sooner, and needs less of the host.
fn link_system_library(build: &cc::Build, name: &str) {
    let mut command = build.get_compiler().to_command();
    let output = command.arg(format!("-print-file-name=lib{name}.a")).output();
    let output = output.expect("a C++ compiler is installed");
    let path = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
    match path.parent().filter(|_| path.is_absolute()) {
        Some(folder) => {
            println!("cargo::rustc-link-search=native={}", folder.display());
            println!("cargo::rustc-link-lib=static:-bundle={name}");
        }
        None => println!("cargo::rustc-link-lib=dylib={name}"),
    }
}
