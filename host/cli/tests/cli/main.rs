//! The command, as a user runs it.

#[cfg(target_os = "linux")]
mod approval;
mod batch;
mod commands;
mod corpus;
mod globs;
#[cfg(unix)]
mod manual;
mod record;
mod state;
#[cfg(target_os = "linux")]
mod terminal;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Once;

use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_fuelcell");

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A scratch folder to run the command in.
struct Desk(TempDir);

struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        // All tests share one cache, and this keeps them from each compiling the guest.
        static WARM: Once = Once::new();
        let desk = Self(TempDir::new().unwrap());
        WARM.call_once(|| assert_eq!(desk.run(&["run", "-e", "1"], "").stdout, "1\n"));
        desk
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
            .env("XDG_STATE_HOME", self.0.path())
            .env_remove("FUELCELL_DATABASE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn spawn(&self, args: &[&str]) -> Child {
        self.command(BINARY).args(args).spawn().unwrap()
    }

    fn run(&self, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut child = self.spawn(args);
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        std::thread::spawn(move || stdin.write_all(&input));
        Output::of(child)
    }
}

impl Output {
    fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().expect("it was not killed"), stdout, stderr }
    }

    fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
