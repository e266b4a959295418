//! Runs `examples/demo.c`, an ordinary OpenCL program, on Heddle.

use std::process::Command;

use anyhow::Result;

use crate::dist::Dist;
use crate::process::Run;
use crate::{install, root};

pub fn run(dist: &Dist) -> Result<()> {
    install::system(&["libpng-dev"])?;
    Command::new("cc")
        .args(["-O2", "-Wall", "-Wextra", "examples/demo.c", "-o", "target/demo"])
        .args(["-lOpenCL", "-lpng"])
        .current_dir(root())
        .run()?;
    dist.command("target/demo")
        .args(["examples/demo.cl", "target/demo.png"])
        .current_dir(root())
        .run()
}
