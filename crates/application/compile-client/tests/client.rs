//! The client against shell scripts that play the compiler.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use heddle_abi::{ConsultedFile, Failure, ProgramKind, Request, Response};
use heddle_compile_client::Client;
use tempfile::TempDir;

/// Counts its runs, and answers with the file `answer`.
const OBLIGING: &str = "cat >/dev/null; echo >>runs; cat answer";

struct Stage {
    folder: TempDir,
    client: Client,
}

impl Stage {
    fn new(script: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let client = Client {
            compiler: folder.path().join("the compiler"),
            cache: Some(folder.path().join("cache")),
            ..Client::from_environment()
        };
        let stage = Self { folder, client };
        stage.install(script);
        stage.answer(|_| ());
        stage
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Another process writes the script, since one that this process has open cannot be run.
    fn install(&self, script: &str) {
        fs::write(self.path("script"), format!("#!/bin/sh\ncd \"${{0%/*}}\"\n{script}\n")).unwrap();
        let mut copy = std::process::Command::new("cp");
        assert!(
            copy.arg(self.path("script")).arg(&self.client.compiler).status().unwrap().success()
        );
        fs::set_permissions(&self.client.compiler, PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn answer(&self, change: impl FnOnce(&mut Response)) {
        let outcome = Err(Failure::InvalidProgram);
        let mut response =
            Response { outcome, log: "heard".into(), consulted: vec![], repeatable: true };
        change(&mut response);
        fs::write(self.path("answer"), heddle_abi::encode(&response)).unwrap();
    }

    fn send(&self, source: &[u8]) -> Response {
        let (source, kind) = (source.to_vec().into(), ProgramKind::Executable);
        self.client.send(&Request::Compile { source, options: vec![], headers: vec![], kind })
    }

    /// Whether the compiler had to run.
    fn misses(&self, source: &str) -> bool {
        assert_eq!(self.send(source.as_bytes()).log, "heard");
        fs::remove_file(self.path("runs")).is_ok()
    }

    fn entries(&self) -> Vec<PathBuf> {
        let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        list(&self.path("cache")).flat_map(|shelf| list(&shelf)).collect()
    }

    #[track_caller]
    fn assert_fails_with(&self, words: &[&str]) {
        // More than a socket holds, so that a compiler that does not read breaks the connection.
        let Response { outcome, log, .. } = self.send(&vec![0; 4 << 20]);
        assert!(matches!(outcome, Err(Failure::Compiler)), "{outcome:?}");
        assert!(words.iter().all(|word| log.contains(word)), "{log}");
        assert!(!self.path("cache").exists());
    }
}

#[test]
fn each_way_that_a_compiler_can_go_wrong_is_a_failure_with_a_log() {
    Stage::new("echo last words >&2; kill -SEGV $$")
        .assert_fails_with(&["signal 11", "last words"]);
    Stage::new("head -c 3000000 /dev/zero >&2; exit 3").assert_fails_with(&["status 3"]);
    Stage::new("cat >/dev/null; echo nonsense").assert_fails_with(&["cannot be read"]);

    let mut stage = Stage::new("exec sleep 100");
    stage.client.time_limit = Duration::from_secs(1);
    stage.assert_fails_with(&["time limit"]);

    let mut stage = Stage::new("exec dd if=/dev/zero of=/dev/null bs=200M count=1");
    stage.client.memory_limit = 64 << 20;
    stage.assert_fails_with(&["memory limit is 64 MiB"]);

    fs::set_permissions(&stage.client.compiler, PermissionsExt::from_mode(0o644)).unwrap();
    stage.assert_fails_with(&["could not be run", "Permission denied"]);
    fs::remove_file(&stage.client.compiler).unwrap();
    stage.assert_fails_with(&["could not be run", "No such file"]);
}

#[test]
fn the_key_covers_the_request_and_the_compiler() {
    let stage = Stage::new(OBLIGING);
    assert_eq!(["a", "a", "b", "a"].map(|source| stage.misses(source)), [true, false, true, false]);
    stage.install(&format!("{OBLIGING} # a new build"));
    assert!(stage.misses("a"));
}

#[test]
fn an_answer_lasts_while_the_files_that_it_consulted_stay_as_they_were() {
    let stage = Stage::new(OBLIGING);
    let (read, absent) = (stage.path("read.h"), stage.path("absent.h"));
    fs::write(&read, "1").unwrap();
    stage.answer(|response| {
        let digest = Some(*blake3::hash(b"1").as_bytes());
        response.consulted.push(ConsultedFile { path: read.clone().into(), digest });
        response.consulted.push(ConsultedFile { path: absent.clone().into(), digest: None });
    });
    assert!(stage.misses("a") && !stage.misses("a"));
    fs::write(&read, "2").unwrap();
    assert!(stage.misses("a"));
    fs::write(&read, "1").unwrap();
    assert!(!stage.misses("a"));
    fs::write(&absent, "").unwrap();
    assert!(stage.misses("a"));
}

#[test]
fn an_answer_that_may_change_is_not_kept() {
    let stage = Stage::new(OBLIGING);
    stage.answer(|response| response.repeatable = false);
    assert!(stage.misses("a") && stage.misses("a"));
}

#[test]
fn a_damaged_or_misplaced_entry_is_a_miss_and_is_replaced() {
    let stage = Stage::new(OBLIGING);
    assert!(stage.misses("a"));
    let entry = stage.entries().remove(0);
    let good = fs::read(&entry).unwrap();
    let flipped = |at: usize| [&good[..at], &[!good[at]], &good[at + 1..]].concat();
    assert!(stage.misses("b"));
    let other = fs::read(stage.entries().iter().find(|path| **path != entry).unwrap()).unwrap();
    for bad in [vec![], good[..35].to_vec(), flipped(0), flipped(good.len() - 3), other] {
        fs::write(&entry, bad).unwrap();
        assert!(stage.misses("a") && !stage.misses("a"));
    }
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let stage = Stage::new(OBLIGING);
    fs::write(stage.path("cache"), "a file is in the way").unwrap();
    assert!(stage.misses("a") && stage.misses("a"));
}

#[test]
fn the_cache_keeps_to_its_limit_and_spares_other_files() {
    let mut stage = Stage::new(OBLIGING);
    stage.client.cache_limit = 2 << 20;
    assert!(stage.misses("first"));
    let bystander = stage.entries()[0].with_file_name("notes.txt");
    fs::write(&bystander, vec![0; 1 << 20]).unwrap();
    for source in (0..100).map(|n| n.to_string()) {
        assert!(stage.misses(&source) && !stage.misses(&source));
    }
    assert!(stage.entries().len() <= 64 + 1 && bystander.exists());
}
