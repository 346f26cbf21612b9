//! Suppose that a script has taken over the engine, and so speaks for the guest.

use std::time::Duration;

use super::{Engines, component, sandbox_on};
use crate::ErrorCode::{self, *};
use crate::{Limit, Report};

/// A bare number in `steps` is an `i32` constant.
fn run(steps: &str, total_value_bytes: u64) -> Report {
    let words = steps.replace(')', " )");
    let constant = |word: &str| match word.parse::<i32>() {
        Ok(number) => format!("(i32.const {number})"),
        Err(_) => word.to_owned(),
    };
    let steps = words.split_whitespace().map(constant).collect::<Vec<_>>().join(" ");
    let sandbox = sandbox_on(Engines::new(&component(&steps), None).unwrap());
    let run = sandbox.run("const é = 1;\né").timeout(Duration::from_secs(600));
    run.limit(Limit::Fuel, 100_000_000)
        .limit(Limit::TotalValueBytes, total_value_bytes)
        .record()
        .blocking()
}

#[track_caller]
fn check(steps: &str, expected: ErrorCode) -> Report {
    let report = run(steps, 4 << 20);
    assert_eq!(report.error.as_ref().map(|error| error.code), Some(expected), "{steps}");
    assert!(serde_json::to_string(&report).unwrap().len() < 5 << 20, "{steps}");
    report
}

#[test]
fn the_test_guest_can_behave() {
    let report = run("(call $send 0 100 2) (call $log 100 2) (call $return 100 2)", 99);
    assert_eq!((report.calls.len(), &*report.console[0].text), (1, "{}"));
    assert_eq!(report.value.unwrap().text(), "{}");
}

#[test]
fn bad_call_ids() {
    assert!(check("(call $send 1 100 2)", InternalError).calls.is_empty());
    assert!(check("(call $send -1 100 2)", InternalError).calls.is_empty());
    assert_eq!(check("(call $send 0 100 2) (call $send 0 100 2)", InternalError).calls.len(), 1);
}

#[test]
fn malformed_json_and_text() {
    for text in ["100 0", "100 1", "100 3", "110 2", "1000 1000000", "-1 2", "100 -1"] {
        assert!(
            check(&format!("(call $fill 91) (call $send 0 {text})"), InternalError)
                .calls
                .is_empty()
        );
        check(&format!("(call $fill 91) (call $return {text})"), InternalError);
    }
    check("(call $log 110 2)", InternalError);
    check("(drop (call $console 5 100 2))", InternalError);
    check("(i32.store 0 2)", InternalError);
}

#[test]
fn huge_strings() {
    for (steps, expected) in [
        ("(call $send 0 1000 1048577)", ValueLimit),
        ("(call $return 1000 1048577)", ValueLimit),
        ("(call $log 1000 65537)", ConsoleLimit),
        ("(drop (call $call 0 1000 1025 100 2))", InternalError),
        // These are not even copied.
        ("(call $send 0 1000 4000000)", InternalError),
        ("(call $return 1000 4000000)", InternalError),
        ("(call $log 1000 4000000)", InternalError),
        ("(call $throw 4000000 1 1)", InternalError),
    ] {
        let report = check(&format!("(call $fill 49) {steps}"), expected);
        assert!(report.calls.is_empty() && report.console.is_empty(), "{steps}");
    }
}

#[test]
fn floods_that_ignore_a_refusal() {
    let calls = |args| {
        format!(
            "(call $fill 49) (loop $again nop (call $send (local.get $n) {args}) (local.set $n (i32.add (local.get $n) 1)) (br $again))"
        )
    };
    assert_eq!(check(&calls("100 2"), ToolCallLimit).calls.len(), 10);
    assert_eq!(check(&calls("1000 1000000"), ValueLimit).calls.len(), 4);
    assert_eq!(
        check("(loop $again nop (call $log 100 0) (br $again))", ConsoleLimit).console.len(),
        100
    );
    check("(call $log 1000 65537) (call $return 100 2)", ConsoleLimit);
}

#[test]
fn state_and_lookups_are_checked_and_their_work_is_bounded() {
    let store = |key_len, value| format!("(drop (call $store 1000 {key_len} 1 {value}))");
    for (steps, expected) in [
        (store(1025, "100 2"), InternalError),
        (store(1, "100 1"), InternalError),
        (store(1, "1000 1048577"), ValueLimit),
        ("(call $load 1000 1025 200)".into(), InternalError),
        ("(call $find 0 0 0 1000 1025 200)".into(), InternalError),
        (
            (1..6).map(|key_len| store(key_len, "1000 1000000")).collect::<Vec<_>>().join(" "),
            ValueLimit,
        ),
        (format!("(loop $again nop {} (br $again))", store(1, "1000 1000000")), FuelLimit),
        (
            store(1, "1000 1000000") + " (loop $again nop (call $load 1000 1 200) (br $again))",
            FuelLimit,
        ),
    ] {
        let report = check(&format!("(call $fill 49) {steps}"), expected);
        assert!(report.stats.fuel_used < 5_000_000, "{steps}");
    }
}

#[test]
fn the_machines_own_limits() {
    check("(loop $again nop (br $again))", FuelLimit);
    check("(loop $again nop (drop (memory.grow 1)) (br $again))", MemoryLimit);
    check("(call $recurse)", ScriptError);
    check("unreachable", InternalError);
    check("(call $halt 4 0 0 0 (i64.const 0x0))", InternalError);
    check("", Deadlock);
}

#[test]
fn positions_outside_the_script() {
    for place in ["0 0", "1 0", "0 1", "1 8", "2 -1", "-1 1", "-1 -1"] {
        check(&format!("(call $throw 9 {place})"), ScriptError);
        check(&format!("(call $halt 0 1 {place} (i64.const -0x1))"), IterationLimit);
    }
}

#[test]
fn timers_without_end() {
    for steps in
        ["(call $timer (i64.const 0x0))", "(call $timer (i64.const -0x1)) (call $return 100 2)"]
    {
        assert_eq!(run(steps, 9999).error.unwrap().code, ValueLimit, "{steps}");
    }
}
