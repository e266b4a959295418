//! The `heddle` command.

#![forbid(unsafe_code)]

mod installation;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::Parser;

use crate::installation::Installation;

/// Runs OpenCL and CUDA programs on the vector units of every CPU core
#[derive(Parser)]
#[command(name = "heddle", version)]
enum Action {
    /// Run a program with Heddle as its only OpenCL platform, and as its CUDA driver if it has none
    Run {
        #[command(flatten)]
        choice: Choice,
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
}

#[derive(clap::Args)]
struct Choice {
    /// Use Heddle's CUDA driver even if NVIDIA's is installed
    #[arg(long)]
    cuda: bool,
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
        Action::Run { choice, command } => {
            let mut program = Command::new(&command[0]);
            for (name, value) in installation.settings(choice.cuda)? {
                match value {
                    Some(value) => program.env(name, value),
                    None => program.env_remove(name),
                };
            }
            return Ok(hand_over(program.args(&command[1..])));
        }
        Action::Compile { arguments } => {
            return Ok(hand_over(Command::new(installation.compiler()).args(arguments)));
        }
        Action::Env(choice) => print_settings(&installation, &choice)?,
        Action::Devices => print_devices()?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Replaces this process with `command`. If that fails, returns the status that a shell would.
fn hand_over(command: &mut Command) -> ExitCode {
    let error = command.exec();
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
    let cpu = heddle_cpu::device()?.description();
    let (threads, memory) = (cpu.compute_units, cpu.memory_bytes >> 20);
    let plural = if threads == 1 { "" } else { "s" };
    let facts = format!("{threads} thread{plural}, {}, {memory} MiB", cpu.instruction_set);
    Ok(writeln!(io::stdout(), "0: {} (CPU, {facts})", cpu.name)?)
}
