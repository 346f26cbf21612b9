//! Every case in `tests/corpus`, whose README gives their form.

use std::collections::BTreeMap;
use std::fs;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::{Desk, repository};

#[path = "../../../../tests/fuzz/properties/batch.rs"]
mod batch_property;
#[path = "../../../../tests/fuzz/properties/guard.rs"]
mod guard_property;

/// The fields go through as text, so that large integers keep their digits.
fn request(line: &str) -> String {
    let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_str(line).unwrap();
    let sent = ["id", "code", "tools", "level", "limits", "state", "timeZone"];
    fields.retain(|name, _| sent.contains(&&**name));
    if let Ok(parts) = serde_json::from_str::<Vec<(String, usize)>>(fields["code"].get()) {
        let code: String = parts.iter().map(|(text, repeats)| text.repeat(*repeats)).collect();
        fields.insert("code".into(), to_raw_value(&code).unwrap());
    }
    serde_json::to_string(&fields).unwrap() + "\n"
}

/// Key order counts, and `1.0` is `1`.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same(a, b))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        _ if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        _ => a == b,
    }
}

fn is_right(case: &Value, report: &Value) -> bool {
    let code = &report["error"]["code"];
    let console: Vec<_> =
        report["console"].as_array().unwrap().iter().map(|line| &line["text"]).collect();
    let seen = json!({
        "value": report["value"],
        "console": console,
        "toolCalls": report["stats"]["toolCallCount"],
        "line": report["error"]["line"],
        "stateAfter": report["state"],
    });
    let warns_of = |text: &str| {
        let warnings = report["warnings"].as_array().unwrap();
        warnings.iter().any(|warning| warning["message"].as_str().unwrap().contains(text))
    };
    case["error"].as_array().map_or(case["error"] == *code, |codes| codes.contains(code))
        && case["warning"].as_str().is_none_or(warns_of)
        && seen
            .as_object()
            .unwrap()
            .iter()
            .all(|(name, seen)| case.get(name).is_none_or(|it| same(it, seen)))
}

fn check_folder(folder: &str) {
    let paths = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    let text: String = files.map(|path| fs::read_to_string(path).unwrap()).collect();
    let reports =
        Desk::new().run(&["batch"], text.lines().map(request).collect::<String>()).json_lines();
    assert!(reports.len() > 100 && reports.len() == text.lines().count());
    let cases = text.lines().map(|line| serde_json::from_str(line).unwrap());
    let wrong: Vec<_> =
        cases.zip(reports).filter(|(case, report)| !is_right(case, report)).collect();
    let shown: Vec<_> =
        wrong.iter().map(|(_, report)| format!("{:.600}", report.to_string())).collect();
    assert!(wrong.is_empty(), "wrong reports:\n{}", shown.join("\n"));
}

#[test]
fn scripts_run_unchanged_and_edges_hold() {
    check_folder("tests/corpus");
}

#[test]
fn globals_agree_with_node() {
    check_folder("tests/corpus/node");
}

#[test]
fn what_the_fuzzers_check_holds_for_untidy_scripts() {
    let cases = fs::read_to_string(repository().join("tests/corpus/shape.jsonl")).unwrap();
    for line in cases.lines().map(request) {
        batch_property::check(line.as_bytes());
        batch_property::check(&line.as_bytes()[..line.len() / 2]);
        guard_property::check(
            serde_json::from_str::<Value>(&line).unwrap()["code"].as_str().unwrap(),
        );
    }
}
