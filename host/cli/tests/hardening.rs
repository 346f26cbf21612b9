//! The command on a hostile machine, and with a script that attacks the terminal.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

/// Compiling the guest takes seconds, so tests that need no cache of their own share this one.
fn shared_home() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// `line` is for the shell, in which `$0` is the command and `$1` is `argument`.
fn shell(home: &Path, line: &str, argument: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_fuelcell"), argument]);
    shell.env("HOME", home).env_remove("XDG_CACHE_HOME").output().unwrap()
}

#[track_caller]
fn runs_quietly(home: &Path) {
    let Output { stdout, stderr, .. } = shell(home, r#""$0" run -e "$1""#, "6 * 7");
    assert_eq!([stdout, stderr].map(|it| String::from_utf8(it).unwrap()), ["42\n", ""]);
}

#[test]
fn two_gib_of_address_space_will_do() {
    let requests = [
        "const kept = []; while (kept.length < 100) kept.push(new Uint8Array(1e6).fill(7)); kept[0][0]",
        "for (const kept = []; ; ) kept.push(new Uint8Array(1e6))",
        "const f = () => f(); try { f() } catch (e) { return e.name }",
        &"[".repeat(20_000),
    ]
    .map(|code| json!({ "code": code }).to_string() + "\n");
    let line = r#"ulimit -v 2097152 && printf %s "$1" | "$0" batch --jobs 4"#;
    let output = shell(shared_home(), line, &requests.concat().repeat(3));
    let reports = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let outcomes: Vec<_> = reports
        .map(Result::unwrap)
        .map(|report| report.get("value").unwrap_or(&report["error"]["code"]).to_string())
        .collect();
    let expected = ["7", r#""MEMORY_LIMIT""#, r#""RangeError""#, r#""SOURCE_LIMIT""#].repeat(3);
    assert_eq!(outcomes, expected, "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_read_only_home_will_do() {
    let home = tempfile::tempdir().unwrap();
    // Permissions do not stop root, and a file in the folder's place does.
    fs::write(home.path().join(".cache"), "").unwrap();
    fs::set_permissions(&home, fs::Permissions::from_mode(0o500)).unwrap();
    runs_quietly(home.path());
    fs::set_permissions(&home, fs::Permissions::from_mode(0o700)).unwrap();
}

#[test]
fn a_cache_entry_over_the_file_size_limit_is_not_written() {
    let home = tempfile::tempdir().unwrap();
    // In blocks of 512 bytes, this has room for the guest's memory and not for its code.
    let output = shell(home.path(), r#"ulimit -f 16000 && "$0" run -e "$1""#, "6 * 7");
    assert_eq!(output.stdout, b"42\n", "{output:?}");
    assert!(!home.path().join(".cache").exists());
}

#[test]
fn a_truncated_or_foreign_cache_entry_is_replaced() {
    let home = tempfile::tempdir().unwrap();
    runs_quietly(home.path());
    let mut entries = fs::read_dir(home.path().join(".cache/fuelcell")).unwrap();
    let entry = entries.next().unwrap().unwrap().path();
    let whole = fs::read(&entry).unwrap();
    for damaged in [&whole[..whole.len() / 2], &fs::read("/bin/sh").unwrap()] {
        fs::write(&entry, damaged).unwrap();
        runs_quietly(home.path());
        assert!(fs::read(&entry).unwrap() == whole);
    }
}

#[test]
fn no_output_holds_a_control_sequence() {
    let raw = "\x1b]0;title\x07\x1b[2J\u{9b}31m\x08\x7f\u{202e}MARK";
    let escaped = r"\x1b]0;title\x07\x1b[2J\x9b31m\r\b\x7f\u202eMARK";
    let scripts = [
        format!(
            "console.log('{escaped}'); console.error('{escaped}'); return {{ '{escaped}': '{escaped}' }}"
        ),
        format!("throw Object.assign(new Error('{escaped}'), {{ name: '{escaped}' }})"),
        format!("await callTool('{escaped}', '{escaped}')"),
        format!("return {{ '{escaped}': callTool }}.x.y // {raw}"),
        format!("/* {raw} */ ) ("),
    ];
    let commands = ["run", "run --json", "run --events", "run --no-validate", "run --ask '*'"];
    let attempts = commands.iter().flat_map(|command| scripts.iter().map(move |it| (*command, it)));
    for (command, script) in attempts.chain([("check", &scripts[4])]) {
        let output = shell(shared_home(), &format!(r#""$0" {command} -e "$1" 2>&1"#), script);
        let shown = String::from_utf8(output.stdout).unwrap();
        let is_active = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
        assert!(shown.contains("MARK") && !shown.contains(is_active), "{command}: {shown:?}");
    }
}
