//! Checks math builtins on every `float`, with the program in `tests/math`.

use std::path::Path;

use anyhow::Result;

use crate::cargo::Cargo;
use crate::dist::{Choice, Platform};
use crate::install;
use crate::process::Run;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    platform: Choice,
    /// Builtins of one argument, such as exp; by default, the common ones
    functions: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let platform = Platform::choose(&options.platform)?;
    install::system(&["libmpfr-dev", "libgmp-dev"])?;
    Cargo::set_up()?
        .prepare(platform.command(Path::new(env!("CARGO"))))
        .args(["run", "--package=heddle-math-tests", "--"])
        .args(&options.functions)
        .run()
}
