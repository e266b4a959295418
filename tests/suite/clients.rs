//! Real clients in four languages. Each program checks its own results, and prints `done` last.

use std::fs;
use std::process::Command;

use heddle_tests::{run, suite_file, tool};
use tempfile::TempDir;

#[test]
fn clinfo_reports_no_error() {
    let finished = run(&mut Command::new("clinfo"));
    assert!(finished.stdout.contains("Heddle"), "{}", finished.stdout);
    // It shows a query that failed as `<function:line: query : error code>`.
    let complaints = [": error ", "size mismatch", "WARNING"];
    for line in finished.stdout.lines() {
        assert!(!complaints.iter().any(|complaint| line.contains(complaint)), "{line}");
    }
    assert_eq!(finished.stderr, "");
}

#[test]
fn pyopencl_works_with_a_cold_cache_and_a_warm_one() {
    let cache = TempDir::new().unwrap();
    let mut python = Command::new(tool("pyopencl/bin/python"));
    python.arg(suite_file("clients/client.py")).env("XDG_CACHE_HOME", cache.path());
    for _ in 0..2 {
        assert_eq!(run(&mut python).stdout, "done\n");
    }
}

#[test]
fn java_works_through_jocl() {
    let folder = TempDir::new().unwrap();
    let finished = run(Command::new("java")
        .arg("--class-path")
        .args([tool("jocl/jocl.jar"), suite_file("clients/Client.java")])
        .current_dir(&folder));
    assert_eq!(finished.stdout, "done\n");
}

#[test]
fn c_sharp_works_under_mono() {
    let folder = TempDir::new().unwrap();
    let source = suite_file("clients/Client.cs");
    run(Command::new("mcs").arg(source).arg("-out:Client.exe").current_dir(&folder));
    let finished = run(Command::new("mono").arg("Client.exe").current_dir(&folder));
    assert_eq!(finished.stdout + &finished.stderr, "caught\ndone\n");
}

#[test]
fn c_sharp_works_under_dotnet() {
    let folder = TempDir::new().unwrap();
    for name in ["Client.cs", "Client.csproj"] {
        fs::copy(suite_file("clients").join(name), folder.path().join(name)).unwrap();
    }
    let dotnet = || {
        let mut command = Command::new(tool("dotnet/lib/dotnet/dotnet"));
        command.current_dir(&folder).env("DOTNET_CLI_HOME", folder.path()).envs([
            ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
            ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1"),
            ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
            ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
        ]);
        command
    };
    run(dotnet().args(["build", "--disable-build-servers", "--output", "built"]));
    let finished = run(dotnet().arg("built/Client.dll"));
    assert_eq!(finished.stdout + &finished.stderr, "caught\ndone\n");
}
