//! The CUDA driver: NVIDIA's answers to many questions, real clients, and its manners as a guest.

use std::fs;
use std::process::Command;

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use heddle_tests::{Child, Context, dist, run, suite_file, tool};
use tempfile::TempDir;

/// Returns what the script prints on standard error.
#[track_caller]
fn assert_answers(script: &str, recording: &str) -> String {
    let finished = run(Command::new("python3").arg("-B").arg(suite_file(script)));
    let recorded = fs::read_to_string(suite_file(recording)).unwrap();
    let pairs = finished.stdout.lines().zip(recorded.lines());
    let report = |(ours, theirs)| format!("Heddle: {ours}\nNVIDIA: {theirs}\n");
    let differences: String = pairs.filter(|(ours, theirs)| ours != theirs).map(report).collect();
    assert!(finished.stdout == recorded, "{differences}{}", finished.stderr);
    finished.stderr
}

#[track_caller]
fn assert_topic(topic: &str) -> String {
    assert_answers(&format!("cuda/questions/{topic}.py"), &format!("cuda/questions/{topic}.txt"))
}

#[test]
fn the_probe_gets_nvidia_s_answers() {
    assert_answers("cuda/driver_probe.py", "cuda/driver_probe.h200.txt");
}

#[test]
fn devices_are_as_nvidia_s() {
    assert_topic("devices");
}

#[test]
fn contexts_are_as_nvidia_s() {
    assert_topic("contexts");
}

#[test]
fn streams_are_as_nvidia_s() {
    assert_topic("streams");
}

#[test]
fn memory_is_as_nvidia_s() {
    assert_topic("memory");
}

#[test]
fn modules_are_as_nvidia_s_and_machine_code_gets_advice() {
    assert!(assert_topic("modules").contains("nvcc -ptx"));
}

#[test]
fn launches_are_as_nvidia_s() {
    let errors = assert_topic("launches");
    assert_eq!(errors, "x:7: x: block: [0,0,0], thread: [0,0,0] Assertion `x` failed.\n");
}

#[test]
fn the_driver_is_a_good_guest() {
    crate::hazards::run_cases("cuda/guest.c");
}

#[test]
fn the_library_exports_the_api_and_its_mark_and_nothing_else() {
    let library = dist().join("lib/heddle-cuda/libcuda.so");
    let listing = run(Command::new("nm").args(["--dynamic", "--defined-only", "-j"]).arg(library));
    let mut exported: Vec<_> = listing.stdout.lines().collect();
    exported.sort_unstable();
    let api =
        fs::read_to_string(suite_file("../../crates/application/cuda/api/symbols.txt")).unwrap();
    let expected = api.lines().flat_map(|line| line.split(' ').next()).chain(["heddleCpuDriver"]);
    assert_eq!(exported, Vec::from_iter(expected));
}

#[test]
fn java_works_through_jcuda() {
    let folder = TempDir::new().unwrap();
    let jars = ["jcuda/jcuda.jar", "jcuda-natives/jcuda-natives-linux-x86_64.jar"].map(tool);
    let finished = run(Command::new("java")
        .arg(format!("-Djava.io.tmpdir={}", folder.path().display()))
        .arg("--class-path")
        .arg(std::env::join_paths(jars).unwrap())
        .args(["cuda/clients/Client.java", "cuda/clients/scale.ptx"].map(suite_file))
        .current_dir(&folder));
    assert_eq!(finished.stdout, "done\n");
}

#[test]
fn python_works_through_cuda_bindings_and_nvrtc() {
    let mut python = Command::new(tool("cuda-python/bin/python"));
    let finished = run(python.arg(suite_file("cuda/clients/client.py")).env("HEDDLE_LOG", "1"));
    assert_eq!(finished.stdout, "total 45000.0 from 40 blocks\ndone\n");
    for message in
        ["cuGraphCreate: Heddle does not support", "thread: [3,0,0] Assertion `threadIdx"]
    {
        assert!(finished.stderr.contains(message), "{}", finished.stderr);
    }
}

fn scale_with_cudarc(values: &[f32], factor: f32) -> Vec<f32> {
    let context = CudaContext::new(0).unwrap();
    assert_eq!(context.compute_capability().unwrap(), (8, 0));
    let module = context.load_module(Ptx::from_file(suite_file("cuda/clients/scale.ptx"))).unwrap();
    let scale = module.load_function("scale").unwrap();
    let (first, count) = (context.default_stream(), values.len() as u32);
    let second = context.new_stream().unwrap();
    let mut memory = first.clone_htod(values).unwrap();
    let mut launch = second.launch_builder(&scale);
    launch.arg(&mut memory).arg(&factor).arg(&count);
    // SAFETY: the arguments are the kernel's, and it keeps to `count`.
    unsafe { launch.launch(LaunchConfig::for_num_elems(count)) }.unwrap();
    first.clone_dtoh(&memory).unwrap()
}

#[test]
fn rust_works_through_cudarc() {
    let values: Vec<_> = (0..100_000).map(|index| index as f32).collect();
    let halves: Vec<_> = values.iter().map(|value| value / 2.0).collect();
    assert_eq!(scale_with_cudarc(&values, 0.5), halves);
}

#[test]
fn one_process_can_use_both_drivers_at_once() {
    Child::new().run(|| {
        let cuda = std::thread::spawn(|| {
            (0..20).fold(vec![1.0; 1 << 16], |values, _| scale_with_cudarc(&values, 2.0))
        });
        let cl = Context::new();
        let program = cl.build("kernel void twice(global float *v) { v[get_global_id(0)] *= 2; }");
        let buffer = cl.buffer(&[1f32; 1 << 16]);
        (0..20).for_each(|_| program.kernel("twice", &[&buffer]).run(&[1 << 16]));
        assert_eq!(cuda.join().unwrap(), buffer.read());
        assert_eq!(buffer.read(), [1048576.0; 1 << 16]);
    });
}
