//! No script within the source limit takes the guard more than 64 MiB, stacks included.

#![cfg(target_os = "linux")]

#[path = "guard/floods.rs"]
mod floods;

use std::{env, fs, process::Command};

use fuelcell_guard::{DEFAULT_MAX_CODE_LENGTH, Environment, Guard};

/// Tells a child process which line of the table to measure.
const FLOOD: &str = "FLOOD";

const MAX_KIB: usize = 64 << 10;
const MAX_OUTPUT_BYTES: usize = 8 * DEFAULT_MAX_CODE_LENGTH;

#[test]
fn floods_stay_within_memory() {
    if let Ok(line) = env::var(FLOOD) {
        return measure(&floods::script(&line));
    }
    // A process has only one peak, so each script gets its own.
    for line in floods::lines() {
        let child = Command::new(env::current_exe().unwrap()).env(FLOOD, line).output().unwrap();
        assert!(child.status.success(), "{line}\n{}", String::from_utf8_lossy(&child.stdout));
    }
}

fn measure(script: &str) {
    assert!(script.len() <= DEFAULT_MAX_CODE_LENGTH);
    let env = Environment { globals: &["a".to_owned()], ..Environment::default() };
    let before = peak_kib();
    let (bytes, max_kib) = match Guard::default().prepare(script, &env) {
        Ok(prepared) => (prepared.body.len(), MAX_KIB),
        // Only a script that is refused takes much stack, and unoptimised frames are larger.
        Err(refusal) => (
            refusal.issues.iter().map(|issue| issue.message.len()).sum(),
            MAX_KIB * if cfg!(debug_assertions) { 2 } else { 1 },
        ),
    };
    let kib = peak_kib() - before;
    assert!(kib <= max_kib, "{kib} KiB of memory");
    assert!(bytes <= MAX_OUTPUT_BYTES, "{bytes} bytes of output");
}

fn peak_kib() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}
