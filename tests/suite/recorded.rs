//! PTX instructions and CUDA C kernels give what they gave on a GPU. See `recorded/__main__.py`.

use std::process::Command;

use heddle_tests::{run, suite_file, tool};

fn replay(suite: &str) {
    let mut python = Command::new(tool("cuda-python/bin/python"));
    let finished = run(python.arg("-B").arg(suite_file("recorded")).arg(suite));
    assert!(finished.stdout.contains("cases are as on NVIDIA"), "{}", finished.stdout);
}

#[test]
fn instructions_give_the_results_of_a_gpu() {
    replay("instructions");
}

#[test]
fn cuda_c_kernels_give_the_results_of_a_gpu() {
    replay("programs");
}
