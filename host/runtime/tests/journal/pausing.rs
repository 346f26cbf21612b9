//! What a pause holds still, and what a resumer may say.

use std::time::Duration;

use fuelcell::PendingReason::{Ask, Deferred, InDoubt};
use fuelcell::{CallOutcome, ErrorCode, Event, Limit, Ruling, Sandbox, Tool, Tools};

use crate::world::{World, as_json, code, cut_after, journal, json, pending, value};

#[tokio::test]
async fn other_calls_go_on_and_each_pending_one_gets_its_own_answer() {
    let world = World::default();
    let sandbox = world.sandbox();
    let script = "const all = ['a', 'b', 'c', 'd'].map(label => callTool('send', { label }));
        all.push(callTool('work', { label: 'e', ms: 5 }).then(() => callTool('work', { label: 'f' })));
        return (await Promise.allSettled(all)).map(it => it.value ?? it.reason.message)";
    let paused = sandbox.run(script).await;
    assert_eq!(pending(&paused), [0, 1, 2, 3].map(|id| (id, Ask)));
    assert_eq!(paused.pending[1].args.text(), r#"{"label":"b"}"#);
    assert_eq!(
        (paused.success, code(&paused), world.labels()),
        (false, None, vec!["e".into(), "f".into()])
    );
    assert_eq!(pending(&sandbox.replay(journal(&paused)).await), pending(&paused));

    let paused = sandbox.resume(journal(&paused)).deny(1).answer(2, json("given")).await;
    assert_eq!(pending(&paused), [(0, Ask), (3, Ask)]);
    let report = sandbox.resume(journal(&paused)).approve_all().fail(3, "no luck").await;
    assert_eq!(value(&report), r#"["a","the call was denied","given","no luck","f"]"#);
    assert_eq!(report.calls[1].outcome, CallOutcome::Denied);
    assert_eq!(world.labels(), ["e", "f", "a"]);
}

#[tokio::test]
async fn a_run_that_neither_pauses_nor_asks_for_one_has_no_journal() {
    assert!(World::default().sandbox().run("await callTool('work')").await.journal.is_none());
}

#[tokio::test]
async fn approving_all_covers_neither_later_calls_nor_other_reasons() {
    let world = World::default();
    let sandbox = world.sandbox();
    let script = "callTool('later'); callTool('work', { ms: 5 }); await callTool('send'); await callTool('send')";
    let crashed = cut_after(&journal(&sandbox.run(script).await), "hold");
    let paused = sandbox.resume(crashed).approve_all().await;
    assert_eq!(pending(&paused), [(0, InDoubt), (1, InDoubt), (3, Ask)]);
    assert_eq!(world.effects().len(), 3);
}

#[tokio::test]
async fn a_tool_can_leave_its_answer_to_the_resumer() {
    let world = World::default();
    let sandbox = world.sandbox();
    let paused = sandbox.run("await callTool('later')").record().await;
    let paused = sandbox.resume(journal(&paused)).approve_all().await;
    assert_eq!(pending(&paused), [(0, Deferred)]);
    assert_eq!(value(&sandbox.resume(journal(&paused)).answer(0, json("now")).await), r#""now""#);
    assert_eq!(world.effects().len(), 1);
}

#[tokio::test]
async fn a_call_in_doubt_is_repeated_by_its_id_or_if_idempotent_and_keeps_its_key() {
    for (tool, doubts) in [("work", vec![(0, InDoubt)]), ("read", vec![])] {
        let world = World::default();
        let sandbox = world.sandbox();
        let whole = sandbox.run(format!("await callTool('{tool}')")).record().await;
        let mut report = sandbox.resume(cut_after(&journal(&whole), "begin")).await;
        assert_eq!(pending(&report), doubts);
        if report.is_paused() {
            report = sandbox.resume(journal(&report)).approve(0).await;
        }
        let key = format!("{}-0", journal(&report).run_id());
        let keys: Vec<_> = world.effects().into_iter().map(|effect| effect.key).collect();
        assert_eq!((report.success, keys), (true, vec![key; 2]));
    }
}

#[tokio::test]
async fn timers_the_clock_and_the_deadline_stand_still() {
    let sandbox = World::default().sandbox();
    let script = "const began = Date.now(), slow = callTool('work', { ms: 700 });
        const timer = new Promise(wake => setTimeout(wake, 600, 'timer'));
        const won = await Promise.race([callTool('send', { label: 'call' }), timer]);
        return [won, Date.now() - began < 600]";
    let paused = sandbox.run(script).timeout(Duration::from_secs(1)).await;
    assert_eq!(paused.calls[0].outcome, CallOutcome::Ok);
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(value(&sandbox.resume(journal(&paused)).approve(1).await), r#"["call",true]"#);
}

#[tokio::test]
async fn a_hung_call_does_not_keep_a_run_from_pausing() {
    let script = "await Promise.all([callTool('work', { ms: 9e6 }), callTool('send')])";
    let paused = World::default().sandbox().run(script).timeout(Duration::from_millis(500)).await;
    assert_eq!(pending(&paused), [(0, InDoubt), (1, Ask)]);
}

#[tokio::test]
async fn limits_count_across_pauses_and_are_the_journals() {
    for (limit, cap, half) in [
        (Limit::TimeoutMs, 1_000, "await callTool('work', { ms: 550 })"),
        (Limit::Fuel, 0, "for (let i = 0; i < 6e4; i++);"),
        (Limit::Iterations, 15, "for (let i = 0; i < 10; i++);"),
        (Limit::ToolCalls, 2, "await callTool('work')"),
        (Limit::ConsoleCalls, 1, "console.log()"),
        (Limit::TotalValueBytes, 300, "await callTool('work', { label: 'x'.repeat(100) })"),
    ] {
        let sandbox = World::default().sandbox();
        // Fuel is the guest's own affair, so its cap is made to fit.
        let used = sandbox.run(half).await.stats.fuel_used;
        let cap = if limit == Limit::Fuel { used * 3 / 2 } else { cap };
        let script = format!("{half}\nawait callTool('send');\n{half}");
        let paused = sandbox.run(script).limit(limit, cap).await;
        assert!(paused.is_paused(), "{limit}");
        let report = sandbox.resume(journal(&paused)).approve_all().await;
        let reached = report.error.unwrap().limit.unwrap();
        assert_eq!((reached.name, reached.cap), (limit, cap));
    }
}

#[tokio::test]
async fn the_journals_policy_and_globals_hold_in_another_sandbox() {
    let world = World::default();
    let first = world
        .builder()
        .block("read")
        .ask("work")
        .global("team", "blue")
        .prelude("const twice = x => x + x");
    let script =
        "await callTool('send'); const read = await callTool('read').catch(it => it.message);
        return [read, await callTool('work', { label: twice(team) })]";
    let paused = first.build().unwrap().run(script).await;
    let second = world.builder().global("team", "red").build().unwrap();
    let paused = second.resume(journal(&paused)).approve(0).await;
    assert_eq!(pending(&paused), [(2, Ask)]);
    let report = second.resume(journal(&paused)).approve(2).await;
    assert_eq!(value(&report), r#"["the tool `read` is not allowed","blueblue"]"#);

    let stricter = world.builder().block("work").build().unwrap();
    let report = stricter.resume(journal(&paused)).approve(2).await;
    assert_eq!(report.calls[2].outcome, CallOutcome::Denied);
}

#[tokio::test]
async fn a_resume_repeats_no_event() {
    let sandbox = World::default().sandbox();
    let paused = sandbox
        .run("console.log(1); await callTool('work'); await callTool('send'); console.log(2)")
        .await;
    let mut run = sandbox.resume(journal(&paused)).approve(1);
    let events = run.events();
    assert_eq!(run.await.console.len(), 2);
    let events: Vec<Event> = futures_util::StreamExt::collect(events).await;
    assert!(
        matches!(&events[..], [Event::Ruled(_), Event::CallStarted(call), Event::CallFinished(_), Event::Console(_), Event::Ended(_)] if call.id == 1)
    );
}

#[tokio::test]
async fn a_faulty_resume_changes_nothing_and_gives_the_journal_back() {
    let world = World::default();
    let (sandbox, toolless) = (world.sandbox(), Sandbox::builder().build().unwrap());
    let paused = journal(&sandbox.run("await callTool('work'); await callTool('send')").await);
    for (run, message) in [
        (sandbox.resume(paused.clone()).approve(1).approve(0), "call 0 is not pending"),
        (sandbox.resume(paused.clone()).deny(7), "call 7 is not pending"),
        (toolless.resume(paused.clone()).approve_all(), "call 1 needs the tool `send`"),
    ] {
        let report = run.await;
        assert_eq!(journal(&report).to_string(), paused.to_string());
        assert_eq!(report.error.unwrap().message, message);
    }
    assert_eq!(world.effects().len(), 1);
}

#[tokio::test]
async fn a_resume_with_no_tools_loses_no_later_call() {
    let sandbox = World::default().sandbox();
    let script = "await callTool('send').catch(() => {}); await callTool('work', { label: 'a' })";
    let paused = journal(&sandbox.run(script).await);
    let paused = Sandbox::builder().build().unwrap().resume(paused).deny(0).await;
    assert_eq!(pending(&paused), [(1, Deferred)]);
    assert_eq!(value(&sandbox.resume(journal(&paused)).approve(1).await), r#""a""#);
}

#[tokio::test]
async fn an_ended_run_repeats_its_report_unless_the_answer_differs() {
    let world = World::default();
    let sandbox = world.sandbox();
    let paused = sandbox.run("await callTool('send')").await;
    let report = sandbox.resume(journal(&paused)).approve(0).await;
    assert_eq!(as_json(&sandbox.resume(journal(&report)).approve(0).await), as_json(&report));
    let too_late = sandbox.resume(journal(&report)).deny(0).await;
    assert_eq!((code(&too_late), world.effects().len()), (Some(ErrorCode::InvalidRequest), 1));
}

#[tokio::test]
async fn a_resume_that_lacks_one_tool_loses_no_call_to_it() {
    let tool = |name| Tool::new(name, || async { Ok(1) });
    let sandbox = Sandbox::builder().ask("a").build().unwrap();
    let (some, all) = (Tools::from_iter([tool("a")]), Tools::from_iter([tool("a"), tool("b")]));
    let script = "await callTool('a'); await callTool('b'); await callTool('c'.repeat(2))";
    let paused = sandbox.run(script).tools(all.clone()).await;
    let paused = sandbox.resume(journal(&paused)).tools(some).approve(0).await;
    assert_eq!(pending(&paused), [(1, Deferred)]);

    // With the same tools as at the start, a name that is missing never existed.
    let report = sandbox.resume(journal(&paused)).tools(all).approve(1).await;
    assert_eq!(report.error.unwrap().message, "there is no tool named `cc`");
}

#[tokio::test]
async fn a_call_that_may_have_taken_effect_stays_unknown() {
    let sandbox = World::default().sandbox();
    let run = sandbox.run("await callTool('work', { ms: 9e6 })").limit(Limit::CallTimeoutMs, 5);
    let late = run.record().await;
    let replayed = sandbox.replay(journal(&late)).await;
    let denied = sandbox.resume(cut_after(&journal(&late), "begin")).deny(0).await;
    let denied_again = sandbox.resume(journal(&denied)).deny(0).await;
    for report in [late, replayed, denied, denied_again] {
        assert_eq!(report.calls[0].outcome, CallOutcome::Unknown);
        assert!(report.error.unwrap().help.unwrap().contains("whether the call took effect"));
    }
}

#[tokio::test]
async fn a_resumer_can_trust_a_tool_unless_it_is_on_the_ask_list() {
    let tools = ["a", "b"].map(|name| Tool::new(name, || async { Ok(1) }).destructive());
    let sandbox = Sandbox::builder().tools(Tools::from_iter(tools)).ask("b").build().unwrap();
    let script = "await Promise.all([callTool('a').then(() => callTool('a')), callTool('b')])";
    let paused = sandbox.run(script).consent(["none"]).await;
    assert_eq!(pending(&paused), [(0, Ask), (1, Ask)]);
    let paused = sandbox.resume(journal(&paused)).trust("*").await;
    assert_eq!((pending(&paused), paused.calls[2].outcome), (vec![(1, Ask)], CallOutcome::Ok));
}

#[tokio::test]
async fn consent_can_be_the_sandboxs_or_added_by_a_resume() {
    let tools = ["a", "b"].map(|name| Tool::new(name, || async { Ok(1) }).destructive());
    let builder = || Sandbox::builder().tools(Tools::from_iter(tools.clone()));
    let (lax, script) =
        (builder().ask("a").build().unwrap(), "await tools.a(); await tools.b(); await tools.b()");
    let paused = lax.resume(journal(&lax.run(script).await)).approve(0).consent(["none"]).await;
    assert_eq!(pending(&paused), [(1, Ask)]);
    assert_eq!(pending(&lax.resume(journal(&paused)).approve(1).await), [(2, Ask)]);

    let careful = builder().consent(["a"]).build().unwrap();
    assert_eq!(pending(&careful.run(script).await), [(1, Ask)]);
    assert!(careful.run(script).consent(["b"]).await.success);
}

#[tokio::test]
async fn an_approval_is_good_for_one_try_even_of_an_idempotent_tool() {
    let world = World::default();
    let (asking, lax) = (world.builder().ask("read").build().unwrap(), world.sandbox());
    let paused = asking.run("await tools.read()").await;
    for ruling in [Ruling::approve(0), Ruling::approve(0).for_tool()] {
        let crashed =
            cut_after(&journal(&asking.resume(journal(&paused)).rule(ruling).await), "begin");
        assert_eq!(pending(&lax.resume(crashed).approve_all().await), [(0, InDoubt)]);
    }
    // This call needed no approval when it was made, and needs one now.
    let crashed = cut_after(&journal(&lax.run("await tools.read()").record().await), "begin");
    assert_eq!(pending(&asking.resume(crashed).approve_all().await), [(0, InDoubt)]);
    assert_eq!(world.effects().len(), 3);
}

#[tokio::test]
async fn an_ended_run_refuses_any_other_answer() {
    let sandbox = World::default().sandbox();
    let paused = sandbox.run("await tools.send()").await;
    let ended = journal(&sandbox.resume(journal(&paused)).answer(0, json("a")).await);
    let again = |ruling| sandbox.resume(ended.clone()).rule(ruling);
    assert_eq!(value(&again(Ruling::answer(0, json("a"))).await), r#""a""#);
    for other in [Ruling::answer(0, json("b")), Ruling::fail(0, "a"), Ruling::approve(0)] {
        assert_eq!(code(&again(other).await), Some(ErrorCode::InvalidRequest));
    }
}

#[tokio::test]
async fn a_tools_warning_outlasts_a_pause() {
    let warns = |(): (), call: fuelcell::Call| async move {
        call.warn("STALE", "the data is a day old");
        Ok(())
    };
    let sandbox = World::default().builder().tool("warns", warns).build().unwrap();
    let paused = sandbox.run("await tools.warns(); await tools.warns(); await tools.send()").await;
    let report = sandbox.resume(journal(&paused)).approve(2).await;
    assert_eq!(report.warnings.iter().map(|it| &*it.code).collect::<Vec<_>>(), ["STALE"]);
}
