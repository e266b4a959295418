//! Runs Clang and LLVM's optimizer.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const TARGET: [&str; 3] = ["-cc1", "-triple", "spir64-unknown-unknown"];

const LANGUAGE: &[&str] = &[
    "-xcl",
    "-cl-std=CL3.0",
    "-cl-ext=-__opencl_c_pipes,-__opencl_c_device_enqueue",
    // Programs without the generic space call the overloads for the named ones.
    "-D__opencl_c_named_address_space_builtins",
    "-Wall",
    "-Werror",
    // Arithmetic is exactly as written.
    "-ffp-contract=off",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    // Callers pass vectors with lanes that were never set, and memory of any type.
    "-no-enable-noundef-analysis",
    "-relaxed-aliasing",
    "-fno-convergent-functions",
    "-O2",
    "-disable-llvm-passes",
    "-discard-value-names",
];

/// Only `INLINE` helpers are inlined here. A vector overload stays a few calls of the scalar one,
/// which keeps both this build and the modules small.
const PASSES: &str = "function(lower-expect,sroa),always-inline,globaldce,function(simplifycfg,\
    loop(loop-rotate,loop-unroll-full),sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";

pub struct Toolchain {
    programs: PathBuf,
    resources: PathBuf,
    version: String,
    prelude: PathBuf,
}

impl Toolchain {
    pub fn find(out: &Path) -> Result<Self> {
        println!("cargo::rerun-if-env-changed=HEDDLE_LLVM_PREFIX");
        let programs = match env::var_os("HEDDLE_LLVM_PREFIX").filter(|it| !it.is_empty()) {
            Some(prefix) => Path::new(&prefix).join("bin"),
            None => run(Command::new("llvm-config-22").arg("--bindir"))
                .context("LLVM 22 is needed: install it, or set HEDDLE_LLVM_PREFIX")?
                .trim()
                .into(),
        };
        let ask = |question| run(Command::new(programs.join("clang-22")).arg(question));
        let resources = ask("-print-resource-dir")?.trim().into();
        let version = ask("--version")?;
        println!("cargo::rustc-env=HEDDLE_CLANG={}", programs.join("clang-22").display());
        Ok(Self { programs, resources, version, prelude: out.join("prelude.pch") })
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// Parses the text that [`Self::compile`] puts before every source.
    pub fn precompile(&self, prelude: &str) -> Result<()> {
        let header = self.prelude.with_extension("h");
        fs::write(&header, prelude)?;
        run(self.front_end().arg("-emit-pch").arg(header).arg("-o").arg(&self.prelude))?;
        Ok(())
    }

    /// Turns OpenCL C into optimized LLVM assembly, working in `folder`.
    pub fn compile(&self, source: &str, folder: &Path) -> Result<String> {
        let (input, bitcode) = (folder.join("source.cl"), folder.join("source.bc"));
        fs::write(&input, source)?;
        let mut clang = self.front_end();
        run(clang.arg("-include-pch").arg(&self.prelude).arg("-emit-llvm-bc").arg(input))?;
        let mut opt = Command::new(self.programs.join("opt"));
        run(opt.args(["-S", "-discard-value-names", "-passes", PASSES]).arg(bitcode))
    }

    /// Writes a `.bc` file beside each `.ll` file. Unlike `llvm-as`, Clang does all in one process.
    pub fn assemble(&self, files: &[PathBuf]) -> Result<()> {
        if !files.is_empty() {
            run(self.clang().args(["-xir", "-emit-llvm-bc", "-disable-llvm-passes"]).args(files))?;
        }
        Ok(())
    }

    fn clang(&self) -> Command {
        let mut command = Command::new(self.programs.join("clang-22"));
        command.args(TARGET);
        command
    }

    fn front_end(&self) -> Command {
        let mut command = self.clang();
        command.args(LANGUAGE).arg("-isystem").arg(self.resources.join("include"));
        command
    }
}

fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed:\n{errors}");
    Ok(String::from_utf8(output.stdout)?)
}
