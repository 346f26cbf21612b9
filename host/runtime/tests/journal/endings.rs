//! However a run ends, its journal gives the same report again.

use std::time::Duration;

use fuelcell::{Call, CallOutcome, ErrorCode, Event, Json, Limit, Report, Run, ToolError, Tools};

use crate::world::{World, as_json, code, cut_after, journal, value};

const OPENING: &str = "console.log('one'); await callTool('work'); console.warn('two');\n";
/// Long enough for a busy machine to get through the opening.
const SHORT_MS: u64 = 500;

async fn check(
    script: &str,
    adjust: impl FnOnce(Run) -> Run,
    expected: Option<ErrorCode>,
) -> Report {
    let world = World::default();
    let sandbox = world.sandbox();
    let report = adjust(sandbox.run([OPENING, script].concat()).record()).await;
    assert_eq!(code(&report), expected, "{script}");
    let made = world.effects().len();
    for again in [sandbox.replay(journal(&report)), sandbox.resume(journal(&report))] {
        assert_eq!(as_json(&again.await), as_json(&report), "{script}");
    }
    assert_eq!(world.effects().len(), made, "{script}");
    report
}

#[tokio::test]
async fn the_scripts_own_endings() {
    use ErrorCode::*;
    for (script, expected) in [
        ("return 1", None),
        ("return", None),
        ("return [10n ** 30n, 'a\\nb\\u2028', 0.1 + 0.2]", None),
        ("setTimeout(() => callTool('work'), 5); setTimeout(console.log, 9e6); return 1", None),
        ("null.field", Some(ScriptError)),
        ("callTool('work', { ms: 20 }); await callTool('work'); throw 1", Some(ScriptError)),
        ("callTool('send'); await callTool('work'); throw 1", Some(ScriptError)),
        ("Promise.reject(new Error('lost')); return 1", Some(ScriptError)),
        ("const f = () => f() + 1; f()", Some(ScriptError)),
        ("await callTool('work', { fails: true })", Some(ToolError)),
        ("return () => 1", Some(InvalidValue)),
        ("await new Promise(() => {})", Some(Deadlock)),
        ("return )", Some(SyntaxError)),
        ("eval('1'); nowhere", Some(ValidationError)),
    ] {
        check(script, |run| run, expected).await;
    }
}

#[tokio::test]
async fn each_limit() {
    use ErrorCode::*;
    let results = "for (;;) await callTool('work', { label: 'x'.repeat(100) })";
    for (limit, cap, script, expected) in [
        (Limit::TimeoutMs, 0, "", Timeout),
        (Limit::TimeoutMs, SHORT_MS, "/(a*)*b/.test('a'.repeat(99))", Timeout),
        (Limit::TimeoutMs, SHORT_MS, "await callTool('work', { ms: 9e6 })", Timeout),
        (Limit::TimeoutMs, SHORT_MS, "await new Promise(wake => setTimeout(wake, 9e6))", Timeout),
        (Limit::Fuel, 0, "", FuelLimit),
        (Limit::Fuel, 10_000_000, "callTool('work'); for (;;);", FuelLimit),
        (Limit::MemoryBytes, 1, "", MemoryLimit),
        (
            Limit::MemoryBytes,
            8 << 20,
            "const a = []; for (;;) a.push(Array(999).fill(0))",
            MemoryLimit,
        ),
        (Limit::Iterations, 100, "for (;;);", IterationLimit),
        (Limit::ToolCalls, 5, "for (;;) callTool('work')", ToolCallLimit),
        (Limit::ConsoleCalls, 5, "for (;;) console.log()", ConsoleLimit),
        (Limit::ConsoleOutputBytes, 50, "for (;;) console.log('text')", ConsoleLimit),
        (Limit::ValueBytes, 50, results, ValueLimit),
        (Limit::TotalValueBytes, 150, results, ValueLimit),
        (Limit::CodeLength, 10, "", SourceLimit),
        (Limit::CallTimeoutMs, 5, "await callTool('work', { ms: 9e6 })", ToolError),
    ] {
        check(script, |run| run.limit(limit, cap), Some(expected)).await;
    }
}

#[tokio::test]
async fn leftover_work_that_the_deadline_ends() {
    for leftover in [
        "callTool('work', { ms: 9e6 })",
        "setTimeout(() => callTool('work'), 9e6)",
        "const again = () => setTimeout(again, 100); again()",
        "setTimeout(() => /(a*)*b/.test('a'.repeat(99)))",
    ] {
        let script = format!("{leftover}; return 1");
        let report = check(&script, |run| run.limit(Limit::TimeoutMs, SHORT_MS), None).await;
        assert_eq!(report.warnings.last().unwrap().code, "UNFINISHED_WORK", "{script}");
    }
}

#[tokio::test]
async fn a_cancel() {
    let cancel_at_third_line = |mut run: Run| {
        let (mut events, cancel) = (run.events(), run.cancel_token());
        tokio::spawn(async move {
            while let Some(event) = events.next().await {
                if matches!(event, Event::Console(line) if line.text == "three") {
                    cancel.cancel();
                }
            }
        });
        run
    };
    for wait in ["/(a*)*b/.test('a'.repeat(99))", "await callTool('work', { ms: 9e6 })"] {
        let script = format!("console.log('three'); {wait}");
        let report = check(&script, cancel_at_third_line, Some(ErrorCode::Cancelled)).await;
        assert_eq!(report.console.len(), 3);
    }
}

#[tokio::test]
async fn a_replay_streams_the_events_of_the_run() {
    async fn events(mut run: Run) -> (Report, Vec<Event>) {
        let events = run.events();
        (run.await, futures_util::StreamExt::collect(events).await)
    }
    let sandbox = World::default().sandbox();
    let (report, live) = events(sandbox.run(OPENING).record()).await;
    assert_eq!(live.len(), 5);
    assert_eq!(events(sandbox.replay(journal(&report))).await.1, live);

    let endless = sandbox.run([OPENING, "for (;;);"].concat()).limit(Limit::Fuel, 10_000_000);
    let (report, live) = events(endless.record()).await;
    let (_, read_back) = events(sandbox.replay(journal(&report))).await;
    assert_eq!(read_back, live);
}

#[tokio::test]
async fn a_replay_does_not_wait() {
    let sandbox = World::default().sandbox();
    let script =
        "await new Promise(wake => setTimeout(wake, 5)); await callTool('work', { ms: 5 })";
    let report = sandbox.run(script).record().await;
    // Any wait would make the future pending.
    let replayed =
        futures_util::FutureExt::now_or_never(sandbox.replay(journal(&report)).into_future());
    assert_eq!(as_json(&replayed.unwrap()), as_json(&report));
}

#[tokio::test]
async fn a_crash_after_the_script_failed_starts_nothing() {
    let world = World::default();
    let sandbox = world.sandbox();
    let script = "callTool('read', { ms: 50 }); await callTool('work'); callTool('work'); throw 1";
    let report = sandbox.run(script).record().await;
    let resumed = sandbox.resume(cut_after(&journal(&report), "reply")).await;
    assert_eq!(resumed.error, report.error);
    let outcomes: Vec<_> = resumed.calls.iter().map(|call| call.outcome).collect();
    assert_eq!(outcomes, [CallOutcome::Unknown, CallOutcome::Ok, CallOutcome::NotStarted]);
    assert_eq!(world.effects().len(), 2);
}

#[tokio::test]
async fn a_leftover_timer_spends_no_time_across_a_crash() {
    let sandbox = World::default().sandbox();
    let script = "setTimeout(() => {}, 8e6); setTimeout(console.log, 9e6, 'last'); return 1";
    let report = sandbox.run(script).timeout(Duration::from_secs(60)).record().await;
    let resumed = sandbox.resume(cut_after(&journal(&report), "timer")).await;
    assert_eq!((value(&resumed), resumed.warnings.len()), ("1", 0));
    assert_eq!(resumed.console, report.console);
}

#[tokio::test]
async fn an_errors_data_reaches_the_script_the_report_and_a_replay() {
    let fail = |call: Call| async move {
        Err::<Json, _>(ToolError::new("refused").with_data(call.args().clone()))
    };
    let long = || async {
        Err::<(), _>(ToolError::unknown("lost").with_data(Json::new(&"x".repeat(99_000))?))
    };
    let builder = World::default().builder().tools(Tools::new().fallback(fail).tool("long", long));
    let sandbox = builder.build().unwrap();
    let script = "const [first, second, none, long] = await Promise.all(
            [callTool('fail', { n: 1n << 60n }), callTool('fail', [2]), callTool('fail', null), callTool('long')]
                .map(call => call.catch(error => error)));
        console.log(second.data[0], 'data' in none, long.data.length < 5000);
        throw first";
    let report = sandbox.run(script).limit(Limit::ValueBytes, 50_000).record().await;
    assert_eq!(&*report.console[0].text, "2 false true");
    assert_eq!(
        report.error.as_ref().unwrap().data.as_ref().unwrap().text(),
        r#"{"n":1152921504606846976}"#
    );
    assert_eq!(report.calls[3].outcome, CallOutcome::Unknown);
    assert_eq!(as_json(&sandbox.replay(journal(&report)).await), as_json(&report));
}
