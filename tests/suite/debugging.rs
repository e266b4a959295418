//! `heddle run --check`, `--trace` and `HEDDLE_LOG=calls`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use heddle_tests::{CProgram, Finished, dist, run, suite_file, tool, try_run};
use serde_json::{Value, json};
use tempfile::TempDir;

fn heddle_run(options: &[&str]) -> Command {
    let mut command = Command::new(dist().join("bin/heddle"));
    command.args(["run", "--cuda"]).args(options).arg("--");
    command
}

fn check(environment: &str, script: &str, arguments: &[&str]) -> Finished {
    let mut command = heddle_run(&["--check"]);
    command.arg(tool(environment).join("bin/python")).args(["-B", script]).args(arguments);
    try_run(command.current_dir(suite_file("debugging")))
}

/// The line, the title and the whole text of each report.
fn reports(printed: &str) -> Vec<(usize, &str, &str)> {
    let reports = printed.split("heddle: ").filter_map(|text| text.strip_prefix("error: "));
    let parse = |report| {
        let (place, rest) = str::split_once(report, ": ")?;
        Some((place.rsplit_once(':')?.1.parse().ok()?, rest.split_once(" in kernel")?.0, report))
    };
    reports.map(|report| parse(report).expect(report)).collect()
}

/// Each comment at the end of a line has a title, and a piece of that report's text.
#[track_caller]
fn assert_reports_match_comments(name: &str, finished: &Finished) {
    let (printed, source) =
        (&finished.stderr, fs::read_to_string(suite_file("debugging").join(name)).unwrap());
    let comments = (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| Some((number, line.split_once("; // ")?.1.split_once(": ")?)));
    let mut left = reports(printed);
    for (number, (title, piece)) in comments {
        let found =
            left.iter().position(|it| (it.0, it.1) == (number, title) && it.2.contains(piece));
        left.remove(found.unwrap_or_else(|| {
            panic!("line {number} lacks its {title} with '{piece}':\n{printed}")
        }));
    }
    assert!(left.is_empty(), "unexpected: {left:#?}");
    assert!(finished.status.code() == Some(1) && !finished.stdout.is_empty(), "{finished:#?}");
}

#[test]
fn each_fault_in_opencl_c_is_reported_once_at_its_line() {
    assert_reports_match_comments("faulty.cl", &check("pyopencl", "run_opencl.py", &["faulty.cl"]));
}

#[test]
fn each_fault_in_cuda_c_is_reported_at_its_line() {
    let finished = check("cuda-python", "run_cuda.py", &["faulty.cu", "-lineinfo"]);
    assert_reports_match_comments("faulty.cu", &finished);
    for warning in
        ["never released: module (1)", "possibly divergent barrier in kernel right_with_a_merged"]
    {
        assert!(finished.stderr.contains(warning), "{}", finished.stderr);
    }
}

#[test]
fn divergent_barriers_are_reported_in_a_cuda_debug_build() {
    let printed = check("cuda-python", "run_cuda.py", &["faulty.cu", "-G"]).stderr;
    let barriers = reports(&printed).into_iter().filter(|it| it.1 == "divergent barrier");
    let kernels = barriers.filter_map(|it| it.2.lines().next()?.rsplit(' ').next());
    let expected = ["some_wait", "some_skip_a_loop", "some_skip_an_unrolled_loop"];
    assert_eq!(Vec::from_iter(kernels), expected, "{printed}");
}

#[test]
fn ptx_without_line_information_is_reported_at_its_own_lines() {
    let finished = check("cuda-python", "run_cuda.py", &["faulty.cu"]);
    let (ptx, reports) = (Vec::from_iter(finished.stdout.lines()), reports(&finished.stderr));
    assert!(reports.len() >= 12, "{finished:#?}");
    for (line, _, report) in reports {
        assert!(
            ["ld.", "st.", "bar"].iter().any(|it| ptx[line - 1].trim().starts_with(it)),
            "{report}"
        );
    }
}

#[test]
fn right_programs_raise_no_error_and_keep_their_status() {
    for name in ["api/kernels.c", "api/images.c", "api/svm.c", "api/sub_groups.c"] {
        let printed = run(heddle_run(&["--check"]).arg(CProgram::compile(name).path())).stderr;
        assert!(
            printed.contains("never released: context") && printed.ends_with(" 0 errors found\n"),
            "{printed}"
        );
    }
    assert_eq!(
        try_run(heddle_run(&["--check"]).args(["sh", "-c", "exit 7"])).status.code(),
        Some(7)
    );
    assert_eq!(try_run(heddle_run(&["--check"]).arg("no-such-program")).status.code(), Some(127));
}

#[test]
fn programs_that_share_a_kernel_s_name_each_get_their_report() {
    let finished = check("pyopencl", "namesakes.py", &[]);
    let titles = Vec::from_iter(reports(&finished.stderr).iter().map(|report| report.1));
    assert_eq!(titles, ["write to read-only memory"; 2], "{finished:#?}");
}

#[test]
fn a_signal_that_is_ignored_stays_so() {
    let mut nohup = Command::new("nohup");
    nohup.arg(dist().join("bin/heddle")).args([
        "run",
        "--check",
        "sh",
        "-c",
        "kill -HUP $$; echo alive",
    ]);
    assert_eq!(run(&mut nohup).stdout, "alive\n");
}

#[test]
fn a_forgotten_name_for_the_trace_does_not_cost_the_program() {
    let program = CProgram::compile("api/errors.c");
    let before = fs::read(program.path()).unwrap();
    let finished = try_run(heddle_run(&["--trace", program.path().to_str().unwrap()]).arg("true"));
    assert!(
        finished.stderr.contains("is a program") && fs::read(program.path()).unwrap() == before
    );
}

#[test]
fn a_child_that_outlives_the_program_leaves_the_trace_valid() {
    let program = CProgram::compile("api/errors.c");
    // The child holds the pipes, so it has ended before the trace is read.
    let script = r#""$0"; (while kill -0 $PPID; do sleep 0.05; done; "$0") &"#;
    let (records, _) = trace(Path::new("sh"), &["-c", script, program.path().to_str().unwrap()]);
    assert_eq!(find(&records, "name", "clGetDeviceIDs")["args"]["num_entries"], 1);
}

/// Gives the records and the summary.
fn trace(program: &Path, arguments: &[&str]) -> (Vec<Value>, String) {
    let folder = TempDir::new().unwrap();
    let finished = run(heddle_run(&["--trace", "a \"trace\".json"])
        .arg(program)
        .args(arguments)
        .current_dir(&folder));
    let records: Vec<Value> =
        serde_json::from_slice(&fs::read(folder.path().join("a \"trace\".json")).unwrap()).unwrap();
    let arrows = |phase: &str| {
        BTreeSet::from_iter(
            records.iter().filter(|it| it["ph"] == phase).map(|it| it["id"].to_string()),
        )
    };
    assert_eq!(arrows("s"), arrows("f"));
    (records, finished.stderr)
}

#[track_caller]
fn find<'a>(records: &'a [Value], field: &str, value: &str) -> &'a Value {
    records
        .iter()
        .find(|record| record[field] == value)
        .unwrap_or_else(|| panic!("no {value} in {records:#?}"))
}

#[test]
fn a_trace_of_pyopencl_has_calls_commands_and_arrows() {
    let script = suite_file("debugging/traced.py");
    let (records, summary) =
        trace(&tool("pyopencl/bin/python"), &[script.to_str().unwrap(), "100"]);
    let arguments = |name| &find(&records, "name", name)["args"];
    assert!(
        arguments("clBuildProgram")["options"].as_str().unwrap().contains(r#"-D "NOTE=\"é x\"""#)
    );
    assert_eq!(arguments("clCreateKernel")["kernel_name"], "größe");
    assert_eq!(arguments("clEnqueueNDRangeKernel")["global_work_size"], json!([1]));
    assert_eq!(
        arguments("clEnqueueReadBuffer")["event_wait_list"][0],
        arguments("clEnqueueNDRangeKernel")["event"]
    );
    assert!(
        records.iter().filter(|it| it["name"] == "clFlush" && it["args"]["result"] == 0).count()
            >= 100
    );

    let [kernel, read] = ["größe", "read"].map(|name| &find(&records, "name", name)["tid"]);
    assert_eq!([kernel, read], ["s", "f"].map(|phase| &find(&records, "ph", phase)["tid"]));
    assert_ne!(kernel, read);
    assert!(
        ["kernel    größe", "transfer  read", "build  "].iter().all(|row| summary.contains(row)),
        "{summary}"
    );
}

#[test]
fn a_trace_of_jcuda_has_its_streams() {
    let jars = format!("{}/*:{}/*", tool("jcuda").display(), tool("jcuda-natives").display());
    let [client, ptx] =
        ["Client.java", "scale.ptx"].map(|name| suite_file("cuda/clients").join(name));
    let (records, _) = trace(
        Path::new("java"),
        &["--class-path", &jars, client.to_str().unwrap(), ptx.to_str().unwrap()],
    );
    assert_eq!(find(&records, "name", "cuModuleGetFunction")["args"]["name"], "scale");
    assert_eq!(find(&records, "name", "cuLaunchKernel")["args"]["result"], "CUDA_SUCCESS");
    let row = &find(&records, "cat", "kernel")["tid"];
    let label = records.iter().find(|it| it["ph"] == "M" && it["tid"] == *row).unwrap();
    assert!(label["args"]["name"].as_str().unwrap().starts_with("stream"));
}

#[test]
fn calls_are_printed_on_request() {
    let program = CProgram::compile("api/errors.c");
    let printed = run(program.command().env("HEDDLE_LOG", "calls")).stderr;
    assert!(
        printed.lines().any(|it| it.contains("clCreateBuffer(context=\"0x")
            && it.contains("size=0")
            && it.contains("= -61")),
        "{printed}"
    );
}
