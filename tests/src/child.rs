//! Running part of a test in a process of its own.
//!
//! The child is the test binary again, asked for the same test. It skips the test's earlier
//! children, runs the body of its own, and exits. So whatever a test does before a child's turn is
//! done again in that child: make contexts in the body, and share files through `Child::env`.

use std::cell::Cell;
use std::ffi::OsStr;
use std::process::{self, Command};
use std::{env, thread};

use crate::{Finished, try_run};

const TURN_VARIABLE: &str = "TEST_CHILD_TURN";
/// Separates the test harness's output from the body's.
const START_MARK: &str = "-- the child starts --\n";

thread_local! {
    /// How many children the test on this thread has reached.
    static TURNS: Cell<u32> = const { Cell::new(0) };
}

/// For a case that needs its own environment, prints, changes its process or may end it.
pub struct Child {
    command: Command,
}

impl Default for Child {
    fn default() -> Self {
        Self::new()
    }
}

impl Child {
    /// Must be called on the test's own thread, whose name is the test's.
    pub fn new() -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "--nocapture", thread::current().name().unwrap()]);
        Self { command }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Runs `body` in the child, which must succeed.
    #[track_caller]
    pub fn run(self, body: impl FnOnce()) {
        self.run_and_check(body, |finished| finished.assert_success());
    }

    /// Runs `body` in the child, then `check` in the parent, however the child ended.
    #[track_caller]
    pub fn run_and_check(mut self, body: impl FnOnce(), check: impl FnOnce(Finished)) {
        let turn = TURNS.replace(TURNS.get() + 1).to_string();
        match env::var(TURN_VARIABLE) {
            Ok(own) if own == turn => {
                print!("{START_MARK}");
                body();
                process::exit(0);
            }
            Ok(_) => {}
            Err(_) => {
                let mut finished = try_run(self.command.env(TURN_VARIABLE, turn));
                let Some((_, printed)) = finished.stdout.split_once(START_MARK) else {
                    panic!("the child did not reach its body: {finished:#?}");
                };
                finished.stdout = printed.to_owned();
                check(finished);
            }
        }
    }
}
