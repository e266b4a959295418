//! The programs of `examples/`, run as the pages of `docs/users/` say.

use std::path::PathBuf;
use std::process::Command;

use heddle_tests::{run, suite_file, tool};
use tempfile::TempDir;

const SQUARES: &str = "1 4 9 16\n";

fn example(name: &str) -> PathBuf {
    suite_file("../../examples").join(name)
}

/// Gives the folder that holds `program`.
fn compile(compiler: &str, name: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let options = ["-Wall", "-Werror", "-o", "program", "-lOpenCL"];
    run(Command::new(compiler).arg(example(name)).args(options).current_dir(&folder));
    folder
}

#[test]
fn c_and_c_plus_plus() {
    for (compiler, name) in [("cc", "c/squares.c"), ("c++", "c/squares.cpp")] {
        let folder = compile(compiler, name);
        assert_eq!(run(&mut Command::new(folder.path().join("program"))).stdout, SQUARES);
    }
}

#[test]
fn python() {
    assert_eq!(
        run(Command::new(tool("pyopencl/bin/python")).arg(example("python/squares.py"))).stdout,
        SQUARES
    );
}

#[test]
fn c_sharp() {
    let folder = TempDir::new().unwrap();
    run(Command::new("mcs")
        .arg(example("csharp/Squares.cs"))
        .arg("-out:Squares.exe")
        .current_dir(&folder));
    assert_eq!(run(Command::new("mono").arg("Squares.exe").current_dir(&folder)).stdout, SQUARES);
}

#[test]
fn java() {
    let files = [tool("jocl/jocl.jar"), example("java/Squares.java")];
    assert_eq!(run(Command::new("java").arg("--class-path").args(files)).stdout, SQUARES);
}

#[test]
fn rust() {
    let products = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    assert_eq!(run(&mut Command::new(products.join("squares"))).stdout, SQUARES);
}

#[test]
fn two_mpi_processes_that_share_a_cache_give_the_result_of_one() {
    let folder = compile("mpicc", "mpi/heat.c");
    let result = |processes| {
        let mut mpirun = Command::new("mpirun");
        mpirun.args(["--allow-run-as-root", "--oversubscribe", "-n", processes]);
        for (name, value) in [
            ("pml", "ob1"),
            ("btl", "self,tcp"),
            ("btl_tcp_if_include", "lo"),
            ("oob_tcp_if_include", "lo"),
        ] {
            mpirun.args(["--mca", name, value]);
        }
        mpirun.arg("./program").env("HEDDLE_CACHE_DIR", folder.path().join("cache"));
        run(mpirun.current_dir(&folder)).stdout
    };
    let of_two = result("2");
    assert!(of_two.starts_with("mean temperature 4"), "{of_two}");
    assert_eq!(of_two, result("1"));
}

#[test]
fn two_dask_workers_give_the_result_of_one_process() {
    let result = |options: &[&str]| {
        run(Command::new(tool("pyopencl/bin/python"))
            .arg(example("dask/mandelbrot.py"))
            .args(options))
        .stdout
    };
    let of_two = result(&["--workers", "2"]);
    assert!(of_two.starts_with("area 1.5"), "{of_two}");
    assert_eq!(of_two, result(&[]));
}
