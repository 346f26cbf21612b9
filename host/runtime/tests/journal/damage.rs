//! A journal that is not as it was written is refused before any tool runs.

use expect_test::expect;
use fuelcell::{ErrorCode, Journal};
use serde_json::Value;

use crate::world::{World, code, cut_after, journal, rewrite, value};

const SCRIPT: &str =
    "await callTool('work', { label: 'a' }); await new Promise(wake => setTimeout(wake));
return await callTool('send', { label: 'b' })";

async fn paused() -> Journal {
    journal(&World::default().sandbox().run(SCRIPT).await)
}

#[tokio::test]
async fn each_kind_of_damage_has_its_message() {
    let (whole, other) = (paused().await, paused().await);
    let edit = |change: &dyn Fn(&mut Vec<String>)| {
        let mut lines = whole.lines().collect();
        change(&mut lines);
        lines.join("\n")
    };
    let messages = [
        String::new(),
        whole.to_string()[..50].into(),
        "return 1\n".into(),
        edit(&|lines| lines[1] = lines[1].replace(r#""a""#, r#""z""#)),
        edit(&|lines| drop(lines.remove(2))),
        edit(&|lines| lines.swap(2, 3)),
        edit(&|lines| lines.insert(3, lines[2].clone())),
        edit(&|lines| lines[3] = other.lines().nth(3).unwrap()),
        edit(&|lines| lines[2].truncate(30)),
        edit(&|lines| lines[0] = lines[0].replace(r#""version":2"#, r#""version":3"#)),
        rewrite(&whole, |record| record.replace(whole.run_id(), "../../elsewhere")),
    ]
    .map(|text| format!("{}\n", text.parse::<Journal>().unwrap_err()));
    expect![[r#"
        the journal is empty: its run never began
        the journal is empty: its run never began
        record 1 of the journal is damaged: expected value at line 1 column 1
        record 2 of the journal is damaged: it was changed, or is out of place
        record 3 of the journal is damaged: it was changed, or is out of place
        record 3 of the journal is damaged: it was changed, or is out of place
        record 4 of the journal is damaged: it was changed, or is out of place
        record 4 of the journal is damaged: it was changed, or is out of place
        record 3 of the journal is damaged: EOF while parsing a string at line 1 column 30
        the journal has format 3, and this release reads up to 2: upgrade fuelcell
        record 1 of the journal is damaged: its run id is not 32 hex digits
    "#]]
    .assert_eq(&messages.concat());
}

#[tokio::test]
async fn no_changed_byte_goes_unnoticed() {
    let text = cut_after(&paused().await, "begin").to_string();
    for at in 0..text.len() {
        let mut bytes = text.clone().into_bytes();
        bytes[at] ^= 1;
        assert!(String::from_utf8(bytes).unwrap().parse::<Journal>().is_err(), "byte {at}");
    }
}

#[tokio::test]
async fn a_script_that_does_something_else_reaches_no_tool() {
    let whole = paused().await;
    for (from, to) in [
        ("label: 'a'", "label: 'z'"),
        ("'send'", "'work'"),
        ("setTimeout(wake)", "wake()"),
        (r#""begin":{"#, r#""timer":{"#),
        (r#""id":1,"reason""#, r#""id":9,"reason""#),
    ] {
        let changed = rewrite(&whole, |record| {
            let record = record.replace(from, to);
            if record.starts_with(r#"{"timer""#) { r#"{"timer":{"at":1}}"#.into() } else { record }
        });
        let world = World::default();
        let report = world.sandbox().resume(changed.parse().unwrap()).approve_all().await;
        assert!(report.error.unwrap().message.starts_with("the script does not do"), "{to}");
        assert!(world.effects().is_empty());
    }
}

#[tokio::test]
async fn a_replay_that_ends_in_another_way_is_an_error() {
    let sandbox = World::default().sandbox();
    let whole = journal(&sandbox.run("return 6 * 7").record().await);
    for other in ["6 * 8", "6 * 7 * null.x", "6 * 7 + !callTool('work')"] {
        let changed = rewrite(&whole, |record| record.replace("6 * 7", other));
        let report = sandbox.replay(changed.parse().unwrap()).await;
        assert_eq!(code(&report), Some(ErrorCode::InvalidRequest), "{other}");
    }
}

#[tokio::test]
async fn a_limit_that_a_journal_does_not_know_does_not_bind_it() {
    let sandbox = World::default().sandbox();
    let paused = sandbox
        .run("await callTool('send'); for (let i = 0; i < 2000; i++) console.log(); 1")
        .await;
    let older =
        rewrite(&journal(&paused), |record| record.replace(r#""maxConsoleCalls":1000,"#, ""));
    assert_eq!(value(&sandbox.resume(older.parse().unwrap()).approve(0).await), "1");
}

#[tokio::test]
async fn a_tools_spacing_stays_on_its_line() {
    let sandbox = World::default().sandbox();
    let spaced = "{\r\n  \"a b\": [1, \"\\\" \\\\\", 2]\n}".parse().unwrap();
    let report = sandbox.resume(paused().await).answer(1, spaced).await;
    let whole = journal(&report);
    assert!(whole.to_string().lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
    assert!(whole.timeline().any(|line| line.ends_with(r#"ok       #1 {"a b":[1,"\" \\",2]}"#)));
}
