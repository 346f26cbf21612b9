//! The commands that need no server. `tests/service` has the rest.

use std::fs;

use crate::{Desk, repository};

#[test]
fn a_database_of_schema_1_opens_and_its_journals_replay() {
    let desk =
        Desk::new().with("old.db", fs::read(repository().join("tests/service/v1.db")).unwrap());
    let runs =
        |args: &[&str]| desk.run(&[&["runs", "--database", "sqlite:old.db"], args].concat(), "");
    let listed = runs(&["list", "--status", "succeeded", "--json"]).json_lines().remove(0);
    let id = listed[0]["runId"].as_str().unwrap();
    assert!(runs(&["show", id]).stdout.contains("#0 approved by approver at "));
    assert_eq!(runs(&["approve", id]).status, 2);

    let journal = runs(&["show", id, "--journal"]).stdout;
    assert_eq!(runs(&["prune", "--older-than", "0s"]).stdout, "pruned: 1\n");
    assert_eq!(runs(&["list"]).stdout.matches(" paused ").count(), 2);
    assert_eq!(
        desk.with("journal", journal).run(&["replay", "journal"], "").stdout.lines().last(),
        Some("\"sent\"")
    );
}

#[test]
fn the_default_database_needs_no_set_up_even_for_many_at_once() {
    let desk = Desk::new();
    let children = ["a", "b", "c", "d"].map(|name| desk.spawn(&["tokens", "create", name]));
    assert_eq!(children.map(|child| crate::Output::of(child).stderr), [""; 4]);
    assert!(desk.run(&["tokens", "create", "a"], "").stderr.contains("already a token named `a`"));
    assert_eq!(desk.run(&["tokens", "list"], "").stdout.lines().count(), 5);
}

#[test]
fn a_faulty_database_gets_a_message_without_its_password() {
    let desk = Desk::new().with("notes.txt", "These are not the tables. ".repeat(100));
    for (url, message) in [
        ("runs.db", "sqlite:PATH or postgres://"),
        ("sqlite:", "the name of a file"),
        ("sqlite:notes.txt", "not a database"),
        ("postgres://me:hunter2@127.0.0.1:port/runs", "invalid port"),
    ] {
        let output = desk.run(&["runs", "list", "--database", url], "");
        assert!(
            output.stderr.contains(message) && !output.stderr.contains("hunter2"),
            "{}",
            output.stderr
        );
        assert_eq!(output.status, 2);
    }
}

#[test]
fn a_paused_report_of_a_batch_says_where_its_journal_is() {
    let desk = Desk::new().with("tools.json", r#"{"send": [{"result": 1}]}"#);
    let lines = "{\"code\": \"await tools.send()\"}\n{\"code\": \"2\"}";
    let reports =
        desk.run(&["batch", "--tools", "tools.json", "--ask", "send"], lines).json_lines();
    assert_eq!(reports[1].get("journal"), None);
    let resume = [
        "resume",
        reports[0]["journal"].as_str().unwrap(),
        "--tools",
        "tools.json",
        "--approve",
        "0",
    ];
    assert_eq!(desk.run(&resume, "").stdout, "1\n");
}
