//! `heddle compile`: shows people what becomes of their kernels.

use std::fmt::Write as _;
use std::fs;
use std::io::{self, Write as _};

use anyhow::{Context, bail, ensure};
use clap::{Parser, ValueEnum};
use heddle_abi::{Kernel, Lowering, MAX_GROUP_ITEMS, Program, ProgramKind, Target, Variant};
use heddle_compiler::{Generation, Report, Source, generate_ptx};
use heddle_llvm::{GpuSpecialization, Specialization};
use heddle_spmd::Lowered;

/// Compiles the kernels of a file as a typical launch would, and shows the result.
#[derive(Parser)]
#[command(name = "heddle compile", bin_name = "heddle compile")]
struct Command {
    /// OpenCL C or SPIR-V, or PTX if the name ends in .ptx.
    file: String,
    /// Print the code in this form.
    #[arg(long, value_name = "FORM")]
    emit: Option<Form>,
    /// Print, by source line, the choices that affect speed and their reasons.
    #[arg(long)]
    explain: bool,
    /// Compile only this kernel.
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Build options, as for clBuildProgram.
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    options: String,
    /// The size of a work-group [default: the required size, or any].
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = local_size)]
    local_size: Option<[u32; 3]>,
    /// How many work-items run in lock step: serial, or a power of two up to 64 [default: the best].
    #[arg(long, value_parser = lowering)]
    width: Option<Lowering>,
    /// The instruction set: sse4.2, avx2 or avx512.
    #[arg(long, default_value = "avx2", value_parser = target)]
    target: Target,
    /// Allow for overlapping or huge buffers, huge ranges and a global offset.
    #[arg(long)]
    any_launch: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// LLVM IR for one work-item.
    ScalarLlvm,
    /// Heddle's IR for one work-item, as the vectorizer receives it.
    ScalarIr,
    /// Heddle's IR after the vectorizer.
    Ir,
    /// LLVM IR, as the code generator receives it.
    Llvm,
    /// Assembly.
    Asm,
    /// PTX, as an NVIDIA GPU of compute capability 8.0 receives it.
    Ptx,
}

pub fn run() -> anyhow::Result<()> {
    let command = Command::parse();
    let name = &command.file;
    let text = fs::read(name).with_context(|| format!("error: cannot read '{name}'"))?;
    let program = command.build(&text)?;

    let mut kernels = program.kernels;
    if let Some(wanted) = &command.kernel {
        kernels.retain(|kernel| kernel.name == *wanted);
        if kernels.is_empty() {
            bail!("error: '{name}' has no kernel '{wanted}'");
        }
    }
    for kernel in &kernels {
        let generation = Generation(Specialization {
            portable: &program.portable,
            kernel: &kernel.name,
            variant: &command.variant(kernel),
            target: command.target,
            source_lines: command.explain,
        });
        match io::stdout().write_all(command.show(generation)?.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written.context("error: cannot write the output")?,
        }
    }
    Ok(())
}

impl Command {
    fn is_ptx(&self) -> bool {
        self.file.ends_with(".ptx")
    }

    fn build(&self, text: &[u8]) -> anyhow::Result<Program> {
        let name = &self.file;
        if self.is_ptx() {
            ensure!(self.options.is_empty(), "error: PTX takes no --options");
            return Ok(heddle_compiler::from_ptx(&[heddle_ptx::Source { name, text }])?);
        }
        let options = shlex::split(&self.options).context("error: --options has an open quote")?;
        let kind = ProgramKind::Executable;
        if heddle_spirv::is_module(text) {
            return Ok(heddle_compiler::compile_spirv(text, Default::default(), &options, kind)?);
        }
        let (source, mut report) = (Source { name, ..Source::new(text) }, Report::default());
        let program = heddle_compiler::compile(source, &options, kind, &mut report);
        eprint!("{}", report.log);
        Ok(program?)
    }

    fn variant(&self, kernel: &Kernel) -> Variant {
        let typical = !self.any_launch;
        let local_size = self.local_size.or(kernel.required_local_size);
        Variant {
            local_size: if kernel.sees_groups { local_size } else { Some([1; 3]) },
            narrow_ids: typical,
            zero_offset: typical,
            whole_groups: typical,
            disjoint_buffers: typical,
            small_buffers: typical,
            small_reach: typical && self.is_ptx(),
            lowering: self.width.unwrap_or_default(),
            ..Variant::default()
        }
    }

    fn show(&self, generation: Generation) -> anyhow::Result<String> {
        let mut text = match self.emit {
            Some(Form::ScalarLlvm) => generation.scalar_llvm()?,
            Some(Form::ScalarIr) => generation.scalar()?.module.to_string(),
            Some(Form::Ir) => generation.lowered()?.module.to_string(),
            Some(Form::Llvm) => generation.llvm_of(&generation.lowered()?)?,
            Some(Form::Ptx) => {
                let Specialization { portable, kernel, variant, .. } = generation.0;
                let variant = &Variant { local_size: self.local_size, ..variant.clone() };
                generate_ptx(GpuSpecialization { portable, kernel, variant, capability: 80 })?.text
            }
            Some(Form::Asm) => generation.assembly_of(&generation.lowered()?)?,
            None => format!("{}: {} bytes\n", generation.0.kernel, generation.image()?.bytes.len()),
        };
        if self.explain {
            explain(generation.0.kernel, generation.lowered()?, &mut text)?;
        }
        Ok(text)
    }
}

fn explain(kernel: &str, mut lowered: Lowered, text: &mut String) -> std::fmt::Result {
    lowered.remarks.sort();
    lowered.remarks.dedup();
    for remark in &lowered.remarks {
        let line = remark.location.line;
        match lowered.module.files.get(remark.location.file as usize).filter(|_| line != 0) {
            Some(file) => writeln!(text, "{file}:{line}: {}", remark.text)?,
            None => writeln!(text, "{kernel}: {}", remark.text)?,
        }
    }
    for lowering in lowered.rivals.lowerings {
        if let Lowering::Width(width) = lowering {
            writeln!(text, "{kernel}: if it runs for long, width {width} is timed against this")?;
        }
    }
    Ok(())
}

fn local_size(text: &str) -> anyhow::Result<[u32; 3]> {
    let mut sizes = text.split(',').map(str::parse).collect::<Result<Vec<u32>, _>>()?;
    sizes.resize(sizes.len().max(3), 1);
    let items = sizes.iter().fold(1u64, |items, &size| items.saturating_mul(size.into()));
    if !(1..=MAX_GROUP_ITEMS).contains(&items) {
        bail!("a work-group has 1 to {MAX_GROUP_ITEMS} work-items");
    }
    sizes.try_into().ok().context("a work-group has at most three dimensions")
}

fn lowering(text: &str) -> anyhow::Result<Lowering> {
    Lowering::named(text).with_context(|| format!("expected {}", Lowering::NAMES))
}

fn target(text: &str) -> anyhow::Result<Target> {
    Target::named(text).with_context(|| format!("expected {}", Target::NAMES))
}
