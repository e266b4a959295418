//! The packages that `cargo xtask test` makes, installed and used as an ordinary user would.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use heddle_tests::{run, suite_file, tool, try_run};
use tempfile::TempDir;

const NOBODY: u32 = 65534;

fn package(ending: &str) -> PathBuf {
    let files = fs::read_dir(suite_file("../../target/test-packages")).unwrap();
    files.map(|file| file.unwrap().path()).find(|path| path.extension().unwrap() == ending).unwrap()
}

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let folder = TempDir::with_prefix("my home ").unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// It has no setting of Heddle's, no compiler on its path, and no root.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.0.path()).env("PATH", "/nowhere").current_dir(&self.0);
        if self.0.path().metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    #[track_caller]
    fn assert_healthy(&self, heddle: &str, installation: &Path) {
        let report = run(self.command(&self.path(heddle)).arg("doctor")).stdout;
        assert!(report.matches("a kernel ran").count() >= 2, "{report}");
        assert!(report.contains(installation.to_str().unwrap()), "{report}");
        let notices =
            fs::read_to_string(installation.join("share/doc/heddle/THIRD-PARTY-NOTICES")).unwrap();
        assert!(notices.contains("LLVM and Clang") && notices.contains("rspirv v"));
    }
}

#[test]
fn the_tarball_works_wherever_it_is_unpacked() {
    let home = Home::new();
    run(Command::new("tar")
        .args(["--strip-components=1", "-xf"])
        .arg(package("gz"))
        .current_dir(&home.0));
    home.assert_healthy("bin/heddle", home.0.path());

    let heddle =
        |arguments: &[&str]| try_run(home.command(&home.path("bin/heddle")).args(arguments));
    assert!(!heddle(&["cache"]).stdout.contains(" 0 entries"));
    fs::write(home.path(".cache/heddle/mine"), "").unwrap();
    assert!(heddle(&["cache", "clear"]).stdout.contains(" 0 entries"));
    assert!(home.path(".cache/heddle/mine").exists());
    assert!(heddle(&["install"]).stderr.contains("Use sudo"));

    fs::remove_file(home.path("libexec/heddle-compiler")).unwrap();
    let report = heddle(&["doctor"]);
    assert!(
        !report.status.success() && report.stdout.contains("Install Heddle again"),
        "{report:?}"
    );
}

#[test]
fn the_debian_package_registers_opencl_and_leaves_libcuda_alone() {
    let home = Home::new();
    run(Command::new("dpkg-deb").arg("--extract").args([package("deb"), home.path("root")]));
    home.assert_healthy("root/usr/bin/heddle", &home.path("root/usr/lib/heddle"));
    let driver = fs::read_to_string(home.path("root/etc/OpenCL/vendors/heddle.icd")).unwrap();
    assert!(home.path(&format!("root{}", driver.trim_end())).is_file());
    assert!(!home.path("root/etc/ld.so.conf.d").exists());
}

#[test]
fn pyopencl_finds_the_wheel_whichever_comes_first() {
    let wheel = package("whl");
    for order in [
        [wheel.to_str().unwrap(), "pyopencl==2026.1.5"],
        ["pyopencl==2026.1.5", wheel.to_str().unwrap()],
    ] {
        let home = Home::new();
        let python = home.path("env/bin/python");
        run(Command::new("/usr/bin/python3")
            .args(["-m", "venv", "--without-pip"])
            .arg(home.path("env")));
        for requirement in order {
            let mut pip = Command::new(tool("wheel/bin/python"));
            run(pip.args(["-m", "pip", "--python"]).arg(&python).args([
                "install",
                "--no-compile",
                requirement,
            ]));
        }
        fs::copy(suite_file("../../examples/python/squares.py"), home.path("squares.py")).unwrap();
        assert_eq!(run(home.command(&python).arg("squares.py")).stdout, "1 4 9 16\n");
        let found =
            run(home.command(&python).args(["-c", "import heddle; print(end=heddle.__path__[0])"]));
        home.assert_healthy("env/bin/heddle", Path::new(&found.stdout));
    }
}
