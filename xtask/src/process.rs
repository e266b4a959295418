//! Running other programs.

use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};

pub trait Run {
    /// Runs a command that must succeed, on this process's terminal.
    fn run(&mut self) -> Result<()>;

    /// Returns what a command that must succeed prints.
    fn read(&mut self) -> Result<String>;

    /// Runs a command with its output in `log`. `None` means that it was killed at `limit`.
    fn run_logged(&mut self, log: &Path, limit: Duration) -> Result<Option<ExitStatus>>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot start {self:?}"))?;
        ensure!(status.success(), "{self:?} failed ({status})");
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.output().with_context(|| format!("cannot start {self:?}"))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{self:?} failed ({})\n{errors}", output.status);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn run_logged(&mut self, log: &Path, limit: Duration) -> Result<Option<ExitStatus>> {
        let log = File::create(log).with_context(|| format!("cannot write {}", log.display()))?;
        self.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let mut child = self.spawn().with_context(|| format!("cannot start {self:?}"))?;
        let start = Instant::now();
        while start.elapsed() < limit {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            thread::sleep(Duration::from_millis(20));
        }
        child.kill()?;
        child.wait()?;
        Ok(None)
    }
}

pub fn on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}
