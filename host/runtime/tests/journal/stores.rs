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
