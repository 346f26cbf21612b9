//! Ruling on a run through its handle.

use std::time::Duration;

use fuelcell::PendingReason::{Ask, Deferred, InDoubt};
use fuelcell::{
    Action, CallOutcome, ErrorCode, Event, Journal, Json, Limit, NumberedEvent, Outcome, Ruling,
    RunHandle, Sandbox, ToolError,
};
use futures_util::StreamExt;

use crate::world::{World, code, journal, json, pending, value};

fn resumes(journal: &Journal) -> usize {
    journal.timeline().filter(|line| line.ends_with("resume")).count()
}

async fn until_parked(run: &RunHandle) {
    let mut events = run.events(0);
    while events.next().await.expect("it parks").event != Event::Paused {}
}

#[tokio::test]
async fn a_thousand_answers_in_turn_need_no_replay() {
    let later = |_: u32| async { Err::<(), _>(ToolError::deferred()) };
    let sandbox = Sandbox::builder().tool("later", later).limit(Limit::ToolCalls, 1000);
    let script = "let sum = 0; for (let n = 0; n < 1000; n++) sum += await tools.later(n); sum";
    let run = sandbox.build().unwrap().run(script).record().start();
    let report = run
        .attend(
            |calls| async move { Some(vec![Ruling::answer(calls[0].id, calls[0].args.clone())]) },
        )
        .await;
    assert_eq!((value(&report), resumes(&journal(&report))), ("499500", 0));
}

#[tokio::test]
async fn a_deferred_call_pauses_a_run_that_has_no_other_setting() {
    let later = || async { Err::<(), _>(ToolError::deferred()) };
    let sandbox = Sandbox::builder().tool("later", later).build().unwrap();
    let paused = sandbox.run("await tools.later()").await;
    assert_eq!(pending(&paused), [(0, Deferred)]);
    assert_eq!(value(&sandbox.resume(journal(&paused)).answer(0, json("a")).await), r#""a""#);
}

#[tokio::test]
async fn a_ruling_is_taken_while_another_call_is_in_flight() {
    let script = "tools.work({ ms: 9e6 }); console.log(await tools.send({ label: 'a' }))";
    let run = World::default().sandbox().run(script).start();
    let mut events = run.events(0);
    while !matches!(events.next().await.unwrap().event, Event::Held(_)) {}
    run.rule([Ruling::approve(1)]).await.unwrap();
    while !matches!(events.next().await.unwrap().event, Event::Console(_)) {}
    run.cancel();
    let report = run.report().await;
    assert_eq!((code(&report), &*report.console[0].text), (Some(ErrorCode::Cancelled), "a"));
}

#[tokio::test]
async fn waiting_for_a_ruling_spends_no_time() {
    let script = "const began = Date.now(); await Promise.all([tools.send(), tools.send()]);
        await new Promise(wake => setTimeout(wake, 1)); Date.now() - began < 1000";
    let run = World::default().sandbox().run(script).timeout(Duration::from_secs(1)).start();
    for id in [0, 1] {
        assert_eq!(run.pending().await[0].id, id);
        tokio::time::sleep(Duration::from_millis(1100)).await;
        run.rule([Ruling::approve(id)]).await.unwrap();
    }
    assert_eq!(value(&run.report().await), "true");
}

#[tokio::test]
async fn an_idle_run_parks_and_wakes_for_a_ruling() {
    let world = World::default();
    let sandbox = world.builder().park_after(Duration::ZERO).build().unwrap();
    let script = "console.log(await tools.work({ label: 'a' })); await tools.send({ label: 'b' })";
    let run = sandbox.run(script).record().start();
    until_parked(&run).await;
    let waiting = run.report().await;
    assert_eq!((pending(&waiting), waiting.journal.is_none()), (vec![(1, Ask)], true));

    assert_eq!(run.rule([Ruling::deny(7)]).await.unwrap_err().message, "call 7 is not pending");
    run.rule([Ruling::approve(1)]).await.unwrap();
    let report = run.report().await;
    assert_eq!((value(&report), resumes(&journal(&report))), (r#""b""#, 1));
    assert_eq!((report.console.len(), world.labels()), (1, vec!["a".into(), "b".into()]));
}

#[tokio::test]
async fn a_cancel_ends_a_run_that_waits_or_is_parked() {
    for patience in [Duration::MAX, Duration::ZERO] {
        let sandbox = World::default().builder().park_after(patience).build().unwrap();
        let run =
            sandbox.run("console.log(1); await tools.work(); await tools.send()").record().start();
        run.pending().await;
        if patience.is_zero() {
            until_parked(&run).await;
        }
        run.cancel();
        let live: Vec<_> = run.events(0).collect().await;
        let report = run.report().await;
        assert_eq!((code(&report), report.calls.len()), (Some(ErrorCode::Cancelled), 2));
        let replay = sandbox.replay(journal(&report)).start();
        assert_eq!(replay.events(0).collect::<Vec<_>>().await, live);
        assert!(run.rule([Ruling::approve(1)]).await.unwrap_err().message.contains("has ended"));
    }
}

#[tokio::test]
async fn a_run_parks_for_good_once_nobody_attends_it() {
    let mut run = World::default().sandbox().run("await tools.send()");
    let events = run.events();
    drop(run.start());
    assert!(matches!(events.collect::<Vec<_>>().await[..], [Event::Held(_), Event::Paused]));
}

#[tokio::test]
async fn a_pause_awaits_calls_in_flight_and_starts_no_other() {
    let world = World::default();
    let sandbox = world.sandbox();
    let script = "await tools.work({ label: 'a', ms: 300 }); await tools.work({ label: 'b' })";
    let run = sandbox.run(script).start();
    run.events(0).next().await;
    let paused = run.pause().await;
    assert_eq!((paused.outcome(), world.labels()), (Outcome::Paused(&[]), vec!["a".into()]));
    assert!(sandbox.replay(journal(&paused)).await.is_paused());
    assert_eq!(value(&sandbox.resume(journal(&paused)).await), r#""b""#);
    assert_eq!(world.labels(), ["a", "b"]);
}

#[tokio::test]
async fn a_hung_call_is_in_doubt_for_the_handle_too() {
    let script = "await Promise.all([tools.work({ ms: 9e6 }), tools.send({ label: 'b' })])";
    let run = World::default().sandbox().run(script).timeout(Duration::from_millis(500)).start();
    assert_eq!(pending(&run.report().await), [(0, InDoubt), (1, Ask)]);
    let stale = run.rule([Ruling::approve(0)]).await.unwrap_err();
    assert_eq!(stale.message, "call 0 is pending as in_doubt, not as ask");
    run.rule([Ruling::answer(0, json("a")), Ruling::approve(1)]).await.unwrap();
    assert_eq!(value(&run.report().await), r#"["a","b"]"#);
}

#[tokio::test]
async fn faulty_rulings_change_nothing() {
    let world = World::default();
    let script = "await Promise.all([tools.send(), tools.send()])";
    let run = world.sandbox().run(script).limit(Limit::ValueBytes, 99).start();
    let before = run.pending().await;
    let edit: Ruling =
        serde_json::from_str(r#"{"id": 1, "action": "approve", "value": 1}"#).unwrap();
    for (faulty, message) in [
        (Ruling::deny(2), "call 2 is not pending"),
        (Ruling::deny(0), "call 0 has two rulings"),
        (edit, "call 1 can be given a value only by an answer"),
        (
            Ruling::answer(1, json(&"x".repeat(99))),
            "call 1 cannot take an answer of more than 99 bytes",
        ),
        (
            Ruling::deny(1).for_tool(),
            "call 1 has a ruling for its whole tool, which only an approval can be",
        ),
    ] {
        assert_eq!(run.rule([Ruling::approve(0), faulty]).await.unwrap_err().message, message);
    }
    assert_eq!((run.pending().await, world.effects().len()), (before, 0));
    // Asking again for ever would not help.
    assert!(run.attend(|_| async { Some(vec![Ruling::deny(2)]) }).await.is_paused());
}

#[tokio::test]
async fn an_approval_can_cover_its_tool_in_any_later_process() {
    let world = World::default();
    let sandbox = world.builder().ask("work").build().unwrap();
    let script =
        "await Promise.all([tools.send(), tools.send()]); await tools.work(); await tools.send()";
    let run = sandbox.run(script).start();
    run.pending().await;
    run.rule([Ruling::approve(1).for_tool()]).await.unwrap();
    assert_eq!(pending(&run.report().await), [(2, Ask)]);
    let report = sandbox.resume(journal(&run.pause().await)).approve(2).await;
    assert_eq!((report.success, world.effects().len()), (true, 4));
}

#[tokio::test]
async fn a_denial_has_its_reason_and_its_author() {
    let run = World::default().sandbox().run("await tools.send()").record().start();
    run.pending().await;
    run.rule([Ruling::deny(0).because("too late").by("the owner")]).await.unwrap();
    let report = run.report().await;
    assert_eq!(report.calls[0].outcome, CallOutcome::Denied);
    assert!(journal(&report).timeline().any(|line| line.ends_with("too late (by the owner)")));
    assert_eq!(report.error.unwrap().message, "the call was denied: too late");

    let Event::Ruled(ruled) = run.events(1).next().await.unwrap().event else { panic!() };
    assert_eq!((ruled.action, ruled.by.as_deref()), (Action::Deny, Some("the owner")));
    assert!(ruled.time > 1_700_000_000_000);
}

#[tokio::test]
async fn a_reader_goes_on_from_a_number_in_another_process() {
    let sandbox = World::default().sandbox();
    let script = "console.log(1); await tools.work(); await tools.send(); console.log(2)";
    let first = sandbox.run(script).start();
    let paused = first.attend(|_| async { None }).await;
    let seen: Vec<_> = first.events(0).collect().await;

    let second = sandbox.resume(journal(&paused)).approve(1).start();
    let rest: Vec<_> = second.events(seen.len() as u64).collect().await;
    let all = [seen, rest].concat();
    assert_eq!(second.events(0).collect::<Vec<_>>().await, all);
    let kinds = (0..).zip(&all).map(|(number, event)| {
        assert_eq!((event.number, &event.run_id), (number, &paused.run_id));
        let text = Json::new(event).unwrap();
        assert_eq!(Json::new(&text.to::<NumberedEvent>().unwrap()).unwrap(), text);
        text.to::<serde_json::Value>().unwrap()["type"].as_str().unwrap().to_owned()
    });
    assert_eq!(
        kinds.collect::<Vec<_>>().join(" "),
        "console call_started call_finished held paused ruled call_started call_finished console ended"
    );
}

#[test]
fn a_run_can_be_started_without_a_runtime() {
    let run = World::default().sandbox().run("await tools.work({ label: 'a', ms: 1 })").start();
    let waiter = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(value(&waiter.block_on(run.report())), r#""a""#);
}

#[tokio::test]
async fn an_approval_that_is_sent_twice_makes_one_call() {
    let world = World::default();
    let run = world.builder().ask("later").build().unwrap().run("await tools.later()").start();
    run.pending().await;
    run.rule([Ruling::approve(0)]).await.unwrap();
    assert_eq!(run.pending().await[0].reason, Deferred);
    assert!(run.rule([Ruling::approve(0)]).await.is_err());
    assert_eq!(world.effects().len(), 1);

    run.rule([Ruling::approve(0).pending_for(Deferred)]).await.unwrap();
    run.pending().await;
    assert_eq!(world.effects().len(), 2);
}

#[tokio::test]
async fn computing_counts_against_the_timeout_while_another_call_waits() {
    let script = "tools.send(); for (;;) { await tools.later(); for (let i = 0; i < 1e5; i++); }";
    let sandbox = World::default().builder().limit(Limit::ToolCalls, u64::MAX).build().unwrap();
    let run =
        sandbox.run(script).timeout(Duration::from_millis(300)).limit(Limit::Iterations, u64::MAX);
    let answer = |calls: Vec<fuelcell::Pending>| async move {
        Some(vec![Ruling::answer(calls.last()?.id, json(""))])
    };
    assert_eq!(code(&run.start().attend(answer).await), Some(ErrorCode::Timeout));
}

#[tokio::test]
async fn a_run_that_waits_gives_its_turn_to_another_and_keeps_its_tools_work() {
    let (sender, mut tokens) = tokio::sync::mpsc::unbounded_channel();
    let job = move |(): (), call: fuelcell::Call| {
        sender.send(call.cancellation().clone()).unwrap();
        async { Err::<(), _>(ToolError::deferred()) }
    };
    let builder = Sandbox::builder().tool("job", job).park_after(Duration::MAX);
    let sandbox = builder.max_concurrent_runs(1).build().unwrap();
    let shutdown = fuelcell::CancellationToken::new();
    let run = sandbox.run("await tools.job()").cancel_on(shutdown.clone()).start();
    run.pending().await;
    assert_eq!(value(&sandbox.run("1").await), "1");

    let token = tokens.recv().await.unwrap();
    assert!(!token.is_cancelled());
    run.cancel();
    token.cancelled().await;
    assert!(!shutdown.is_cancelled());
}
