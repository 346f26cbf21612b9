//! The builder, and what a run can be given.

use std::sync::Arc;
use std::time::Duration;

use fuelcell::guard::{TextRule, TransformOptions};
use fuelcell::{
    BuildError, Call, CancellationToken, Event, Json, Limit, Sandbox, ToolError, Tools,
};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::{Notify, mpsc};

use crate::{builder, transcript};

const BUSY: &str = "const f = n => n && f(n - 1) + f(n - 1); f(99)";

#[test]
fn a_sandbox_and_its_runs_cross_threads() {
    fn shared<T: Send + Sync + Clone>(_: &T) {}
    let sandbox = builder().build().unwrap();
    shared(&sandbox);
    let run = sandbox.run("1 + 1");
    assert_eq!(std::thread::spawn(|| run.blocking()).join().unwrap().parse(), Ok(2));
}

#[tokio::test]
async fn the_blocking_form_works_inside_a_runtime() {
    assert_eq!(
        builder().build().unwrap().run("await callTool('sleep', 1)").blocking().parse(),
        Ok(1)
    );
}

#[test]
fn typed_arguments_are_checked_and_the_error_names_the_field() {
    #[derive(Deserialize)]
    struct Order {
        lines: Vec<u32>,
    }
    let sandbox = Sandbox::builder()
        .tool("total", |order: Order| async move { Ok(order.lines.iter().sum::<u32>()) })
        .tool("page", |page: Option<u32>| async move { Ok(page.unwrap_or(1)) })
        .build()
        .unwrap();
    let script = "[await callTool('total', { lines: [1, 2] }), await callTool('page'),
                   await callTool('total', { lines: [1, 'two'] }).catch(error => error.message)]";
    let problem =
        r#"wrong arguments for `total`: args.lines[1]: invalid type: string "two", expected u32"#;
    assert_eq!(sandbox.run(script).blocking().parse(), Ok(json!([3, 1, problem])));
}

#[test]
fn a_runs_tools_come_before_the_sandboxs_and_a_fallback_last() {
    let fallback = Tools::new().fallback(|call: Call| async move { Ok(Json::new(call.tool())?) });
    let sandbox = builder().tools(fallback).build().unwrap();
    let own = Tools::new()
        .tool("sleep", |_: u32, call: Call| async move { Ok(call.context::<u8>().copied()) });
    let script = "await parallel(['sleep', 'echo', 'other'], name => callTool(name, 1))";
    assert_eq!(
        sandbox.run(script).tools(own).context(7_u8).blocking().parse(),
        Ok(json!([7, 1, "other"]))
    );
    assert_eq!(sandbox.run(script).blocking().parse(), Ok(json!([1, 1, "other"])));
}

#[test]
fn globals_are_read_only_and_the_prelude_can_use_them() {
    let sandbox = builder()
        .global("tenant", json!({ "plan": { "seats": 3 } }))
        .prelude("const seats = () => tenant.plan.seats; function twice(n) { return callTool('echo', 2 * n) }")
        .build()
        .unwrap();
    let script = "tenant.plan.seats = 9; tenant = null; await twice(seats())";
    assert_eq!(transcript(&sandbox.run(script).blocking()), "ok echo 6 | return 6");
}

#[test]
fn faulty_settings_fail_the_build_and_a_throwing_prelude_the_run() {
    let fault = |builder: fuelcell::SandboxBuilder| builder.build().unwrap_err();
    assert!(matches!(fault(builder().prelude("const = 1")), BuildError::Prelude(_)));
    assert!(matches!(
        fault(builder().text_rule(TextRule::blocking("open", "("))),
        BuildError::Guard(_)
    ));
    let keyed_by_pairs = std::collections::BTreeMap::from([((1, 2), 3)]);
    assert!(matches!(fault(builder().global("g", keyed_by_pairs)), BuildError::Global { .. }));
    let sandbox = builder().prelude("throw new Error('x')").build().unwrap();
    assert_eq!(transcript(&sandbox.run("1").blocking()), "INTERNAL_ERROR");
}

#[test]
fn validation_and_transformation_switch_off_separately() {
    let ends = |script| {
        [(true, true), (false, true), (true, false), (false, false)].map(|(validate, transform)| {
            let sandbox = builder().validate(validate).transform(transform).build().unwrap();
            transcript(&sandbox.run(script).blocking())
        })
    };
    assert_eq!(ends("1 + 1"), ["return 2", "return 2", "return null", "return null"]);
    assert_eq!(
        ends("return nope"),
        ["VALIDATION_ERROR", "SCRIPT_ERROR", "VALIDATION_ERROR", "SCRIPT_ERROR"]
    );
    assert_eq!(ends("}, async function () { return 1"), ["SYNTAX_ERROR"; 4]);
    assert_eq!(ends("return 'a\0b'.length"), ["return 3"; 4]);
}

#[test]
fn a_custom_prefix_and_text_rules_apply_to_a_run() {
    let options = TransformOptions { prefix: "$my_".into(), ..TransformOptions::default() };
    let sandbox = builder()
        .transform_options(options)
        .text_rule(TextRule::replacing("audit", r"\bvendor\.send\(", "console.log("))
        .text_rule(TextRule::blocking("no-drop", "DROP TABLE"))
        .build()
        .unwrap();
    let report =
        sandbox.run("for (const n of [1]) vendor.send(await callTool('echo', n))").blocking();
    assert_eq!(
        (&*transcript(&report), report.stats.iteration_count),
        ("log 1 | ok echo 1 | return null", 1)
    );
    assert_eq!(transcript(&sandbox.run("'DROP TABLE users'").blocking()), "RULE_BLOCKED");
}

#[test]
fn randomness_differs_between_runs_unless_it_is_seeded() {
    let sandbox = builder().build().unwrap();
    let run = || sandbox.run("[Math.random(), crypto.randomUUID()]");
    assert_ne!(run().blocking().value, run().blocking().value);
    assert_ne!(run().seed(1).blocking().value, run().seed(2).blocking().value);
    assert_eq!(run().seed(1).blocking().value, run().seed(1).blocking().value);
}

#[tokio::test]
async fn events_arrive_while_the_script_still_runs_and_a_cancel_gives_a_report() {
    let sandbox = builder().build().unwrap();
    let mut run = sandbox.run(format!("await callTool('echo'); console.log('busy'); {BUSY}"));
    let (mut events, cancel) = (run.events(), run.cancel_token());
    // This runtime has one thread, so the events can be read only if the script gives way.
    let report = tokio::spawn(run.into_future());
    assert!(matches!(events.next().await, Some(Event::CallStarted(_))));
    assert!(matches!(events.next().await, Some(Event::CallFinished(_))));
    assert!(matches!(events.next().await, Some(Event::Console(line)) if line.text == "busy"));
    cancel.cancel();
    assert_eq!(transcript(&report.await.unwrap()), "log busy | ok echo {} | CANCELLED");
    assert!(matches!(events.next().await, Some(Event::Ended(ending)) if !ending.success));
    assert_eq!(events.next().await, None);
}

/// A tool that never answers, and hands out its call's token along with one that fires on its drop.
fn watched() -> (Sandbox, mpsc::UnboundedReceiver<[CancellationToken; 2]>) {
    let (sender, tokens) = mpsc::unbounded_channel();
    let tool = move |(): (), call: Call| {
        let dropped = CancellationToken::new();
        sender.send([call.cancellation().clone(), dropped.clone()]).unwrap();
        async move {
            let _guard = dropped.drop_guard();
            std::future::pending::<Result<(), ToolError>>().await
        }
    };
    (Sandbox::builder().tool("watched", tool).build().unwrap(), tokens)
}

#[tokio::test]
async fn cancelling_or_dropping_a_run_stops_its_tools() {
    let (sandbox, mut tokens) = watched();
    for drops in [false, true] {
        let cancel = CancellationToken::new();
        let run = tokio::spawn(
            sandbox.run("await callTool('watched')").cancel_on(cancel.clone()).into_future(),
        );
        let tokens = tokens.recv().await.unwrap();
        assert!(!tokens.iter().any(CancellationToken::is_cancelled));
        if drops {
            run.abort()
        } else {
            cancel.cancel()
        }
        let report = run.await.ok().map(|report| transcript(&report));
        assert_eq!(report.as_deref(), (!drops).then_some("unknown watched {} | CANCELLED"));
        assert!(tokens.iter().all(CancellationToken::is_cancelled));
    }
}

#[tokio::test]
async fn tools_go_on_while_the_script_computes() {
    let cancel = CancellationToken::new();
    let token = cancel.clone();
    let stop_soon = move || {
        let token = token.clone();
        async move {
            tokio::time::sleep(Duration::from_millis(20)).await;
            token.cancel();
            Ok(())
        }
    };
    let sandbox = builder().tool("stop", stop_soon).limit(Limit::Fuel, u64::MAX).build().unwrap();
    let report = sandbox
        .run(format!("callTool('stop'); await callTool('echo'); {BUSY}"))
        .cancel_on(cancel)
        .await;
    assert_eq!(transcript(&report), "ok stop {} | ok echo {} | CANCELLED");
}

#[tokio::test]
async fn more_runs_can_wait_at_once_than_the_pool_has_slots() {
    const RUNS: usize = 300;
    let (arrived, mut arrivals) = mpsc::unbounded_channel();
    let release = Arc::new(Notify::new());
    let gate = Arc::clone(&release);
    let wait = move |n: usize| {
        let released = Arc::clone(&gate).notified_owned();
        arrived.send(()).unwrap();
        async move {
            released.await;
            Ok(n)
        }
    };
    let sandbox = Sandbox::builder().tool("wait", wait).build().unwrap();
    let runs: Vec<_> = (0..RUNS)
        .map(|n| tokio::spawn(sandbox.run(format!("await callTool('wait', {n})")).into_future()))
        .collect();
    for _ in 0..RUNS {
        arrivals.recv().await;
    }
    release.notify_waiters();
    for (n, run) in runs.into_iter().enumerate() {
        assert_eq!(run.await.unwrap().parse(), Ok(n));
    }
}
