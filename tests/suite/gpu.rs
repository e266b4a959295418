//! The GPU device. The programs of `gpu/` run on a simulated GPU, and on request on a real one.
//!
//! The simulation is Heddle's own CUDA driver, without the mark that tells it from NVIDIA's.

use std::fs;
use std::path::Path;
use std::process::Command;

use heddle_tests::{CProgram, dist, run, suite_file, tool};
use tempfile::TempDir;

const PROGRAMS: [(&str, &str); 5] = [
    ("migration", ""),
    ("queues", ""),
    ("kernels", "warp 1.000000,2.000000 -3\n"),
    ("faults", ""),
    ("bursts", ""),
];

fn simulated_driver() -> TempDir {
    let mut driver = fs::read(dist().join("lib/heddle-cuda/libcuda.so.1")).unwrap();
    let mark = b"heddleCpuDriver";
    while let Some(at) = driver.windows(mark.len()).position(|bytes| bytes == mark) {
        driver[at] = b'x';
    }
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("libcuda.so.1"), driver).unwrap();
    folder
}

fn with_driver(mut command: Command, folder: &Path) -> Command {
    command
        .env("LD_LIBRARY_PATH", folder)
        .env("HEDDLE_COMPILER", dist().join("libexec/heddle-compiler"));
    command
}

#[track_caller]
fn passes((name, printed): (&str, &str), driver: &Path) {
    let program = CProgram::compile(&format!("gpu/{name}.c"));
    let finished = run(&mut with_driver(program.command(), driver));
    assert_eq!(finished.stdout + &finished.stderr, printed);
}

#[test]
fn data_follows_the_commands_between_cpu_and_gpu() {
    passes(PROGRAMS[0], simulated_driver().path());
}

#[test]
fn queues_keep_their_order() {
    passes(PROGRAMS[1], simulated_driver().path());
}

#[test]
fn kernels_agree_with_the_cpu() {
    passes(PROGRAMS[2], simulated_driver().path());
}

#[test]
fn a_fault_fails_its_dependants_and_nothing_hangs() {
    passes(PROGRAMS[3], simulated_driver().path());
}

#[test]
fn finishing_a_queue_reports_a_fault_that_has_no_event() {
    let (program, driver) = (CProgram::compile("gpu/faults.c"), simulated_driver());
    assert_eq!(run(with_driver(program.command(), driver.path()).arg("alone")).stderr, "");
}

#[test]
fn launches_that_are_held_back_start_in_order() {
    passes(PROGRAMS[4], simulated_driver().path());
}

#[test]
#[ignore = "skipped, as it needs an NVIDIA GPU: see docs/gpu.md"]
fn all_of_that_holds_on_a_real_gpu() {
    let no_other_driver = TempDir::new().unwrap();
    PROGRAMS.into_iter().for_each(|program| passes(program, no_other_driver.path()));
}

#[test]
fn heddle_s_own_driver_and_a_broken_one_are_no_gpu_and_make_no_noise() {
    let broken = TempDir::new().unwrap();
    fs::write(broken.path().join("libcuda.so.1"), "not a library").unwrap();
    let gpus = |driver: &Path| {
        let finished =
            run(with_driver(Command::new(dist().join("bin/heddle")), driver).arg("devices"));
        assert_eq!(finished.stderr, "");
        finished.stdout.matches("(GPU").count()
    };
    assert_eq!([gpus(&dist().join("lib/heddle-cuda")), gpus(broken.path())], [0, 0]);
    assert_eq!(gpus(simulated_driver().path()), 1);
}

#[test]
fn nvidia_s_assembler_accepts_the_ptx_of_real_kernels() {
    let folder = TempDir::new().unwrap();
    let ptx = folder.path().join("kernel.ptx");
    let packages = fs::read_dir(tool("ptxas/lib")).unwrap().next().unwrap().unwrap().path();
    for set in ["classic", "collectives"] {
        for source in fs::read_dir(suite_file("../../bench/kernels").join(set)).unwrap() {
            let source = source.unwrap().path();
            if source.extension().unwrap() != "cl" {
                continue;
            }
            let mut compile = Command::new(dist().join("bin/heddle"));
            compile.arg("compile").arg(source).args(["--emit=ptx", "--options=-cl-std=CL3.0"]);
            fs::write(&ptx, run(&mut compile).stdout).unwrap();
            run(Command::new(packages.join("site-packages/nvidia/cu13/bin/ptxas"))
                .args(["--gpu-name=sm_90", "--warning-as-error", "kernel.ptx"])
                .current_dir(&folder));
        }
    }
}
