//! Fails a fuzz case on the time or the memory that it takes.

use std::{fs, time::Duration};

use cpu_time::ThreadTime;

/// `input` gives the text to show on a failure.
pub fn within(
    most_time: Duration,
    most_kib: usize,
    input: impl Fn() -> String,
    work: impl FnOnce(),
) {
    // This resets the peak to what is resident now.
    fs::write("/proc/self/clear_refs", "5").unwrap();
    let (before, start) = (peak_kib(), ThreadTime::now());
    work();
    let (time, kib) = (start.elapsed(), peak_kib().saturating_sub(before));
    assert!(time <= most_time && kib <= most_kib, "{time:?} and {kib} KiB for:\n{}", input());
}

fn peak_kib() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}
