//! Every case in `tests/corpus`, whose README gives their form.

use serde_json::Value;

use crate::{BINARY, Desk, Output, repository};

#[path = "../../../../tests/fuzz/properties/batch.rs"]
mod batch_property;
#[path = "../../../../tests/fuzz/properties/guard.rs"]
mod guard_property;

fn corpus_script(desk: &Desk, name: &str, args: &[&str]) -> Output {
    let mut python = desk.command("python3");
    python.arg(repository().join("tests/corpus").join(name)).args(args);
    Output::of(python.spawn().expect("python3 is installed"))
}

#[test]
fn every_case_gives_its_expected_report() {
    let Output { status, stdout, stderr } = corpus_script(&Desk::new(), "check", &[BINARY]);
    assert_eq!(status, 0, "{stdout}{stderr}");
}

#[test]
fn the_checker_tells_wrong_cases_from_right_ones() {
    let case = |json| format!("## sum\n\n```js\n1 + 1\n```\n```json\n{json}\n```\n");
    let right = case(r#"{"value": 2}"#);
    for (page, message) in [
        (case(r#"{"value": 3}"#), "a.md: sum: value: expected 3, got 2\n1 of 2 right"),
        (case(r#"{"value": 2, "consol": []}"#), "sum has an unknown key: consol"),
        (case("{}"), "sum: the case expects nothing"),
        (right.repeat(2), "two cases are named sum"),
        (right.clone() + &right.replace("## ", "##"), "line 11: sum already has code"),
        (right.replace("json", "jsno"), "line 6: expected a closed `js` or `json` block"),
    ] {
        let same_id = r#"{"id": "sum", "code": "1 + 2", "value": 3}"#;
        let desk = Desk::new().with("a.md", page).with("b.jsonl", same_id);
        let Output { status, stdout, stderr } =
            corpus_script(&desk, "check", &[BINARY, "a.md", "b.jsonl"]);
        assert!(status == 1 && (stdout.clone() + &stderr).contains(message), "{stdout}{stderr}");
    }
}

#[test]
fn what_the_fuzzers_check_holds_for_untidy_scripts() {
    let shapes = repository().join("tests/corpus/shapes");
    let requests = corpus_script(&Desk::new(), "cases.py", &[shapes.to_str().unwrap()]).stdout;
    assert!(requests.lines().count() > 50);
    for line in requests.lines() {
        batch_property::check(line.as_bytes());
        batch_property::check(&line.as_bytes()[..line.len() / 2]);
        guard_property::check(
            serde_json::from_str::<Value>(line).unwrap()["code"].as_str().unwrap(),
        );
    }
}
