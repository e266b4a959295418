//! The `heddle` command, and the installation that it is part of.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use heddle_tests::{CProgram, dist, run, suite_file, tool, try_run};
use tempfile::TempDir;

/// A command without the settings that the tests themselves run under.
fn plain(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_remove("OCL_ICD_VENDORS").env_remove("LD_LIBRARY_PATH");
    command
}

fn heddle(installation: &Path, arguments: &[&str]) -> Command {
    let mut command = plain(installation.join("bin/heddle"));
    command.args(arguments);
    command
}

/// Copies the installation to `name` in `folder`.
fn moved(folder: &TempDir, name: &str) -> PathBuf {
    let copy = folder.path().join(name);
    run(Command::new("cp").arg("--archive").args([&dist(), &copy]));
    copy
}

fn khronos_loader() -> PathBuf {
    tool("khronos-loader/targets/x86_64-linux/lib/libOpenCL.so.1")
}

#[test]
fn run_hides_every_other_platform_from_both_loaders() {
    // To a loader, a second installation is another platform.
    let folder = TempDir::new().unwrap();
    let other = moved(&folder, "other");
    let (driver, vendors) =
        (other.join("lib/libheddle_opencl.so"), other.join("etc/OpenCL/vendors/"));
    fs::write(vendors.join("other.icd"), driver.to_str().unwrap()).unwrap();

    let list = CProgram::compile("c/list_platforms.c");
    for loader in ["libOpenCL.so.1".into(), khronos_loader()] {
        let platforms = |mut command: Command| {
            command.env("OCL_ICD_VENDORS", &vendors).env("OCL_ICD_FILENAMES", &driver);
            run(command.arg(&loader)).stdout.lines().count()
        };
        assert!(platforms(list.command()) > 1, "{loader:?}");
        for installation in [&dist(), &other] {
            let under_run = heddle(installation, &["run", "--", list.path().to_str().unwrap()]);
            assert_eq!(platforms(under_run), 1, "{loader:?}, {installation:?}");
        }
    }
}

#[test]
fn a_program_may_replace_its_library_path() {
    let list = CProgram::compile("c/list_platforms.c");
    let mut command = heddle(&dist(), &["run", "--", "env", "LD_LIBRARY_PATH=/elsewhere"]);
    assert_eq!(run(command.arg(list.path()).arg("libOpenCL.so.1")).stdout, "Heddle\n");
}

#[test]
fn a_kernel_runs_under_khronos_loader() {
    let mut test = heddle(&dist(), &["run", "--"]);
    test.arg(std::env::current_exe().unwrap()).arg("first_kernel::a_kernel_computes");
    assert!(run(test.env("LD_PRELOAD", khronos_loader())).stdout.contains("1 passed"));
}

#[test]
fn the_names_that_bindings_import_reach_the_loader() {
    let list = CProgram::compile("c/list_platforms.c");
    for name in ["opencl.dll", "OpenCL.dll", "OpenCL", "libOpenCL.so"] {
        let finished = run(heddle(&dist(), &["run", "--"]).arg(list.path()).arg(name));
        assert_eq!(finished.stdout, "Heddle\n", "{name}");
    }
}

#[test]
fn a_moved_installation_works_by_run_and_by_env() {
    let folder = TempDir::new().unwrap();
    let copy = moved(&folder, "it's a \"new\" $place `é`");

    let mut test = heddle(&copy, &["run", "--"]);
    test.arg(std::env::current_exe().unwrap()).arg("first_kernel::a_kernel_computes");
    assert!(run(test.env("HEDDLE_CACHE_DIR", folder.path())).stdout.contains("1 passed"));

    let show = r#"printf '%s\n' "$OCL_ICD_VENDORS" "$LD_LIBRARY_PATH" ${OCL_ICD_FILENAMES+set}"#;
    let by_run = run(&mut heddle(&copy, &["run", "--", "sh", "-c", show])).stdout;
    assert!(by_run.lines().all(|value| value.starts_with(copy.to_str().unwrap())), "{by_run}");
    let twice = format!(r#"eval "$("$0" env)" && eval "$("$0" env)" && {show}"#);
    let mut shell = plain("sh");
    shell.args(["-c", &twice]).arg(copy.join("bin/heddle")).env("OCL_ICD_FILENAMES", "other.so");
    assert_eq!(run(&mut shell).stdout, by_run);
}

#[test]
fn an_installation_that_cannot_work_is_refused() {
    let folder = TempDir::new().unwrap();
    let copy = moved(&folder, "a:b");
    let refusal = || {
        let finished = try_run(&mut heddle(&copy, &["run", "--", "true"]));
        assert_eq!(finished.status.code(), Some(1));
        finished.stderr
    };
    assert!(refusal().contains("splits paths at ':'"));
    fs::remove_file(copy.join("lib/libheddle_opencl.so")).unwrap();
    assert!(refusal().contains("incomplete"));
}

#[test]
fn run_passes_on_arguments_the_library_path_and_the_status() {
    let script = r#"echo "$0|$1|$LD_LIBRARY_PATH"; exit 7"#;
    let mut command = heddle(&dist(), &["run", "sh", "-c", script, "--help", "a b"]);
    let finished = try_run(command.env("LD_LIBRARY_PATH", "/mine"));
    let printed = &finished.stdout;
    assert!(printed.starts_with("--help|a b|") && printed.ends_with(":/mine\n"), "{printed}");
    assert_eq!(finished.status.code(), Some(7));

    let missing = try_run(&mut heddle(&dist(), &["run", "--", "no-such-program"]));
    assert_eq!(missing.status.code(), Some(127));
    assert!(missing.stderr.contains("no-such-program"));
}

#[test]
fn cuda_is_offered_only_in_the_absence_of_another_driver_or_if_asked_for() {
    let other = TempDir::new().unwrap();
    let offers = |options: &[&str]| {
        let mut command = heddle(&dist(), options);
        run(command.env("LD_LIBRARY_PATH", other.path())).stdout.contains("lib/heddle-cuda:")
    };
    let has_gpu = Path::new("/proc/driver/nvidia").exists()
        || run(Command::new("/sbin/ldconfig").arg("-p")).stdout.contains("libcuda.so.1");
    assert_eq!(offers(&["env"]), !has_gpu);
    fs::write(other.path().join("libcuda.so.1"), "").unwrap();
    assert!(!offers(&["env"]) && !offers(&["run", "env"]));
    assert!(offers(&["env", "--cuda"]) && offers(&["run", "--cuda", "env"]));
}

#[test]
fn devices_lists_what_opencl_reports() {
    let name = heddle_tests::Context::new().device_text(heddle_tests::sys::CL_DEVICE_NAME);
    let listed = run(heddle(&dist(), &["devices"]).env("HEDDLE_THREADS", "3")).stdout;
    assert!(listed.contains(&name) && listed.contains("3 threads"), "{listed}");

    let refused = try_run(heddle(&dist(), &["devices"]).env("HEDDLE_THREADS", "many"));
    assert!(!refused.status.success() && refused.stderr.contains("HEDDLE_THREADS"));
}

#[test]
fn compile_reaches_the_compiler() {
    let mut command = heddle(&dist(), &["compile"]);
    command.arg(suite_file("../../examples/demo.cl")).args(["--emit", "asm", "--explain"]);
    let printed = run(&mut command).stdout;
    assert!(printed.contains("\tret") && printed.contains("demo.cl:"), "{printed}");
}

#[test]
fn the_version_is_the_workspace_s() {
    let expected = format!("heddle {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(run(&mut heddle(&dist(), &["--version"])).stdout, expected);
}

#[test]
fn install_registers_beside_other_platforms_and_cuda_only_if_asked() {
    let root = TempDir::new().unwrap();
    let (vendors, linker) =
        (root.path().join("etc/OpenCL/vendors"), root.path().join("etc/ld.so.conf.d"));
    let change =
        |arguments: &[&str]| run(heddle(&dist(), arguments).arg("--root").arg(root.path()));
    let list = CProgram::compile("c/list_platforms.c");
    let platforms =
        || run(plain(list.path()).arg("libOpenCL.so.1").env("OCL_ICD_VENDORS", &vendors)).stdout;

    change(&["install"]);
    assert_eq!((platforms().as_str(), linker.exists()), ("Heddle\n", false));
    fs::write(vendors.join("other.icd"), "").unwrap();
    change(&["install", "--cuda"]);
    let folder = fs::read_to_string(linker.join("000-heddle-cuda.conf")).unwrap();
    assert!(Path::new(folder.trim_end()).join("libcuda.so.1").is_file());

    change(&["uninstall"]);
    assert_eq!([&vendors, &linker].map(|folder| fs::read_dir(folder).unwrap().count()), [1, 0]);
    assert!(change(&["uninstall"]).stdout.contains("not registered"));
}

#[test]
fn bash_completes_the_commands() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(heddle doc); COMP_CWORD=1
        _heddle heddle doc heddle; echo "${COMPREPLY[@]}""#;
    assert_eq!(
        run(plain("bash").args(["-c", script]).arg(dist().join("bin/heddle"))).stdout,
        "doctor\n"
    );
}
