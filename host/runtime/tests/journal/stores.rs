//! Writing a journal ahead: to a store that fails, from two resumes at once, and to a file.

use std::sync::{Arc, Mutex};

use fuelcell::{
    BoxError, CallOutcome, ErrorCode, Event, Journal, JournalError, JournalFile, JournalStore,
    Limit, Sandbox,
};

use crate::world::{World, code, journal, rewrite, value};

#[derive(Clone, Default)]
struct Table {
    lines: Arc<Mutex<Vec<String>>>,
    /// An append fails if it holds this text.
    poison: Option<&'static str>,
}

impl Table {
    fn holding(journal: &Journal) -> Self {
        Self { lines: Arc::new(Mutex::new(journal.lines().collect())), poison: None }
    }

    fn read(&self) -> Journal {
        Journal::from_lines(self.lines.lock().unwrap().iter()).unwrap()
    }
}

impl JournalStore for Table {
    async fn append(&mut self, index: usize, lines: Vec<String>) -> Result<(), BoxError> {
        tokio::task::yield_now().await;
        let mut stored = self.lines.lock().unwrap();
        if stored.len() != index || self.poison.is_some_and(|it| lines.concat().contains(it)) {
            return Err("refused".into());
        }
        stored.extend(lines);
        Ok(())
    }
}

#[tokio::test]
async fn the_intent_to_call_is_stored_before_the_tool_starts() {
    let table = Table::default();
    let seen = table.clone();
    let last_record = move || std::future::ready(Ok(seen.read().timeline().last()));
    let sandbox = Sandbox::builder().tool("look", last_record).build().unwrap();
    let report = sandbox.run("await callTool('look')").journal(table.clone()).await;
    assert!(value(&report).ends_with(r#"begin    #0""#));
    assert_eq!(table.read().to_string(), journal(&report).to_string());
}

#[tokio::test]
async fn a_store_that_fails_starts_no_call_and_keeps_a_run_that_can_go_on() {
    let world = World::default();
    let sandbox = world.sandbox();
    let table = Table { poison: Some(r#""label":"c""#), ..Table::default() };
    let script =
        "callTool('read', { label: 'a', ms: 200 }); await callTool('read', { label: 'b' });
        return await callTool('work', { label: 'c' })";
    let mut run = sandbox.run(script).journal(table.clone());
    let events = run.events();
    let report = run.await;
    assert_eq!((code(&report), report.journal.is_none()), (Some(ErrorCode::InternalError), true));
    let outcomes: Vec<_> = report.calls.iter().map(|call| call.outcome).collect();
    assert_eq!(outcomes, [CallOutcome::Ok, CallOutcome::Ok, CallOutcome::NotStarted]);
    let events: Vec<Event> = futures_util::StreamExt::collect(events).await;
    assert_eq!(events.iter().filter(|event| matches!(event, Event::CallStarted(_))).count(), 2);
    assert_eq!(world.labels(), ["a", "b"]);

    assert_eq!(value(&sandbox.resume(table.read()).await), r#""c""#);
}

#[tokio::test]
async fn a_verdict_or_a_pause_that_was_not_stored_is_not_given() {
    for (script, record) in [("return 1", r#"{"end""#), ("await callTool('send')", r#"{"pause""#)] {
        let table = Table { poison: Some(record), ..Table::default() };
        let report = World::default().sandbox().run(script).journal(table).await;
        assert_eq!(code(&report), Some(ErrorCode::InternalError));
        assert!(!report.success && !report.is_paused());
    }
}

#[tokio::test]
async fn of_two_resumes_only_one_goes_on() {
    let world = World::default();
    let sandbox = world.sandbox();
    let table = Table::default();
    sandbox.run("await callTool('send')").journal(table.clone()).await;
    let resume = || sandbox.resume(table.read()).journal(table.clone()).approve(0).into_future();
    let (one, other) = tokio::join!(resume(), resume());
    let (winner, loser) = if one.success { (one, other) } else { (other, one) };
    assert_eq!((winner.success, code(&loser)), (true, Some(ErrorCode::InternalError)));
    assert_eq!((world.effects().len(), loser.calls[0].outcome), (1, CallOutcome::NotStarted));
    assert_eq!(table.read().to_string(), journal(&winner).to_string());
}

#[tokio::test]
async fn a_resume_that_is_stopped_while_it_replays_writes_nothing() {
    let world = World::default();
    let sandbox = world.sandbox();
    let paused =
        journal(&sandbox.run("for (let i = 0; i < 1e6; i++); await callTool('send')").await);

    let table = Table::holding(&paused);
    let run = sandbox.resume(table.read()).journal(table.clone()).approve(0);
    let cancel = run.cancel_token();
    // The guest gives way many times in its loop, and the cancel comes at the first.
    let (report, ()) = tokio::join!(biased; run.into_future(), async { cancel.cancel() });
    assert_eq!(code(&report), Some(ErrorCode::Cancelled));
    assert_eq!(table.read().to_string(), paused.to_string());

    // As on a machine that is far slower than the one that paused the run.
    let hurried = rewrite(&paused, |record| {
        record.replace(
            &format!(r#""timeoutMs":{}"#, paused.limit(Limit::TimeoutMs)),
            r#""timeoutMs":1"#,
        )
    });
    let table = Table::holding(&hurried.parse().unwrap());
    let report = sandbox.resume(table.read()).journal(table.clone()).approve(0).await;
    assert_eq!(code(&report), Some(ErrorCode::Timeout));
    assert_eq!((table.read().to_string(), world.effects().len()), (hurried, 0));
}

#[tokio::test]
async fn a_file_is_private_locked_never_empty_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.journal");
    drop(JournalFile::create(&path).unwrap());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let sandbox = World::default().sandbox();
    let [file, rival] = [(); 2].map(|()| JournalFile::create(&path).unwrap());
    assert!(sandbox.run("1").journal(file.clone()).await.success);
    assert_eq!(code(&sandbox.run("2").journal(rival).await), Some(ErrorCode::InternalError));
    assert!(JournalFile::create(&path).is_err());
    assert_eq!(JournalFile::read(&path).unwrap().script(), "1");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    assert!(matches!(JournalFile::open(&path), Err(JournalError::InUse)));
    drop(file);
    assert!(JournalFile::open(&path).is_ok());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[tokio::test]
async fn a_file_goes_on_after_a_torn_end_or_an_editor() {
    let sandbox = World::default().sandbox();
    let text = journal(&sandbox.run("await callTool('send', { label: 'é' })").await).to_string();
    let in_a_character = text.rfind('é').unwrap() + 1;
    let last = text.trim_end().rfind('\n').unwrap() + 1;
    let zeroed =
        |end: usize| format!("{}{}{}", &text[..last], "\0".repeat(end - last), &text[end..]);
    for saved in [
        zeroed(last + 10).into(),
        zeroed(last + 10).trim_end().into(),
        zeroed(text.len() - 1).into(),
        zeroed(text.len()).into(),
        format!("{}\0\0\0", text.trim_end()).into(),
        text.as_bytes()[..in_a_character].to_vec(),
        [text.as_bytes(), &[0; 100]].concat(),
        text.trim_end().into(),
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n\r\n")).into(),
        format!("\u{feff}{}", text.lines().next().unwrap()).into(),
    ] {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        std::fs::write(&path, saved).unwrap();
        let (file, opened) = JournalFile::open(&path).unwrap();
        let paused = sandbox.resume(opened).journal(file.clone()).await;
        let report = sandbox.resume(journal(&paused)).journal(file).approve(0).await;
        assert_eq!(value(&report), r#""é""#);
        assert_eq!(JournalFile::read(&path).unwrap().to_string(), journal(&report).to_string());
    }
}

#[tokio::test]
async fn zeros_cost_a_journal_only_the_last_record_that_they_touch() {
    let sandbox = World::default().sandbox();
    let lines: Vec<String> =
        journal(&sandbox.run("await callTool('send', {})").await).lines().collect();
    let records = |text: String| text.parse::<fuelcell::Journal>().map(|it| it.lines().len()).ok();
    let (text, zeroed) = (lines.join("\n"), |line: &str| format!("\0\0{}", &line[2..]));
    assert_eq!(records(format!("{text}\0\0")), Some(lines.len()));
    assert_eq!(records(format!("{text}\n\0\0\n")), Some(lines.len()));
    assert_eq!(records(format!("{}\n{}\n", lines[0], zeroed(&lines[1]))), Some(1));
    assert_eq!(records(format!("{}\n{}\n{}\n", lines[0], zeroed(&lines[1]), lines[2])), None);
}

/// A store that needs the one connection of a pool.
struct Pooled(Arc<tokio::sync::Mutex<()>>, Table);

impl JournalStore for Pooled {
    async fn append(&mut self, index: usize, lines: Vec<String>) -> Result<(), BoxError> {
        let _connection = self.0.lock().await;
        self.1.append(index, lines).await
    }
}

/// Its tool `query` holds the pool's connection for some milliseconds.
fn sharing_a_pool() -> (Sandbox, Pooled) {
    let pool = Arc::new(tokio::sync::Mutex::new(()));
    let store = Pooled(Arc::clone(&pool), Table::default());
    let query = move |ms: u64| {
        let pool = Arc::clone(&pool);
        async move {
            let _connection = pool.lock().await;
            tokio::time::sleep(std::time::Duration::from_millis(ms)).await;
            Ok(ms)
        }
    };
    (World::default().builder().tool("query", query).build().unwrap(), store)
}

#[tokio::test]
async fn a_tool_and_the_store_can_share_a_pool() {
    let (sandbox, store) = sharing_a_pool();
    let report =
        sandbox.run("await Promise.all([tools.query(50), tools.work()])").journal(store).await;
    assert_eq!(value(&report), r#"[50,""]"#);
}

#[tokio::test]
async fn a_cancel_or_the_deadline_is_heard_while_the_store_waits() {
    let script = "await Promise.all([tools.query(9e6), tools.work()])";
    let (sandbox, store) = sharing_a_pool();
    let (table, run) = (store.1.clone(), sandbox.run(script).journal(store).start());
    run.events(1).next().await;
    run.cancel();
    assert_eq!(code(&run.report().await), Some(ErrorCode::Cancelled));
    assert_eq!(code(&sandbox.replay(table.read()).await), Some(ErrorCode::Cancelled));

    let (sandbox, store) = sharing_a_pool();
    let report = sandbox.run(script).limit(Limit::TimeoutMs, 500).journal(store).await;
    assert_eq!(code(&report), Some(ErrorCode::Timeout));

    // Someone else keeps the connection for good.
    let (sandbox, store) = sharing_a_pool();
    let _connection = Arc::clone(&store.0).lock_owned().await;
    let run = sandbox.run(script).journal(store).start();
    run.cancel();
    let report = run.report().await;
    assert_eq!((code(&report), report.journal.is_none()), (Some(ErrorCode::Cancelled), true));
}

#[tokio::test]
async fn a_ruling_is_confirmed_only_once_it_is_stored() {
    let world = World::default();
    let table = Table { poison: Some("approve"), ..Table::default() };
    let run = world.sandbox().run("await tools.send()").journal(table).start();
    run.pending().await;
    let refusal = run.rule([fuelcell::Ruling::approve(0)]).await.unwrap_err();
    assert_eq!((refusal.code, world.effects().len()), (ErrorCode::InternalError, 0));
    assert_eq!(code(&run.report().await), Some(ErrorCode::InternalError));
}

#[tokio::test]
async fn a_result_that_is_over_a_limit_is_not_recorded() {
    let large = |bytes: usize| async move { Ok("x".repeat(bytes)) };
    let sandbox =
        Sandbox::builder().level(fuelcell::Level::Strict).tool("large", large).build().unwrap();
    for (bytes, calls, limit) in
        [(20 << 20, 3, Limit::ValueBytes), (1_000_000, 10, Limit::TotalValueBytes)]
    {
        let script =
            format!("await Promise.all(Array({calls}).fill({bytes}).map(n => tools.large(n)))");
        let report = sandbox.run(script).record().await;
        assert_eq!(report.error.as_ref().unwrap().limit.unwrap().name, limit);
        assert!(report.calls.iter().all(|call| call.outcome == CallOutcome::Ok));
        assert!(journal(&report).to_string().len() < if calls == 3 { 5_000 } else { 4 << 20 });
        assert_eq!(sandbox.replay(journal(&report)).await.error, report.error);
    }
}

/// Takes this long over an append that holds a reply, and panics at one that holds `panic`.
struct Slow(u64);

impl JournalStore for Slow {
    async fn append(&mut self, index: usize, lines: Vec<String>) -> Result<(), BoxError> {
        assert!(index == 0 || !lines.concat().contains("panic"));
        if lines.concat().contains(r#"{"reply""#) {
            tokio::time::sleep(std::time::Duration::from_millis(self.0)).await;
        }
        Ok(())
    }
}

#[tokio::test]
async fn events_keep_their_numbers_when_a_slow_store_outlasts_a_frozen_deadline() {
    use futures_util::StreamExt;
    let sandbox = World::default().sandbox();
    let script = "tools.send(); tools.work({ ms: 9e6 }); await tools.work(); console.log(1)";
    let run = sandbox.run(script).limit(Limit::TimeoutMs, 500).journal(Slow(700)).start();
    let paused = run.attend(|_| async { None }).await;
    assert_eq!(paused.console.len(), 1);
    let [live, replayed] = [run, sandbox.replay(journal(&paused)).start()]
        .map(|run| run.events(0).collect::<Vec<_>>());
    assert_eq!(live.await, replayed.await);
}

#[tokio::test]
async fn a_store_that_panics_has_failed() {
    let script = "await tools.work({ label: 'a' }); await tools.work({ label: 'panic' })";
    let report = World::default().sandbox().run(script).journal(Slow(0)).await;
    assert_eq!((code(&report), report.calls.len()), (Some(ErrorCode::InternalError), 2));
}
