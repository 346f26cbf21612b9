//! Each limit, just under and just over.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use fuelcell::{ErrorCode, Level, Limit};

use crate::{builder, check, transcript};

#[test]
fn a_script_may_use_all_of_a_limit_and_no_more() {
    let sandbox = builder().build().unwrap();
    for (limit, needed, code, script) in [
        (
            Limit::Iterations,
            7,
            ErrorCode::IterationLimit,
            "for (const _ of 'abc'); for (let i = 0; i < 4; i++);",
        ),
        (
            Limit::ToolCalls,
            2,
            ErrorCode::ToolCallLimit,
            "await callTool('echo'); await callTool('echo')",
        ),
        (Limit::ConsoleCalls, 2, ErrorCode::ConsoleLimit, "console.log(); console.error()"),
        (
            Limit::ConsoleOutputBytes,
            5,
            ErrorCode::ConsoleLimit,
            "console.log('é'); console.log('abc')",
        ),
        (Limit::ValueBytes, 7, ErrorCode::ValueLimit, "return 'abcde'"),
        (
            Limit::ValueBytes,
            7,
            ErrorCode::ValueLimit,
            "await callTool('echo', [1, 2, 3]); return 0",
        ),
        (Limit::TotalValueBytes, 7, ErrorCode::ValueLimit, "await callTool('echo', 'a'); return 0"),
        (Limit::CodeLength, 8, ErrorCode::SourceLimit, "return 1"),
    ] {
        let error =
            |cap| sandbox.run(script).limit(limit, cap).blocking().error.map(|error| error.code);
        assert_eq!((error(needed), error(needed - 1)), (None, Some(code)), "{limit} for: {script}");
    }
}

#[test]
fn the_stats_are_what_the_limits_count() {
    let sandbox = builder().build().unwrap();
    let script = "const keep = []; for (let i = 0; i < 100; i++) keep.push(new Uint8Array(1e5))";
    let stats = sandbox.run(script).blocking().stats;
    assert_eq!(stats.iteration_count, 100);
    assert!((10_000_000..20_000_000).contains(&stats.peak_memory_bytes), "{stats:?}");
    let end = |limit, cap| transcript(&sandbox.run(script).limit(limit, cap).blocking());
    assert_eq!(end(Limit::Fuel, stats.fuel_used + 1), "return null");
    assert_eq!(end(Limit::Fuel, stats.fuel_used / 100 * 99), "FUEL_LIMIT");
    assert_eq!(end(Limit::MemoryBytes, stats.peak_memory_bytes), "return null");
    assert_eq!(end(Limit::MemoryBytes, 10_000_000), "MEMORY_LIMIT");
    assert_eq!(end(Limit::MemoryBytes, 1), "MEMORY_LIMIT");
}

#[test]
fn further_calls_queue() {
    let (now, most) = (Arc::new(AtomicU32::new(0)), Arc::new(AtomicU32::new(0)));
    let gauges = (Arc::clone(&now), Arc::clone(&most));
    let work = move || {
        let (now, most) = gauges.clone();
        async move {
            most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
            Ok(now.fetch_sub(1, SeqCst))
        }
    };
    let sandbox = builder().tool("work", work).build().unwrap();
    let report =
        sandbox.run("(await parallel(Array(50), () => callTool('work'))).length").blocking();
    assert_eq!((report.parse(), most.load(SeqCst)), (Ok(50), 16));
}

#[test]
fn a_level_picks_the_language_and_an_override_outlasts_it() {
    let sandbox = builder().limit(Limit::ConsoleCalls, 0).build().unwrap();
    let end = |level, script| transcript(&sandbox.run(script).level(level).blocking());
    let ends = |script| Level::ALL.map(|level| end(level, script));
    assert_eq!(
        ends("function f() { return 1 } f()"),
        ["VALIDATION_ERROR", "VALIDATION_ERROR", "return 1", "return 1"]
    );
    assert_eq!(ends("'require(x)'.length")[1..], ["return 10"; 3]);
    assert_eq!(ends("require('fs')")[..2], ["RULE_BLOCKED", "VALIDATION_ERROR"]);
    assert_eq!(ends("console.log()"), ["CONSOLE_LIMIT"; 4]);
    assert_eq!("SECURE".parse::<Level>().unwrap(), Level::Secure);
}

#[test]
fn the_largest_limits_do_not_overflow() {
    let sandbox =
        Limit::ALL.into_iter().fold(builder(), |builder, limit| builder.limit(limit, u64::MAX));
    let report = sandbox
        .build()
        .unwrap()
        .run("for (const n of [1]) console.log(await callTool('sleep', n))")
        .blocking();
    assert_eq!(transcript(&report), "log 1 | ok sleep 1 | return null");
    check("await new Promise(ok => setTimeout(ok, Infinity))", "return null");
}
