//! `heddle run --check` and `--trace`: the command stays beside the program, and sums up after it.

mod trace;

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::{self, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::thread;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::NamedTempFile;

use self::trace::Trace;

#[derive(clap::Args)]
pub struct Options {
    /// Report bad accesses, races and divergent barriers in kernels, and then exit with 1
    #[arg(long)]
    check: bool,
    /// Write every call and command to a file that Perfetto opens, and print where the time went
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Options {
    pub fn are_off(&self) -> bool {
        !self.check && self.trace.is_none()
    }

    pub fn run(&self, program: &mut Command) -> Result<ExitCode> {
        let findings = self
            .check
            .then(NamedTempFile::new)
            .transpose()
            .context("cannot make a temporary file")?;
        if let Some(file) = &findings {
            program.env("HEDDLE_CHECK_FINDINGS", path::absolute(file)?);
        }
        let trace = self.trace.as_deref().map(Trace::create).transpose()?;
        if let Some(trace) = &trace {
            program.env("HEDDLE_TRACE_FILE", trace.records());
        }

        let mut code = match wait_for(program) {
            Ok(status) => ExitCode::from(
                status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8,
            ),
            Err(error) => crate::cannot_run(program, &error),
        };
        trace.map(Trace::conclude).transpose()?;
        if let Some(file) = findings {
            let count = file.as_file().metadata()?.len();
            eprintln!("heddle: {count} error{} found", if count == 1 { "" } else { "s" });
            if count > 0 && code == ExitCode::SUCCESS {
                code = ExitCode::FAILURE;
            }
        }
        Ok(code)
    }
}

/// A terminal sends its own signals to the program too. Those that ask this process to end are passed on.
fn wait_for(program: &mut Command) -> io::Result<ExitStatus> {
    let mut child = program.spawn()?;
    // Only now, so that the program inherits a signal that `nohup` or a shell has ignored.
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let (id, listener) = (Pid::from_child(&child), signals.handle());
    thread::spawn(move || {
        for number in signals.forever().filter(|number| [SIGHUP, SIGTERM].contains(number)) {
            Signal::from_named_raw(number).map(|signal| kill_process(id, signal));
        }
    });
    child.wait().inspect(|_| listener.close())
}
