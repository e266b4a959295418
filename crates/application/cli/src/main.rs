//! The `heddle` command.

#![deny(unsafe_code)]

mod doctor;
mod installation;
mod observe;
mod registration;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use heddle_compile_client::Client;
use heddle_runtime::{Description, Device, Kind};

use crate::installation::Installation;
use crate::registration::System;

const EXAMPLES: &str = "\
Examples:
  heddle doctor                          Check that everything works
  heddle run -- python train.py          Run one program on Heddle
  eval \"$(heddle env)\"                   Run all programs of this shell on Heddle
  sudo heddle install                    Offer Heddle to every program
  heddle run --check -- ./tests          Find bad accesses and races in kernels
  heddle run --trace trace.json -- ./app See where the time goes
  heddle compile kernel.cl --explain     See why a kernel is slow";

/// Runs OpenCL and CUDA programs on the vector units of every CPU core, and OpenCL on NVIDIA GPUs
#[derive(Parser)]
#[command(name = "heddle", version, after_help = EXAMPLES)]
enum Action {
    /// Run a program with Heddle as its only OpenCL platform, and as its CUDA driver if it has none
    Run {
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        observe: observe::Options,
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Print the settings of `run` as shell commands, for `eval "$(heddle env)"`
    Env(Choice),
    /// List the devices
    Devices,
    /// Compile an OpenCL C, PTX or SPIR-V file, and show or explain its code
    #[command(disable_help_flag = true)]
    Compile {
        #[arg(required = true, allow_hyphen_values = true, value_name = "FILE [OPTIONS]")]
        arguments: Vec<OsString>,
    },
    /// Register Heddle for the whole system, beside other OpenCL platforms
    Install {
        /// Also make Heddle the system's CUDA driver, even in place of NVIDIA's
        #[arg(long)]
        cuda: bool,
        #[command(flatten)]
        system: System,
    },
    /// Undo `install`
    Uninstall(System),
    /// Run a kernel through each API, and say how to mend what is wrong
    Doctor {
        /// Do one of the steps that need a process of their own
        #[arg(long, hide = true)]
        probe: Option<doctor::Probe>,
    },
    /// Show or clear the cache of compiled code
    Cache {
        #[arg(default_value = "show")]
        action: CacheAction,
    },
    /// Print a shell's completions, as for `source <(heddle completions bash)`
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
struct Choice {
    /// Use Heddle's CUDA driver even if NVIDIA's is installed
    #[arg(long)]
    cuda: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CacheAction {
    Show,
    Clear,
}

fn main() -> ExitCode {
    perform(Action::parse()).unwrap_or_else(|error| {
        eprintln!("heddle: {error:#}");
        ExitCode::FAILURE
    })
}

fn perform(action: Action) -> Result<ExitCode> {
    let installation = Installation::of_this_program()?;
    match action {
        Action::Run { choice, observe, command } => {
            let mut program = installation.command(&command[0], choice.cuda)?;
            program.args(&command[1..]);
            return if observe.are_off() {
                Ok(hand_over(&mut program))
            } else {
                observe.run(&mut program)
            };
        }
        Action::Compile { arguments } => {
            return Ok(hand_over(Command::new(installation.compiler()).args(arguments)));
        }
        Action::Doctor { probe: None } => return doctor::examine(&installation),
        Action::Doctor { probe: Some(probe) } => probe.run()?,
        Action::Env(choice) => print_settings(&installation, &choice)?,
        Action::Devices => print_devices()?,
        Action::Install { cuda, system } => system.register(&installation, cuda)?,
        Action::Uninstall(system) => system.unregister()?,
        Action::Cache { action } => use_cache(action)?,
        Action::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Action::command(), "heddle", &mut script);
            io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Replaces this process with `command`.
fn hand_over(command: &mut Command) -> ExitCode {
    let error = command.exec();
    cannot_run(command, &error)
}

/// Gives the status that a shell would.
fn cannot_run(command: &Command, error: &io::Error) -> ExitCode {
    eprintln!("heddle: cannot run {}: {error}", command.get_program().display());
    ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}

fn print_settings(installation: &Installation, choice: &Choice) -> Result<()> {
    for (name, value) in installation.settings(choice.cuda)? {
        let line = match value {
            Some(value) => {
                let value = shlex::bytes::try_quote(value.as_bytes())?;
                [b"export ", name.as_bytes(), b"=", &value, b"\n"].concat()
            }
            None => format!("unset {name}\n").into_bytes(),
        };
        io::stdout().write_all(&line)?;
    }
    Ok(())
}

fn print_devices() -> Result<()> {
    let cpu = heddle_cpu::device()?;
    for (index, device) in heddle_nvidia::devices(cpu).chain([cpu]).enumerate() {
        writeln!(io::stdout(), "{index}: {}", describe(device))?;
    }
    Ok(())
}

fn describe(device: &dyn Device) -> String {
    let Description { kind, name, compute_units, instruction_set, memory_bytes, .. } =
        device.description();
    let (kind, unit) =
        if *kind == Kind::Gpu { ("GPU", "multiprocessor") } else { ("CPU", "thread") };
    let plural = if *compute_units == 1 { "" } else { "s" };
    format!(
        "{name} ({kind}, {compute_units} {unit}{plural}, {instruction_set}, {} MiB)",
        memory_bytes >> 20
    )
}

fn use_cache(action: CacheAction) -> Result<()> {
    let client = Client::from_environment();
    let folder =
        client.cache.as_ref().context("there is no cache: set HOME or HEDDLE_CACHE_DIR")?;
    if let CacheAction::Clear = action {
        client.clear_cache().with_context(|| format!("cannot clear {}", folder.display()))?;
    }
    let sizes =
        client.cached_sizes().with_context(|| format!("cannot read {}", folder.display()))?;
    let (used, limit) =
        (sizes.iter().sum::<u64>() as f64 / f64::from(1 << 20), client.cache_limit >> 20);
    Ok(writeln!(
        io::stdout(),
        "{}: {} entries, {used:.1} of {limit} MiB",
        folder.display(),
        sizes.len()
    )?)
}
