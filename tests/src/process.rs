//! Running other programs, with a time limit and their output captured.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::TempDir;

/// Only a hang should reach this, even on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(180);

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn assert_success(&self) {
        assert!(self.status.success(), "{}\n{}{}", self.status, self.stdout, self.stderr);
    }
}

/// Runs a command that must succeed.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    let finished = try_run(command);
    finished.assert_success();
    finished
}

/// Runs a command that may fail, but must start and end.
#[track_caller]
pub fn try_run(command: &mut Command) -> Finished {
    let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdin(Stdio::null());
    command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    let mut child =
        command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));

    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < TIME_LIMIT {
        thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    let finished =
        Finished { status: child.wait().unwrap(), stdout: text(stdout), stderr: text(stderr) };
    assert!(start.elapsed() < TIME_LIMIT, "{command:?} did not end: {finished:#?}");
    finished
}

fn text(mut file: File) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The path of a file under `suite/`.
pub fn suite_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("suite").join(name)
}

/// The path of something that `cargo xtask test` installs.
pub fn tool(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/tools").join(name);
    assert!(path.exists(), "{name} is missing: use `cargo xtask test`");
    path
}

/// The installation under test: the folder that holds `bin/heddle`.
pub fn dist() -> PathBuf {
    let driver = PathBuf::from(env::var_os("OCL_ICD_VENDORS").unwrap_or_default());
    let found = driver.ancestors().find(|folder| folder.join("bin/heddle").is_file());
    found.expect("the environment names no installation: use `cargo xtask test`").to_owned()
}

/// A C program, linked against the system's loader.
pub struct CProgram {
    folder: TempDir,
}

impl CProgram {
    /// Compiles the file `name` under `suite/`.
    #[track_caller]
    pub fn compile(name: &str) -> Self {
        let program = Self { folder: TempDir::new().unwrap() };
        run(Command::new("cc")
            .args(["-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror", "-o"])
            .args([program.path(), suite_file(name)])
            .args(["-lOpenCL", "-lpthread", "-ldl", "-lm"]));
        program
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }

    pub fn command(&self) -> Command {
        Command::new(self.path())
    }
}
