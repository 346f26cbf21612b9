//! Journals of each format, which every later release must open, resume and replay.
//!
//! The files in `v1` and `v2` are never made again. They pin the format, the runtime names in a transformed
//! script, and the random generator.

use expect_test::{Expect, expect};
use fuelcell::{Journal, JournalFile, Report, Ruling};
use futures_util::StreamExt;

use crate::world::{World, journal, json, pending};

fn open(name: &str) -> Journal {
    open_in("v1", name)
}

fn open_in(format: &str, name: &str) -> Journal {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/journal");
    JournalFile::read(format!("{folder}/{format}/{name}.journal")).unwrap()
}

#[track_caller]
fn check(report: &Report, expected: Expect) {
    let console = report.console.iter().map(|line| line.text.clone());
    let calls =
        report.calls.iter().map(|call| format!("{} {} {}", call.tool, call.args, call.outcome));
    let warnings = report.warnings.iter().map(|warning| warning.code.clone());
    let verdict = match (&report.value, &report.error) {
        (Some(value), _) => value.to_string(),
        (_, Some(error)) => error.to_string(),
        _ => format!("{:?}", pending(report)),
    };
    let lines = console.chain(calls).chain(warnings).chain([verdict]);
    expected.assert_eq(&lines.map(|line| line + "\n").collect::<String>());
}

#[tokio::test]
async fn finished() {
    let finished = open("finished");
    check(
        &World::default().sandbox().replay(finished.clone()).await,
        expect![[r#"
            2027-01-02T11:33:50.533Z blueblue
            work {"label":"slow","ms":40} ok
            work {"label":"fast"} ok
            work {"label":"flaky","fails":true} error
            send {"label":"mail","saw":[0.8039713589649458,"4e2b8663-b317-4f2c-a08e-5924d54a57cb",11,231,97]} ok
            send {"label":"spam"} denied
            later {} ok
            work {"label":"last"} ok
            {"won":"fast","failure":"flaky failed","settled":["mail","the call was denied","given"],"last":"last","drawn":[0.8247476779822991,"2bf73c5d-97f9-4528-8c30-35d589cc9eef",231,60,63]}
        "#]],
    );
    expect![[r#"
        0 ms  start    run 8617522c2de2664425f749e6d98be6a9
        0 ms  call     #0 work {"label":"slow","ms":40}
        0 ms  call     #1 work {"label":"fast"}
        0 ms  begin    #0
        0 ms  begin    #1
        0 ms  ok       #1 "fast"
        42 ms  ok       #0 "slow"
        81 ms  timer
        81 ms  call     #2 work {"label":"flaky","fails":true}
        81 ms  begin    #2
        81 ms  error    #2 flaky failed
        81 ms  call     #3 send {"label":"mail","saw":[0.8039713589649458,"4e2b8663-b317-4f2c-a08e-5924d54a57cb",11,231,97]}
        81 ms  call     #4 send {"label":"spam"}
        81 ms  call     #5 later {}
        81 ms  hold     #3 (ask)
        81 ms  hold     #4 (ask)
        81 ms  begin    #5
        81 ms  hold     #5 (deferred)
        81 ms  pause
        81 ms  resume
        81 ms  approve  #3
        81 ms  denied   #4 the call was denied
        81 ms  ok       #5 "given"
        81 ms  begin    #3
        81 ms  ok       #3 "mail"
        81 ms  call     #6 work {"label":"last"}
        81 ms  begin    #6
        81 ms  ok       #6 "last"
        81 ms  return   {"won":"fast","failure":"flaky failed","settled":["mail","the call was denied","given"],"last":"last","drawn":[0.8247476… (180 bytes)
    "#]].assert_eq(&finished.timeline().map(|line| format!("{}\n", line.trim_start())).collect::<String>());
}

/// Both are the run of `finished`, at an earlier point.
#[tokio::test]
async fn paused_and_crashed() {
    use fuelcell::PendingReason::{Ask, Deferred, InDoubt};

    let world = World::default();
    let sandbox = world.sandbox();
    let finished = sandbox.replay(open("finished")).await;
    let waiting = [(3, Ask), (4, Ask), (5, Deferred)];
    assert_eq!(pending(&sandbox.replay(open("paused")).await), waiting);
    assert_eq!(pending(&sandbox.replay(open("crashed")).await), [(3, InDoubt)]);

    let approved = sandbox.resume(open("paused")).approve(3).deny(4).answer(5, json("given"));
    for run in [approved, sandbox.resume(open("crashed")).answer(3, json("mail"))] {
        let report = run.await;
        assert_eq!((&report.value, &report.calls), (&finished.value, &finished.calls));
        assert_eq!(sandbox.replay(journal(&report)).await.value, finished.value);
    }
    assert_eq!(world.labels(), ["mail", "last", "last"]);
}

#[tokio::test]
async fn failed() {
    let sandbox = World::default().sandbox();
    check(
        &sandbox.replay(open("failed")).await,
        expect![[r#"
        0.3482544685480763
        work {"label":"Alice"} ok
        ENDLESS_LOOP
        SCRIPT_ERROR: cannot read property 'city' of undefined (line 3, column 14)
    "#]],
    );
    check(
        &sandbox.resume(open("timed-out")).await,
        expect![[r#"
        waiting
        work {"ms":60000} unknown
        TIMEOUT: the script went over the limit of 200 milliseconds for the run
    "#]],
    );
    let refused = sandbox.replay(open("refused")).await;
    check(
        &refused,
        expect![[r#"
        VALIDATION_ERROR: `eval` is not available: scripts cannot make code from text (line 1, column 1)
    "#]],
    );
    assert_eq!(refused.error.unwrap().issues.len(), 2);
}

#[tokio::test]
async fn format_2_keeps_state_zone_tools_and_rulings() {
    let sandbox = World::default().sandbox();
    let finished = sandbox.replay(open_in("v2", "finished")).await;
    check(
        &finished,
        expect![[r#"
        9 [ 'later', 'send', 'work' ]
        work {"label":"blue"} ok
        send {"label":"spam"} denied
        send {"label":"mail"} ok
        later {} ok
        STALE
        ["the call was denied: unwanted","fulfilled","fulfilled",2]
    "#]],
    );
    let state = r#"{"team":"blue","late":2,"seen":{"label":"blue"}}"#;
    assert_eq!(serde_json::to_string(&finished.state).unwrap(), state);
    assert!(journal(&finished).timeline().any(|line| line.ends_with("unwanted (by the owner)")));

    let run = sandbox.resume(open_in("v2", "paused")).rule(Ruling::deny(1).because("unwanted"));
    let resumed = run.approve(2).answer(3, json("given")).await;
    assert_eq!((resumed.value, resumed.state), (finished.value, finished.state));
}

#[tokio::test]
async fn format_2_keeps_limits_and_the_order_of_events() {
    let sandbox = World::default().sandbox();
    check(
        &sandbox.replay(open_in("v2", "too-large")).await,
        expect![[r#"
        work {} ok
        VALUE_LIMIT: the script went over the limit of 100 bytes in one value: it needed at least 202
    "#]],
    );
    let events = sandbox.replay(open_in("v2", "out-of-fuel")).start().events(0);
    let kinds = events.map(|event| serde_json::json!(event)["type"].take()).collect::<Vec<_>>();
    assert_eq!(kinds.await, ["console", "call_started", "call_finished", "console", "ended"]);
}
