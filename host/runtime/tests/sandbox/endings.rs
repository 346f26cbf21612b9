//! How a run ends.

use std::time::Duration;

use fuelcell::{Limit, ToolError};

use crate::{builder, check, transcript};

#[track_caller]
fn check_within(timeout_ms: u64, script: &str, expected: &str) {
    let sandbox = builder().timeout(Duration::from_millis(timeout_ms)).build().unwrap();
    assert_eq!(transcript(&sandbox.run(script).blocking()), expected, "for: {script}");
}

#[test]
fn each_disaster_has_its_own_error_and_the_next_run_works() {
    async fn panics() -> Result<(), ToolError> {
        panic!("the secret is 42")
    }
    let sandbox = builder().tool("panic", panics).build().unwrap();
    for (script, limit, expected) in [
        ("while (true);", (Limit::Iterations, 100_000), "warning ENDLESS_LOOP | ITERATION_LIMIT"),
        ("const f = n => n && f(n - 1) + f(n - 1); f(99)", (Limit::Fuel, 50_000_000), "FUEL_LIMIT"),
        ("const f = n => n && f(n - 1) + f(n - 1); f(99)", (Limit::TimeoutMs, 50), "TIMEOUT"),
        (
            "Array.from({ length: 1e6 }, () => new Uint8Array(1e6))",
            (Limit::MemoryBytes, 32 << 20),
            "MEMORY_LIMIT",
        ),
        ("await callTool('hang')", (Limit::TimeoutMs, 500), "unknown hang {} | TIMEOUT"),
        ("await callTool('panic')", (Limit::ToolCalls, 1), "error panic {} | TOOL_ERROR"),
    ] {
        let report = sandbox.run(script).limit(limit.0, limit.1).blocking();
        assert_eq!(transcript(&report), expected, "for: {script}");
        assert!(!format!("{report:?}").contains("secret"));
        assert_eq!(transcript(&sandbox.run("1 + 1").blocking()), "return 2");
    }
}

#[test]
fn leftover_work_happens_after_the_value_is_taken() {
    check(
        "const o = {}; callTool('sleep', 5).then(() => { o.late = 1; console.log('done') }); return o",
        "log done | ok sleep 5 | return {}",
    );
    check(
        "setTimeout(() => console.log(performance.now()), 3_600_000); return 1",
        "log 3600000 | return 1",
    );
    check(
        "setInterval(() => console.log('tick'), 1); return 1",
        "warning UNFINISHED_WORK | return 1",
    );
    check("clearInterval(setInterval(() => {}, 1)); return 1", "return 1");
    check("setTimeout(() => console.log('tick'), 1).unref(); return 1", "return 1");
    check("setTimeout(() => { throw new Error('late') }, 1); return 1", "SCRIPT_ERROR");
}

#[test]
fn a_leftover_timeout_does_not_beat_a_call_in_flight() {
    check(
        "Promise.race([callTool('sleep', 20), new Promise((_, no) => setTimeout(no, 20_000))]).then(console.log); return 1",
        "log 20 | ok sleep 20 | return 1",
    );
}

#[test]
fn leftover_work_that_outlasts_the_deadline_is_a_warning() {
    check_within(
        500,
        "callTool('hang'); return 1",
        "unknown hang {} | warning UNFINISHED_WORK | return 1",
    );
    check(
        "setTimeout(() => callTool('echo'), 60_000); return 1",
        "not_started echo {} | warning UNFINISHED_WORK | return 1",
    );
    check(
        "const again = () => setTimeout(again, 100); again(); return 1",
        "warning UNFINISHED_WORK | return 1",
    );
}

#[test]
fn after_a_failure_started_calls_are_awaited_and_no_other_starts() {
    check(
        "callTool('sleep', 300).then(() => callTool('echo', 1)); await callTool('fail')",
        "ok sleep 300 | error fail {} | TOOL_ERROR",
    );
    check("callTool('echo'); throw new Error('no')", "not_started echo {} | SCRIPT_ERROR");
    check_within(
        500,
        "callTool('hang'); await callTool('fail')",
        "unknown hang {} | error fail {} | TOOL_ERROR",
    );
}

#[test]
fn an_unhandled_rejection_comes_before_a_deadlock() {
    check("await new Promise(() => {})", "DEADLOCK");
    check("Promise.reject(new Error('lost')); await new Promise(() => {})", "SCRIPT_ERROR");
    check("queueMicrotask(() => { throw 1 }); return 1", "SCRIPT_ERROR");
}

#[test]
fn the_clock_moves_only_when_something_settles() {
    check(
        "const t = Date.now(); for (let i = 0; i < 1e6; i++); const busy = Date.now() - t;
         await new Promise(ok => setTimeout(ok, 15));
         return [busy, Date.now() - t, new Date().getTimezoneOffset()]",
        "return [0,15,0]",
    );
}

#[test]
fn replies_that_are_ready_together_settle_in_call_order() {
    let sandbox = builder().build().unwrap();
    let script = "const seen = []; await parallel([...Array(40).keys()], async n => seen.push(await callTool('echo', n))); seen";
    assert_eq!(sandbox.run(script).blocking().parse::<Vec<u32>>().unwrap(), Vec::from_iter(0..40));
}
